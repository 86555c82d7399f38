// Frames whose size or alignment is not the usual, with spills and with arguments on the stack.
#include "check.h"

APART long fill(void *at, long size, long alignment, long d, long e, long f, long g, long h) {
  assert((uintptr_t)at % alignment == 0);
  assert((uintptr_t)__builtin_frame_address(0) % 16 == 0);
  memset(at, 0x55, size);
  return d + e + f + g + h;
}
#define FILL(at, size, alignment) assert(fill(at, size, alignment, 1, 2, 3, 4, zero + 5) == 15)

APART void aligned(long a, long b, long c, long d, long e, long f, long g, long h) {
  _Alignas(256) char page[300];
  EACH(HOLD)
  FILL(page, sizeof page, 256);
  EACH(STILL)
  assert(a + b + c + d + e + f == 0 && g == 7 && h == 8);
}

APART void both(long size, long b, long c, long d, long e, long f, long g, long h) {
  _Alignas(64) char line[64];
  EACH(HOLD)
  char *first = __builtin_alloca(size), *second = __builtin_alloca_with_align(size, 8 * 128);
  FILL(line, sizeof line, 64);
  FILL(second, size, 128);
  memset(first, 1, size);
  assert(second[0] == 0x55 && second[size - 1] == 0x55 && line[63] == 0x55);
  EACH(STILL)
  assert(b + c + d + e + f == 0 && g == 7 && h == 8);
}

// Unless each round gives its array back, the stack overflows.
APART void rounds(long count) {
  for (long k = 0; k < count; k++) {
    int numbers[2000 + k % 7];
    FILL(numbers, 8, 4);
  }
}

int main(void) {
  aligned(zero, 0, 0, 0, 0, 0, 7, 8);
  for (long size = 1; size < 30000; size = 3 * size + zero)
    both(size, zero, 0, 0, 0, 0, 7, 8);
  rounds(10000 + zero);
  puts("ok");
}
