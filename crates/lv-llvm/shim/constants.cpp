// Reads constant data for promotion. Nothing here makes a constant expression: that would add to the uses of a
// global, in an order that depends on the threads.

#include "border.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace lv;

namespace {

constexpr Datum Unknown = {0, DatumKind::Unknown};

bool isOrdinaryPointer(const Type *T) { return T->isPointerTy() && T->getPointerAddressSpace() == 0; }

const GlobalVariable *constantData(const Value *V) {
  auto *Global = dyn_cast<GlobalVariable>(V);
  return Global && Global->isConstant() && Global->hasDefinitiveInitializer() ? Global : nullptr;
}

Datum describe(const Constant *C) {
  if (!C)
    return Unknown;
  if (isa<UndefValue>(C))
    return {0, DatumKind::Undefined};
  if (isa<ConstantPointerNull>(C) && isOrdinaryPointer(C->getType()))
    return {0, DatumKind::Bits};
  if (auto *Integer = dyn_cast<ConstantInt>(C); Integer && C->getType()->isIntegerTy())
    if (Integer->getBitWidth() <= 64)
      return {Integer->getZExtValue(), DatumKind::Bits};
  return {handleOf(C), isa<Function>(C) ? DatumKind::Function : DatumKind::Other};
}

/// The innermost part of C that holds the byte at Offset, which becomes relative to it.
const Constant *partAt(const Constant *C, uint64_t &Offset, const DataLayout &Layout) {
  while (isa<ConstantStruct, ConstantArray>(C)) {
    uint64_t Index, Start;
    if (auto *Struct = dyn_cast<StructType>(C->getType())) {
      Index = Layout.getStructLayout(Struct)->getElementContainingOffset(Offset);
      Start = Layout.getStructLayout(Struct)->getElementOffset(Index);
    } else {
      uint64_t Stride = Layout.getTypeAllocSize(C->getType()->getArrayElementType());
      Index = Offset / Stride;
      Start = Index * Stride;
    }
    C = cast<Constant>(C->getOperand(Index));
    Offset -= Start;
    // Padding.
    if (Offset >= Layout.getTypeStoreSize(C->getType()))
      return nullptr;
  }
  return C;
}

} // namespace

bool lv::lv_is_constant_data(Handle Address) {
  const Value *Base = as<Value>(Address);
  while (auto *GEP = dyn_cast<GEPOperator>(Base))
    Base = GEP->getPointerOperand();
  return constantData(Base);
}

Datum lv::lv_constant_bytes(Handle M, Handle Address, int32_t Displacement, uint32_t Size) {
  const DataLayout &Layout = as<Module>(M)->getDataLayout();
  const Value *Base = as<Value>(Address);
  APInt Start(Layout.getIndexTypeSizeInBits(Base->getType()), 0);
  const GlobalVariable *Global = constantData(Base->stripAndAccumulateConstantOffsets(Layout, Start, true));
  Start += uint64_t(int64_t(Displacement));
  if (!Global || Start.isNegative() || Start.getActiveBits() > 32)
    return Unknown;
  auto *Data = const_cast<Constant *>(Global->getInitializer());
  uint64_t Offset = Start.getZExtValue();
  if (Offset + Size > Layout.getTypeStoreSize(Data->getType()))
    return Unknown;
  if (const Constant *Part = partAt(Data, Offset, Layout); Part && !isa<ConstantData>(Part)) {
    bool IsPointer = isOrdinaryPointer(Part->getType()) && Offset == 0 && Size == Layout.getPointerSize();
    return IsPointer ? describe(Part) : Unknown;
  }
  Constant *Bytes = ConstantFoldLoadFromConst(Data, Type::getIntNTy(Data->getContext(), 8 * Size), Start, Layout);
  return isa_and_nonnull<ConstantInt, UndefValue>(Bytes) ? describe(Bytes) : Unknown;
}

Datum lv::lv_constant_field(Handle Aggregate, uint64_t Path, uint32_t Indices) {
  const Constant *Field = dyn_cast<Constant>(as<Value>(Aggregate));
  for (uint32_t K = 0; K != Indices && Field; ++K)
    Field = Field->getAggregateElement(uint16_t(Path >> 16 * K));
  return describe(Field);
}

Handle lv::lv_integer_type(Handle M, uint32_t Bytes) {
  return handleOf(Type::getIntNTy(as<Module>(M)->getContext(), 8 * Bytes));
}

Handle lv::lv_vector_type(Handle Lane, uint32_t Lanes) {
  return handleOf(FixedVectorType::get(as<Type>(Lane), Lanes));
}

uint32_t lv::lv_lane_bytes(Handle Vector) { return as<Type>(Vector)->getScalarSizeInBits() / 8; }
