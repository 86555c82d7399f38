// Everyday C.
#include "driver.h"

#include <stdlib.h>
#include <string.h>

KERNEL(c_crc_bitwise, "idiom", 280) {
  int size = opaque(50000);
  uint8_t *data = random_bytes(size);
  while (again()) {
    uint16_t crc = 0xffff;
    for (int i = 0; i < size; i++) {
      crc ^= data[i];
      for (int bit = 0; bit < 8; bit++)
        if (crc & 1)
          crc = crc >> 1 ^ 0xa001;
        else
          crc >>= 1;
    }
    keep(crc);
  }
}

static int by_value(const void *a, const void *b) {
  int x = *(const int *)a, y = *(const int *)b;
  return (x > y) - (x < y);
}

KERNEL(c_qsort_bsearch, "idiom", 35) {
  int count = opaque(10000), *values = random_ints(count, 50000), *sorted = zeroed(count * sizeof(int));
  while (again()) {
    qsort(memcpy(sorted, values, count * sizeof(int)), count, sizeof(int), by_value);
    for (int key = 0; key < count; key++)
      keep(bsearch(&key, sorted, count, sizeof(int), by_value) != NULL);
  }
}

KERNEL(c_block_difference, "idiom", 3200) {
  int stride = opaque(256);
  uint8_t *frame = random_image(stride, 1), *block = random_image(stride, 1);
  while (again())
    for (int offset = 0; offset < 200; offset++) {
      int sum = 0;
      for (int y = 0; y < 16; y++)
        for (int x = 0; x < 16; x++)
          sum += abs(frame[y * stride + x + offset] - block[y * stride + x]);
      keep(sum);
    }
}

KERNEL(c_union_find, "idiom", 270) {
  int count = opaque(20000), *edges = random_ints(2 * count, count), *parent = zeroed(count * sizeof(int));
  while (again()) {
    for (int i = 0; i < count; i++)
      parent[i] = i;
    for (int i = 0; i < count; i++) {
      int a = edges[2 * i], b = edges[2 * i + 1];
      while (parent[a] != a)
        a = parent[a] = parent[parent[a]];
      while (parent[b] != b)
        b = parent[b] = parent[parent[b]];
      parent[a > b ? a : b] = a > b ? b : a;
    }
  }
  keep_bytes(parent, count * sizeof(int));
}
