// Image files.
#include "driver.h"

#define STBI_ONLY_PNG
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

static void written(void *context, void *bytes, int size) { keep_bytes(bytes, size); }

static void summed(void *context, void *bytes, int size) {
  for (int i = 0; i < size; i++)
    keep(((uint8_t *)bytes)[i]);
}

KERNEL(stb_png_write, "stb", 9) {
  uint8_t *pixels = random_image(192, 3);
  while (again())
    require(stbi_write_png_to_func(written, NULL, 192, 192, 3, pixels, 0));
}

KERNEL(stb_jpeg_write, "stb", 50) {
  uint8_t *pixels = random_image(256, 3);
  while (again())
    require(stbi_write_jpg_to_func(summed, NULL, 256, 256, 3, pixels, 85));
}

KERNEL(stb_png_read, "stb", 37) {
  int size, width, height, channels;
  uint8_t *file = stbi_write_png_to_mem(random_image(192, 3), 0, 192, 192, 3, &size);
  while (again()) {
    uint8_t *pixels = stbi_load_from_memory(file, size, &width, &height, &channels, 4);
    require(pixels != NULL);
    keep_bytes(pixels, width * height * 4);
    stbi_image_free(pixels);
  }
  free(file);
}
