// Two compressors.
#include "driver.h"

#include <bzlib.h>
#include <lz4hc.h>

enum { SIZE = 100000 };

KERNEL(lz4_compress, "lz4", 490) {
  char *text = random_json(SIZE), *packed = zeroed(SIZE);
  while (again())
    keep_bytes(packed, LZ4_compress_default(text, packed, SIZE, SIZE));
}

KERNEL(lz4_compress_hard, "lz4", 10) {
  char *text = random_text(SIZE), *packed = zeroed(SIZE);
  while (again())
    keep_bytes(packed, LZ4_compress_HC(text, packed, SIZE, SIZE, 6));
}

KERNEL(lz4_decompress, "lz4", 2400) {
  char *text = random_xml(SIZE), *packed = zeroed(SIZE);
  int size = LZ4_compress_default(text, packed, SIZE, SIZE);
  while (again())
    require(LZ4_decompress_safe(packed, text, size, SIZE) == SIZE);
  keep_bytes(text, SIZE);
}

KERNEL(bzip2_compress, "bzip2", 5) {
  char *text = random_text(SIZE), *packed = zeroed(SIZE);
  unsigned size = SIZE;
  while (again())
    require(BZ2_bzBuffToBuffCompress(packed, &size, text, SIZE, 2, 0, 0) == BZ_OK);
  keep_bytes(packed, size);
}

KERNEL(bzip2_decompress, "bzip2", 30) {
  char *text = random_json(SIZE), *packed = zeroed(SIZE);
  unsigned packed_size = SIZE, size = SIZE;
  BZ2_bzBuffToBuffCompress(packed, &packed_size, text, SIZE, 2, 0, 0);
  while (again())
    require(BZ2_bzBuffToBuffDecompress(text, &size, packed, packed_size, 0, 0) == BZ_OK);
  keep_bytes(text, size);
}
