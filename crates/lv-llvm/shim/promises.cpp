// Reads what attributes and metadata promise about values and calls. As in all of an import, nothing here may write.

#include "read.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lv {
namespace {

void promiseRange(const ConstantRange &Values, Promise &Promised) {
  if (Values.getBitWidth() <= 64 && !Values.isEmptySet())
    Promised = {Values.getUnsignedMin().getZExtValue(), Values.getUnsignedMax().getZExtValue(),
                Promises_HAS_RANGE, 0};
}

void promiseAttributes(AttributeSet Attributes, Promise &Promised) {
  if (!Attributes.hasAttributes())
    return;
  if (Attributes.hasAttribute(Attribute::Range))
    promiseRange(Attributes.getAttribute(Attribute::Range).getRange(), Promised);
  Promised.flags |= flagIf(Attributes.hasAttribute(Attribute::NonNull), Promises_NON_NULL) |
                    flagIf(Attributes.hasAttribute(Attribute::Dereferenceable), Promises_DEREFERENCEABLE);
}

void readArgument(const Argument &Own, RawValue &Raw) {
  AttributeSet Attributes = Own.getParent()->getAttributes().getParamAttrs(Own.getArgNo());
  Raw.op = Op::Argument;
  Raw.opcode = Opcode::Parameter;
  Raw.immediate = Own.getArgNo();
  promiseAttributes(Attributes, Raw.promised);
  Raw.promised.flags |= flagIf(Attributes.hasAttribute(Attribute::NoAlias), Promises_NO_ALIAS) |
                        flagIf(Attributes.hasAttribute(Attribute::ReadOnly), Promises_READ_ONLY);
  Raw.promised.alignment = Log2(Attributes.getAlignment().valueOrOne());
}

void readGlobal(const GlobalObject &Global, RawValue &Raw) {
  bool IsAbsolute = Global.isAbsoluteSymbolRef();
  Raw.promised.flags = flagIf(!Global.hasExternalWeakLinkage() && !IsAbsolute, Promises_DEREFERENCEABLE);
  if (isa<llvm::Function>(Global))
    Raw.opcode = Opcode::Function;
  if (auto *Variable = dyn_cast<GlobalVariable>(&Global)) {
    Raw.op = IsAbsolute ? Op::Foreign : Op::Global;
    Raw.promised.flags |= flagIf(Variable->isConstant(), Promises_READ_ONLY);
    Raw.promised.alignment = Log2(Variable->getAlign().valueOrOne());
  }
}

/// Sees through a pointer made of an integer, and through that pointer made an integer again.
void promiseExpression(const ConstantExpr &Expression, uint32_t PointerBits, Promise &Promised) {
  bool IsInteger =
      Expression.getOpcode() == Instruction::PtrToInt && rawTypeOf(Expression.getType()) == PointerBits;
  auto *Pointer = IsInteger ? dyn_cast<ConstantExpr>(Expression.getOperand(0)) : &Expression;
  if (!Pointer || Pointer->getOpcode() != Instruction::IntToPtr || rawTypeOf(Pointer->getType()) != POINTER_TYPE)
    return;
  auto *Address = dyn_cast<ConstantInt>(Pointer->getOperand(0));
  if (Address && rawTypeOf(Address->getType()) == PointerBits)
    Promised = {Address->getZExtValue(), Address->getZExtValue(),
                IsInteger ? Promises_HAS_RANGE : flagIf(!Address->isZero(), Promises_NON_NULL), 0};
}

bool hasRigidAttribute(AttributeList List) {
  for (AttributeSet Set : List)
    for (Attribute A : Set)
      if (A.isStringAttribute() || Attribute::intersectMustPreserve(A.getKindAsEnum()))
        return true;
  return false;
}

CallTraits accessOf(MemoryEffects Memory, CallTraits Reads, CallTraits Writes) {
  return flagIf(!Memory.onlyWritesMemory(), Reads) | flagIf(!Memory.onlyReadsMemory(), Writes);
}

/// What every depth asks about a call.
CallTraits readEffects(const CallBase &Site) {
  MemoryEffects Memory = Site.getMemoryEffects();
  const llvm::Function *Callee = Site.getCalledFunction();
  auto *Assembly = dyn_cast<InlineAsm>(Site.getCalledOperand());
  bool Twice = Site.hasFnAttr(Attribute::ReturnsTwice), IsVolatile = isa<IntrinsicInst>(Site) && Site.isVolatile();
  bool IsHidden = Twice || (Assembly && Assembly->hasSideEffects()) || isa<DbgInfoIntrinsic>(Site);
  bool IsSpecial = IsVolatile || Site.hasOperandBundles() || Site.isMustTailCall() || Site.getType()->isTokenTy();
  StringRef Name = Callee ? Callee->getName() : "";
  if (IsVolatile)
    Memory = MemoryEffects::unknown();
  return accessOf(Memory & MemoryEffects::argMemOnly(), CallTraits_READS_ARGUMENTS, CallTraits_WRITES_ARGUMENTS) |
         accessOf(Memory & MemoryEffects::inaccessibleMemOnly(), CallTraits_READS_HIDDEN, CallTraits_WRITES_HIDDEN) |
         accessOf(Memory.getWithoutLoc(IRMemLocation::ArgMem).getWithoutLoc(IRMemLocation::InaccessibleMem), CallTraits_READS_OTHER,
                  CallTraits_WRITES_OTHER) |
         flagIf(!Site.doesNotThrow(), CallTraits_UNWINDS) |
         flagIf(!Site.hasFnAttr(Attribute::WillReturn), CallTraits_MAY_NOT_RETURN) |
         flagIf(IsHidden, CallTraits_HIDDEN_EFFECT) | flagIf(Twice, CallTraits_RETURNS_TWICE) |
         flagIf(Site.isConvergent(), CallTraits_CONVERGENT) | flagIf(Site.cannotDuplicate(), CallTraits_NO_DUPLICATE) |
         flagIf(isOpenMPRoutine(Name), CallTraits_OPENMP) |
         flagIf(IsSpecial, CallTraits_SPECIAL) | flagIf(!Callee, CallTraits_INDIRECT);
}

/// All calls of one callee with one attribute list share the answer, so variable arguments have no part.
void readPassing(const CallBase &Site, Effects &Own) {
  Own.traits |= CallTraits_DESCRIBED | flagIf(Site.hasFnAttr(Attribute::NoSync), CallTraits_NO_SYNC);
  // Like a volatile load, it shows its addresses to the outside.
  if (isa<IntrinsicInst>(Site) && Site.isVolatile())
    return;
  for (auto [K, T] : enumerate(Site.getFunctionType()->params().take_front(32))) {
    Passing Kept = flagIf(T->isIntegerTy() || T->isFloatingPointTy() || T->isMetadataTy(),
                          Passing_UNREAD | Passing_UNWRITTEN | Passing_UNSHOWN | Passing_UNESCAPED);
    if (T->isPointerTy()) {
#if LLVM_VERSION_MAJOR >= 21
      CaptureComponents Captured = Site.getCaptureInfo(K);
      Kept = flagIf(!capturesAnyProvenance(Captured), Passing_UNSHOWN) |
             flagIf(!capturesFullProvenance(Captured), Passing_UNESCAPED);
      Own.uncaptured |= flagIf(capturesNothing(Captured), 1u << K);
#else
      Kept = flagIf(Site.doesNotCapture(K), Passing_UNSHOWN | Passing_UNESCAPED);
      Own.uncaptured |= flagIf(Kept, 1u << K);
#endif
      // The call itself reads what is passed by value, whatever the callee does with its copy.
      Kept |= flagIf(Site.onlyReadsMemory(K), Passing_UNWRITTEN) |
              flagIf(Site.onlyWritesMemory(K) && !Site.isPassPointeeByValueArgument(K), Passing_UNREAD);
      Own.unwritten |= flagIf(Kept & Passing_UNWRITTEN, 1u << K);
    }
    Own.passing |= K < 8 ? Kept << 4 * K : 0;
  }
}

/// Only the target could say for sure. These are the constraints for immediates of most.
bool lacksImmediate(const CallBase &Site, const InlineAsm &Assembly) {
  auto WantsConstant = [](StringRef Code) { return Code.size() == 1 && StringRef("insEFIJKLMNOPeZ").contains(Code); };
  unsigned Operand = 0;
  for (const InlineAsm::ConstraintInfo &Constraint : Assembly.ParseConstraints())
    if (Constraint.hasArg() && !isa<Constant>(Site.getArgOperand(Operand++)) &&
        all_of(Constraint.Codes, WantsConstant))
      return true;
  return false;
}

/// What only the inliner asks.
CallTraits readInlining(const CallBase &Site) {
  bool IsTied = Site.isMustTailCall() || isa<DbgInfoIntrinsic>(Site) ||
                is_contained({Intrinsic::vastart, Intrinsic::localescape, Intrinsic::icall_branch_funnel,
                              Intrinsic::experimental_deoptimize},
                             Site.getIntrinsicID());
  auto *Assembly = dyn_cast<InlineAsm>(Site.getCalledOperand());
  bool MustFold = Assembly ? lacksImmediate(Site, *Assembly)
                           : Site.hasFnAttr("dontcall-error") || Site.hasFnAttr("dontcall-warn");
  return flagIf(IsTied, CallTraits_TIED_TO_ITS_FRAME) | flagIf(MustFold, CallTraits_MUST_FOLD) |
         flagIf(Site.getAttributes().hasFnAttr(Attribute::NoInline), CallTraits_NO_INLINE) |
         flagIf(Site.hasFnAttr(Attribute::AlwaysInline), CallTraits_ALWAYS_INLINE) |
         flagIf(Site.hasFnAttr(Attribute::Cold), CallTraits_COLD) | flagIf(Site.doesNotReturn(), CallTraits_NO_RETURN);
}

uint32_t passedByValue(const CallBase &Site) {
  uint32_t Bits = 0;
  for (unsigned K = 0, End = Site.arg_size(); K != End; ++K)
    if (Site.getArgOperand(K)->getType()->isPointerTy() && Site.isPassPointeeByValueArgument(K))
      Bits |= 1u << std::min(K, 31u);
  return Bits;
}

Opcode opcodeOf(const CallBase &Site) {
  auto *Builtin = dyn_cast<IntrinsicInst>(&Site);
  if (!Builtin)
    return Site.isInlineAsm() ? Opcode::Assembly : Site.getIntrinsicID() ? Opcode::Intrinsic : Opcode::Call;
  if (isa<NoAliasScopeDeclInst>(Builtin) && !Site.hasOperandBundles())
    return Opcode::ScopeDeclaration;
  return Builtin->isAssumeLikeIntrinsic() ? Opcode::Marker : Opcode::Intrinsic;
}

} // namespace

