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

Layouts::Extent Layouts::layOut(StructType *Struct) {
  if (Struct->isOpaque() || alignsAggregates(*Rules))
    return {};
  SmallVector<uint32_t, 32> Offsets;
  uint64_t End = 0;
  Align Alignment;
  for (Type *Element : Struct->elements()) {
    Extent Field = extentOf(Element);
    if (Field.Size == UnknownSize)
      return {};
    Align Needed = Struct->isPacked() ? Align() : Field.Alignment;
    Offsets.push_back(alignTo(End, Needed));
    End = alignTo(End, Needed) + Field.Size;
    Alignment = std::max(Alignment, Needed);
  }
  if (alignTo(End, Alignment) >= UnknownSize)
    return {};
  Extent Whole = {uint32_t(alignTo(End, Alignment)), uint32_t(FieldOffsets.size()), Alignment};
  FieldOffsets.append(Offsets);
  return Whole;
}

Layouts::Extent Layouts::extentOf(Type *T) {
  if (auto *Struct = dyn_cast<StructType>(T)) {
    if (auto Known = Structs.find(Struct); Known != Structs.end())
      return Known->second;
    Extent Whole = layOut(Struct);
    return Structs[Struct] = Whole;
  }
  uint64_t Size = UnknownSize;
  Align Alignment;
  if (auto *Array = dyn_cast<ArrayType>(T)) {
    Extent Element = extentOf(Array->getElementType());
    if (Element.Size != UnknownSize)
      Size = SaturatingMultiply<uint64_t>(Element.Size, Array->getNumElements());
    Alignment = Element.Alignment;
  } else if (T->isIntOrPtrTy() || T->isFloatingPointTy() || isa<FixedVectorType>(T)) {
    Alignment = Rules->getABITypeAlign(T);
    Size = alignTo(Rules->getTypeStoreSize(T).getFixedValue(), Alignment);
  }
  return Size < UnknownSize ? Extent{uint32_t(Size), 0, Alignment} : Extent{};
}

uint32_t Layouts::storeSizeOf(Type *T) {
  uint32_t Size = sizeOf(T);
  return Size == UnknownSize || T->isAggregateType() ? Size : Rules->getTypeStoreSize(T).getFixedValue();
}

uint32_t Layouts::offsetOf(Type *Aggregate, unsigned Index) {
  if (Aggregate->isArrayTy())
    return Index * sizeOf(Aggregate->getArrayElementType());
  uint32_t First = extentOf(Aggregate).FirstField;
  return FieldOffsets[First + Index];
}

std::optional<Displacement> Layouts::displacementOf(const GetElementPtrInst &GEP) {
  unsigned IndexBits = Rules->getIndexSizeInBits(0);
  if (IndexBits < 32 || IndexBits != Rules->getPointerSizeInBits(0))
    return std::nullopt;
  Displacement Found;
  int64_t Ahead = 0, Back = 0;
  Type *Indexed = GEP.getSourceElementType();
  for (unsigned K = 1, End = GEP.getNumOperands(); K != End; ++K) {
    auto *Literal = dyn_cast<ConstantInt>(GEP.getOperand(K));
    if (auto *Struct = dyn_cast<StructType>(Indexed); Struct && K != 1) {
      Extent Whole = extentOf(Struct);
      if (Whole.Size == UnknownSize || !Literal)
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
    uint32_t Stride = sizeOf(Indexed);
    if (Stride == 0 || Stride >= Limit)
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
