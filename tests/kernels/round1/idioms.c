// Everyday C.
#include "driver.h"

#include <ctype.h>

KERNEL(c_mix_audio, "idiom", 40000) {
  int count = opaque(20000);
  int16_t *a = (int16_t *)random_bytes(2 * count), *b = (int16_t *)random_bytes(2 * count),
          *out = zeroed(2 * count);
  while (again())
    for (int i = 0; i < count; i++) {
      int sum = a[i] + b[i];
      if (sum > INT16_MAX)
        sum = INT16_MAX;
      else if (sum < INT16_MIN)
        sum = INT16_MIN;
      out[i] = sum;
    }
  keep_bytes(out, 2 * count);
}

KERNEL(c_count_words, "idiom", 150) {
  const char *text = random_text(100000);
  while (again()) {
    int lines = 0, words = 0, inside = 0;
    for (const char *p = text; *p; p++) {
      if (*p == '\n')
        lines++;
      if (isspace((unsigned char)*p))
        inside = 0;
      else if (!inside)
        inside = 1, words++;
    }
    keep(lines), keep(words);
  }
}

KERNEL(c_binary_search, "idiom", 49) {
  int count = opaque(10000), *sorted = random_ints(count, 20), *wanted = random_ints(count, 9 * count);
  for (int i = 1; i < count; i++)
    sorted[i] += sorted[i - 1];
  while (again())
    for (int i = 0; i < count; i++) {
      int low = 0, high = count;
      while (low < high) {
        int middle = low + (high - low) / 2;
        if (sorted[middle] < wanted[i])
          low = middle + 1;
        else
          high = middle;
      }
      keep(low);
    }
}

KERNEL(c_sharpen, "idiom", 2100) {
  static const int weights[3][3] = {{0, -1, 0}, {-1, 5, -1}, {0, -1, 0}};
  int side = opaque(256);
  uint8_t *in = random_image(side, 1), *out = zeroed(side * side);
  while (again())
    for (int y = 1; y < side - 1; y++)
      for (int x = 1; x < side - 1; x++) {
        int sum = 0;
        for (int dy = -1; dy <= 1; dy++)
          for (int dx = -1; dx <= 1; dx++)
            sum += weights[dy + 1][dx + 1] * in[(y + dy) * side + x + dx];
        out[y * side + x] = sum < 0 ? 0 : sum > 255 ? 255 : sum;
      }
  keep_bytes(out, side * side);
}
