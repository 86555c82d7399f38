// Answers the generator's questions. Worker threads ask, so nothing here may write to the module or its context.

#include "generator.h"
#include "layout.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace lv::machine {

struct Inquirer {
  const Setting &Shared;
  Layouts Types;
  SmallVector<RawAttribute, 32> Attributes;
};

namespace {

/// The bits of a scalar or a vector, unless it has an address or is too wide.
std::optional<APInt> bitsOf(const Constant &C) {
  auto *Vector = dyn_cast<FixedVectorType>(C.getType());
  unsigned Width = C.getType()->isPtrOrPtrVectorTy() ? 64 : C.getType()->getScalarSizeInBits();
  unsigned Lanes = Vector ? Vector->getNumElements() : 1;
  if (Width == 0 || uint64_t(Width) * Lanes > 128)
    return std::nullopt;
  APInt Bits(128, 0);
  for (unsigned K = 0; K != Lanes; ++K) {
    const Constant *Lane = isa<ConstantVector>(C) ? cast<Constant>(C.getOperand(K)) : &C;
    if (auto *Data = dyn_cast<ConstantDataVector>(Lane))
      Bits.insertBits(Data->getElementType()->isIntegerTy() ? Data->getElementAsAPInt(K)
                                                            : Data->getElementAsAPFloat(K).bitcastToAPInt(), K * Width);
    else if (auto *Integer = dyn_cast<ConstantInt>(Lane))
      Bits.insertBits(Integer->getValue(), K * Width);
    else if (auto *Float = dyn_cast<ConstantFP>(Lane))
      Bits.insertBits(Float->getValueAPF().bitcastToAPInt(), K * Width);
    else if (!isa<UndefValue, ConstantPointerNull>(Lane))
      return std::nullopt;
  }
  return Bits;
}

std::optional<Reach> reachOf(const GlobalValue &Global, const TargetMachine &Machine) {
  if (Global.isAbsoluteSymbolRef() || Machine.isLargeGlobalValue(&Global) || Global.getAddressSpace() != 0)
    return std::nullopt;
  if (Global.isThreadLocal()) {
    TLSModel::Model Model = Machine.getTLSModel(&Global);
    bool IsDynamic = Model == TLSModel::GeneralDynamic || Model == TLSModel::LocalDynamic;
    if (Machine.useEmulatedTLS() || (IsDynamic && Machine.useTLSDESC()))
      return std::nullopt;
    return IsDynamic ? Reach::ThreadDynamic : Model == TLSModel::LocalExec ? Reach::ThreadLocalExec : Reach::ThreadInitialExec;
  }
  if (Machine.shouldAssumeDSOLocal(&Global))
    return Reach::Local;
  auto *F = dyn_cast<Function>(&Global);
  return F && F->hasFnAttribute(Attribute::NonLazyBind) ? Reach::Table : Reach::Lazy;
}

/// Gives each index that is no constant its stride.
std::optional<int64_t> offsetOf(const GEPOperator &GEP, Layouts &Types, int64_t *Strides) {
  uint64_t Offset = 0;
  Type *Indexed = GEP.getSourceElementType();
  for (unsigned K = 1, End = GEP.getNumOperands(); K != End; ++K) {
    auto *Literal = dyn_cast<ConstantInt>(GEP.getOperand(K));
    if (K != 1 && Indexed->isStructTy()) {
      if (Types.sizeOf(Indexed) == UnknownSize)
        return std::nullopt;
      Offset += Types.offsetOf(Indexed, Literal->getZExtValue());
      Indexed = Indexed->getStructElementType(Literal->getZExtValue());
      continue;
    }
    if (K != 1 && Indexed->isVectorTy() && !isPowerOf2_32(Indexed->getScalarSizeInBits() / 8))
      return std::nullopt;
    Indexed = K == 1 ? Indexed : Indexed->getContainedType(0);
    if (Literal && Literal->isZero())
      continue;
    uint32_t Stride = Types.sizeOf(Indexed);
    if (Stride == UnknownSize || (!Literal && !Strides))
      return std::nullopt;
    if (Literal)
      Offset += Literal->getValue().sextOrTrunc(64).getZExtValue() * Stride;
    else
      Strides[K - 1] = Stride;
  }
  return Offset;
}

RawConstant expressionOf(const ConstantExpr &Expression, Layouts &Types) {
  auto Is = [&](ConstantKind Kind, uint64_t Second) { return RawConstant{{handleOf(Expression.getOperand(0)), Second}, Kind}; };
  auto Width = [](Type *T) { return T->isIntegerTy() ? T->getIntegerBitWidth() : 64; };
  auto IsWord = [&](Type *T) { return Width(T) <= 64 && (T->isIntegerTy() || (T->isPointerTy() && T->getPointerAddressSpace() == 0)); };
  if (!IsWord(Expression.getType()) || !IsWord(Expression.getOperand(0)->getType()))
    return {};
  if (Expression.isCast())
    return Is(ConstantKind::Resized, std::min(Width(Expression.getType()), Width(Expression.getOperand(0)->getType())));
  switch (Expression.getOpcode()) {
  case llvm::Instruction::GetElementPtr:
    if (std::optional<int64_t> Offset = offsetOf(cast<GEPOperator>(Expression), Types, nullptr))
      return Is(ConstantKind::Offset, *Offset);
    return {};
  case llvm::Instruction::Add:
    return Is(ConstantKind::Add, handleOf(Expression.getOperand(1)));
  case llvm::Instruction::Sub:
    return Is(ConstantKind::Sub, handleOf(Expression.getOperand(1)));
  case llvm::Instruction::Xor:
    return Is(ConstantKind::Xor, handleOf(Expression.getOperand(1)));
  default:
    return {};
  }
}

Update updateOf(AtomicRMWInst::BinOp Operation) {
  using R = AtomicRMWInst;
  const R::BinOp InOrder[] = {R::Xchg, R::Add, R::Sub, R::And, R::Nand, R::Or, R::Xor, R::Max, R::Min, R::UMax, R::UMin, R::FAdd, R::FSub};
  static_assert(std::size(InOrder) == size_t(Update::Unknown));
  return Update(find(InOrder, Operation) - InOrder);
}

/// Whether memory gets the value just where the record says that the variable does. A store may have been moved.
bool isStoredInPlace(const DbgVariableRecord &Record) {
  auto Precedes = [&](const llvm::Instruction &Store) {
    return isa<AllocaInst>(Store) || Store.getNextNode() == Record.getInstruction();
  };
  return !Record.isKillAddress() && any_of(at::getAssignmentInsts(&Record), [&](auto *Store) { return Precedes(*Store); });
}

} // namespace

