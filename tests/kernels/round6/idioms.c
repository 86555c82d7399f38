// Everyday C.
#include "driver.h"

#include <string.h>

KERNEL(c_counting_sort, "idiom", 420) {
  uint8_t *v = random_bytes(100000);
  int *out = zeroed(400000);
  while (again()) {
    int at[257] = {0};
    for (int i = 0; i < 100000; i++)
      at[v[i] + 1]++;
    for (int i = 0; i < 256; i++)
      at[i + 1] += at[i];
    for (int i = 0; i < 100000; i++)
      out[at[v[i]]++] = i;
  }
  keep_bytes(out, 400000);
}

KERNEL(c_dither, "idiom", 32) {
  uint8_t *v = random_image(800, 1), *out = zeroed(640000);
  while (again()) {
    int error = 0;
    for (int i = 0; i < 640000; i++) {
      error += v[i];
      out[i] = error > 127 ? 255 : 0;
      error -= out[i];
    }
  }
  keep_bytes(out, 640000);
}

KERNEL(c_all_pairs_paths, "idiom", 45) {
  int n = opaque(100), *v = random_ints(n * n, 999), *d = zeroed(n * n * 4);
  while (again()) {
    memcpy(d, v, n * n * 4);
    for (int k = 0; k < n; k++)
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
          if (d[i * n + k] + d[k * n + j] < d[i * n + j])
            d[i * n + j] = d[i * n + k] + d[k * n + j];
  }
  keep_bytes(d, n * n * 4);
}

KERNEL(c_squeeze_spaces, "idiom", 22) {
  char *t = random_text(700000), *out = zeroed(700001);
  while (again()) {
    char *o = out;
    for (char *p = t; *p; p++)
      if (*p != ' ' && *p != '\n')
        *o++ = *p;
    keep_bytes(out, o - out);
  }
}
