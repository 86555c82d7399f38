// Everyday C.
#include "driver.h"

#include <string.h>

static int hex_digit(char c) {
  if (c >= '0' && c <= '9')
    return c - '0';
  if (c >= 'a' && c <= 'f')
    return c - 'a' + 10;
  if (c >= 'A' && c <= 'F')
    return c - 'A' + 10;
  return -1;
}

KERNEL(c_hex_decode, "idiom", 120) {
  int size = opaque(40000);
  char *text = zeroed(2 * size), *bytes = zeroed(size);
  for (int i = 0; i < 2 * size; i++)
    text[i] = "0123456789abcdef"[random_below(16)];
  while (again())
    for (int i = 0; i < size; i++) {
      int high = hex_digit(text[2 * i]), low = hex_digit(text[2 * i + 1]);
      if (high < 0 || low < 0)
        break;
      bytes[i] = high << 4 | low;
    }
  keep_bytes(bytes, size);
}

KERNEL(c_knapsack, "idiom", 110) {
  int capacity = opaque(5000), *weights = random_ints(100, 200), *values = random_ints(100, 1000);
  int *best = zeroed((capacity + 1) * sizeof(int));
  while (again()) {
    memset(best, 0, (capacity + 1) * sizeof(int));
    for (int i = 0; i < 100; i++)
      for (int room = capacity; room >= weights[i]; room--)
        if (best[room - weights[i]] + values[i] > best[room])
          best[room] = best[room - weights[i]] + values[i];
    keep(best[capacity]);
  }
}

struct node {
  struct node *next;
  char *name;
};

KERNEL(c_symbol_table, "idiom", 120) {
  char **names = random_names(10000);
  struct node *pool = zeroed(10000 * sizeof *pool);
  while (again()) {
    struct node *buckets[4093] = {0}, *unused = pool;
    for (int i = 0; i < 10000; i++) {
      unsigned hash = 5381;
      for (const char *p = names[i]; *p; p++)
        hash = hash * 33 + *p;
      struct node **link = &buckets[hash % 4093];
      while (*link && strcmp((*link)->name, names[i]) != 0)
        link = &(*link)->next;
      if (!*link)
        *(*link = unused++) = (struct node){NULL, names[i]};
    }
    keep(unused - pool);
  }
}

KERNEL(c_rgb565, "idiom", 1600) {
  struct pixel {
    uint8_t r, g, b, a;
  } *pixels = (void *)random_image(200, 4);
  int count = opaque(200 * 200);
  uint16_t *screen = zeroed(2 * count);
  while (again())
    for (int i = 0; i < count; i++) {
      struct pixel p = pixels[i];
      screen[i] = (p.r >> 3) << 11 | (p.g >> 2) << 5 | p.b >> 3;
    }
  keep_bytes(screen, 2 * count);
}
