// Moves, changes and copies debug records.

#include "export.h"

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DebugProgramInstruction.h"

using namespace llvm;

namespace lv {

namespace {

using RecordType = DbgVariableRecord::LocationType;

bool isAssignment(RecordKind Kind) {
  return Kind == RecordKind::Assign || Kind == RecordKind::AssignOfAlloca;
}

/// What stands for a value that is optimized out, in place of Old.
Value *absent(Value *Old, LLVMContext &Context) {
  if (isa_and_nonnull<UndefValue>(Old))
    return Old;
  return PoisonValue::get(Old ? Old->getType() : llvm::Type::getInt1Ty(Context));
}

/// The part of Whole that describes these bytes. Null if they lie outside, or if it cannot be split.
DIExpression *narrow(DIExpression *Whole, const DbgVariableRecord &Model, Piece Part) {
  uint64_t Offset = 8 * uint64_t(Part.offset), Size = 8 * uint64_t(Part.size);
  // flang's arrays have no size.
  uint64_t Known = Model.getFragmentSizeInBits().value_or(UINT64_MAX);
  if (Size == 0 || Whole->startsWithDeref() || (Offset == 0 && Size >= Known))
    return Whole;
  if (Offset >= Known)
    return nullptr;
  return DIExpression::createFragmentExpression(Whole, Offset, std::min(Size, Known - Offset))
      .value_or(nullptr);
}

/// The expression for what a slot holds, given that for the slot's address; or null.
DIExpression *forContents(DIExpression *Address) {
  if (!Address->isComplex() || Address->isDeref())
    return Address;
  if (!Address->startsWithDeref() || Address->isImplicit())
    return nullptr;
  auto *Rest = DIExpression::get(Address->getContext(), Address->getElements().drop_front());
  return DIExpression::append(Rest, dwarf::DW_OP_deref);
}

/// The expression of a record that says what R does, before the operations of its terms; or null.
DIExpression *expressionOf(const RecordChange &R, const DbgVariableRecord &Model) {
  DIExpression *Own = Model.getExpression();
  if (!Model.isDbgDeclare() && !Model.isDbgAssign())
    return Own;
  if (Model.isDbgDeclare() && R.kind == RecordKind::Value)
    Own = forContents(Own);
  bool IsDeclared = R.kind == RecordKind::Declare || R.kind == RecordKind::DeclareIndirect;
  if (Model.isDbgAssign() && IsDeclared && (Own->isComplex() || Model.getAddressExpression()->isComplex()))
    return nullptr;
  return !Own || Model.getExpression()->startsWithDeref() ? Own : narrow(Own, Model, R.piece);
}

} // namespace

Metadata *Builder::locationOf(ArrayRef<Term> Terms, const DbgVariableRecord &Model, bool IsList) {
  if (Terms.empty())
    return Model.getRawLocation();
  SmallVector<ValueAsMetadata *, 4> Values;
  for (auto [K, T] : enumerate(Terms)) {
    Value *V = valueOf(T.value);
    bool HasOld = !V && K < Model.getNumVariableLocationOps();
    Values.push_back(ValueAsMetadata::get(
        V ? V : absent(HasOld ? Model.getVariableLocationOp(K) : nullptr, F->getContext())));
  }
  return IsList ? static_cast<Metadata *>(DIArgList::get(F->getContext(), Values)) : Values[0];
}

Metadata *Builder::addressOf(const Term &Address, const DbgVariableRecord &Model) {
  if (!Address.value && !Model.getAddress())
    return Model.getRawAddress();
  return ValueAsMetadata::get(Address.value ? valueOf(Address.value)
                                            : absent(Model.getAddress(), F->getContext()));
}

/// Null if it could say nothing true.
DbgRecord *Builder::copy(const RecordChange &R) {
  if (!Inlined.hasVariables(R.frame))
    return nullptr;
  auto *Original = as<DbgRecord>(R.handle);
  DILocation *Where = Inlined.locate(Original->getDebugLoc(), R.frame);
  auto *Model = dyn_cast<DbgVariableRecord>(Original);
  if (!Model)
    return new DbgLabelRecord(cast<DbgLabelRecord>(Original)->getLabel(), DebugLoc(Where));
  DIExpression *Expression = expressionOf(R, *Model);
  if (!Expression)
    return nullptr;

  ArrayRef<Term> All = slice(C->terms, R.first, R.count), Terms = All.drop_back(isAssignment(R.kind));
  auto Operations = [&](const Term &T) { return slice(C->words, T.first, T.count); };
  bool IsDeclared = R.kind == RecordKind::Declare || R.kind == RecordKind::DeclareIndirect;
  bool IsOwn = !Model->isDbgAssign() || isAssignment(R.kind) || Expression->isComplex();
  bool IsList = Terms.size() > 1 || (IsOwn && Model->hasArgList());
  if (IsList && !Model->hasArgList())
    Expression = const_cast<DIExpression *>(DIExpression::convertToVariadicExpression(Expression));
  for (auto [K, T] : enumerate(Terms))
    if (T.count != 0)
      Expression = DIExpression::appendOpsToArg(Expression, Operations(T), K, /*StackValue=*/!IsDeclared);
  Metadata *Location = locationOf(Terms, *Model, IsList);

  if (isAssignment(R.kind)) {
    DIExpression *Address = Model->getAddressExpression();
    if (All.back().count != 0)
      Address = DIExpression::appendOpsToArg(Address, Operations(All.back()), 0);
    auto *Id = cast<DIAssignID>(Inlined.assignment(Model->getAssignID(), R.frame));
    return new DbgVariableRecord(Location, Model->getVariable(), Expression, Id,
                                 addressOf(All.back(), *Model), Address, Where);
  }
  bool WasAddress = Model->isDbgDeclare() || Model->isDbgAssign();
  // A declaration's line is not where the variable is assigned.
  if (WasAddress && R.kind == RecordKind::Value)
    Where = DILocation::get(F->getContext(), 0, 0, Where->getScope(), Where->getInlinedAt());
  RecordType Kind = !WasAddress ? Model->getType() : IsDeclared ? RecordType::Declare : RecordType::Value;
  return new DbgVariableRecord(Location, Model->getVariable(), Expression, Where, Kind);
}

void Builder::change(const RecordChange &R) {
  DbgRecord *Changed = R.is_imported ? as<DbgRecord>(R.handle) : copy(R);
  if (R.is_imported && R.count != 0) {
    auto &Own = *cast<DbgVariableRecord>(Changed);
    ArrayRef<Term> Terms = slice(C->terms, R.first, R.count);
    if (Metadata *Location = locationOf(Terms.drop_back(Own.isDbgAssign()), Own, Own.hasArgList());
        Location != Own.getRawLocation())
      Own.setRawLocation(Location);
    if (Metadata *Address = Own.isDbgAssign() ? addressOf(Terms.back(), Own) : nullptr;
        Address && Address != Own.getRawAddress())
      Own.setAddress(cast<ValueAsMetadata>(Address)->getValue());
  }
  if (!Changed || !R.before)
    return;
  if (R.is_imported)
    Changed->removeFromParent();
  if (R.ahead_of)
    return Changed->insertBefore(as<DbgRecord>(R.ahead_of)->getIterator());
  auto *Before = the<Instruction>(R.before);
  Before->getParent()->createMarker(Before)->insertDbgRecord(Changed, /*InsertAtHead=*/false);
}

// Worker threads call these two, which only read.
extern "C" {

Handle lv_record_place(Handle Own) { return handleOf(as<DbgRecord>(Own)->getMarker()->MarkedInstr); }

Handle lv_record_value(Handle Own, uint32_t K) {
  auto &Read = *cast<DbgVariableRecord>(as<DbgRecord>(Own));
  bool IsAddress = Read.isDbgAssign() && K == Read.getNumVariableLocationOps();
  Value *V = IsAddress ? Read.getAddress() : Read.getVariableLocationOp(K);
  return isa_and_nonnull<UndefValue>(V) ? 0 : handleOf(V);
}

} // extern "C"

} // namespace lv
