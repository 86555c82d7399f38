// Walks the frame pointers through functions that would like one more register.
#include "check.h"

static void *returns[4];

APART void walk(void) {
  void **frame = __builtin_frame_address(0);
  for (int depth = 0; depth < 4; depth++) {
    frame = frame[0];
    assert(frame[1] == returns[depth]);
  }
}

APART void descend(int depth) {
  returns[depth] = __builtin_return_address(0);
  EACH(HOLD)
  if (depth)
    descend(depth - 1);
  else
    walk();
  EACH(STILL)
}

int main(void) {
  descend(3 + zero);
  puts("ok");
}
