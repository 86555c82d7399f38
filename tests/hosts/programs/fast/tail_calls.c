// A state machine of thirty million steps, each a call in tail position.
#include <stdio.h>

#define STATE(NAME, NEXT, NUMBER) \
  __attribute__((noinline)) int NAME(long steps) { return steps ? NEXT(steps - 1) : NUMBER; }

int green(long), amber(long), red(long);
STATE(green, amber, 0)
STATE(amber, red, 1)
STATE(red, green, 2)

int main(int count, char **words) { printf("%d\n", green(30000001L + count)); }
