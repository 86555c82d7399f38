// Compresses made-up text at several levels, restores it, and prints the sizes.
#include <stdio.h>
#include <string.h>

#include "zstd.h"

enum { SIZE = 1 << 20 };
static char text[SIZE + 64], packed[ZSTD_COMPRESSBOUND(SIZE)], restored[SIZE];

int main(void) {
  static const char *const words[] = {"error", "request", "user", "GET /index", "took", "ms\n", "id=", "the"};
  unsigned state = 1;
  for (int length = 0; length < SIZE;) {
    state = state * 1664525 + 1013904223;
    length += sprintf(text + length, state >> 8 & 3 ? "%s " : "%s %u ", words[state >> 29], state >> 12 & 1023);
  }
  static const struct { int level, size; } rounds[] = {{1, SIZE}, {3, SIZE}, {6, SIZE}, {9, SIZE / 2}, {17, SIZE / 8}};
  for (int i = 0; i < 5; i++) {
    size_t size = ZSTD_compress(packed, sizeof packed, text, rounds[i].size, rounds[i].level);
    for (int again = 0; again < 5; again++)
      if (ZSTD_isError(size) || ZSTD_decompress(restored, SIZE, packed, size) != (size_t)rounds[i].size) return 1;
    if (memcmp(text, restored, rounds[i].size)) return 1;
    printf("level %d: %zu\n", rounds[i].level, size);
  }
}
