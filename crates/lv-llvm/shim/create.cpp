// The steps of a script that make something new.

#include "flags.h"
#include "shared.h"

#include "llvm-c/Core.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace lv;

namespace lv {

/// An instruction to create. src/apply/blueprint.rs is the other half.
struct Blueprint {
  /// An LLVMOpcode.
  uint16_t Opcode;
  /// The result's width, for a cast.
  uint16_t Width;
  uint32_t Flags;
  /// A predicate, an intrinsic, or the size of a GEP's elements.
  uint32_t Detail;
};

} // namespace lv

namespace {

unsigned nativeOpcode(unsigned Stable) {
  switch (Stable) {
#define HANDLE_BINARY_INST(Number, Name, Class)                                                              \
  case LLVM##Name:                                                                                           \
    return Number;
#define HANDLE_CAST_INST HANDLE_BINARY_INST
#include "llvm/IR/Instruction.def"
  }
  return 0;
}

Instruction *createAddress(const Blueprint &B, Value *Base, Value *Index, Module &M) {
  // The arrays hold a constant offset in 32 bits.
  if (auto *Offset = dyn_cast<ConstantInt>(Index))
    Index = ConstantInt::getSigned(M.getDataLayout().getIndexType(Base->getType()), Offset->getSExtValue());
  Type *Byte = Type::getInt8Ty(M.getContext());
  auto *GEP = GetElementPtrInst::Create(B.Detail == 1 ? Byte : ArrayType::get(Byte, B.Detail), Base, Index);
  auto If = [&](uint32_t Flag, GEPNoWrapFlags Set) { return B.Flags & Flag ? Set : GEPNoWrapFlags::none(); };
  GEP->setNoWrapFlags(If(InBounds, GEPNoWrapFlags::inBounds()) |
                      If(NoSignedWrap, GEPNoWrapFlags::noUnsignedSignedWrap()) |
                      If(NoUnsignedWrap, GEPNoWrapFlags::noUnsignedWrap()));
  return GEP;
}

Instruction *createArithmetic(const Blueprint &B, ArrayRef<Value *> Operands, LLVMContext &Context) {
  unsigned Opcode = nativeOpcode(B.Opcode);
  Instruction *I;
  if (Instruction::isCast(Opcode))
    I = CastInst::Create(Instruction::CastOps(Opcode), Operands[0], IntegerType::get(Context, B.Width));
  else
    I = BinaryOperator::Create(Instruction::BinaryOps(Opcode), Operands[0], Operands[1]);
  if (B.Flags & NoUnsignedWrap)
    I->setHasNoUnsignedWrap();
  if (B.Flags & NoSignedWrap)
    I->setHasNoSignedWrap();
  if (B.Flags & Exact)
    I->setIsExact();
  if (B.Flags & Disjoint)
    cast<PossiblyDisjointInst>(I)->setIsDisjoint(true);
  if (B.Flags & NonNegative)
    I->setNonNeg();
  return I;
}

Instruction *create(const Blueprint &B, ArrayRef<Value *> Operands, Function &F) {
  switch (B.Opcode) {
  case LLVMICmp:
    return new ICmpInst(CmpInst::Predicate(B.Detail), Operands[0], Operands[1]);
  case LLVMSelect:
    return SelectInst::Create(Operands[0], Operands[1], Operands[2]);
  case LLVMFreeze:
    return new FreezeInst(Operands[0]);
  case LLVMStore:
    return new StoreInst(Operands[0], Operands[1], /*isVolatile=*/false, Align(1));
  case LLVMGetElementPtr:
    return createAddress(B, Operands[0], Operands[1], *F.getParent());
  case LLVMCall: {
    SmallVector<Type *, 1> Types(Intrinsic::isOverloaded(B.Detail), Operands[0]->getType());
    auto *Call = CallInst::Create(Intrinsic::getOrInsertDeclaration(F.getParent(), B.Detail, Types), Operands);
    if (F.hasFnAttribute(Attribute::StrictFP))
      Call->addFnAttr(Attribute::StrictFP);
    return Call;
  }
  default:
    return createArithmetic(B, Operands, F.getContext());
  }
}

template <typename T> T *inherit(T *New, const Instruction *Old) {
  New->setDebugLoc(Old->getDebugLoc());
  if (Old->hasMetadataOtherThanDebugLoc())
    New->copyMetadata(*Old, {LLVMContext::MD_annotation, LLVMContext::MD_nosanitize});
  return New;
}

} // namespace

