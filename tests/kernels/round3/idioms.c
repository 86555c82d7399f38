// Everyday C.
#include "driver.h"

#include <math.h>
#include <string.h>

KERNEL(c_merge_sorted, "idiom", 260) {
  int n = opaque(30000), *a = random_ints(n, 10), *b = random_ints(n, 10), *out = zeroed(2 * n * sizeof(int));
  for (int i = 1; i < n; i++)
    a[i] += a[i - 1], b[i] += b[i - 1];
  while (again()) {
    int i = 0, j = 0, k = 0;
    while (i < n && j < n)
      out[k++] = a[i] <= b[j] ? a[i++] : b[j++];
    while (i < n)
      out[k++] = a[i++];
    while (j < n)
      out[k++] = b[j++];
  }
  keep_bytes(out, 2 * n * sizeof(int));
}

static uint16_t read_be16(const uint8_t *p) { return p[0] << 8 | p[1]; }

KERNEL(c_internet_checksum, "idiom", 3000) {
  uint8_t *packets = random_bytes(100 * 1500);
  int *sizes = random_ints(100, 1400);
  while (again())
    for (int i = 0; i < 100; i++) {
      uint32_t sum = 0;
      for (int at = 0; at < 40 + sizes[i]; at += 2)
        sum += read_be16(packets + 1500 * i + at);
      while (sum >> 16)
        sum = (sum & 0xffff) + (sum >> 16);
      keep(sum);
    }
}

KERNEL(c_entropy, "idiom", 540) {
  const uint8_t *text = (uint8_t *)random_json(1 << 16);
  while (again())
    for (int block = 0; block < 1 << 16; block += 512) {
      int counts[256] = {0};
      for (int i = 0; i < 512; i++)
        counts[text[block + i]]++;
      double bits = 0;
      for (int i = 0; i < 256; i++)
        if (counts[i])
          bits -= counts[i] * log(counts[i] / 512.0) / log(2.0);
      keep(bits);
    }
}

KERNEL(c_game_of_life, "idiom", 460) {
  enum { SIDE = 128 };
  static uint8_t grid[SIDE][SIDE], next[SIDE][SIDE];
  for (int i = 0; i < SIDE * SIDE; i++)
    grid[i / SIDE][i % SIDE] = random_below(3) == 0;
  while (again()) {
    for (int y = 0; y < SIDE; y++)
      for (int x = 0; x < SIDE; x++) {
        int around = -grid[y][x];
        for (int dy = -1; dy <= 1; dy++)
          for (int dx = -1; dx <= 1; dx++)
            around += grid[(y + dy + SIDE) % SIDE][(x + dx + SIDE) % SIDE];
        next[y][x] = around == 3 || (around == 2 && grid[y][x]);
      }
    memcpy(grid, next, sizeof grid);
  }
  keep_bytes(grid, sizeof grid);
}
