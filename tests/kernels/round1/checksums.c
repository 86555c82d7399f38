// Hashes and compression.
#include "driver.h"

#define XXH_INLINE_ALL
#include <xxhash.h>
#include <zlib.h>

enum { SIZE = 100000 };

KERNEL(zlib_deflate, "zlib", 5) {
  uint8_t *text = (uint8_t *)random_text(SIZE), *packed = zeroed(SIZE);
  while (again()) {
    uLongf size = SIZE;
    require(compress2(packed, &size, text, SIZE, 6) == Z_OK);
    keep_bytes(packed, size);
  }
}

KERNEL(zlib_inflate, "zlib", 350) {
  uint8_t *packed = zeroed(SIZE), *text = zeroed(SIZE);
  uLongf packed_size = SIZE, size = SIZE;
  compress(packed, &packed_size, (uint8_t *)random_json(SIZE), SIZE);
  while (again())
    require(uncompress(text, &size, packed, packed_size) == Z_OK);
  keep_bytes(text, size);
}

KERNEL(zlib_crc32, "zlib", 1900) {
  uint8_t *data = random_bytes(SIZE);
  while (again())
    keep(crc32(0, data, SIZE));
}

KERNEL(xxh3_long, "xxhash", 11000) {
  uint8_t *data = random_bytes(SIZE);
  while (again())
    keep(XXH3_64bits(data, opaque(SIZE)));
}

KERNEL(xxh64_keys, "xxhash", 65) {
  uint8_t *data = random_bytes(SIZE);
  while (again()) {
    uint64_t hash = 0;
    for (int at = 0; at < SIZE - 64; at += 4)
      hash ^= XXH64(data + at, data[at] % 64, 0);
    keep(hash);
  }
}
