// Hot paths of C libraries.
#include "driver.h"

#define XXH_INLINE_ALL

#include <cglm/cglm.h>
#include <stdlib.h>
#include <utlist.h>
#include <xxhash.h>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

static void count_bytes(void *total, void *bytes, int size) { *(int *)total += size + *(uint8_t *)bytes; }

KERNEL(stb_tga_write, "stb", 15) {
  uint8_t *v = random_image(700, 3);
  while (again()) {
    int total = 0;
    require(stbi_write_tga_to_func(count_bytes, &total, 700, 700, 3, v));
    keep(total);
  }
}

KERNEL(cglm_inverses, "cglm", 2400) {
  mat4 *v = (mat4 *)random_floats(16 * 2000), *out = zeroed(2000 * sizeof(mat4));
  while (again())
    for (int i = 0; i < 2000; i++)
      glm_mat4_inv(v[i], out[i]);
  keep_bytes(out, 2000 * sizeof(mat4));
}

KERNEL(xxh128_keys, "xxhash", 26) {
  char **v = random_names(100000);
  while (again()) {
    uint64_t sum = 0;
    for (int i = 0; i < 100000; i++) {
      XXH128_hash_t h = XXH3_128bits(v[i], strlen(v[i]));
      sum += h.low64 ^ h.high64;
    }
    keep(sum);
  }
}

struct node {
  int key;
  struct node *next;
};

static int by_key(struct node *a, struct node *b) { return a->key - b->key; }

KERNEL(utlist_sort, "uthash", 9) {
  int *v = random_ints(40000, 1000000);
  struct node *nodes = zeroed(40000 * sizeof *nodes);
  while (again()) {
    struct node *head = 0;
    for (int i = 0; i < 40000; i++) {
      nodes[i].key = v[i];
      LL_PREPEND(head, &nodes[i]);
    }
    LL_SORT(head, by_key);
    for (; head; head = head->next)
      keep(head->key);
  }
}