Inquirer *lv_inquirer_new(Handle Gate) {
  auto *Made = new Inquirer{*as<Setting>(Gate)};
  Made->Types.use(Made->Shared.M->getDataLayout());
  return Made;
}

void lv_inquirer_free(Inquirer *Self) { delete Self; }

TypeFacts lv_inquire_type(Handle Asked) {
  Type *T = as<Type>(Asked), *Scalar = T->getScalarType();
  uint32_t Lanes = isa<FixedVectorType>(T) ? cast<FixedVectorType>(T)->getNumElements() : 0;
  if (isa<ScalableVectorType>(T) || Lanes == 1)
    return {0, 1, Element::Other};
  if (Scalar->isPointerTy() && Scalar->getPointerAddressSpace() == 0)
    return {64, Lanes, Element::Integer};
  bool IsFloat = Scalar->isFloatTy() || Scalar->isDoubleTy() || Scalar->isFP128Ty();
  return {Scalar->getScalarSizeInBits(), Lanes, IsFloat ? Element::Float : Scalar->isIntegerTy() ? Element::Integer : Element::Other};
}

RawConstant lv_inquire_constant(Inquirer *Self, Handle Asked) {
  auto *C = dyn_cast<Constant>(as<Value>(Asked));
  if (!C)
    return {};
  if (auto *Global = dyn_cast<GlobalValue>(C)) {
    std::optional<Reach> How = reachOf(*Global, Self->Shared.Machine);
    return How ? RawConstant{{}, ConstantKind::Symbol, *How} : RawConstant{};
  }
  if (auto *Expression = dyn_cast<ConstantExpr>(C))
    return expressionOf(*Expression, Self->Types);
  if (isa<BlockAddress>(C))
    return {{}, ConstantKind::Symbol, Reach::Label};
  if (isa<UndefValue>(C))
    return {{}, ConstantKind::Undefined};
  if (C->isNullValue())
    return {{}, ConstantKind::Zero};
  if (isa<ConstantStruct, ConstantArray>(C))
    return {{}, ConstantKind::Aggregate};
  if (std::optional<APInt> Bits = bitsOf(*C))
    return {{Bits->getRawData()[0], Bits->getRawData()[1]}, ConstantKind::Bits};
  return {};
}

