// Reads IR for the snapshot. Worker threads call this, so nothing here may write to the module or its
// context, not even to a cache: no struct layout, no lazily built argument, no new constant.

#include "read.h"
#include "classes.h"
#include "layout.h"

#include "llvm-c/Core.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/EHPersonalities.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/IR/ProfDataUtils.h"

using namespace llvm;
using namespace lv;

namespace lv {

/// The arrays behind a RawFunction, reused from one function to the next.
struct Reader {
  SmallVector<RawBlock, 0> Blocks;
  SmallVector<RawInstruction, 0> Instructions;
  SmallVector<uintptr_t, 0> Operands;
  SmallVector<uint32_t, 0> Successors;
  Layouts Types;
  AliasClasses Classes;
  bool ReadsClasses = false;
  /// The instructions that declare `noalias` scopes, and the lists and the scopes that accesses lie in.
  SmallVector<uint32_t, 0> Declarations;
  SmallPtrSet<const Metadata *, 32> Scopes;
  /// Null unless addresses are to be read in full.
  const DataLayout *Layout = nullptr;
};

} // namespace lv

namespace {

uint32_t flagIf(bool Holds, uint32_t Flag) { return Holds ? Flag : 0; }

template <typename T> Span<T> spanOf(const SmallVector<T, 0> &Items) { return {Items.data(), Items.size()}; }

/// The C API's numbers are stable, and the C++ ones are not.
uint32_t stableOpcode(unsigned Opcode) {
#if LV_HAS_SPLIT_BRANCH
  constexpr uint32_t FormerBr = 2;
  if (Opcode == Instruction::UncondBr || Opcode == Instruction::CondBr)
    return FormerBr;
#endif
  switch (Opcode) {
#define HANDLE_INST(Number, Name, Class)                                                                     \
  case Number:                                                                                               \
    return LLVM##Name;
#include "llvm/IR/Instruction.def"
  }
  return 0;
}

uint32_t kindOf(const Type *T) {
  if (auto *Integer = dyn_cast<IntegerType>(T))
    return Integer->getBitWidth() <= 64 ? Integer->getBitWidth() : OtherKind;
  if (auto *Pointer = dyn_cast<PointerType>(T))
    return Pointer->getAddressSpace() == 0 ? PointerKind : OtherKind;
  return T->isVoidTy() ? 0 : OtherKind;
}

/// The bytes that a scalar takes in memory, or 0 for any other type.
uint32_t scalarSize(const Type *T, uint32_t PointerBits) {
  uint32_t Kind = kindOf(T);
  if (Kind == OtherKind)
    return T->isDoubleTy() ? 8 : T->isFloatTy() ? 4 : 0;
  return ((Kind == PointerKind ? PointerBits : Kind) + 7) / 8;
}

/// Without struct layouts, only a small offset in bytes is seen: one that fits the narrowest index type.
std::optional<Displacement> plainOffset(const GetElementPtrInst &GEP) {
  if (GEP.getNumOperands() != 2 || kindOf(GEP.getSourceElementType()) != 8)
    return std::nullopt;
  auto *Offset = dyn_cast<ConstantInt>(GEP.getOperand(1));
  if (!Offset || Offset->isNegative() || Offset->getValue().uge(1 << 14))
    return std::nullopt;
  return Displacement{int32_t(Offset->getZExtValue())};
}

void readAddress(const GetElementPtrInst &GEP, Reader &R, RawInstruction &Raw) {
  Raw.Key = GEP.getSourceElementType();
  GEPNoWrapFlags Flags = cast<GEPOperator>(GEP).getNoWrapFlags();
  Raw.Flags |= flagIf(Flags.hasNoUnsignedWrap(), NoUnsignedWrap) | flagIf(Flags.isInBounds(), InBounds) |
               flagIf(Flags.hasNoUnsignedSignedWrap(), NoSignedWrap);
  bool IsTyped = R.Layout && Raw.TypeKind == PointerKind;
  std::optional<Displacement> Adds = IsTyped ? R.Types.displacementOf(GEP, *R.Layout) : plainOffset(GEP);
  if (!Adds)
    return;
  Raw.Flags |= Adds->Index ? HasStride : HasOffset;
  Raw.Detail = Adds->Index ? Adds->Stride : uint32_t(Adds->Offset);
  Raw.Operands = Adds->Index ? 2 : 1;
  if (Adds->Index)
    R.Operands[Raw.FirstOperand + 1] = R.Operands[Raw.FirstOperand + Adds->Index];
}

template <typename T> uint32_t wrapFlags(const T &I) {
  return flagIf(I.hasNoUnsignedWrap(), NoUnsignedWrap) | flagIf(I.hasNoSignedWrap(), NoSignedWrap);
}

/// The integer, or the null pointer, that Extract takes from a constant struct, past changes to other fields.
std::optional<uint64_t> constantField(const ExtractValueInst &Extract) {
  const Value *Whole = Extract.getAggregateOperand();
  for (unsigned Steps = 0; Steps != 4 && isa<InsertValueInst>(Whole); ++Steps)
    if (auto *Insert = cast<InsertValueInst>(Whole);
        Insert->getIndices().front() != Extract.getIndices().front())
      Whole = Insert->getAggregateOperand();
  uint32_t Kind = kindOf(Extract.getType());
  if (Kind == OtherKind || Extract.getNumIndices() != 1 || !isa<ConstantStruct, ConstantAggregateZero>(Whole))
    return std::nullopt;
  auto *Struct = dyn_cast<ConstantStruct>(Whole);
  const Constant *Field = Struct ? Struct->getOperand(Extract.getIndices().front()) : nullptr;
  if (auto *Integer = dyn_cast_or_null<ConstantInt>(Field))
    return Integer->getZExtValue();
  return !Field || isa<ConstantPointerNull>(Field) ? std::optional<uint64_t>(0) : std::nullopt;
}

void readIndices(ArrayRef<unsigned> Indices, RawInstruction &Raw) {
  Raw.Detail = Indices.front();
  Raw.Flags |= flagIf(Indices.size() > 1, HasIndexPath);
}

void readClass(const Instruction &Access, Reader &R, RawInstruction &Raw) {
  if (R.ReadsClasses && Raw.Flags & HasMetadata)
    Raw.Key = reinterpret_cast<const void *>(uintptr_t(R.Classes.of(Access)));
}

void readDetails(const Instruction &I, uint32_t PointerBits, Reader &R, RawInstruction &Raw) {
  switch (I.getOpcode()) {
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::Mul:
  case Instruction::Shl:
    Raw.Flags |= wrapFlags(cast<OverflowingBinaryOperator>(I));
    break;
  case Instruction::Trunc:
    Raw.Flags |= wrapFlags(cast<TruncInst>(I));
    break;
  case Instruction::UDiv:
  case Instruction::SDiv:
  case Instruction::LShr:
  case Instruction::AShr:
    Raw.Flags |= flagIf(cast<PossiblyExactOperator>(I).isExact(), Exact);
    break;
  case Instruction::Or:
    Raw.Flags |= flagIf(cast<PossiblyDisjointInst>(I).isDisjoint(), Disjoint);
    break;
  case Instruction::ZExt:
  case Instruction::UIToFP:
    Raw.Flags |= flagIf(I.hasNonNeg(), NonNegative);
    break;
  case Instruction::ICmp:
    Raw.Flags |= flagIf(cast<ICmpInst>(I).hasSameSign(), SameSign);
    [[fallthrough]];
  case Instruction::FCmp:
    Raw.Detail = cast<CmpInst>(I).getPredicate();
    break;
  case Instruction::GetElementPtr:
    readAddress(cast<GetElementPtrInst>(I), R, Raw);
    break;
  case Instruction::Alloca:
    Raw.Detail = Log2(cast<AllocaInst>(I).getAlign());
    Raw.Flags |= flagIf(cast<AllocaInst>(I).isSwiftError(), IsUnselectable) |
                 flagIf(R.Layout && cast<AllocaInst>(I).isStaticAlloca(), IsStatic);
    break;
  case Instruction::Load:
    Raw.Flags |= flagIf(cast<LoadInst>(I).isSimple(), IsSimple) |
                 flagIf(isa<Constant>(I.getOperand(0)) && readInitializer(cast<LoadInst>(I)), ReadsConstant);
    Raw.Detail = scalarSize(I.getType(), PointerBits);
    readClass(I, R, Raw);
    break;
  case Instruction::Store:
    Raw.Flags |= flagIf(cast<StoreInst>(I).isSimple(), IsSimple);
    Raw.Detail = scalarSize(I.getOperand(0)->getType(), PointerBits);
    readClass(I, R, Raw);
    break;
  case Instruction::PtrToInt:
  case Instruction::IntToPtr: {
    auto [Integer, Pointer] = std::minmax({Raw.TypeKind, kindOf(I.getOperand(0)->getType())});
    Raw.Flags |= flagIf(Integer == PointerBits && Pointer == PointerKind, KeepsEveryBit);
    break;
  }
  case Instruction::ExtractValue:
    readIndices(cast<ExtractValueInst>(I).getIndices(), Raw);
    Raw.Flags |= flagIf(R.Layout && constantField(cast<ExtractValueInst>(I)).has_value(), ReadsConstant);
    break;
  case Instruction::InsertValue:
    readIndices(cast<InsertValueInst>(I).getIndices(), Raw);
    break;
  case Instruction::LandingPad:
    Raw.Flags |= flagIf(cast<LandingPadInst>(I).getNumClauses() == 0, IsSimple);
    break;
  case Instruction::ShuffleVector:
    Raw.Key = cast<ShuffleVectorInst>(I).getShuffleMaskForBitcode();
    break;
  case Instruction::Call:
  case Instruction::Invoke: {
    auto &Call = cast<CallBase>(I);
    Raw.Key = Call.getAttributes().getRawPointer();
    Raw.Detail = Call.getCallingConv();
    Raw.Flags |= flagIf(Call.hasOperandBundles(), HasBundles) | flagIf(!Call.getCalledFunction(), IsIndirect);
    Raw.Flags |= flagIf(isa<CallInst>(I) && cast<CallInst>(I).isMustTailCall(), IsMustTail);
    Raw.Flags |= flagIf(isa<IntrinsicInst>(I) && I.isVolatile(), IsVolatile);
    if (R.Layout && isa<NoAliasScopeDeclInst>(I))
      R.Declarations.push_back(R.Instructions.size() - 1);
    break;
  }
  default:
    break;
  }
}

/// Writes the operands of I, of which there are at most twice getNumOperands(), and gives their end.
uintptr_t *readOperands(const Instruction &I, uintptr_t *Out) {
  auto Add = [&](const Value *V) { *Out++ = reinterpret_cast<uintptr_t>(V); };
  if (auto *Phi = dyn_cast<PHINode>(&I)) {
    for (unsigned K = 0, End = Phi->getNumIncomingValues(); K != End; ++K) {
      Add(Phi->getIncomingValue(K));
      *Out++ = Phi->getIncomingBlock(K)->getNumber();
    }
  } else if (!I.isTerminator()) {
    for (const Value *V : I.operand_values())
      Add(V);
  } else if (auto *Switch = dyn_cast<SwitchInst>(&I)) {
    Add(Switch->getCondition());
    for (const auto &Case : Switch->cases())
      Add(Case.getCaseValue());
  } else {
    for (const Value *V : I.operand_values())
      if (!isa<BasicBlock>(V))
        Add(V);
  }
  return Out;
}

void readInstruction(const Instruction &I, uint32_t PointerBits, Reader &R) {
  Type *T = I.getType();
  uint32_t Kind = kindOf(T), First = R.Operands.size();
  uint32_t Flags = flagIf(I.hasMetadataOtherThanDebugLoc(), HasMetadata);
  if (Kind == OtherKind)
    Flags |= flagIf(T->isX86_AMXTy() || T->isTargetExtTy(), IsUnselectable) | flagIf(T->isTokenTy(), IsToken);
  R.Operands.resize_for_overwrite(First + 2 * size_t(I.getNumOperands()));
  R.Operands.truncate(readOperands(I, R.Operands.data() + First) - R.Operands.data());
  R.Instructions.resize_for_overwrite(R.Instructions.size() + 1);
  RawInstruction &Raw = R.Instructions.back();
  Raw = {&I,    T, nullptr, stableOpcode(I.getOpcode()),        Kind,
         Flags, 0, First,   uint32_t(R.Operands.size() - First)};
  readDetails(I, PointerBits, R, Raw);
  // The raw byte only adds flags that a later LLVM may have and we don't know.
  bool IsFloat = Kind == OtherKind || isa<FCmpInst>(I);
  bool HasFastMath = IsFloat && isa<FPMathOperator>(I) && I.getFastMathFlags().any();
  Raw.Flags |= flagIf(Raw.Flags >= NoUnsignedWrap || HasFastMath || I.getRawSubclassOptionalData(), HasFlags);
}

void readTerminatorMetadata(const Instruction &Terminator, RawBlock &Raw) {
  SmallVector<std::pair<unsigned, MDNode *>, 4> All;
  Terminator.getAllMetadataOtherThanDebugLoc(All);
  for (auto [Kind, Node] : All) {
    Raw.Flags |= Kind == LLVMContext::MD_loop ? HasLoopId : HasOtherMetadata;
    SmallVector<uint32_t, 2> Weights;
    if (Kind == LLVMContext::MD_prof && extractBranchWeights(Node, Weights) && Weights.size() == 2)
      llvm::copy(Weights, Raw.Weights);
  }
}

/// Instructions mostly lie in the order of their list, each on about two cache lines.
void prefetchAfter(const Instruction &I) {
  uintptr_t Ahead = reinterpret_cast<uintptr_t>(&I) + 1536;
  __builtin_prefetch(reinterpret_cast<const void *>(Ahead));
  __builtin_prefetch(reinterpret_cast<const void *>(Ahead + 64));
}

void readBlock(const BasicBlock &Block, uint32_t PointerBits, Reader &R) {
  RawBlock Raw = {&Block,
                  Block.getNumber(),
                  flagIf(Block.hasAddressTaken(), AddressTaken),
                  uint32_t(R.Instructions.size()),
                  0,
                  uint32_t(R.Successors.size()),
                  0,
                  {0, 0}};
  bool AtTop = true;
  for (const Instruction &I : Block) {
    prefetchAfter(I);
    readInstruction(I, PointerBits, R);
    if (AtTop && !isa<PHINode>(I)) {
      Raw.Flags |= flagIf(I.isEHPad(), IsPad);
      AtTop = false;
    }
  }
  const Instruction &Terminator = Block.back();
  if (auto *Invoke = dyn_cast<InvokeInst>(&Terminator)) {
    R.Successors.append({Invoke->getNormalDest()->getNumber(), Invoke->getUnwindDest()->getNumber()});
  } else {
    for (unsigned K = 0, End = Terminator.getNumSuccessors(); K != End; ++K)
      R.Successors.push_back(Terminator.getSuccessor(K)->getNumber());
  }
  if (Terminator.hasMetadataOtherThanDebugLoc())
    readTerminatorMetadata(Terminator, Raw);
  Raw.Instructions = R.Instructions.size() - Raw.FirstInstruction;
  Raw.Successors = R.Successors.size() - Raw.FirstSuccessor;
  R.Blocks.push_back(Raw);
}

void findEmptyScopes(Reader &R) {
  auto Of = [](const RawInstruction &Raw) { return static_cast<const Instruction *>(Raw.Handle); };
  R.Scopes.clear();
  for (const RawInstruction &Raw : R.Instructions) {
    const MDNode *List = Raw.Flags & HasMetadata ? Of(Raw)->getMetadata(LLVMContext::MD_alias_scope) : nullptr;
    if (List && R.Scopes.insert(List).second)
      R.Scopes.insert(List->op_begin(), List->op_end());
  }
  for (uint32_t Index : R.Declarations) {
    const MDNode *List = cast<NoAliasScopeDeclInst>(Of(R.Instructions[Index]))->getScopeList();
    bool IsNamed = any_of(List->operands(), [&](const Metadata *Scope) { return R.Scopes.contains(Scope); });
    R.Instructions[Index].Flags |= flagIf(!IsNamed, DeclaresNothing);
  }
  R.Declarations.clear();
}

uint32_t functionFlags(const Function &F) {
  AttributeSet Attributes = F.getAttributes().getFnAttrs();
  auto Has = [&](Attribute::AttrKind Kind) { return Attributes.hasAttribute(Kind); };
  return flagIf(Has(Attribute::NullPointerIsValid), NullIsValid) |
         flagIf(Has(Attribute::PresplitCoroutine), IsPresplitCoroutine) |
         flagIf(Has(Attribute::SanitizeMemory) || Has(Attribute::OptForFuzzing), IsInstrumented) |
         flagIf(F.hasPersonalityFn() && !canSimplifyInvokeNoUnwind(&F), CatchesFaults);
}

uint32_t memoryFlags(const Function &F) {
  AttributeSet Attributes = F.getAttributes().getFnAttrs();
  bool IsChecked = false;
  for (auto Kind : {Attribute::SanitizeAddress, Attribute::SanitizeHWAddress, Attribute::SanitizeMemory,
                    Attribute::SanitizeMemTag, Attribute::SanitizeThread, Attribute::SanitizeType})
    IsChecked |= Attributes.hasAttribute(Kind);
  return flagIf(IsChecked, HasCheckedAccesses) | flagIf(F.getDataLayout().isBigEndian(), IsBigEndian);
}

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

} // namespace

