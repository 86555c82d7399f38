// One of sixteen helpers runs at each level of a recursion. A frame with all their buffers would need 43 MB.
#include <stdio.h>

__attribute__((noinline)) int touch(volatile char *buffer, int at) { return buffer[at] = 1; }

#define EACH(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
#define DEFINE(K) static int step##K(void) { char buffer[896]; return touch(buffer, K); }
#define CALL(K) if (left % 16 == K) done = step##K();
EACH(DEFINE)

// Through a pointer, so that the recursion cannot be seen.
int descend(int left);
int (*volatile next)(int) = descend;

int descend(int left) {
  int done = 0;
  EACH(CALL)
  return left > 1 ? done + next(left - 1) : done;
}

int main(void) { printf("%d\n", descend(3000)); }