Handle lv_inquire_part(Handle Whole, uint32_t Index) { return handleOf(as<Constant>(Whole)->getOperand(Index)); }

RawSite lv_inquire_site(Handle Asked) {
  if (auto *F = dyn_cast<Function>(as<Value>(Asked)))
    return {{handleOf(F->getAttributes().getRawPointer()), 0}, F->getCallingConv(), Tail::No, F->isVarArg(), false};
  const CallBase &Site = *as<CallBase>(Asked);
  auto *Callee = dyn_cast<Function>(Site.getCalledOperand());
  // Of a callee of another type, the attributes of the parameters say nothing.
  bool Matches = Callee && (Callee->getFunctionType() == Site.getFunctionType() || Callee->arg_empty());
  return {{handleOf(Site.getAttributes().getRawPointer()), Matches ? handleOf(Callee->getAttributes().getRawPointer()) : 0},
          Site.getCallingConv(),
          Site.isMustTailCall() ? Tail::Must : Site.isTailCall() ? Tail::May : Tail::No,
          Site.getFunctionType()->isVarArg(),
          Site.hasOperandBundles()};
}

Span<RawAttribute> lv_inquire_attributes(Inquirer *Self, Handle Asked) {
  Self->Attributes.clear();
  AttributeList List;
  static_assert(sizeof List == sizeof Asked);
  std::memcpy(static_cast<void *>(&List), &Asked, sizeof List);
  for (unsigned Index : List.indexes())
    for (Attribute A : List.getAttributes(Index)) {
      bool IsString = A.isStringAttribute();
      RawAttribute Raw = {Text::of(IsString ? A.getKindAsString() : Attribute::getNameFromAttrKind(A.getKindAsEnum())),
                          Text::of(IsString ? A.getValueAsString() : ""), A.isIntAttribute() ? A.getValueAsInt() : 0, 0,
                          Index + 1};
      if (A.hasAttribute(Attribute::ByVal)) {
        Raw.number = Self->Types.sizeOf(A.getValueAsType());
        Raw.alignment = Self->Types.alignmentOf(A.getValueAsType()).value();
      }
      Self->Attributes.push_back(Raw);
    }
  return spanOf(Self->Attributes);
}

Text lv_inquire_name(Handle Asked) {
  const Function &F = *as<Function>(Asked);
  return Text::of(F.getIntrinsicID() ? Intrinsic::getBaseName(F.getIntrinsicID()) : F.hasLocalLinkage() ? "" : F.getName());
}

Text lv_inquire_constraints(Handle Asked) { return Text::of(as<InlineAsm>(Asked)->getConstraintString()); }

Text lv_inquire_text(Handle Asked) { return Text::of(as<InlineAsm>(Asked)->getAsmString()); }

Text lv_inquire_request(Handle Asked) {
  SmallVector<std::pair<unsigned, MDNode *>, 4> All;
  as<llvm::Instruction>(Asked)->getAllMetadataOtherThanDebugLoc(All);
  for (auto [Kind, Attached] : All) {
    if (Kind == LLVMContext::MD_nontemporal || Kind == LLVMContext::MD_pcsections)
      return Text::of(Kind == LLVMContext::MD_nontemporal ? "nontemporal" : "pcsections");
    if (StringRef Name = "llvm.loop.align"; Kind == LLVMContext::MD_loop && findOptionMDForLoopID(Attached, Name))
      return Text::of(Name);
  }
  return Text::of("");
}

