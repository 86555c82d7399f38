// Reads a constant global's initializer as a load would. LLVM's own folder makes constants and caches
// struct layouts, which a worker thread must not, so this covers the layouts that need neither.

#include "read.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace {

/// The size of a scalar or of an array of scalars, or 0.
uint64_t flatSize(Type *T, const DataLayout &Layout) {
  auto *Array = dyn_cast<ArrayType>(T);
  Type *Scalar = Array ? Array->getElementType() : T;
  if (!Scalar->isIntOrPtrTy())
    return 0;
  return Layout.getTypeAllocSize(Scalar).getFixedValue() * (Array ? Array->getNumElements() : 1);
}

/// The field of a packed struct in which Offset falls; Offset becomes relative to it.
const Constant *fieldAt(const ConstantStruct &Struct, uint64_t &Offset, const DataLayout &Layout) {
  constexpr unsigned MostFields = 16;
  for (unsigned K = 0; K < std::min(Struct.getNumOperands(), MostFields) && Struct.getType()->isPacked();
       ++K) {
    uint64_t Size = flatSize(Struct.getOperand(K)->getType(), Layout);
    if (Offset < Size)
      return Struct.getOperand(K);
    if (Size == 0)
      break;
    Offset -= Size;
  }
  return nullptr;
}

} // namespace

std::optional<uint64_t> lv::readInitializer(const LoadInst &Load) {
  const Value *Address = Load.getPointerOperand();
  uint64_t Offset = 0;
  if (auto *GEP = dyn_cast<GEPOperator>(Address)) {
    auto *Index = GEP->getNumIndices() == 1 ? dyn_cast<ConstantInt>(GEP->getOperand(1)) : nullptr;
    if (!Index || !GEP->getSourceElementType()->isIntegerTy(8) || Index->isNegative() ||
        Index->getValue().uge(1 << 14))
      return std::nullopt;
    Address = GEP->getPointerOperand();
    Offset = Index->getZExtValue();
  }
  auto *Global = dyn_cast<GlobalVariable>(Address);
  Type *T = Load.getType();
  bool IsPointer = T->isPointerTy() && T->getPointerAddressSpace() == 0;
  bool IsInteger = T->isIntegerTy() && T->getIntegerBitWidth() <= 64;
  if (!Global || !Global->isConstant() || !Global->hasDefinitiveInitializer() || !(IsPointer || IsInteger))
    return std::nullopt;

  const DataLayout &Layout = Load.getDataLayout();
  const Constant *Part = Global->getInitializer();
  if (auto *Struct = dyn_cast<ConstantStruct>(Part))
    Part = fieldAt(*Struct, Offset, Layout);
  uint64_t Size = Layout.getTypeStoreSize(T).getFixedValue();
  if (!Part || Offset + Size > flatSize(Part->getType(), Layout))
    return std::nullopt;
  if (isa<ConstantAggregateZero, UndefValue>(Part) && Part->getType()->isArrayTy() &&
      Part->getType()->getArrayElementType()->isIntegerTy())
    return 0;
  if (auto *Integer = dyn_cast<ConstantInt>(Part); Integer && Integer->getType() == T && Offset == 0)
    return Integer->getZExtValue();
  auto *Bytes = dyn_cast<ConstantDataArray>(Part);
  if (!Bytes || !Bytes->isString() || !IsInteger || T->getIntegerBitWidth() != 8 * Size)
    return std::nullopt;
  uint64_t Bits = 0;
  for (uint64_t K = 0; K != Size; ++K)
    Bits = Bits << 8 | Bytes->getElementAsInteger(Offset + (Layout.isBigEndian() ? K : Size - 1 - K));
  return Bits;
}