RawValue lv_read_value(Reader *R, Handle Operand) {
  const Value *V = as<Value>(Operand);
  RawValue Raw = {{}, rawTypeOf(V->getType()), Op::Foreign, 0, Opcode::Plain};
  if (auto *Integer = dyn_cast<ConstantInt>(V); Integer && V->getType()->isIntegerTy()) {
    Raw.op = Raw.ty < POINTER_TYPE ? Op::Literal : Op::WideLiteral;
    Raw.promised.low = Raw.op == Op::Literal ? Integer->getZExtValue() : 0;
    Raw.opcode = Raw.op == Op::WideLiteral && Integer->isZero() ? Opcode::Zero : Opcode::Plain;
  } else if (auto *Own = dyn_cast<Argument>(V)) {
    readArgument(*Own, Raw);
  } else if (auto *Global = dyn_cast<GlobalObject>(V)) {
    readGlobal(*Global, Raw);
  } else if (auto *Expression = dyn_cast<ConstantExpr>(V)) {
    promiseExpression(*Expression, R->PointerBits, Raw.promised);
  } else if (isa<UndefValue>(V)) {
    Raw.op = isa<PoisonValue>(V) ? Op::Poison : Op::Undef;
  } else if (isa<ConstantPointerNull>(V) && Raw.ty == POINTER_TYPE) {
    Raw.op = Op::Literal;
  } else if (isa<ConstantStruct>(V)) {
    Raw.opcode = Opcode::Struct;
  } else if (isa<ConstantAggregateZero, ConstantFP>(V) && cast<Constant>(V)->isNullValue()) {
    Raw.opcode = Opcode::Zero;
  }
  return Raw;
}

