// Sizes and field offsets for worker threads. LLVM's own queries fill caches that all threads share.

#ifndef LV_LAYOUT_H
#define LV_LAYOUT_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Alignment.h"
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

/// Stands for a size that is scalable, too large, or not known without LLVM's caches.
constexpr uint32_t UnknownSize = UINT32_MAX;

class Layouts {
public:
  /// Must come before the types of another module.
  void forget();

  /// Must come before any question.
  void use(const llvm::DataLayout &Target) { Rules = &Target; }

  /// With the padding that an array of them has.
  uint32_t sizeOf(llvm::Type *T) { return extentOf(T).Size; }
  uint32_t storeSizeOf(llvm::Type *T);
  llvm::Align alignmentOf(llvm::Type *T) { return extentOf(T).Alignment; }

  /// Where a field starts in a struct or an array whose size is known.
  uint32_t offsetOf(llvm::Type *Aggregate, unsigned Index);

  /// Nothing unless the GEP equals one with a single index, flags and all, and its numbers are small.
  std::optional<Displacement> displacementOf(const llvm::GetElementPtrInst &GEP);

private:
  struct Extent {
    uint32_t Size = UnknownSize;
    /// Where a struct's part of FieldOffsets starts.
    uint32_t FirstField = 0;
    llvm::Align Alignment;
  };

  Extent extentOf(llvm::Type *);
  Extent layOut(llvm::StructType *);

  const llvm::DataLayout *Rules = nullptr;
  llvm::DenseMap<const llvm::Type *, Extent> Structs;
  llvm::SmallVector<uint32_t, 0> FieldOffsets;
};

} // namespace lv

#endif
