// Sizes and field offsets for worker threads. LLVM's own queries fill caches that all threads share.

#ifndef LV_LAYOUT_H
#define LV_LAYOUT_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"
#include <optional>

namespace llvm {
class DataLayout;
class GetElementPtrInst;
class StructType;
class Type;
} // namespace llvm

namespace lv {

/// What a GEP adds to its base: Offset bytes, or else its operand Index times Stride.
struct Displacement {
  int32_t Offset = 0;
  uint32_t Index = 0;
  uint32_t Stride = 0;
};

class Layouts {
public:
  /// Must come before the types of another module.
  void forget();

  /// Nothing unless the GEP equals one with a single index, flags and all, and its numbers are small.
  std::optional<Displacement> displacementOf(const llvm::GetElementPtrInst &GEP, const llvm::DataLayout &);

private:
  /// A Size of 0 stands for any that is unknown or too large.
  struct Extent {
    uint32_t Size = 0;
    uint32_t Alignment = 1;
    /// Where a struct's part of FieldOffsets starts.
    uint32_t FirstField = 0;
  };

  Extent extentOf(llvm::Type *, const llvm::DataLayout &);
  Extent layOut(llvm::StructType *, const llvm::DataLayout &);

  llvm::DenseMap<const llvm::Type *, Extent> Structs;
  llvm::SmallVector<uint32_t, 0> FieldOffsets;
};

} // namespace lv

#endif
