// What is not changed after setjmp must survive longjmp, though the other path needs many spill slots.
#include "check.h"
#include <setjmp.h>

static jmp_buf back;

APART void fall(int depth, int code) {
  EACH(HOLD)
  if (depth)
    fall(depth - 1, code);
  else if (code)
    longjmp(back, code);
  EACH(STILL)
}

APART int twice(void) {
  volatile int rounds = 0;
  EACH(HOLD)
  if (setjmp(back) == 3) {
    EACH(STILL)
    return rounds;
  }
  rounds++;
#define OTHER(n) long other##n = zero - n; double third##n = zero - 0.25 * n;
#define OTHER_STILL(n) assert(other##n == -n && third##n == -0.25 * n);
  EACH(OTHER)
  fall(2, rounds);
  EACH(OTHER_STILL)
  abort();
}

int main(void) {
  assert(twice() == 3);
  puts("ok");
}
