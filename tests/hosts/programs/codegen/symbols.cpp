// Compiled with LIBRARY and without: weak symbols, comdats, aliases, and twins that the linker may fold.
#include "check.h"

APART inline int next_ticket(int kind) {
  static int ticket;
  switch (kind) {
  case 0: return ++ticket;
  case 1: return ticket += 10;
  case 2: return ticket *= 3;
  case 3: return ticket -= 7;
  case 4: return ticket ^= 5;
  }
  return -1;
}

using Function = int(int);
extern "C" {
Function replaced, calls_replaced, ticket_of_library, second_name;
Function *ticket_function();
extern __attribute__((weak)) Function absent;
extern __attribute__((weak)) int absent_numbers[];

#ifdef LIBRARY
__attribute__((weak)) int replaced(int) { return 1; }
int calls_replaced(int n) { return replaced(n) + 1; }
int ticket_of_library(int kind) { return next_ticket(kind); }
Function *ticket_function() { return next_ticket; }
int second_name(int) __attribute__((alias("calls_replaced")));
#else
int replaced(int n) { return 20 * n; }

// Only instructions take the addresses of the first two, and nothing those of the others.
APART static int taken_one(int n) { return n * 77 + zero; }
APART static int taken_two(int n) { return n * 77 + zero; }
APART static int called_one(int n) { return n * 99 + zero; }
APART static int called_two(int n) { return n * 99 + zero; }
#endif
}

#ifndef LIBRARY
int main() {
  assert(calls_replaced(zero + 1) == 21 && second_name(zero + 2) == 41);
  assert(!absent && !absent_numbers);
  assert(next_ticket(zero) == 1 && ticket_of_library(zero + 1) == 11 && ticket_function() == next_ticket);
  Function *volatile one = taken_one, *volatile two = taken_two;
  assert(one != two && one(1) == two(1) && called_one(zero + 1) == called_two(zero + 1));
  puts("ok");
}
#endif
