// Textures, noise and a hash map.
#include "driver.h"

#include <string.h>

#define STB_DS_IMPLEMENTATION
#define STB_DXT_IMPLEMENTATION
#define STB_PERLIN_IMPLEMENTATION
#include <stb/stb_ds.h>
#include <stb/stb_dxt.h>
#include <stb/stb_perlin.h>

KERNEL(stb_dxt_blocks, "stb", 20) {
  uint8_t *pixels = random_image(256, 4), *blocks = zeroed(4096 * 16);
  while (again())
    for (int i = 0; i < 4096; i++)
      stb_compress_dxt_block(blocks + 16 * i, pixels + 64 * i, 1, STB_DXT_HIGHQUAL);
  keep_bytes(blocks, 4096 * 16);
}

KERNEL(stb_perlin_terrain, "stb", 53) {
  float *heights = zeroed(10000 * sizeof(float)), z = random_real();
  while (again())
    for (int i = 0; i < 10000; i++)
      heights[i] = stb_perlin_fbm_noise3(i % 100 * 0.07f, i / 100 * 0.07f, z, 2, 0.5f, 4);
  keep_bytes(heights, 10000 * sizeof(float));
}

KERNEL(stb_ds_map, "stb", 20) {
  int *keys = random_ints(30000, 20000);
  while (again()) {
    struct {
      int key, value;
    } *map = NULL;
    for (int i = 0; i < 30000; i++)
      if (hmgeti(map, keys[i]) < 0)
        hmput(map, keys[i], i);
      else
        hmdel(map, keys[i]);
    keep(hmlen(map));
    hmfree(map);
  }
}
