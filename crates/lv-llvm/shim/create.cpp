// Makes new constants and instructions. A new terminator leads to its own block until its successors are set.

#include "export.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace lv {

namespace {

/// The opcode of a binary operator or a cast; else 0.
unsigned opcodeOf(Op Operation) {
  switch (Operation) {
    // clang-format off
  case Op::Add: return Instruction::Add;
  case Op::Sub: return Instruction::Sub;
  case Op::Mul: return Instruction::Mul;
  case Op::And: return Instruction::And;
  case Op::Or: return Instruction::Or;
  case Op::Xor: return Instruction::Xor;
  case Op::Shl: return Instruction::Shl;
  case Op::Lshr: return Instruction::LShr;
  case Op::Ashr: return Instruction::AShr;
  case Op::Udiv: return Instruction::UDiv;
  case Op::Sdiv: return Instruction::SDiv;
  case Op::Urem: return Instruction::URem;
  case Op::Srem: return Instruction::SRem;
  case Op::Trunc: return Instruction::Trunc;
  case Op::Zext: return Instruction::ZExt;
  case Op::Sext: return Instruction::SExt;
  case Op::PtrToInt: return Instruction::PtrToInt;
  case Op::IntToPtr: return Instruction::IntToPtr;
  case Op::Bitcast: return Instruction::BitCast;
  default: return 0;
    // clang-format on
  }
}

std::optional<CmpInst::Predicate> predicateOf(Op Operation) {
  switch (Operation) {
    // clang-format off
  case Op::Eq: return CmpInst::ICMP_EQ;
  case Op::Ne: return CmpInst::ICMP_NE;
  case Op::Ult: return CmpInst::ICMP_ULT;
  case Op::Ule: return CmpInst::ICMP_ULE;
  case Op::Slt: return CmpInst::ICMP_SLT;
  case Op::Sle: return CmpInst::ICMP_SLE;
  default: return std::nullopt;
    // clang-format on
  }
}

llvm::Type *bytes(LLVMContext &Context, uint64_t Count) {
  llvm::Type *Byte = llvm::Type::getInt8Ty(Context);
  return Count == 1 ? Byte : ArrayType::get(Byte, Count);
}

SmallVector<unsigned, 4> pathOf(const Placement &P) {
  SmallVector<unsigned, 4> Indices;
  for (unsigned K = 0; K != P.origin.immediate; ++K)
    Indices.push_back(uint16_t(P.key >> 16 * K));
  return Indices;
}

Instruction *createBranch(Value *Condition, BasicBlock *To) {
#if LV_HAS_SPLIT_BRANCH
  return Condition ? static_cast<Instruction *>(CondBrInst::Create(Condition, To, To))
                   : UncondBrInst::Create(To);
#else
  return Condition ? BranchInst::Create(To, To, Condition) : BranchInst::Create(To);
#endif
}

Instruction *invokeLike(const CallInst &Call, BasicBlock *To) {
  SmallVector<Value *, 8> Arguments(Call.args());
  SmallVector<OperandBundleDef, 1> Bundles;
  Call.getOperandBundlesAsDefs(Bundles);
  auto *Invoke =
      InvokeInst::Create(Call.getFunctionType(), Call.getCalledOperand(), To, To, Arguments, Bundles);
  Invoke->setCallingConv(Call.getCallingConv());
  Invoke->setAttributes(Call.getAttributes());
  Invoke->copyMetadata(Call);
  // The verifier allows it only on a call.
  Invoke->setMetadata(LLVMContext::MD_tbaa, nullptr);
  return Invoke;
}

/// Whether a `!tbaa` tag has neither an offset nor a size, and so holds for any part of its access.
bool isScalarTag(const MDNode &Tag) {
  auto *Base = dyn_cast<MDNode>(Tag.getOperand(0));
  return Tag.getNumOperands() == 3 && Base == Tag.getOperand(1) && Base && isa<MDString>(Base->getOperand(0));
}

/// Gives I what it keeps of the instruction that it was made for.
void inherit(Instruction &I, const Origin &From) {
  auto *Model = dyn_cast_or_null<Instruction>(as<Value>(From.handle));
  if (!Model || !Model->hasMetadataOtherThanDebugLoc())
    return;
  SmallVector<std::pair<unsigned, MDNode *>, 4> All;
  Model->getAllMetadataOtherThanDebugLoc(All);
  for (auto [Kind, Attached] : All) {
    bool IsOfAccess = Kind == LLVMContext::MD_alias_scope || Kind == LLVMContext::MD_noalias ||
                      Kind == LLVMContext::MD_access_group ||
                      (Kind == LLVMContext::MD_tbaa && isScalarTag(*Attached)) ||
                      (Kind == LLVMContext::MD_DIAssignID && I.mayWriteToMemory());
    bool IsOfBranch = Kind == LLVMContext::MD_prof || Kind == LLVMContext::MD_unpredictable;
    if (Kind == LLVMContext::MD_annotation || Kind == LLVMContext::MD_nosanitize ||
        (IsOfAccess && From.marks & Marks_PART && I.mayReadOrWriteMemory()) ||
        (IsOfBranch && From.marks & Marks_WEIGHTED))
      I.setMetadata(Kind, Attached);
  }
}

} // namespace

