// Images, formatting and a hash table.
#include "driver.h"

#define STBI_ONLY_JPEG
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_SPRINTF_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_image_write.h>
#include <stb/stb_sprintf.h>
#include <uthash.h>

static void append(void *context, void *bytes, int size) {
  uint8_t **end = context;
  *end = (uint8_t *)memcpy(*end, bytes, size) + size;
}

KERNEL(stb_jpeg_read, "stb", 100) {
  uint8_t *file = zeroed(1 << 18), *end = file;
  stbi_write_jpg_to_func(append, &end, 256, 256, 3, random_image(256, 3), 85);
  while (again()) {
    int width, height, channels;
    uint8_t *pixels = stbi_load_from_memory(file, end - file, &width, &height, &channels, 3);
    require(pixels != NULL);
    keep_bytes(pixels, width * height * 3);
    stbi_image_free(pixels);
  }
}

KERNEL(stb_resize, "stb", 35) {
  uint8_t *pixels = random_image(256, 3), *small = zeroed(180 * 180 * 3);
  while (again())
    require(stbir_resize_uint8(pixels, 256, 256, 0, small, 180, 180, 0, 3));
  keep_bytes(small, 180 * 180 * 3);
}

KERNEL(stb_snprintf, "stb", 58) {
  int *ids = random_ints(5000, 1000000);
  double *values = random_reals(5000);
  char **names = random_names(5000), *text = zeroed(5000 * 80);
  while (again()) {
    char *end = text;
    for (int i = 0; i < 5000; i++)
      end += stbsp_snprintf(end, 80, "%6d %-20s %.4f\n", ids[i], names[i], values[i]);
    keep_bytes(text, end - text);
  }
}

KERNEL(uthash_strings, "uthash", 55) {
  struct entry {
    UT_hash_handle hh;
    int count;
  } *pool = zeroed(10000 * sizeof *pool);
  char **names = random_names(10000);
  while (again()) {
    struct entry *table = NULL, *found;
    for (int i = 0; i < 10000; i++) {
      HASH_FIND_STR(table, names[i], found);
      if (!found) {
        found = &pool[i];
        HASH_ADD_KEYPTR(hh, table, names[i], strlen(names[i]), found);
      }
      found->count++;
    }
    keep(HASH_COUNT(table));
    HASH_CLEAR(hh, table);
  }
}
