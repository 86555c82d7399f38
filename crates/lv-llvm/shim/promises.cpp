// Reads what attributes and metadata promise about values and calls. As in read.cpp, nothing here may write.

#include "read.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace lv;

namespace {

void promiseRange(const ConstantRange &Range, Promise &Promised) {
  if (Range.getBitWidth() <= 64 && !Range.isEmptySet())
    Promised = {Range.getUnsignedMin().getZExtValue(), Range.getUnsignedMax().getZExtValue(), HasRange, 0};
}

void promiseAttributes(AttributeSet Attributes, Promise &Promised) {
  if (!Attributes.hasAttributes())
    return;
  if (Attributes.hasAttribute(Attribute::Range))
    promiseRange(Attributes.getAttribute(Attribute::Range).getRange(), Promised);
  Promised.Flags |= flagIf(Attributes.hasAttribute(Attribute::NonNull), NonNull) |
                    flagIf(Attributes.hasAttribute(Attribute::Dereferenceable), Dereferenceable);
}

void promiseParameter(AttributeSet Attributes, Promise &Promised) {
  promiseAttributes(Attributes, Promised);
  Promised.Flags |= flagIf(Attributes.hasAttribute(Attribute::NoAlias), NoAlias) |
                    flagIf(Attributes.hasAttribute(Attribute::ReadOnly), ReadOnly);
  Promised.Alignment = Log2(Attributes.getAlignment().valueOrOne());
}

/// Sees through a pointer made of an integer, and through that pointer made an integer again.
void promiseExpression(const ConstantExpr &Expression, uint32_t PointerBits, Promise &Promised) {
  bool IsInteger =
      Expression.getOpcode() == Instruction::PtrToInt && kindOf(Expression.getType()) == PointerBits;
  auto *Pointer = IsInteger ? dyn_cast<ConstantExpr>(Expression.getOperand(0)) : &Expression;
  if (!Pointer || Pointer->getOpcode() != Instruction::IntToPtr || kindOf(Pointer->getType()) != PointerKind)
    return;
  auto *Address = dyn_cast<ConstantInt>(Pointer->getOperand(0));
  if (Address && kindOf(Address->getType()) == PointerBits)
    Promised = {Address->getZExtValue(), Address->getZExtValue(),
                IsInteger ? HasRange : flagIf(!Address->isZero(), NonNull), 0};
}

bool hasRigidAttribute(AttributeList List) {
  for (AttributeSet Set : List)
    for (Attribute A : Set)
      if (A.isStringAttribute() || Attribute::intersectMustPreserve(A.getKindAsEnum()))
        return true;
  return false;
}

bool isOpenMP(StringRef Name) { return Name.starts_with("__kmpc_") || Name.starts_with("omp_"); }

} // namespace

