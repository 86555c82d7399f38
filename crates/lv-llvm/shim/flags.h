// The flags that make poison, as `lv_ir::Traits` numbers them.

#ifndef LV_FLAGS_H
#define LV_FLAGS_H

#include <cstdint>

namespace lv {

enum : uint32_t {
  NoUnsignedWrap = 1 << 16,
  /// On a GEP, `nusw`.
  NoSignedWrap = 1 << 17,
  Exact = 1 << 18,
  Disjoint = 1 << 19,
  NonNegative = 1 << 20,
  SameSign = 1 << 21,
  InBounds = 1 << 22,
};

} // namespace lv

#endif
