// Millions of calls in tail position, with arguments that change places in registers and on the stack.
#include "check.h"

#define PARAMETERS long n, long a, long b, long c, long d, long e, long f, long g, short h, double x, double y
typedef long Step(PARAMETERS);
Step left, right;
Step *volatile onward = left;

APART long left(PARAMETERS) {
  if (!n)
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + h + (long)(x - y);
  __attribute__((musttail)) return right(n - 1, b, c, d, e, f, g, a, -h, y, x);
}

APART long right(PARAMETERS) { __attribute__((musttail)) return onward(n, a, b, c, d, e, g, f, h, x, y); }

struct large {
  long words[5];
};

APART struct large count_down(long n, long sum) {
  if (!n)
    return (struct large){{1, 2, 3, 4, sum}};
  __attribute__((musttail)) return count_down(n - 1, sum + 2);
}

int odd(long);
APART int even(long n) { return n ? odd(n - 1) : 1; }
APART int odd(long n) { return n ? even(n - 1) : 0; }

int main(void) {
  // The arguments are back in their places after six steps.
  assert(left(6000000 + zero, 1, 2, 3, 4, 5, 6, 7, -9, 10, 4) == 140 - 9 + 6);
  assert(count_down(3000000 + zero, 0).words[4] == 6000000);
#ifdef __OPTIMIZE__
  assert(even(10000000 + zero));
#endif
  puts("ok");
}
