// One walk up the call graph that inlines by size.
//
// LLVM's inliner simulates the callee anew at each call site and keeps block frequencies and the call
// graph up to date, which takes longer than the rest of the tier together. This one sums a function
// up once. What may be inlined, and the inlining itself, remain LLVM's business.

#include "inliner.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace lv {
namespace {

// Sizes are roughly in machine instructions. The limits bound what one call site may grow by.
constexpr int OrdinaryLimit = 4;
constexpr int LoopLimit = 25;
constexpr int HintedLimit = 100;
constexpr int OnlyCallLimit = 120;
/// A callee of this size is over every limit, whatever its arguments might save.
constexpr int HopelessSize = 300;
constexpr int CallSize = 5;
/// Keeps the frames of recursive callers small.
constexpr uint64_t FrameLimitBytes = 1024;

struct Summary {
  int Size = 0;
  /// For each parameter, how much of `Size` goes away if the argument is a constant or an alloca.
  struct Saving {
    int IfConstant = 0, IfAlloca = 0;
  };
  SmallVector<Saving, 4> Savings;
};

int sizeOfCall(const CallBase &Call) { return CallSize + Call.arg_size(); }

int sizeOf(const Instruction &I) {
  if (auto *Intrinsic = dyn_cast<IntrinsicInst>(&I))
    return Intrinsic->isAssumeLikeIntrinsic() ? 0 : 1;
  if (auto *Call = dyn_cast<CallBase>(&I))
    return sizeOfCall(*Call);
  if (auto *Address = dyn_cast<GetElementPtrInst>(&I))
    return Address->hasAllConstantIndices() ? 0 : 1;
  if (I.isTerminator())
    return I.getNumSuccessors() > 1 ? I.getNumSuccessors() - 1 : 0;
  return isa<PHINode, AllocaInst, ExtractValueInst, InsertValueInst, TruncInst, BitCastInst, PtrToIntInst,
             IntToPtrInst, FreezeInst>(I) ? 0 : 1;
}

bool endsInUnreachable(const BasicBlock &Block) { return isa<UnreachableInst>(Block.getTerminator()); }

/// Nothing if `F` is never to be inlined.
std::optional<Summary> summarize(Function &F) {
  Summary Result;
  Result.Savings.resize(F.arg_size());
  uint64_t FrameBytes = 0;
  for (Instruction &I : instructions(F)) {
    Result.Size += sizeOf(I);
    if (Result.Size > HopelessSize)
      return std::nullopt;
    if (auto *Call = dyn_cast<CallBase>(&I); Call && Call->cannotDuplicate())
      return std::nullopt;
    if (auto *Slot = dyn_cast<AllocaInst>(&I)) {
      std::optional<TypeSize> Bytes = Slot->getAllocationSize(F.getDataLayout());
      if (!Slot->isStaticAlloca() || !Bytes || Bytes->getKnownMinValue() > FrameLimitBytes - FrameBytes)
        return std::nullopt;
      FrameBytes += Bytes->getKnownMinValue();
    } else if (const Value *Address = getLoadStorePointerOperand(&I)) {
      if (auto *Parameter = dyn_cast<Argument>(Address->stripInBoundsConstantOffsets()))
        ++Result.Savings[Parameter->getArgNo()].IfAlloca;
    } else if (I.isTerminator() ? !isa<CallBase>(I) : isa<CmpInst, BinaryOperator, CastInst>(I)) {
      if (auto *Parameter = I.getNumOperands() ? dyn_cast<Argument>(I.getOperand(0)) : nullptr)
        Result.Savings[Parameter->getArgNo()].IfConstant += isa<CmpInst>(I) ? CallSize : sizeOf(I);
    }
  }
  return isInlineViable(F).isSuccess() ? std::optional(std::move(Result)) : std::nullopt;
}

bool pays(const CallBase &Call, const Function &Callee, const Summary &Sum, bool InLoop) {
  int Growth = Sum.Size - sizeOfCall(Call);
  for (auto [Argument, Saving] : zip(Call.args(), Sum.Savings)) {
    if (isa<ConstantData>(Argument))
      Growth -= Saving.IfConstant;
    else if (isa<AllocaInst>(Argument->stripInBoundsConstantOffsets()))
      Growth -= Saving.IfAlloca;
  }
  if (Call.hasFnAttr(Attribute::Cold) || endsInUnreachable(*Call.getParent()))
    return Growth <= 0;
  if (Callee.hasOneUse() && (Callee.hasLocalLinkage() || Callee.hasLinkOnceLinkage()))
    return Growth <= OnlyCallLimit;
  return Growth <= (Callee.hasFnAttribute(Attribute::InlineHint) ? HintedLimit : InLoop ? LoopLimit : OrdinaryLimit);
}

std::vector<Function *> calleesFirst(Module &M) {
  std::vector<Function *> Order;
  CallGraph Graph(M);
  for (CallGraphNode *Node : post_order(&Graph))
    if (Function *F = Node->getFunction(); F && !F->empty() && !F->hasOptNone())
      Order.push_back(F);
  return Order;
}

class Walk {
public:
  Walk(FunctionAnalysisManager &Analyses, FunctionPassManager &Cleanup) : Analyses(Analyses), Cleanup(Cleanup) {}

