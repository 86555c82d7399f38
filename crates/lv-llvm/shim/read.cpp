// Lists a function's blocks and instructions.

#include "read.h"
#include "scopes.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/IR/ProfDataUtils.h"

using namespace llvm;

namespace lv {
namespace {

/// The bytes that a scalar takes in memory, or 0 for any other type.
uint32_t scalarSize(const llvm::Type *T, const Reader &R) {
  RawType Raw = rawTypeOf(T);
  if (Raw > POINTER_TYPE)
    return T->isDoubleTy() ? 8 : T->isFloatTy() ? 4 : 0;
  return ((Raw == POINTER_TYPE ? R.PointerBits : Raw) + 7) / 8;
}

/// Without struct layouts, only a small offset in bytes is seen: one that fits the narrowest index type.
std::optional<Displacement> plainOffset(const GetElementPtrInst &GEP) {
  if (GEP.getNumOperands() != 2 || rawTypeOf(GEP.getSourceElementType()) != 8)
    return std::nullopt;
  auto *Offset = dyn_cast<ConstantInt>(GEP.getOperand(1));
  if (!Offset || Offset->isNegative() || Offset->getValue().uge(1 << 14))
    return std::nullopt;
  return Displacement{int32_t(Offset->getZExtValue())};
}

void readAddress(const GetElementPtrInst &GEP, Reader &R, RawInstruction &Raw) {
  Raw.op = Op::Gep;
  Raw.uniqued = handleOf(GEP.getSourceElementType());
  GEPNoWrapFlags Flags = cast<GEPOperator>(GEP).getNoWrapFlags();
  Raw.traits |= flagIf(Flags.hasNoUnsignedWrap(), Traits_NUW) | flagIf(Flags.isInBounds(), Traits_INBOUNDS) |
                flagIf(Flags.hasNoUnsignedSignedWrap(), Traits_NSW);
  bool IsTyped = R.HowDeep != Depth::Values && Raw.ty == POINTER_TYPE;
  std::optional<Displacement> Adds = IsTyped ? R.Types.displacementOf(GEP) : plainOffset(GEP);
  if (!Adds)
    return;
  Raw.op = Adds->Index ? Op::Index : Op::Offset;
  Raw.key = Adds->Index ? Adds->Stride : uint32_t(Adds->Offset);
  Raw.immediate = Adds->Index;
  Raw.operands = Adds->Index ? 2 : 1;
  if (Adds->Index)
    R.Operands[Raw.first_operand + 1] = R.Operands[Raw.first_operand + Adds->Index];
}

void readComparison(const ICmpInst &Test, RawInstruction &Raw) {
  static_assert(CmpInst::ICMP_SLE - CmpInst::ICMP_EQ == 9);
  static constexpr Op FromEqual[] = {Op::Eq,  Op::Ne,  Op::Ult, Op::Ule, Op::Ult,
                                     Op::Ule, Op::Slt, Op::Sle, Op::Slt, Op::Sle};
  CmpInst::Predicate Predicate = Test.getPredicate();
  Raw.op = FromEqual[Predicate - CmpInst::ICMP_EQ];
  Raw.traits |= flagIf(Test.hasSameSign(), Traits_SAMESIGN) |
                flagIf(ICmpInst::isGT(Predicate) || ICmpInst::isGE(Predicate), Traits_MIRRORED);
}

void readAlloca(const AllocaInst &Slot, Reader &R, RawInstruction &Raw) {
  Raw.op = Op::Alloca;
  Raw.alignment = Log2(Slot.getAlign());
  Raw.traits |= flagIf(R.HowDeep != Depth::Values && Slot.isStaticAlloca(), Traits_IDENTIFIED);
  R.Found |= flagIf(Slot.isSwiftError(), Circumstances_HAS_UNSELECTABLE);
  Raw.immediate = UnknownSize;
  if (R.HowDeep != Depth::Whole || Slot.isSwiftError() || Slot.isUsedWithInAlloca())
    return;
  auto *Count = dyn_cast<ConstantInt>(Slot.getArraySize());
  if (uint64_t Size = R.Types.sizeOf(Slot.getAllocatedType()); Count && Size != UnknownSize)
    Raw.immediate = std::min<uint64_t>(SaturatingMultiply(Size, Count->getLimitedValue()), UnknownSize);
}

void readOrdering(Opcode Kind, AtomicOrdering Ordering, RawInstruction &Raw) {
  Raw.opcode = Kind;
  Raw.immediate = uint32_t(Ordering);
  Raw.traits |= flagIf(Ordering != AtomicOrdering::NotAtomic, Traits_SYNCHRONIZES);
}

template <typename T>
void readAccess(const T &Access, const llvm::Type *Accessed, Op Simple, Opcode Ordered, Reader &R,
                RawInstruction &Raw) {
  Raw.alignment = Log2(Access.getAlign());
  if (!Access.isSimple())
    return readOrdering(Ordered, Access.getOrdering(), Raw);
  Raw.op = Simple;
  Raw.key = scalarSize(Accessed, R);
}

void readField(ArrayRef<unsigned> Indices, Op Single, Opcode Path, RawInstruction &Raw) {
  if (Indices.size() == 1)
    Raw.op = Single, Raw.key = Indices.front();
  else
    Raw.opcode = Path;
}

void readCast(RawType Integer, RawType Pointer, Op Whole, Opcode Partial, Reader &R, RawInstruction &Raw) {
  if (Integer == R.PointerBits && Integer < POINTER_TYPE && Pointer == POINTER_TYPE)
    Raw.op = Whole;
  else
    Raw.opcode = Partial;
}

void readCall(const CallBase &Site, Reader &R, RawInstruction &Raw) {
  Raw.op = isa<InvokeInst>(Site) ? Op::Invoke : Op::Other;
  Raw.opcode = Opcode::Call;
  Raw.uniqued = handleOf(Site.getAttributes().getRawPointer());
  Raw.key = Site.getCallingConv();
  Raw.marks |= flagIf(Raw.uniqued, Marks_ANNOTATED);
  const llvm::Function *Callee = Site.getCalledFunction();
  Raw.is_common_call = Callee && !Site.hasOperandBundles() && !Site.isMustTailCall() &&
                       !(Callee->isIntrinsic() && Site.isVolatile());
  if (R.HowDeep != Depth::Values && isa<NoAliasScopeDeclInst>(Site))
    R.Declarations.push_back(R.Instructions.size() - 1);
}

template <typename T> void readWrapping(const Instruction &I, Op Does, RawInstruction &Raw) {
  Raw.op = Does;
  Raw.traits |=
      flagIf(cast<T>(I).hasNoUnsignedWrap(), Traits_NUW) | flagIf(cast<T>(I).hasNoSignedWrap(), Traits_NSW);
}

/// Says what I is. It comes as `Op::Other`, with no opcode.
void readMeaning(const Instruction &I, Reader &R, RawInstruction &Raw) {
  auto Is = [&](Op Does, Traits Flags = 0) { Raw.op = Does, Raw.traits |= Flags; };
  auto IsKind = [&](Opcode Kind, Traits Flags = 0) { Raw.opcode = Kind, Raw.traits |= Flags; };
  auto Wraps = [&](Op Does) { readWrapping<OverflowingBinaryOperator>(I, Does, Raw); };
  auto Divides = [&](Op Does) { Is(Does, flagIf(cast<PossiblyExactOperator>(I).isExact(), Traits_EXACT)); };
  auto Operand = [&] { return I.getOperand(0)->getType(); };
  // clang-format off
  switch (I.getOpcode()) {
  case Instruction::Add: return Wraps(Op::Add);
  case Instruction::Sub: return Wraps(Op::Sub);
  case Instruction::Mul: return Wraps(Op::Mul);
  case Instruction::Shl: return Wraps(Op::Shl);
  case Instruction::UDiv: return Divides(Op::Udiv);
  case Instruction::SDiv: return Divides(Op::Sdiv);
  case Instruction::LShr: return Divides(Op::Lshr);
  case Instruction::AShr: return Divides(Op::Ashr);
  case Instruction::URem: return Is(Op::Urem);
  case Instruction::SRem: return Is(Op::Srem);
  case Instruction::And: return Is(Op::And);
  case Instruction::Or: return Is(Op::Or, flagIf(cast<PossiblyDisjointInst>(I).isDisjoint(), Traits_DISJOINT));
  case Instruction::Xor: return Is(Op::Xor);
  case Instruction::ICmp: return readComparison(cast<ICmpInst>(I), Raw);
  case Instruction::Trunc: return readWrapping<TruncInst>(I, Op::Trunc, Raw);
  case Instruction::ZExt: return Is(Op::Zext, flagIf(I.hasNonNeg(), Traits_NNEG));
  case Instruction::SExt: return Is(Op::Sext);
  case Instruction::BitCast: return Is(Op::Bitcast);
  case Instruction::PHI: return Is(Op::Phi);
  case Instruction::Select: return Is(Op::Select);
  case Instruction::Freeze: return Is(Op::Freeze);
  case Instruction::GetElementPtr: return readAddress(cast<GetElementPtrInst>(I), R, Raw);
  case Instruction::PtrToInt:
    return readCast(Raw.ty, rawTypeOf(Operand()), Op::PtrToInt, Opcode::PtrToInt, R, Raw);
  case Instruction::IntToPtr:
    return readCast(rawTypeOf(Operand()), Raw.ty, Op::IntToPtr, Opcode::IntToPtr, R, Raw);
#if LLVM_VERSION_MAJOR >= 22
  case Instruction::PtrToAddr: return IsKind(Opcode::PtrToAddress);
#endif
  case Instruction::AddrSpaceCast: return IsKind(Opcode::AddressSpaceCast);

  case Instruction::FNeg: return IsKind(Opcode::Fneg);
  case Instruction::FAdd: return IsKind(Opcode::Fadd);
  case Instruction::FSub: return IsKind(Opcode::Fsub);
  case Instruction::FMul: return IsKind(Opcode::Fmul);
  case Instruction::FDiv: return IsKind(Opcode::Fdiv);
  case Instruction::FRem: return IsKind(Opcode::Frem);
  case Instruction::FCmp: Raw.immediate = cast<FCmpInst>(I).getPredicate(); return IsKind(Opcode::Fcmp);
  case Instruction::FPToUI: return IsKind(Opcode::FpToUi);
  case Instruction::FPToSI: return IsKind(Opcode::FpToSi);
  case Instruction::UIToFP: return IsKind(Opcode::UiToFp, flagIf(I.hasNonNeg(), Traits_NNEG));
  case Instruction::SIToFP: return IsKind(Opcode::SiToFp);
  case Instruction::FPTrunc: return IsKind(Opcode::FpTrunc);
  case Instruction::FPExt: return IsKind(Opcode::FpExt);

  case Instruction::ExtractElement: return IsKind(Opcode::ExtractElement);
  case Instruction::InsertElement: return IsKind(Opcode::InsertElement);
  case Instruction::ShuffleVector:
    Raw.uniqued = handleOf(cast<ShuffleVectorInst>(I).getShuffleMaskForBitcode());
    return IsKind(Opcode::Shuffle);
  case Instruction::ExtractValue:
    return readField(cast<ExtractValueInst>(I).getIndices(), Op::Extract, Opcode::ExtractPath, Raw);
  case Instruction::InsertValue:
    return readField(cast<InsertValueInst>(I).getIndices(), Op::Insert, Opcode::InsertPath, Raw);

  case Instruction::Alloca: return readAlloca(cast<AllocaInst>(I), R, Raw);
  case Instruction::Load: return readAccess(cast<LoadInst>(I), I.getType(), Op::Load, Opcode::OrderedLoad, R, Raw);
  case Instruction::Store: return readAccess(cast<StoreInst>(I), Operand(), Op::Store, Opcode::OrderedStore, R, Raw);
  case Instruction::Fence: return readOrdering(Opcode::Fence, cast<FenceInst>(I).getOrdering(), Raw);
  case Instruction::AtomicRMW: return readOrdering(Opcode::AtomicRmw, cast<AtomicRMWInst>(I).getOrdering(), Raw);
  case Instruction::AtomicCmpXchg:
    return readOrdering(Opcode::CompareExchange, cast<AtomicCmpXchgInst>(I).getMergedOrdering(), Raw);
  case Instruction::Call:
  case Instruction::Invoke: return readCall(cast<CallBase>(I), R, Raw);
  case Instruction::LandingPad:
    Raw.marks |= flagIf(cast<LandingPadInst>(I).isCleanup(), Marks_CLEANUP);
    return IsKind(Opcode::LandingPad, flagIf(Raw.operands == 0, Traits_UNWINDS_ON));

#if LV_HAS_SPLIT_BRANCH
  case Instruction::UncondBr: return Is(Op::Jump);
  case Instruction::CondBr: return Is(Op::Branch);
#else
  case Instruction::Br: return Is(Raw.operands == 0 ? Op::Jump : Op::Branch);
#endif
  case Instruction::Switch: return Is(Op::Switch);
  case Instruction::Unreachable: return Is(Op::Unreachable);
  case Instruction::Ret: Is(Op::Exit); return IsKind(Opcode::Return);
  case Instruction::Resume: Is(Op::Exit); return IsKind(Opcode::Resume, Traits_UNWINDS_ON);
  default: Is(I.isTerminator() ? Op::Exit : Op::Other); return IsKind(Opcode::Opaque);
  }
  // clang-format on
}

/// Writes the operands of I, of which there are at most twice getNumOperands(), and gives their end.
Handle *readOperands(const Instruction &I, Handle *Out) {
  auto Add = [&](const Value *V) { *Out++ = handleOf(V); };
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

void readInstruction(const Instruction &I, Reader &R) {
  uint32_t First = R.Operands.size();
  R.Operands.resize_for_overwrite(First + 2 * size_t(I.getNumOperands()));
  R.Operands.truncate(readOperands(I, R.Operands.data() + First) - R.Operands.data());
  R.Instructions.resize_for_overwrite(R.Instructions.size() + 1);
  RawInstruction &Raw = R.Instructions.back() = {};
  llvm::Type *T = I.getType();
  Raw.handle = handleOf(&I);
  Raw.ty = rawTypeOf(T);
  Raw.op = Op::Other;
  Raw.first_operand = First;
  Raw.operands = R.Operands.size() - First;
  if (Raw.ty > POINTER_TYPE)
    R.Found |= flagIf(T->isX86_AMXTy() || T->isTargetExtTy(), Circumstances_HAS_UNSELECTABLE) |
               flagIf(T->isTokenTy(), Circumstances_HAS_TOKENS);
  readMeaning(I, R, Raw);

  // The raw byte only adds flags that a later LLVM may have and we don't know.
  bool HasFlags = Raw.traits & Traits_FLAGS, HasMetadata = I.hasMetadataOtherThanDebugLoc();
  bool IsFloat = Raw.ty > POINTER_TYPE || isa<FCmpInst>(I);
  bool HasOtherFlags = (IsFloat && isa<FPMathOperator>(I) && I.getFastMathFlags().any()) ||
                       (!HasFlags && I.getRawSubclassOptionalData());
  Raw.traits |= flagIf(HasFlags || HasOtherFlags, Traits_FLAGGED) | flagIf(HasMetadata, Traits_ANNOTATED);
  Raw.marks |= flagIf(HasMetadata || HasOtherFlags, Marks_ANNOTATED) | flagIf(I.hasName(), Marks_NAMED);
  if (const MDNode *Loop = HasMetadata && I.isTerminator() ? I.getMetadata(LLVMContext::MD_loop) : nullptr)
    for (const Metadata *Operand : drop_begin(Loop->operands()))
      if (auto *Hint = dyn_cast_or_null<MDTuple>(Operand); Hint && Hint->getNumOperands() != 0)
        if (auto *Name = dyn_cast_or_null<MDString>(Hint->getOperand(0)))
          Raw.marks |= flagIf(Name->getString().starts_with("llvm.loop.unroll.") ||
                                  Name->getString() == "llvm.loop.disable_nonforced",
                              Marks_RULES_UNROLLING);
}

void readTerminatorMetadata(const Instruction &Terminator, Reader &R, RawBlock &Raw) {
  SmallVector<std::pair<unsigned, MDNode *>, 4> All;
  Terminator.getAllMetadataOtherThanDebugLoc(All);
  for (auto [Kind, Attached] : All) {
    Raw.traits |= Kind == LLVMContext::MD_loop ? BlockTraits_LOOP_ID : BlockTraits_WEIGHTED;
    SmallVector<uint32_t, 2> Weights;
    if (Kind == LLVMContext::MD_prof && extractBranchWeights(Attached, Weights) &&
        Weights.size() == Raw.successors)
      for (auto [K, Weight] : enumerate(Weights))
        R.Successors[Raw.first_successor + K].weight = Weight;
  }
}

/// Instructions mostly lie in the order of their list, each on about two cache lines.
void prefetchAfter(const Instruction &I) {
  __builtin_prefetch(as<char>(handleOf(&I) + 1536));
  __builtin_prefetch(as<char>(handleOf(&I) + 1600));
}

void readBlock(const BasicBlock &B, Reader &R) {
  RawBlock Raw = {};
  Raw.handle = handleOf(&B);
  Raw.number = B.getNumber();
  Raw.traits = flagIf(B.hasAddressTaken(), BlockTraits_ADDRESS_TAKEN);
  Raw.first_instruction = R.Instructions.size();
  Raw.first_successor = R.Successors.size();
  Raw.first_record = R.Records.size();
  for (const Instruction &I : B) {
    prefetchAfter(I);
    readInstruction(I, R);
    Raw.traits |= flagIf(I.isEHPad(), BlockTraits_PAD);
    if (I.DebugMarker)
      readRecords(I, Raw.instructions, R);
    ++Raw.instructions;
  }
  Raw.records = R.Records.size() - Raw.first_record;
  const Instruction &Terminator = B.back();
  Raw.successors = Terminator.getNumSuccessors();
  for (unsigned K = 0; K != Raw.successors; ++K)
    R.Successors.push_back({Terminator.getSuccessor(K)->getNumber(), 0});
  if (Terminator.hasMetadataOtherThanDebugLoc())
    readTerminatorMetadata(Terminator, R, Raw);
  R.Blocks.push_back(Raw);
}

/// A declaration of `noalias` scopes that keep no two accesses apart says nothing.
void findEmptyScopes(Reader &R) {
  ScopeUses Uses;
  for (const RawInstruction &Raw : R.Instructions)
    if (Raw.traits & Traits_ANNOTATED)
      Uses.note(*as<Instruction>(Raw.handle));
  for (uint32_t Index : R.Declarations) {
    RawInstruction &Raw = R.Instructions[Index];
    Raw.traits |= flagIf(!Uses.matters(*as<NoAliasScopeDeclInst>(Raw.handle)), Traits_REMOVABLE);
  }
  R.Declarations.clear();
}

} // namespace

Reader *lv_reader_new() { return new Reader; }

void lv_reader_free(Reader *R) { delete R; }

void lv_reader_forget(Reader *R) {
  R->Types.forget();
  R->Classes.forget();
}

uint32_t lv_count_block_numbers(Handle F) { return as<llvm::Function>(F)->getMaxBlockNumber(); }

uint32_t lv_count_instructions(Handle F) { return as<llvm::Function>(F)->getInstructionCount(); }

Text lv_function_name(Handle F) { return Text::of(as<llvm::Function>(F)->getName()); }

uint32_t lv_intrinsic_id(Text Name) { return Intrinsic::lookupIntrinsicID(Name.ref()); }

RawFunction lv_read_function(Reader *R, Handle Source, Depth HowDeep) {
  const llvm::Function &F = *as<llvm::Function>(Source);
  R->Types.use(F.getDataLayout());
  R->HowDeep = HowDeep;
  R->PointerBits = F.getDataLayout().getPointerSizeInBits(0);
  R->Found = readCircumstances(F, HowDeep);
  R->Blocks.clear();
  R->Instructions.clear();
  R->Operands.clear();
  R->Successors.clear();
  R->Records.clear();
  for (const BasicBlock &B : F)
    readBlock(B, *R);
  if (!R->Declarations.empty())
    findEmptyScopes(*R);

  RawFunction Raw = {};
  Raw.header = readHeader(F, *R);
  Raw.blocks = spanOf(R->Blocks);
  Raw.instructions = spanOf(R->Instructions);
  Raw.operands = spanOf(R->Operands);
  Raw.successors = spanOf(R->Successors);
  Raw.records = spanOf(R->Records);
  Raw.parameters = spanOf(R->Parameters);
  Raw.block_numbers = F.getMaxBlockNumber();
  Raw.circumstances = R->Found;
  // Arguments that were never built have no uses.
  if (!F.hasLazyArguments()) {
    Raw.arguments[0] = handleOf(F.arg_begin());
    Raw.arguments[1] = handleOf(F.arg_end());
  }
  return Raw;
}

Span<uint32_t> lv_read_indices(Handle I) {
  auto *Extract = dyn_cast<ExtractValueInst>(as<Instruction>(I));
  ArrayRef<unsigned> Indices = Extract ? Extract->getIndices() : as<InsertValueInst>(I)->getIndices();
  return {Indices.data(), Indices.size()};
}

RawType lv_read_signature_type(Handle F, uint32_t Index) {
  return rawTypeOf(as<llvm::Function>(F)->getFunctionType()->getContainedType(Index));
}

RawClass lv_read_class(Reader *R, Handle Access) { return R->Classes.of(*as<Instruction>(Access)); }

RawLayout lv_read_layout(Reader *R, Handle Described, uint32_t MostFields) {
  auto *T = as<llvm::Type>(Described);
  R->Fields.clear();
  uint32_t Size = R->Types.storeSizeOf(T);
  if (Size == UnknownSize)
    return {spanOf(R->Fields), 0, TypeClass::Opaque};
  llvm::Type *Scalar = T->getScalarType();
  uint64_t Bits = Scalar->isIntegerTy() || Scalar->isFloatingPointTy() ? Scalar->getScalarSizeInBits() : 0;
  uint64_t Count = T->isStructTy() ? T->getStructNumElements() : T->isArrayTy() ? T->getArrayNumElements() : 0;
  TypeClass Kind = TypeClass::Opaque;
  if (T->isAggregateType() && Count <= MostFields) {
    Kind = TypeClass::Aggregate;
    for (unsigned K = 0; K != Count; ++K)
      R->Fields.push_back({rawTypeOf(T->getContainedType(T->isStructTy() ? K : 0)), R->Types.offsetOf(T, K)});
  } else if (T->isVectorTy()) {
    Kind = Bits >= 8 && isPowerOf2_64(Bits) ? TypeClass::Vector : Kind;
  } else if (Bits != 0 && Bits % 8 == 0) {
    Kind = T->isIntegerTy() ? TypeClass::Integer : TypeClass::Float;
  }
  return {spanOf(R->Fields), Size, Kind};
}

} // namespace lv
