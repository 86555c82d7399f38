// What the generated headers build on. `bridge.h` serves the pass manager glue, and `border.h` the rest.

#ifndef LV_SHARED_H
#define LV_SHARED_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include <cstddef>
#include <cstdint>

namespace lv {

struct Analyses;
struct PassConfig;

template <typename T> using Box = T *;

/// The address of one of LLVM's objects.
using Handle = size_t;

template <typename T> T *as(Handle H) { return reinterpret_cast<T *>(H); }
inline Handle handleOf(const void *Object) { return reinterpret_cast<Handle>(Object); }

/// A borrowed array.
template <typename T> struct Span {
  const T *Data;
  size_t Size;

  const T *begin() const { return Data; }
  const T *end() const { return Data + Size; }
};

template <typename T> Span<T> spanOf(const llvm::SmallVectorImpl<T> &Items) {
  return {Items.data(), Items.size()};
}

inline bool isOpenMPRoutine(llvm::StringRef Name) { return Name.starts_with("__kmpc_") || Name.starts_with("omp_"); }

/// Borrowed text, not terminated.
struct Text {
  const char *Data;
  size_t Size;

  static Text of(llvm::StringRef S) { return {S.data(), S.size()}; }
  llvm::StringRef ref() const { return {Data, Size}; }
};

} // namespace lv

#endif
