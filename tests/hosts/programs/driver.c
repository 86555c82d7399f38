/* Half of a program whose other half is mix.c, so that a link has something to inline. */
#include <stdio.h>

unsigned mix(unsigned state, unsigned value, int rounds);
int classify(int value);

static int table[64];

static inline __attribute__((always_inline)) int slot(unsigned value) { return (value >> 3) % 64; }

int main(void) {
  unsigned state = 1;
  for (unsigned i = 0; i < 5000; i++) {
    state = mix(state, i, 2);
    table[slot(state)] += classify(state % 11) + classify(state % 11);
  }
  long total = 0;
  for (int i = 0; i < 64; i++) total += (long)table[i] * (i + 1) + (long)table[i] * (i + 1);
  printf("%u %ld\n", state, total);
  return 0;
}