bool lv_read_field(Handle Whole, uint32_t Index, uint64_t *Bits) {
  const auto *Struct = as<ConstantStruct>(Whole);
  const Constant *Part = Index < Struct->getNumOperands() ? Struct->getOperand(Index) : nullptr;
  if (!Part || rawTypeOf(Part->getType()) > POINTER_TYPE || !isa<ConstantInt, ConstantPointerNull>(Part))
    return false;
  *Bits = isa<ConstantInt>(Part) ? cast<ConstantInt>(Part)->getZExtValue() : 0;
  return true;
}

bool lv_read_initializer(Handle Load, uint64_t *Bits) {
  std::optional<uint64_t> Read = readInitializer(*as<LoadInst>(Load));
  *Bits = Read.value_or(0);
  return Read.has_value();
}

Promise lv_read_load(Handle Access) {
  const auto *Load = as<LoadInst>(Access);
  Promise Promised = {};
  if (Load->getType()->isPointerTy())
    Promised.flags = flagIf(Load->getMetadata(LLVMContext::MD_nonnull), Promises_NON_NULL);
  else if (MDNode *Values = Load->getMetadata(LLVMContext::MD_range))
    promiseRange(getConstantRangeFromMetadata(*Values), Promised);
  Promised.flags |= flagIf(Load->getMetadata(LLVMContext::MD_tbaa), Promises_HAS_ALIAS_TYPE);
  return Promised;
}

