// Lists debug records. As in all of an import, nothing here may write.

#include "read.h"

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace lv {
namespace {

/// The steps of an expression, apart from the fragment that may end it.
ArrayRef<uint64_t> stepsOf(const DIExpression &Expression) {
  return Expression.getElements().drop_back(Expression.isFragment() ? 3 : 0);
}

bool isOfAlloca(const DbgVariableRecord &Assignment) {
  auto *Slot = dyn_cast_or_null<AllocaInst>(Assignment.getAddress());
  return Slot && Slot->getMetadata(LLVMContext::MD_DIAssignID) == Assignment.getRawAssignID() &&
         Assignment.getAddressExpression()->getNumElements() == 0 && stepsOf(*Assignment.getExpression()).empty();
}

RecordKind kindOf(const DbgVariableRecord &Variable, uint32_t Values, Depth HowDeep) {
  if (Variable.isDbgValue())
    return RecordKind::Value;
  // Only promotion tells the others apart, which takes visits to their metadata.
  if (Variable.isDbgAssign())
    return HowDeep == Depth::Whole && isOfAlloca(Variable) ? RecordKind::AssignOfAlloca : RecordKind::Assign;
  if (!Variable.isDbgDeclare() || Values != 1)
    return RecordKind::Other;
  ArrayRef<uint64_t> Steps = stepsOf(*Variable.getExpression());
  bool IsIndirect = Steps.size() == 1 && Steps.front() == dwarf::DW_OP_deref;
  return Steps.empty() ? RecordKind::Declare : IsIndirect ? RecordKind::DeclareIndirect : RecordKind::Other;
}

void readVariable(const DbgVariableRecord &Variable, Reader &R, RawRecord &Raw) {
  if (auto *Single = dyn_cast_or_null<ValueAsMetadata>(Variable.getRawLocation()))
    R.Operands.push_back(handleOf(Single->getValue()));
  else
    for (const Value *V : Variable.location_ops())
      R.Operands.push_back(handleOf(V));
  if (Variable.isDbgAssign())
    R.Operands.push_back(handleOf(Variable.getAddress()));
  Raw.operands = R.Operands.size() - Raw.first_operand;
  Raw.kind = kindOf(Variable, Raw.operands, R.HowDeep);
  // The slot of an indirect variable holds a pointer, whatever the variable's size.
  bool IsInSlot = !is_contained({RecordKind::Value, RecordKind::DeclareIndirect, RecordKind::Other}, Raw.kind);
  if (R.HowDeep == Depth::Whole && IsInSlot) {
    uint64_t Bits = Variable.getFragmentSizeInBits().value_or(0);
    Raw.piece.size = Bits % 8 == 0 && Bits / 8 < UnknownSize ? Bits / 8 : 0;
  }
}

} // namespace

void readRecords(const Instruction &I, uint32_t Index, Reader &R) {
  for (const DbgRecord &Listed : I.DebugMarker->StoredDbgRecords) {
    RawRecord Raw = {handleOf(&Listed), Index, uint32_t(R.Operands.size()), 0, {}, RecordKind::Other};
    if (auto *Variable = dyn_cast<DbgVariableRecord>(&Listed))
      readVariable(*Variable, R, Raw);
    R.Records.push_back(Raw);
  }
}

} // namespace lv
