// The marked lines are the backtrace at a breakpoint in report().
#include <stdio.h>

__attribute__((noinline)) int report(int value) {
  return printf("%d\n", value) + 1; // here
}

static int inner(int value) {
  int tripled = 3 * value;
  return report(tripled) * 2; // here
}

static int outer(int count) {
  int total = 0;
  for (int i = 0; i < count; i++)
    total += inner(i + 7); // here
  return total;
}

int main(int count, char **words) {
  return outer(count) != 8; // here
}
