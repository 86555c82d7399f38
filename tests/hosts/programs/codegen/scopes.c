// A recursive function with eight buffers, of which one lives at a time.
#include "check.h"

#define WORD(n) case n: { char text[500]; length = snprintf(text, sizeof text, "%*d", n, depth); break; }

static char *deepest;

APART long parse(int depth) {
  long length = 0;
  switch (depth % 8) { WORD(0) WORD(1) WORD(2) WORD(3) WORD(4) WORD(5) WORD(6) WORD(7) }
  deepest = __builtin_frame_address(0);
  return depth ? parse(depth - 1) * 5 % 1009 + length : 0;
}

int main(void) {
  zero = parse(100 + zero);
  assert(((char *)__builtin_frame_address(0) - deepest) / 100 < 700);
  puts("ok");
}