extern "C" {

Reader *lv_reader_new() { return new Reader; }

void lv_reader_free(Reader *R) { delete R; }

void lv_reader_forget(Reader *R) {
  R->Types.forget();
  R->Classes.forget();
}

uint32_t lv_count_block_numbers(const Function *F) { return F->getMaxBlockNumber(); }

uint32_t lv_count_instructions(const Function *F) { return F->getInstructionCount(); }

Span<char> lv_function_name(const Function *F) { return {F->getName().data(), F->getName().size()}; }

uint32_t lv_intrinsic_id(const char *Name, size_t Size) { return LLVMLookupIntrinsicID(Name, Size); }

void lv_read_function(Reader *R, const Function *F, bool InFull, RawFunction *Raw) {
  R->Layout = InFull ? &F->getDataLayout() : nullptr;
  uint32_t Flags = functionFlags(*F) | (InFull ? memoryFlags(*F) : 0);
  R->ReadsClasses = InFull && !(Flags & HasCheckedAccesses);
  R->Classes.startFunction();
  R->Blocks.clear();
  R->Instructions.clear();
  R->Operands.clear();
  R->Successors.clear();
  uint32_t PointerBits = F->getDataLayout().getPointerSizeInBits(0);
  for (const BasicBlock &Block : *F)
    readBlock(Block, PointerBits, *R);
  if (!R->Declarations.empty())
    findEmptyScopes(*R);
  *Raw = {spanOf(R->Blocks),
          spanOf(R->Instructions),
          spanOf(R->Operands),
          spanOf(R->Successors),
          {0, 0},
          F->getMaxBlockNumber(),
          PointerBits,
          Flags};
  // Arguments that were never built have no uses.
  if (!F->hasLazyArguments()) {
    Raw->Arguments[0] = reinterpret_cast<uintptr_t>(F->arg_begin());
    Raw->Arguments[1] = reinterpret_cast<uintptr_t>(F->arg_end());
  }
}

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

uint64_t lv_read_constant(const Instruction *I) {
  auto *Load = dyn_cast<LoadInst>(I);
  return (Load ? readInitializer(*Load) : constantField(*cast<ExtractValueInst>(I))).value_or(0);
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
  if (const Function *Callee = Call->getCalledFunction())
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
      flagIf(Call->isConvergent(), IsConvergent) | flagIf(Call->cannotDuplicate(), CannotDuplicate);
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

const void *lv_called_type(const CallBase *Call) { return Call->getFunctionType(); }

Span<unsigned> lv_read_indices(const Instruction *I) {
  auto *Extract = dyn_cast<ExtractValueInst>(I);
  ArrayRef<unsigned> Indices = Extract ? Extract->getIndices() : cast<InsertValueInst>(I)->getIndices();
  return {Indices.data(), Indices.size()};
}

} // extern "C"