bool lv_inquire_offsets(Inquirer *Self, Handle Asked, int64_t *Strides, int64_t *Offset) {
  const auto &GEP = *cast<GEPOperator>(as<Value>(Asked));
  std::fill_n(Strides, GEP.getNumIndices(), 0);
  std::optional<int64_t> Found = offsetOf(GEP, Self->Types, Strides);
  *Offset = Found.value_or(0);
  return Found.has_value();
}

Span<int32_t> lv_inquire_indices(Handle Asked) {
  const Value *I = as<Value>(Asked);
  if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(I))
    return {Shuffle->getShuffleMask().data(), Shuffle->getShuffleMask().size()};
  ArrayRef<unsigned> Path = isa<ExtractValueInst>(I) ? cast<ExtractValueInst>(I)->getIndices() : cast<InsertValueInst>(I)->getIndices();
  return {reinterpret_cast<const int32_t *>(Path.data()), Path.size()};
}

Peculiar lv_inquire_peculiar(Handle Asked) {
  const auto *I = as<llvm::Instruction>(Asked);
  Peculiar Found = {Update::Unknown, false, false, isa<IndirectBrInst>(I)};
  auto Orders = [&](const auto &Access) {
    Found.is_sequential = Access.getOrdering() == AtomicOrdering::SequentiallyConsistent && Access.getSyncScopeID() != SyncScope::SingleThread;
  };
  auto Accesses = [&](const auto &Access, Type *T) {
    Found.is_misaligned = I->isAtomic() && 8 * Access.getAlign().value() < (T->isPointerTy() ? 64 : T->getScalarSizeInBits());
  };
  if (auto *Fence = dyn_cast<FenceInst>(I))
    Orders(*Fence);
  else if (auto *Load = dyn_cast<LoadInst>(I))
    Accesses(*Load, Load->getType());
  else if (auto *Store = dyn_cast<StoreInst>(I))
    Orders(*Store), Accesses(*Store, Store->getValueOperand()->getType());
  else if (auto *Exchange = dyn_cast<AtomicCmpXchgInst>(I))
    Accesses(*Exchange, Exchange->getCompareOperand()->getType());
  else if (auto *Change = dyn_cast<AtomicRMWInst>(I))
    Accesses(*Change, Change->getType()), Found.update = updateOf(Change->getOperation());
  return Found;
}

uint32_t lv_inquire_element_size(Inquirer *Self, Handle Slot) { return Self->Types.sizeOf(as<AllocaInst>(Slot)->getAllocatedType()); }

uint8_t lv_inquire_protection(Inquirer *Self, Handle Slot) { return Self->Shared.Protected.lookup(as<AllocaInst>(Slot)); }

Subject lv_inquire_subject(Handle Asked) {
  auto *Record = dyn_cast<DbgVariableRecord>(as<DbgRecord>(Asked));
  if (!Record || !(Record->isDbgValue() || Record->isDbgDeclare() || Record->isDbgAssign()))
    return {};
  DIExpression *Expression = Record->getExpression();
  std::optional<DIExpression::FragmentInfo> Part = Expression->getNumElements() ? Expression->getFragmentInfo() : std::nullopt;
  return {handleOf(Record->getVariable()),
          handleOf(Record->getDebugLoc().getInlinedAt()),
          Part ? uint32_t(Part->startInBits()) : 0,
          Part ? uint32_t(Part->endInBits()) : UINT32_MAX,
          Record->isDbgDeclare(),
          Record->isDbgValue() && !Record->hasArgList() && Expression->getNumElements() == (Part ? 3 : 0),
          Record->isDbgAssign() && isStoredInPlace(*Record)};
}

Handle lv_inquire_frame(Handle Asked) {
  const DILocation *At = as<llvm::Instruction>(Asked)->getDebugLoc().get();
  return At ? handleOf(At->getInlinedAt()) : 0;
}

Handle lv_inquire_parent_frame(Handle Frame) { return handleOf(as<DILocation>(Frame)->getInlinedAt()); }

} // namespace lv::machine
