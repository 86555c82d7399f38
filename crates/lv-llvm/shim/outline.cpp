#include "outline.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/ModRef.h"

using namespace llvm;

namespace lv::outline {
namespace {

uint8_t widthOf(const Type *T) {
  return T->isPointerTy()                                    ? 64
         : T->isIntegerTy() && T->getIntegerBitWidth() <= 64 ? T->getIntegerBitWidth()
                                                             : 0;
}

Action actionOfCall(const CallBase &Call) {
  auto *Builtin = dyn_cast<IntrinsicInst>(&Call);
  if (!Builtin)
    return Call.isInlineAsm() ? Action::Builtin : Action::Call;
  if (Builtin->getIntrinsicID() == Intrinsic::is_constant)
    return Action::IsConstant;
  if (Builtin->isAssumeLikeIntrinsic())
    return Action::Marker;
  return Builtin->mayHaveSideEffects() || Builtin->mayReadFromMemory() ? Action::Builtin : Action::Compute;
}

/// A comparison by `>` or `>=` is read with its operands swapped.
bool isMirrored(const Instruction &I) {
  auto *Test = dyn_cast<ICmpInst>(&I);
  return Test && (ICmpInst::isGT(Test->getPredicate()) || ICmpInst::isGE(Test->getPredicate()));
}

Action actionOfComparison(const ICmpInst &Test) {
  switch (isMirrored(Test) ? Test.getSwappedPredicate() : Test.getPredicate()) {
  case CmpInst::ICMP_EQ:
    return Action::Eq;
  case CmpInst::ICMP_NE:
    return Action::Ne;
  case CmpInst::ICMP_ULT:
    return Action::Ult;
  case CmpInst::ICMP_ULE:
    return Action::Ule;
  case CmpInst::ICMP_SLT:
    return Action::Slt;
  default:
    return Action::Sle;
  }
}

Action actionOf(const Instruction &I) {
  switch (I.getOpcode()) {
  case Instruction::Add:
    return Action::Add;
  case Instruction::Sub:
    return Action::Sub;
  case Instruction::Mul:
    return Action::Mul;
  case Instruction::And:
    return Action::And;
  case Instruction::Or:
    return Action::Or;
  case Instruction::Xor:
    return Action::Xor;
  case Instruction::Shl:
    return Action::Shl;
  case Instruction::LShr:
    return Action::LShr;
  case Instruction::Select:
    return Action::Select;
  case Instruction::Alloca:
    return Action::Alloca;
  case Instruction::ICmp:
    return actionOfComparison(cast<ICmpInst>(I));
  case Instruction::Trunc:
  case Instruction::ZExt:
    return Action::Resize;
  case Instruction::SExt:
    return Action::SignExtend;
  case Instruction::PHI:
    return Action::Phi;
  case Instruction::GetElementPtr:
    return Action::Offset;
  case Instruction::BitCast:
  case Instruction::PtrToInt:
  case Instruction::IntToPtr:
  case Instruction::ExtractValue:
  case Instruction::InsertValue:
  case Instruction::Freeze:
    return Action::Rename;
  case Instruction::Load:
    return cast<LoadInst>(I).isSimple() ? Action::Load : Action::Builtin;
  case Instruction::Store:
    return cast<StoreInst>(I).isSimple() ? Action::Store : Action::Builtin;
  default:
    if (auto *Call = dyn_cast<CallBase>(&I))
      return actionOfCall(*Call);
    if (I.isTerminator())
      return I.getNumSuccessors() > 1 ? Action::Test : Action::Leave;
    return I.mayReadOrWriteMemory() || I.isEHPad() ? Action::Builtin : Action::Compute;
  }
}

uint8_t bitsOf(ModRefInfo Access) { return (isRefSet(Access) ? Reads : 0) | (isModSet(Access) ? Writes : 0); }

/// Gives the effects of a call on memory at large, and notes those through each of its operands.
uint8_t readCallEffects(const CallBase &Call, MutableArrayRef<Operand> Operands) {
  // Like a volatile load, it shows its addresses to the outside.
  if (isa<IntrinsicInst>(Call) && Call.isVolatile())
    return Reads | Writes | ReadsHidden | WritesHidden;
  MemoryEffects Memory = Call.getMemoryEffects();
  uint8_t OnArguments = bitsOf(Memory.getModRef(IRMemLocation::ArgMem));
  for (unsigned K = 0, End = Call.arg_size(); K != End; ++K) {
    if (!Call.getArgOperand(K)->getType()->isPtrOrPtrVectorTy())
      continue;
    uint8_t Allowed = Call.doesNotAccessMemory(K) ? 0 : Call.onlyReadsMemory(K) ? Reads : Reads | Writes;
    Operands[K].Effects =
        Call.isByValArgument(K) ? Reads : (OnArguments & Allowed) | (Call.doesNotCapture(K) ? 0 : Captures);
  }
  MemoryEffects Elsewhere = Memory.getWithoutLoc(IRMemLocation::ArgMem);
  return bitsOf(Elsewhere.getWithoutLoc(IRMemLocation::InaccessibleMem).getModRef()) |
         bitsOf(Elsewhere.getModRef(IRMemLocation::InaccessibleMem)) << 2;
}

/// The same for any instruction. Each operand comes as captured.
uint8_t readEffects(const Instruction &I, Action Does, MutableArrayRef<Operand> Operands) {
  switch (Does) {
  case Action::Load:
    Operands[0].Effects = Reads;
    return 0;
  case Action::Store:
    Operands[1].Effects = Writes;
    return 0;
  case Action::Offset:
    Operands[0].Effects = FlowsOn;
    return 0;
  case Action::Select:
  case Action::Phi:
    for (Operand &O : Operands.drop_front(Does == Action::Select))
      O.Effects = FlowsOn;
    return 0;
  default:
    uint8_t Flow =
        (I.mayThrow(/*IncludePhaseOneUnwind=*/true) ? MayUnwind : 0) | (I.willReturn() ? 0 : MayNotReturn);
    if (auto *Call = dyn_cast<CallBase>(&I))
      return Flow | readCallEffects(*Call, Operands);
    return Flow | (I.mayReadOrWriteMemory() ? Reads | Writes | ReadsHidden | WritesHidden : 0);
  }
}

Operand readConstant(const Constant &C) {
  if (auto *Integer = dyn_cast<ConstantInt>(&C); Integer && widthOf(C.getType()))
    return {Integer->getZExtValue(), 0, Source::Integer, Captures};
  if (isa<ConstantPointerNull>(C))
    return {0, 0, Source::Integer, Captures};
  auto *Variable = dyn_cast<GlobalVariable>(&C);
  Source From = Variable && Variable->isConstant() ? Source::ConstantData
                : isa<GlobalObject>(C)             ? Source::Address
                                                   : Source::Constant;
  return {0, 0, From, Captures};
}

void readEdges(const Instruction &Terminator, ArrayRef<uint32_t> IndexOf, SmallVectorImpl<Edge> &Edges) {
  size_t First = Edges.size();
  for (const BasicBlock *Next : successors(&Terminator))
    Edges.push_back({0, IndexOf[Next->getNumber()], false});
  if (auto *Switch = dyn_cast<SwitchInst>(&Terminator)) {
    for (const auto &Case : Switch->cases()) {
      Edge &Chosen = Edges[First + Case.getSuccessorIndex()];
      Chosen = {Case.getCaseValue()->getLimitedValue(), Chosen.To, true};
    }
  } else if (!isa<CallBase, IndirectBrInst>(Terminator) && !Terminator.isEHPad() &&
             Edges.size() == First + 2) {
    Edges[First] = {1, Edges[First].To, true};
  }
}

} // namespace

Operand readArgument(const Value &Argument) {
  if (auto *C = dyn_cast<Constant>(&Argument))
    return readConstant(*C);
  return {0, 0, isa<AllocaInst>(Argument.stripInBoundsConstantOffsets()) ? Source::Slot : Source::Unknown, 0};
}

void Outline::read(Function &F) {
  Steps.clear();
  Operands.clear();
  Blocks.clear();
  Edges.clear();
  constexpr uint32_t Unreached = ~0U;
  ReversePostOrderTraversal<Function *> Order(&F);
  SmallVector<uint32_t, 32> IndexOf(F.getMaxBlockNumber(), Unreached);
  DenseMap<const Value *, uint32_t> Numbers(F.getInstructionCount());
  uint32_t Count = 0;
  for (BasicBlock *B : Order) {
    IndexOf[B->getNumber()] = Blocks.size();
    uint32_t First = Count;
    for (Instruction &I : *B) {
      if (!I.use_empty())
        Numbers[&I] = Count;
      ++Count;
    }
    Blocks.push_back({First, Count - First, 0, 0, B->isEHPad() || isa<UnreachableInst>(B->back())});
  }

  auto Read = [&](const Value *V) -> Operand {
    if (auto *Parameter = dyn_cast<Argument>(V))
      return {Parameter->getArgNo(), 0, Source::Parameter, Captures};
    if (isa<Instruction>(V))
      return {Numbers.lookup(V), 0, Source::Step, Captures};
    return isa<Constant>(V) ? readConstant(*cast<Constant>(V)) : Operand{0, 0, Source::Unknown, Captures};
  };
  for (BasicBlock *B : Order) {
    for (Instruction &I : *B) {
      uint32_t First = Operands.size();
      auto *Phi = dyn_cast<PHINode>(&I);
      for (const Use &U : I.operands()) {
        uint32_t From = Phi ? IndexOf[Phi->getIncomingBlock(U)->getNumber()] : 0;
        if (From != Unreached && !isa<BasicBlock>(U)) {
          Operands.push_back(Read(U));
          Operands.back().Block = From;
        }
      }
      MutableArrayRef<Operand> Own = MutableArrayRef(Operands).drop_front(First);
      if (isMirrored(I))
        std::swap(Own[0], Own[1]);
      Action Does = actionOf(I);
      uint8_t OperandWidth = I.getNumOperands() ? widthOf(I.getOperand(0)->getType()) : 0;
      Steps.push_back(
          {Does, readEffects(I, Does, Own), widthOf(I.getType()), OperandWidth, First, uint32_t(Own.size())});
    }
    Block &Own = Blocks[IndexOf[B->getNumber()]];
    Own.FirstEdge = Edges.size();
    readEdges(B->back(), IndexOf, Edges);
    Own.Edges = Edges.size() - Own.FirstEdge;
  }
}

} // namespace lv::outline
