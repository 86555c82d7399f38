// Each struct that Rust shares states its size and the place of its last field, here and there alike.

#ifndef LV_SHARED_H
#define LV_SHARED_H

#include "llvm/ADT/SmallVector.h"
#include <cstddef>

#define LV_ASSERT_LAYOUT(Type, Size, Last, Offset)                                                           \
  static_assert(sizeof(void *) != 8 || (sizeof(Type) == Size && offsetof(Type, Last) == Offset))

namespace lv {

/// An array that Rust borrows.
template <typename T> struct Span {
  const T *Data;
  size_t Size;
};
LV_ASSERT_LAYOUT(Span<char>, 16, Size, 8);

template <typename T> Span<T> spanOf(const llvm::SmallVectorImpl<T> &Items) {
  return {Items.data(), Items.size()};
}

} // namespace lv

#endif