  /// Only finished functions have a summary, so recursion is never followed.
  bool finish(Function &Caller) {
    SmallVector<std::pair<CallBase *, bool>> Calls;
    for (auto Component = scc_begin(&Caller); !Component.isAtEnd(); ++Component)
      for (BasicBlock *Block : *Component)
        // Last first: inlining splits the call's block, and moves all that follows the call.
        for (Instruction &I : reverse(*Block))
          if (auto *Call = dyn_cast<CallBase>(&I); Call && Summaries.contains(Call->getCalledFunction()))
            Calls.emplace_back(Call, Component.hasCycle());
    bool Changed = false;
    for (auto [Call, InLoop] : Calls)
      Changed |= tryInline(*Call, InLoop);
    if (Changed) {
      Analyses.invalidate(Caller, PreservedAnalyses::none());
      Cleanup.run(Caller, Analyses);
    }
    if (std::optional<Summary> Sum = summarize(Caller))
      Summaries[&Caller] = std::move(*Sum);
    return Changed;
  }

private:
  bool tryInline(CallBase &Call, bool InLoop) {
    Function &Callee = *Call.getCalledFunction();
    if (!pays(Call, Callee, Summaries[&Callee], InLoop))
      return false;
    auto Libraries = [&](Function &F) -> const TargetLibraryInfo & {
      return Analyses.getResult<TargetLibraryAnalysis>(F);
    };
    std::optional<InlineResult> Verdict =
        getAttributeBasedInliningDecision(Call, &Callee, Analyses.getResult<TargetIRAnalysis>(Callee), Libraries);
    InlineFunctionInfo Info;
    if ((Verdict && !Verdict->isSuccess()) || !InlineFunction(Call, Info, /*MergeAttributes=*/true).isSuccess())
      return false;
    // A dead body's calls would hide that its callees have one caller left.
    if (Callee.hasLocalLinkage() && Callee.use_empty() && !Callee.hasComdat()) {
      Summaries.erase(&Callee);
      Analyses.clear(Callee, Callee.getName());
      Callee.eraseFromParent();
    }
    return true;
  }

  FunctionAnalysisManager &Analyses;
  FunctionPassManager &Cleanup;
  DenseMap<const Function *, Summary> Summaries;
};

struct InlinePass : OptionalPass<InlinePass> {
  explicit InlinePass(FunctionPassManager Cleanup) : Cleanup(std::move(Cleanup)) {}
  static StringRef name() { return Inliner.Class; }

  void printPipeline(raw_ostream &Out, function_ref<StringRef(StringRef)> ClassToName) {
    Out << Inliner.Name << (Cleanup.isEmpty() ? "" : "(");
    Cleanup.printPipeline(Out, ClassToName);
    Out << (Cleanup.isEmpty() ? "" : ")");
  }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) {
    Walk State(Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager(), Cleanup);
    bool Changed = false;
    for (Function *F : calleesFirst(M))
      Changed |= State.finish(*F);
    return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }

  FunctionPassManager Cleanup;
};

} // namespace

void addInliner(ModulePassManager &Manager, FunctionPassManager Cleanup) {
  Manager.addPass(InlinePass(std::move(Cleanup)));
}

} // namespace lv