RawCall lv_read_call(Handle Instruction, Depth HowDeep) {
  const CallBase &Site = *as<CallBase>(Instruction);
  RawCall Raw = {};
  Raw.intrinsic = Site.getIntrinsicID();
  Raw.opcode = opcodeOf(Site);
  if (const llvm::Function *Callee = Site.getCalledFunction())
    promiseAttributes(Callee->getAttributes().getRetAttrs(), Raw.promised);
  promiseAttributes(Site.getAttributes().getRetAttrs(), Raw.promised);
  if (isa<MemIntrinsic>(Site))
    for (unsigned K : {0, 1})
      Raw.alignments[K] = Log2(Site.getParamAlign(K).valueOrOne());

  lv::Call &Own = Raw.call;
  Own.function_type = handleOf(Site.getFunctionType());
  Own.attributes = handleOf(Site.getAttributes().getRawPointer());
  Own.convention = Site.getCallingConv();
  Own.effects.traits = readEffects(Site);
  // Below the whole, nothing refines a call, so one that writes never merges.
  if (HowDeep == Depth::Whole || !(Own.effects.traits & CallTraits_WRITES_OTHER)) {
    Own.by_value = passedByValue(Site);
    Own.effects.traits |=
        flagIf(Own.by_value, CallTraits_READS_ARGUMENTS) |
        flagIf(Site.isConvergent() || Site.isStrictFP() || Site.cannotMerge(), CallTraits_TIED_TO_ITS_PLACE) |
        flagIf(hasRigidAttribute(Site.getAttributes()), CallTraits_RIGID);
  }
  if (HowDeep == Depth::Whole || (HowDeep == Depth::Memory && Site.getCalledFunction()))
    readPassing(Site, Own.effects);
  if (HowDeep == Depth::Whole)
    Own.effects.traits |= readInlining(Site);
  return Raw;
}

} // namespace lv
