// Hot paths of C libraries.
#include "driver.h"

#include <cglm/cglm.h>
#include <stdlib.h>

#define STB_C_LEXER_IMPLEMENTATION
#define STB_DXT_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_c_lexer.h>
#include <stb/stb_dxt.h>
#include <stb/stb_easy_font.h>
#include <stb/stb_image_write.h>

static void count_bytes(void *total, void *bytes, int size) { *(int *)total += size + *(uint8_t *)bytes; }

KERNEL(stb_hdr_write, "stb", 20) {
  float *v = random_floats(750000);
  for (int i = 0; i < 750000; i++)
    v[i] += 1;
  while (again()) {
    int total = 0;
    require(stbi_write_hdr_to_func(count_bytes, &total, 500, 500, 3, v));
    keep(total);
  }
}

KERNEL(stb_lex_tokens, "stb", 13) {
  char *t = random_text(700000), store[256];
  while (again()) {
    stb_lexer lexer;
    stb_c_lexer_init(&lexer, t, t + 700000, store, 256);
    long sum = 0;
    while (stb_c_lexer_get_token(&lexer))
      sum += lexer.token;
    keep(sum);
  }
}

KERNEL(stb_font_quads, "stb", 71) {
  char *t = random_text(50000), *out = zeroed(1 << 24);
  while (again())
    keep(stb_easy_font_print(0, 0, t, 0, out, 1 << 24));
  keep_bytes(out, 1 << 20);
}

KERNEL(stb_bc5_blocks, "stb", 14) {
  uint8_t *v = random_image(512, 2), *out = zeroed(1 << 18);
  while (again())
    for (int i = 0; i < 16384; i++)
      stb_compress_bc5_block(out + 16 * i, v + 32 * i);
  keep_bytes(out, 1 << 18);
}

KERNEL(cglm_ray_hits, "cglm", 5) {
  vec3 *v = (vec3 *)random_floats(900015);
  while (again()) {
    int hits = 0;
    float d;
    for (int i = 0; i < 300000; i++)
      hits += glm_ray_triangle(v[i], v[i + 1], v[i + 2], v[i + 3], v[i + 4], &d);
    keep(hits);
  }
}

KERNEL(cglm_slerp, "cglm", 15) {
  versor *v = (versor *)random_floats(400004), q;
  for (int i = 0; i < 100001; i++)
    glm_quat_normalize(v[i]);
  while (again()) {
    float sum = 0;
    for (int i = 0; i < 100000; i++) {
      glm_quat_slerp(v[i], v[i + 1], .3f, q);
      sum += q[0];
    }
    keep((int)sum);
  }
}
