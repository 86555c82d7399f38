// Compression, elliptic curves, hashing and packing.
#include "driver.h"

#include <stdlib.h>
#include <string.h>

#define STB_RECT_PACK_IMPLEMENTATION
#include <libdeflate.h>
#include <secp256k1_preallocated.h>
#include <stb/stb_rect_pack.h>
#include <wyhash/wyhash.h>

enum { SIZE = 100000 };

KERNEL(libdeflate_compress, "libdeflate", 41) {
  char *text = random_json(SIZE), *packed = zeroed(SIZE);
  struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(6);
  while (again())
    keep_bytes(packed, libdeflate_deflate_compress(compressor, text, SIZE, packed, SIZE));
  libdeflate_free_compressor(compressor);
}

KERNEL(libdeflate_decompress, "libdeflate", 510) {
  char *text = random_text(SIZE), *packed = zeroed(SIZE);
  struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(6);
  struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
  size_t size = libdeflate_deflate_compress(compressor, text, SIZE, packed, SIZE);
  while (again())
    require(libdeflate_deflate_decompress(decompressor, packed, size, text, SIZE, NULL) == 0);
  keep_bytes(text, SIZE);
  libdeflate_free_compressor(compressor);
  libdeflate_free_decompressor(decompressor);
}

// The crate renames the library's symbols.
#define SECP(name) rustsecp256k1_v0_10_0_##name

KERNEL(secp256k1_multiply, "secp256k1", 770) {
  void *room = zeroed(SECP(context_preallocated_size)(SECP256K1_CONTEXT_NONE));
  SECP(context) *context = SECP(context_preallocated_create)(room, SECP256K1_CONTEXT_NONE);
  SECP(pubkey) key;
  uint8_t *secrets = random_bytes(64);
  while (again()) {
    require(SECP(ec_pubkey_create)(context, &key, secrets));
    require(SECP(ec_pubkey_tweak_mul)(context, &key, secrets + 32));
    memcpy(secrets, key.data, 64);
  }
  keep_bytes(secrets, 64);
}

KERNEL(wyhash_keys, "wyhash", 78) {
  uint8_t *data = random_bytes(SIZE);
  while (again()) {
    uint64_t hash = 0;
    for (int at = 0; at < SIZE - 128; at += 4)
      hash ^= wyhash(data + at, data[at] % 128, 0, _wyp);
    keep(hash);
  }
}

KERNEL(stb_pack_atlas, "stb", 45) {
  stbrp_rect *glyphs = zeroed(1500 * sizeof *glyphs);
  for (int i = 0; i < 1500; i++)
    glyphs[i].w = 4 + random_below(28), glyphs[i].h = 4 + random_below(28);
  while (again()) {
    stbrp_context atlas;
    stbrp_node nodes[1024];
    stbrp_init_target(&atlas, 1024, 1024, nodes, 1024);
    require(stbrp_pack_rects(&atlas, glyphs, 1500));
  }
  keep_bytes(glyphs, 1500 * sizeof *glyphs);
}
