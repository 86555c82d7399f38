// ISO C leaves these undefined, but programs rely on LLVM making them work where the address is evident.
#include <stdio.h>

long long wide;
__attribute__((noinline)) long long through_a_global(long long value) {
  wide = value;
  ((short *)&wide)[1] = 0;
  return wide;
}

__attribute__((noinline)) long long through_an_index(long long *array, long at, long long value) {
  array[at] = value;
  ((int *)array)[2 * at] = 0;
  return array[at];
}

struct Buffer {
  int *words;
};
__attribute__((noinline)) int through_a_field(struct Buffer *buffer, int value) {
  int *words = buffer->words;
  *words = value;
  *(short *)buffer->words = 0;
  return *words;
}

int main(void) {
  long long array[3];
  int word;
  printf("%llx %llx %x\n", through_a_global(-1), through_an_index(array, 2, -1),
         through_a_field(&(struct Buffer){&word}, -1));
}
