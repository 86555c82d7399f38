#include "layout.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace lv {

namespace {

/// Sums and small multiples of such numbers fit 32 bits.
constexpr int64_t Limit = 1 << 24;

/// Whether the layout may align a struct more than its fields ask. There is no query for that.
bool alignsAggregates(const DataLayout &Layout) {
  for (StringRef Rest = Layout.getStringRepresentation(); !Rest.empty(); Rest = Rest.split('-').second)
    if (StringRef Bits = Rest.split('-').first.split(':').second.split(':').first;
        Rest.front() == 'a' && Bits != "0" && Bits != "8")
      return true;
  return false;
}

} // namespace

void Layouts::forget() {
  Structs.clear();
  FieldOffsets.clear();
}

Layouts::Extent Layouts::layOut(StructType *Struct, const DataLayout &Layout) {
  if (Struct->isOpaque() || alignsAggregates(Layout))
    return {};
  SmallVector<uint32_t, 32> Offsets;
  uint64_t End = 0;
  uint32_t Alignment = 1;
  for (Type *Element : Struct->elements()) {
    // Rust and C's flexible members use arrays of no elements.
    auto *Array = dyn_cast<ArrayType>(Element);
    bool IsEmpty = Array && Array->getNumElements() == 0;
    Extent Field = extentOf(IsEmpty ? Array->getElementType() : Element, Layout);
    uint32_t Needed = Struct->isPacked() ? 1 : Field.Alignment;
    Offsets.push_back(alignTo(End, Needed));
    End = Offsets.back() + (IsEmpty ? 0 : Field.Size);
    Alignment = std::max(Alignment, Needed);
    if (Field.Size == 0 || End >= Limit)
      return {};
  }
  Extent Whole = {uint32_t(alignTo(End, Alignment)), Alignment, uint32_t(FieldOffsets.size())};
  FieldOffsets.append(Offsets);
  return Whole;
}

Layouts::Extent Layouts::extentOf(Type *T, const DataLayout &Layout) {
  if (auto *Struct = dyn_cast<StructType>(T)) {
    if (auto Known = Structs.find(Struct); Known != Structs.end())
      return Known->second;
    Extent Whole = layOut(Struct, Layout);
    return Structs[Struct] = Whole;
  }
  uint64_t Size = 0, Alignment = 1;
  if (auto *Array = dyn_cast<ArrayType>(T)) {
    Extent Element = extentOf(Array->getElementType(), Layout);
    Size = SaturatingMultiply<uint64_t>(Element.Size, Array->getNumElements());
    Alignment = Element.Alignment;
  } else if (T->isIntOrPtrTy() || T->isFloatingPointTy()) {
    Alignment = Layout.getABITypeAlign(T).value();
    Size = alignTo(Layout.getTypeStoreSize(T).getFixedValue(), Alignment);
  }
  return Size < Limit && Alignment < Limit ? Extent{uint32_t(Size), uint32_t(Alignment)} : Extent{};
}

std::optional<Displacement> Layouts::displacementOf(const GetElementPtrInst &GEP, const DataLayout &Layout) {
  unsigned IndexBits = Layout.getIndexSizeInBits(0);
  if (IndexBits < 32 || IndexBits != Layout.getPointerSizeInBits(0))
    return std::nullopt;
  Displacement Found;
  int64_t Ahead = 0, Back = 0;
  Type *Indexed = GEP.getSourceElementType();
  for (unsigned K = 1, End = GEP.getNumOperands(); K != End; ++K) {
    auto *Literal = dyn_cast<ConstantInt>(GEP.getOperand(K));
    if (auto *Struct = dyn_cast<StructType>(Indexed); Struct && K != 1) {
      Extent Whole = extentOf(Struct, Layout);
      if (Whole.Size == 0 || !Literal)
        return std::nullopt;
      Ahead += FieldOffsets[Whole.FirstField + Literal->getZExtValue()];
      Indexed = Struct->getElementType(Literal->getZExtValue());
      continue;
    }
    if (K != 1 && !Indexed->isArrayTy())
      return std::nullopt;
    Indexed = K == 1 ? Indexed : Indexed->getArrayElementType();
    if (Literal && Literal->isZero())
      continue;
    uint32_t Stride = extentOf(Indexed, Layout).Size;
    if (Stride == 0)
      return std::nullopt;
    if (Literal && Literal->getValue().isSignedIntN(24))
      (Literal->isNegative() ? Back : Ahead) += Literal->getSExtValue() * Stride;
    else if (!Found.Index && GEP.getOperand(K)->getType()->isIntegerTy(IndexBits))
      Found = {0, K, Stride};
    else
      return std::nullopt;
    if (Ahead - Back >= Limit)
      return std::nullopt;
  }
  // Flags speak of each partial sum, so there must be one direction; and `nuw` of each product.
  if ((Ahead != 0) + (Back != 0) + (Found.Index != 0) > 1 || Ahead >= Limit ||
      (Back != 0 && GEP.hasNoUnsignedWrap()))
    return std::nullopt;
  Found.Offset = Ahead + Back;
  return Found;
}

} // namespace lv
