#include "loops.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace lv {
namespace {

using ClassToName = function_ref<StringRef(StringRef)>;
using Test = bool (*)(const Loop &);

/// Such a call keeps a loop from being vectorized or deleted, and outweighs what else could be saved.
bool hasWritingCall(const Loop &L) {
  auto Writes = [](const Instruction &I) {
    return isa<CallBase>(I) && !isa<IntrinsicInst>(I) && I.mayWriteToMemory();
  };
  return any_of(L.blocks(), [&](const BasicBlock *Block) { return any_of(*Block, Writes); });
}

bool hasPragma(const Loop &L) {
  auto IsRequest = [](const MDOperand &Operand) {
    auto *Option = dyn_cast_or_null<MDTuple>(Operand);
    if (!Option || !Option->getNumOperands())
      return false;
    auto *Name = dyn_cast_or_null<MDString>(Option->getOperand(0));
    return Name && Name->getString() != "llvm.loop.mustprogress";
  };
  const MDNode *Options = L.getLoopID();
  return Options && any_of(drop_begin(Options->operands()), IsRequest);
}

/// Whether L does arithmetic for an array's index, which a better counter might spare it.
bool computesIndex(const Loop &L) {
  auto IsComputed = [&](const Value *Index) {
    if (isa<SExtInst, ZExtInst>(Index) && !L.isLoopInvariant(Index))
      return isa<PHINode, BinaryOperator>(cast<Instruction>(Index)->getOperand(0));
    return isa<BinaryOperator>(Index) && !L.isLoopInvariant(Index);
  };
  auto Indexes = [&](const Instruction &I) {
    return isa<GetElementPtrInst>(I) && any_of(I.operands(), IsComputed);
  };
  return any_of(L.blocks(), [&](const BasicBlock *Block) { return any_of(*Block, Indexes); });
}

/// Each change to a loop has LLVM's analyses revisit much of its function, so huge ones are left out.
bool isTightAndCheap(const Loop &L) {
  return isTight(L) && !hasNItemsOrMore(*L.getHeader()->getParent(), 1000);
}

Test testOf(StringRef Kind) {
  return StringSwitch<Test>(Kind)
      .Case("loop", [](const Loop &) { return true; })
      .Case("leaf", [](const Loop &L) { return !hasWritingCall(L) || hasPragma(L); })
      .Case("tight", isTightAndCheap)
      .Case("indexing", [](const Loop &L) { return isTightAndCheap(L) && computesIndex(L); })
      .Default(nullptr);
}

struct FunctionFilter : OptionalPass<FunctionFilter> {
  FunctionFilter(StringRef Kind, Sequence Parts) : Kind(Kind), Parts(std::move(Parts)) {}
  static StringRef name() { return "LVFunctionFilterPass"; }

  void printPipeline(raw_ostream &Out, ClassToName) {
    Out << "lv-where<" << Kind << '>';
    Parts.print(Out);
  }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &ModuleAnalyses) {
    auto &Analyses = ModuleAnalyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
    auto Suits = [Holds = testOf(Kind)](const Loop *L) { return Holds(*L); };
    SmallVector<Function *> Chosen;
    for (Function &F : M)
      if (hasNItemsOrMore(F, 2) && !F.hasOptNone() &&
          any_of(Analyses.getResult<LoopAnalysis>(F).getLoopsInPreorder(), Suits))
        Chosen.push_back(&F);
    if (Chosen.empty())
      return PreservedAnalyses::all();
    Parts.run(M, Chosen, Analyses);
    PreservedAnalyses Preserved;
    Preserved.preserveSet<AllAnalysesOn<Function>>();
    Preserved.preserve<FunctionAnalysisManagerModuleProxy>();
    return Preserved;
  }

  std::string Kind;
  Sequence Parts;
};

struct LoopFilter : OptionalPass<LoopFilter> {
  LoopFilter(StringRef Kind, LoopPassManager Passes) : Kind(Kind), Passes(std::move(Passes)) {}
  static StringRef name() { return "LVLoopFilterPass"; }

  void printPipeline(raw_ostream &Out, ClassToName Names) {
    Out << "lv-where<" << Kind << ">(";
    Passes.printPipeline(Out, Names);
    Out << ')';
  }

  PreservedAnalyses run(Loop &L, LoopAnalysisManager &Analyses, LoopStandardAnalysisResults &Standard,
                        LPMUpdater &Updater) {
    return testOf(Kind)(L) ? Passes.run(L, Analyses, Standard, Updater) : PreservedAnalyses::all();
  }

  std::string Kind;
  LoopPassManager Passes;
};

} // namespace

bool isTight(const Loop &L) {
  constexpr unsigned MostBlocks = 8;
  return L.isInnermost() && L.getNumBlocks() <= MostBlocks && !hasWritingCall(L);
}

bool addLoopFilter(ModulePassManager &Manager, StringRef Kind, Sequence Parts) {
  if (!testOf(Kind))
    return false;
  Manager.addPass(FunctionFilter(Kind, std::move(Parts)));
  return true;
}

bool addLoopFilter(LoopPassManager &Manager, StringRef Kind, LoopPassManager Passes) {
  if (!testOf(Kind))
    return false;
  Manager.addPass(LoopFilter(Kind, std::move(Passes)));
  return true;
}

} // namespace lv
