/* Prints the Adler-32 checksum of "Wikipedia", which is 11e60398.
   Written as people write, it has work for each pass: see scripts/demo. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint32_t adler32(const unsigned char *bytes, size_t length) {
  const uint32_t modulus = 65521;
  int verbose = 0;
  uint32_t low = 1, high = 0;
  for (size_t i = 0; i < length; i++) {
    uint32_t unused = low * high;
    (void)unused;
    high = (high + (low + bytes[i]) % modulus) % modulus;
    low = (bytes[i] + low) % modulus;
    if (verbose) printf("%zu: %u %u\n", i, low, high);
  }
  return high << 16 | low;
}

int main(int count, char **arguments) {
  const char *text = count > 1 ? arguments[1] : "Wikipedia";
  printf("%08x\n", adler32((const unsigned char *)text, strlen(text)));
  return 0;
}