extern "C" {

/// A Width of 0 stands for the null pointer.
Value *lv_make_constant(Function *F, uint32_t Width, uint64_t Bits) {
  if (Width == 0)
    return ConstantPointerNull::get(PointerType::getUnqual(F->getContext()));
  return ConstantInt::get(IntegerType::get(F->getContext(), Width), Bits);
}

Value *lv_make_poison(Value *Like) { return PoisonValue::get(Like->getType()); }

/// Operands end at the first null, or after three. The result takes its location from Origin.
Instruction *lv_make_instruction(const Blueprint *B, Value *const *Operands, Instruction *Before,
                                 Instruction *Origin) {
  ArrayRef<Value *> Given(Operands, std::find(Operands, Operands + 3, nullptr));
  Instruction *I = inherit(create(*B, Given, *Before->getFunction()), Origin);
  I->insertInto(Before->getParent(), Before->getIterator());
  if (auto *Store = dyn_cast<StoreInst>(I))
    Store->setAlignment(cast<MemIntrinsic>(Origin)->getDestAlign().valueOrOne());
  // A select in place of a branch goes the way that the branch would.
  if (Origin->isTerminator() && isa<SelectInst>(I) && Origin->hasMetadataOtherThanDebugLoc())
    I->copyMetadata(*Origin, {LLVMContext::MD_prof, LLVMContext::MD_unpredictable});
  return I;
}

/// A copy for a PHI stands behind all PHIs, and for instructions in several places.
Instruction *lv_make_copy(Instruction *Original, Instruction *Before) {
  Instruction *Copy = Original->clone();
  BasicBlock *Block = Before->getParent();
  Copy->insertInto(Block, isa<PHINode>(Before) ? Block->getFirstNonPHIIt() : Before->getIterator());
  if (isa<PHINode>(Before))
    Copy->dropLocation();
  return Copy;
}

/// A PHI without entries, with the type of Like.
PHINode *lv_make_phi(Value *Like, BasicBlock *Block) {
  return PHINode::Create(Like->getType(), 2, "", Block->getFirstNonPHIIt());
}

BasicBlock *lv_make_block(BasicBlock *After) {
  return BasicBlock::Create(After->getContext(), "", After->getParent(), After->getNextNode());
}

/// The new terminators go after the old one of Block, which is erased later.
Instruction *lv_append_jump(BasicBlock *Block, BasicBlock *To, Instruction *Old) {
#if LV_HAS_SPLIT_BRANCH
  return inherit(UncondBrInst::Create(To, Block), Old);
#else
  return inherit(BranchInst::Create(To, Block), Old);
#endif
}

Instruction *lv_append_branch(Value *Condition, BasicBlock *OnTrue, BasicBlock *OnFalse, Instruction *Old) {
#if LV_HAS_SPLIT_BRANCH
  return inherit(CondBrInst::Create(Condition, OnTrue, OnFalse, Old->getParent()), Old);
#else
  return inherit(BranchInst::Create(OnTrue, OnFalse, Condition, Old->getParent()), Old);
#endif
}

Instruction *lv_append_switch(BasicBlock *Block, Value *Condition, BasicBlock *Default, Instruction *Old) {
  return inherit(SwitchInst::Create(Condition, Default, 4, Block), Old);
}

} // extern "C"
