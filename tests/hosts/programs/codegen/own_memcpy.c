// A C library's own routines, made of copies and fills of fixed sizes. As calls, those would never end.
#include <stddef.h>
int puts(const char *);

void *memcpy(void *restrict to, const void *restrict from, size_t size) {
  struct line { char bytes[64]; } *lines = to;
  const struct line *source = from;
  for (; size >= 64; size -= 64)
    *lines++ = *source++;
  while (size--)
    ((volatile char *)lines)[size] = source->bytes[size];
  return to;
}

void *memset(void *to, int byte, size_t size) {
  char *at = to;
  for (; !byte && size >= 32; size -= 32, at += 32)
    __builtin_memset(at, 0, 32);
  while (size--)
    ((volatile char *)at)[size] = byte;
  return to;
}

int main(int count, char **words) {
  char first[200], second[200];
  memset(first, 'k', 199 + count);
  memset(first + 132, 0, 63 + count);
  first[130] = 'o';
  memcpy(second, first, 199 + count);
  puts(second + 130);
  return 0;
}
