// Everyday C.
#include "driver.h"

#include <stdlib.h>

KERNEL(c_summed_area, "idiom", 870) {
  int n = opaque(300), *s = zeroed(n * n * 4);
  uint8_t *v = random_image(n, 1);
  while (again())
    for (int y = 0; y < n; y++) {
      int row = 0;
      for (int x = 0; x < n; x++)
        s[y * n + x] = (row += v[y * n + x]) + (y ? s[(y - 1) * n + x] : 0);
    }
  keep_bytes(s, n * n * 4);
}

KERNEL(c_collatz, "idiom", 28) {
  int *v = random_ints(10000, 999999);
  while (again()) {
    int steps = 0;
    for (int i = 0; i < 10000; i++)
      for (uint64_t x = v[i] + 1; x != 1; steps++)
        x = x % 2 ? 3 * x + 1 : x / 2;
    keep(steps);
  }
}

KERNEL(c_bitfield_flags, "idiom", 12) {
  struct {
    unsigned kind : 3, live : 1, age : 12;
  } *v = (void *)random_bytes(2000000);
  while (again()) {
    int sum = 0;
    for (int i = 0; i < 500000; i++)
      if (v[i].live && v[i].kind != 2)
        sum += v[i].age++;
    keep(sum);
  }
}

KERNEL(c_rolling_hash, "idiom", 16) {
  uint8_t *v = random_bytes(500000);
  while (again()) {
    uint32_t h = 0, cuts = 0;
    for (int i = 0; i < 500000; i++) {
      h = (h * 257 + v[i]) % 1000003;
      cuts += h % 64 == 0;
    }
    keep(cuts);
  }
}