llvm::Type *Builder::typeOf(TypeRef R) const {
  constexpr TypeRef Pointer = 65;
  LLVMContext &Context = F->getContext();
  if (R >= Pointer)
    return R == Pointer ? PointerType::getUnqual(Context) : as<llvm::Type>(R);
  return R == 0 ? llvm::Type::getVoidTy(Context) : IntegerType::get(Context, R);
}

Value *Builder::makeConstant(const NewConstant &K) const {
  llvm::Type *T = typeOf(K.ty);
  if (K.op == Op::Literal)
    return K.bits == 0 ? Constant::getNullValue(T) : ConstantInt::get(T, K.bits);
  return K.op == Op::Undef ? UndefValue::get(T) : PoisonValue::get(T);
}

Instruction *Builder::clone(const Placement &P, BasicBlock &Block) {
  auto *Model = as<Instruction>(P.origin.handle);
  Instruction *I = isa<InvokeInst>(Model) == (P.op == Op::Invoke) ? Model->clone()
                   : P.op == Op::Invoke                           ? invokeLike(*cast<CallInst>(Model), &Block)
                                        : createCallMatchingInvoke(cast<InvokeInst>(Model));
  if (Model->isTerminator())
    I->setMetadata(LLVMContext::MD_loop, nullptr);
  return I;
}

CallInst *Builder::call(Intrinsic::ID Id, std::array<llvm::Type *, 3> Overloads, ArrayRef<Value *> Operands) {
  llvm::Function *&Callee = Intrinsics[{Id, Overloads[0], Overloads[1], Overloads[2]}];
  if (!Callee)
    Callee = Intrinsic::getOrInsertDeclaration(F->getParent(), Id,
                                               ArrayRef(Overloads).drop_back(count(Overloads, nullptr)));
  auto *Made = CallInst::Create(Callee, Operands);
  if (F->hasFnAttribute(Attribute::StrictFP))
    Made->addFnAttr(Attribute::StrictFP);
  return Made;
}

