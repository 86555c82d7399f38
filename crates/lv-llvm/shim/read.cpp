// Reads IR for the snapshot. Worker threads call this, so nothing here may write to the module or its
// context, not even to a cache: no struct layout, no lazily built argument, no new constant.

#include "read.h"
#include "classes.h"
#include "layout.h"
#include "scopes.h"

#include "llvm-c/Core.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/EHPersonalities.h"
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
  /// The instructions that declare `noalias` scopes.
  SmallVector<uint32_t, 0> Declarations;
  /// Null unless addresses are to be read in full.
  const DataLayout *Layout = nullptr;
};

} // namespace lv

namespace {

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
  Raw.Flags |= flagIf(isa<LoadInst, StoreInst, FenceInst, AtomicRMWInst, AtomicCmpXchgInst>(I) &&
                          !(Raw.Flags & IsSimple) && I.isAtomic(),
                      IsAtomic);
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
  ScopeUses Uses;
  for (const RawInstruction &Raw : R.Instructions)
    if (Raw.Flags & HasMetadata)
      Uses.note(*Of(Raw));
  for (uint32_t Index : R.Declarations) {
    RawInstruction &Raw = R.Instructions[Index];
    Raw.Flags |= flagIf(!Uses.matters(*cast<NoAliasScopeDeclInst>(Of(Raw))), DeclaresNothing);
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

uint64_t lv_read_constant(const Instruction *I) {
  auto *Load = dyn_cast<LoadInst>(I);
  return (Load ? readInitializer(*Load) : constantField(*cast<ExtractValueInst>(I))).value_or(0);
}

const void *lv_called_type(const CallBase *Call) { return Call->getFunctionType(); }

Span<unsigned> lv_read_indices(const Instruction *I) {
  auto *Extract = dyn_cast<ExtractValueInst>(I);
  ArrayRef<unsigned> Indices = Extract ? Extract->getIndices() : cast<InsertValueInst>(I)->getIndices();
  return {Indices.data(), Indices.size()};
}

} // extern "C"