extern "C" {

void lv_read_value(const Value *V, uint32_t PointerBits, RawValue *Raw) {
  *Raw = {{}, V->getType(), kindOf(V->getType()), ValueKind::Other};
  if (auto *Integer = dyn_cast<ConstantInt>(V)) {
    if (!V->getType()->isIntegerTy())
      return;
    Raw->Kind = ValueKind::Integer;
    if (Raw->TypeKind != OtherKind)
      Raw->Promised = {Integer->getZExtValue(), Integer->getZExtValue(), HasRange, 0};
  } else if (auto *Parameter = dyn_cast<Argument>(V)) {
    Raw->Kind = ValueKind::Argument;
    promiseParameter(Parameter->getParent()->getAttributes().getParamAttrs(Parameter->getArgNo()),
                     Raw->Promised);
  } else if (auto *Global = dyn_cast<GlobalObject>(V)) {
    Raw->Kind =
        isa<GlobalVariable>(V) && !Global->isAbsoluteSymbolRef() ? ValueKind::Variable : ValueKind::Other;
    Raw->Promised.Flags =
        flagIf(!Global->hasExternalWeakLinkage() && !Global->isAbsoluteSymbolRef(), Dereferenceable);
    if (auto *Variable = dyn_cast<GlobalVariable>(V)) {
      Raw->Promised.Flags |= flagIf(Variable->isConstant(), ReadOnly);
      Raw->Promised.Alignment = Log2(Variable->getAlign().valueOrOne());
    }
  } else if (auto *Expression = dyn_cast<ConstantExpr>(V)) {
    promiseExpression(*Expression, PointerBits, Raw->Promised);
  } else if (isa<UndefValue>(V)) {
    Raw->Kind = isa<PoisonValue>(V) ? ValueKind::Poison : ValueKind::Undef;
  } else if (isa<ConstantPointerNull>(V)) {
    Raw->Kind = ValueKind::Null;
  }
}

void lv_read_load(const LoadInst *Load, Promise *Promised) {
  *Promised = {};
  if (Load->getType()->isPointerTy())
    Promised->Flags = flagIf(Load->getMetadata(LLVMContext::MD_nonnull), NonNull);
  else if (MDNode *Range = Load->getMetadata(LLVMContext::MD_range))
    promiseRange(getConstantRangeFromMetadata(*Range), *Promised);
  Promised->Flags |= flagIf(Load->getMetadata(LLVMContext::MD_tbaa), HasAliasType);
}

void lv_read_call(const CallBase *Call, RawCall *Raw) {
  *Raw = {{}, Call->getIntrinsicID(), 0};
  const Function *Callee = Call->getCalledFunction();
  if (Callee)
    promiseAttributes(Callee->getAttributes().getRetAttrs(), Raw->Promised);
  promiseAttributes(Call->getAttributes().getRetAttrs(), Raw->Promised);

  MemoryEffects Effects = Call->getMemoryEffects();
  auto *Assembly = dyn_cast<InlineAsm>(Call->getCalledOperand());
  bool Twice = Call->hasFnAttr(Attribute::ReturnsTwice);
  bool Hidden = Twice || (Assembly && Assembly->hasSideEffects()) || isa<DbgInfoIntrinsic>(Call);
  Raw->Flags =
      flagIf(!Effects.doesNotAccessMemory(), TouchesMemory) |
      flagIf(!Effects.onlyReadsMemory(), WritesMemory) |
      flagIf(!Effects.getWithoutLoc(IRMemLocation::InaccessibleMem).onlyReadsMemory(), WritesVisibleMemory) |
      flagIf(Call->doesNotThrow(), NoUnwind) | flagIf(Hidden, HasHiddenEffect) | flagIf(Twice, ReturnsTwice) |
      flagIf(Call->isConvergent(), IsConvergent) | flagIf(Call->cannotDuplicate(), CannotDuplicate) |
      flagIf(Callee && isOpenMP(Callee->getName()), IsOpenMP);
  if (Effects.onlyReadsMemory())
    Raw->Flags |=
        flagIf(Call->hasFnAttr(Attribute::WillReturn), WillReturn) |
        flagIf(Call->isConvergent() || Call->isStrictFP() || Call->cannotMerge(), IsTiedToItsPlace) |
        flagIf(hasRigidAttribute(Call->getAttributes()), HasRigidAttribute);
}

void lv_read_reach(const CallBase *Call, RawReach *Raw) {
  MemoryEffects Effects = Call->getMemoryEffects();
  *Raw = {0, Effects.onlyAccessesInaccessibleOrArgMem() && Call->doesNotThrow() &&
                 Call->hasFnAttr(Attribute::WillReturn) && Call->hasFnAttr(Attribute::NoSync)};
  // All calls of one callee with one attribute list share the answer, so variable arguments have no part.
  ArrayRef<Type *> Parameters = Call->getFunctionType()->params().take_front(8);
  for (auto [K, T] : enumerate(Parameters)) {
    uint32_t Passing = flagIf(T->isIntegerTy() || T->isFloatingPointTy() || T->isMetadataTy(),
                              Unread | Unwritten | Unshown | Unescaped);
    if (T->isPointerTy()) {
#if LLVM_VERSION_MAJOR >= 21
      CaptureComponents Captured = Call->getCaptureInfo(K);
      Passing = flagIf(!capturesAnyProvenance(Captured), Unshown) |
                flagIf(!capturesFullProvenance(Captured), Unescaped);
#else
      Passing = flagIf(Call->doesNotCapture(K), Unshown | Unescaped);
#endif
      // The call itself reads what is passed by value, whatever the callee does with its copy.
      Passing |= flagIf(Call->onlyReadsMemory(K), Unwritten) |
                 flagIf(Call->onlyWritesMemory(K) && !Call->isPassPointeeByValueArgument(K), Unread);
    }
    Raw->Passing |= Passing << 4 * K;
  }
}

} // extern "C"
