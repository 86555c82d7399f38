#include "selector.h"
#include "loops.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace lv {
namespace {

/// Above -O0 LLVM runs the quick selector only on `optnone` functions, so we keep to what those exercise.
bool suitsQuickSelector(const Module &M) {
  // On AArch64 it trusts an extension of a parameter that its own fallback then leaves out.
  Triple Target(M.getTargetTriple());
  if (Target.getArch() != Triple::x86_64 || Target.isX32())
    return false;
  return none_of(M, [](const Function &F) {
    if (F.isIntrinsic() && F.use_empty())
      return false;
    // It crashes on the return after a deoptimization. Tile registers get another lowering at -O0.
    return F.hasGC() || F.getIntrinsicID() == Intrinsic::experimental_deoptimize ||
           any_of(F.getFunctionType()->subtypes(), [](Type *T) { return T->isX86_AMXTy(); });
  });
}

/// The quick selector drops the markers that it meets, and keeps those in blocks that it hands back. From
/// such a part, stack colouring would give two live objects one slot.
void eraseLifetimeMarkers(Module &M) {
  for (Function &F : M)
    if (F.getIntrinsicID() == Intrinsic::lifetime_start || F.getIntrinsicID() == Intrinsic::lifetime_end)
      while (!F.use_empty())
        cast<Instruction>(F.user_back())->eraseFromParent();
}

/// CodeGenPrepare starts a function over whenever it fuses a comparison with an addition or a subtraction.
/// This estimates the instructions that it would visit.
uint64_t workOfCodeGenPrepare(Function &F) {
  using namespace PatternMatch;
  uint64_t Instructions = 0, Restarts = 0;
  // Each sum's and difference's first operand, with its second, or null for a constant.
  DenseSet<std::pair<Value *, Value *>> Arithmetic;
  auto Key = [](Value *A, Value *B) { return std::pair(A, isa<Constant>(B) ? nullptr : B); };
  for (Instruction &I : instructions(F)) {
    ++Instructions;
    if (match(&I, m_Sub(m_Value(), m_Value())) || match(&I, m_Add(m_Value(), m_Constant())))
      Arithmetic.insert(Key(I.getOperand(0), I.getOperand(1)));
  }
  for (Instruction &I : instructions(F))
    if (auto *Test = dyn_cast<ICmpInst>(&I); Test && !Test->isSigned()) {
      Value *A = Test->getOperand(0), *B = Test->getOperand(1);
      Restarts += Arithmetic.contains(Key(A, B)) || Arithmetic.contains(Key(B, A)) ||
                  match(A, m_c_Add(m_Specific(B), m_Value())) ||
                  match(B, m_c_Add(m_Specific(A), m_Value())) || match(A, m_Not(m_Value())) ||
                  match(B, m_Not(m_Value()));
    }
  return Instructions * Restarts;
}

/// The code generator skips its optional passes, that one too, for an `optnone` function.
void spareHugeFunctions(Module &M) {
  constexpr unsigned LeastInstructions = 2048;
  constexpr uint64_t MostWork = 1 << 24;
  for (Function &F : M)
    if (F.getInstructionCount() >= LeastInstructions && workOfCodeGenPrepare(F) > MostWork) {
      for (auto Kind : {Attribute::AlwaysInline, Attribute::MinSize, Attribute::OptimizeForSize,
                        Attribute::OptimizeForDebugging})
        F.removeFnAttr(Kind);
      F.addFnAttr(Attribute::NoInline);
      F.addFnAttr(Attribute::OptimizeNone);
    }
}

/// The quick selector works backwards, and at an instruction that it lacks leaves the rest of the block to
/// the thorough one. It lacks this fence, which becomes no code.
void selectThoroughlyUpTo(Instruction &End) {
  new FenceInst(End.getContext(), AtomicOrdering::Acquire, SyncScope::SingleThread, End.getIterator());
}

/// The quick selector would use a divide instruction, which takes many times as long as a multiplication.
bool dividesByConstant(const Instruction &I) { return I.isIntDivRem() && isa<Constant>(I.getOperand(1)); }

void selectHotCodeThoroughly(Function &F, const LoopInfo &Loops) {
  // A shorter block has nothing to combine.
  constexpr unsigned LeastInstructions = 4;
  for (BasicBlock &Block : F) {
    const Loop *Inner = Loops.getLoopFor(&Block);
    if (Inner && isTight(*Inner) && hasNItemsOrMore(Block, LeastInstructions) && !Block.isEHPad()) {
      selectThoroughlyUpTo(Block.back());
    } else if (auto Last = find_if(reverse(Block), dividesByConstant); Last != Block.rend()) {
      selectThoroughlyUpTo(*Last->getNextNode());
    }
  }
}

} // namespace

bool prepareForQuickSelector(Module &M, FunctionAnalysisManager &Analyses) {
  if (!suitsQuickSelector(M))
    return false;
  eraseLifetimeMarkers(M);
  spareHugeFunctions(M);
  for (Function &F : M)
    if (!F.empty() && !F.hasOptNone())
      selectHotCodeThoroughly(F, Analyses.getResult<LoopAnalysis>(F));
  return true;
}

} // namespace lv