Instruction *Builder::create(const Placement &P, BasicBlock &Block) {
  SmallVector<Value *, 4> Operands;
  for (Ref Operand : slice(C->operands, P.first, P.count))
    Operands.push_back(valueOf(Operand));
  LLVMContext &Context = F->getContext();
  llvm::Type *T = typeOf(P.ty);
  Align Alignment(uint64_t(1) << P.origin.alignment);
  auto Make = [&]() -> Instruction * {
    if (unsigned Native = opcodeOf(P.op)) {
      if (Instruction::isCast(Native))
        return CastInst::Create(Instruction::CastOps(Native), Operands[0], T);
      return BinaryOperator::Create(Instruction::BinaryOps(Native), Operands[0], Operands[1]);
    }
    if (auto Predicate = predicateOf(P.op))
      return new ICmpInst(P.traits & Traits_MIRRORED ? CmpInst::getSwappedPredicate(*Predicate) : *Predicate,
                          Operands[0], Operands[1]);
    if (P.intrinsic)
      return createIntrinsic(P, Operands);
    switch (P.op) {
    case Op::Phi:
      return PHINode::Create(T, 2);
    case Op::Select:
      return SelectInst::Create(Operands[0], Operands[1], Operands[2]);
    case Op::Freeze:
      return new FreezeInst(Operands[0]);
    case Op::Offset:
      return GetElementPtrInst::Create(
          bytes(Context, 1), Operands[0],
          ConstantInt::getSigned(F->getDataLayout().getIndexType(T), int32_t(P.key)));
    case Op::Index:
      return GetElementPtrInst::Create(bytes(Context, P.key), Operands[0], Operands[1]);
    case Op::Extract:
      return ExtractValueInst::Create(Operands[0], unsigned(P.key));
    case Op::Insert:
      return InsertValueInst::Create(Operands[0], Operands[1], unsigned(P.key));
    case Op::Alloca: {
      // A stack protector would take any array for a buffer.
      uint32_t Size = P.origin.immediate;
      llvm::Type *Held =
          Size <= 8 && isPowerOf2_32(Size) ? IntegerType::get(Context, 8 * Size) : bytes(Context, Size);
      return new AllocaInst(Held, T->getPointerAddressSpace(), nullptr, Alignment);
    }
    case Op::Load:
      return new LoadInst(T, Operands[0], "", /*isVolatile=*/false, Alignment);
    case Op::Store:
      return new StoreInst(Operands[0], Operands[1], /*isVolatile=*/false, Alignment);
    case Op::Jump:
    case Op::Branch:
      return createBranch(P.op == Op::Branch ? Operands[0] : nullptr, &Block);
    case Op::Switch:
      return SwitchInst::Create(Operands[0], &Block, 4);
    case Op::Unreachable:
      return new UnreachableInst(Context);
    default:
      return createOther(P, Operands);
    }
  };
  Instruction *I = Make();
  inherit(*I, P.origin);
  return I;
}

Instruction *Builder::createIntrinsic(const Placement &P, ArrayRef<Value *> Operands) {
  auto TypeAt = [&](size_t K) { return Operands[K]->getType(); };
  switch (P.op) {
  case Op::Ucmp:
  case Op::Scmp:
    return call(P.intrinsic, {typeOf(P.ty), TypeAt(0)}, Operands);
  case Op::Assume:
    return call(P.intrinsic, {}, Operands);
  case Op::Fill:
    if (P.origin.opcode == Opcode::Memset)
      return call(P.intrinsic, {TypeAt(0), TypeAt(2)}, Operands);
    return call(P.intrinsic, {TypeAt(0), TypeAt(1), TypeAt(2)}, Operands);
  case Op::Lifetime: {
#if LLVM_VERSION_MAJOR >= 22
    return call(P.intrinsic, {Operands.back()->getType()}, Operands.back());
#else
    Value *Whole = ConstantInt::getSigned(llvm::Type::getInt64Ty(F->getContext()), -1);
    return call(P.intrinsic, {Operands.back()->getType()}, {Whole, Operands.back()});
#endif
  }
  default:
    return call(P.intrinsic, {TypeAt(0)}, Operands);
  }
}

/// Creates what is told by its opcode.
Instruction *Builder::createOther(const Placement &P, ArrayRef<Value *> Operands) {
  LLVMContext &Context = F->getContext();
  switch (P.origin.opcode) {
  case Opcode::ScopeDeclaration:
    return call(Intrinsic::experimental_noalias_scope_decl, {},
                MetadataAsValue::get(Context, Inlined.declaredBy(P.origin.scopes)));
  case Opcode::ExtractPath:
    return ExtractValueInst::Create(Operands[0], pathOf(P));
  case Opcode::InsertPath:
    return InsertValueInst::Create(Operands[0], Operands[1], pathOf(P));
  case Opcode::ExtractElement:
    return ExtractElementInst::Create(Operands[0], Operands[1]);
  case Opcode::InsertElement:
    return InsertElementInst::Create(Operands[0], Operands[1], Operands[2]);
  case Opcode::PtrToInt:
  case Opcode::IntToPtr:
    return CastInst::CreateBitOrPointerCast(Operands[0], typeOf(P.ty));
  case Opcode::Return:
    return ReturnInst::Create(Context, Operands.empty() ? nullptr : Operands[0]);
  case Opcode::Resume:
    return ResumeInst::Create(Operands[0]);
  default:
    llvm_unreachable("the exporter refuses all others");
  }
}

} // namespace lv
