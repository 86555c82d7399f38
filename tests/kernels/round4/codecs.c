// Compression, images and geometry.
#include "driver.h"

#define QOI_IMPLEMENTATION
#include <cglm/cglm.h>
#include <qoi.h>
#include <zstd.h>

enum { SIZE = 200000 };

static void time_compression(const char *text, int level) {
  void *packed = zeroed(SIZE);
  ZSTD_CCtx *context = ZSTD_createCCtx();
  while (again()) {
    size_t size = ZSTD_compressCCtx(context, packed, SIZE, text, SIZE, level);
    require(!ZSTD_isError(size));
    keep_bytes(packed, size);
  }
  ZSTD_freeCCtx(context);
}

KERNEL(zstd_level_1, "zstd", 100) { time_compression(random_json(SIZE), 1); }

KERNEL(zstd_level_3, "zstd", 47) { time_compression(random_text(SIZE), 3); }

KERNEL(zstd_decompress, "zstd", 260) {
  char *text = random_xml(SIZE), *packed = zeroed(SIZE);
  size_t size = ZSTD_compress(packed, SIZE, text, SIZE, 3);
  while (again())
    require(ZSTD_decompress(text, SIZE, packed, size) == SIZE);
  keep_bytes(text, SIZE);
}

KERNEL(qoi_round_trip, "qoi", 29) {
  uint8_t *pixels = random_image(256, 4);
  while (again()) {
    qoi_desc format = {256, 256, 4, QOI_SRGB};
    int size;
    void *file = qoi_encode(pixels, &format, &size), *decoded = qoi_decode(file, size, &format, 4);
    keep_bytes(decoded, 256 * 256 * 4);
    free(file), free(decoded);
  }
}

KERNEL(cglm_culling, "cglm", 1500) {
  vec3(*boxes)[2] = (void *)random_floats(6 * 5000), moved[2];
  mat4 *models = (void *)random_floats(16 * 5000), projection;
  vec4 planes[6];
  glm_frustum(-1, 1, -1, 1, 0.1f, 10, projection);
  glm_frustum_planes(projection, planes);
  while (again()) {
    int visible = 0;
    for (int i = 0; i < 5000; i++) {
      glm_aabb_transform(boxes[i], models[i], moved);
      visible += glm_aabb_frustum(moved, planes);
    }
    keep(visible);
  }
}
