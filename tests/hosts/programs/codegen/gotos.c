// An interpreter with computed gotos, by addresses and by their differences, and one with a jump table.
#include "check.h"

#define OPERATIONS(START, NEXT) \
  START(0) a += b; NEXT; \
  START(1) { long t = a; a = b; b = c; c = t; } NEXT; \
  START(2) c = 3 * c + 1; NEXT; \
  START(3) b ^= printf("%s", ""); NEXT; \
  START(4) if (--rounds) code -= 7; NEXT; \
  START(5) return a + 10 * b + 100 * c;
#define STATE long a = 1, b = 2, c = 3, rounds = 5
#define LABEL(n) op##n:
#define CASE(n) case n:

APART long by_address(const char *code) {
  static void *const table[] = {&&op0, &&op1, &&op2, &&op3, &&op4, &&op5};
  STATE;
  goto *table[*code++];
  OPERATIONS(LABEL, goto *table[*code++])
}

APART long by_distance(const char *code) {
  static const int table[] = {0, &&op1 - &&op0, &&op2 - &&op0, &&op3 - &&op0, &&op4 - &&op0, &&op5 - &&op0};
  STATE;
  goto *(&&op0 + table[*code++]);
  OPERATIONS(LABEL, goto *(&&op0 + table[*code++]))
}

APART long by_switch(const char *code) {
  STATE;
  for (;;)
    switch (*code++) { OPERATIONS(CASE, break) }
}

int main(void) {
  static const char code[] = {0, 1, 2, 3, 1, 0, 4, 5};
  long a = 1, b = 2, c = 3;
  for (int round = 0; round < 5; round++) {
    long next = 3 * (a + b) + 1;
    a = c + next, c = b, b = next;
  }
  long expected = a + 10 * b + 100 * c;
  assert(by_address(code + zero) == expected);
  assert(by_distance(code + zero) == expected);
  assert(by_switch(code + zero) == expected);
  puts("ok");
}
