#include "loops.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace lv {
namespace {

using ClassToName = function_ref<StringRef(StringRef)>;
using Test = bool (*)(const Loop &);

/// Such a call keeps a loop from being vectorized or deleted, and outweighs what else could be saved.
bool blockHasWritingCall(const BasicBlock *Block) {
  return any_of(*Block, [](const Instruction &I) {
    return isa<CallBase>(I) && !isa<IntrinsicInst>(I) && I.mayWriteToMemory();
  });
}

bool hasWritingCall(const Loop &L) { return any_of(L.blocks(), blockHasWritingCall); }

/// Whether some trip makes no such call, as when a vector grows only now and then.
bool hasTripWithoutCall(const Loop &L) {
  SmallPtrSet<const BasicBlock *, 16> Seen;
  for (SmallVector<const BasicBlock *> Pending = {L.getHeader()}; !Pending.empty();)
    if (const BasicBlock *Block = Pending.pop_back_val(); !blockHasWritingCall(Block))
      for (const BasicBlock *Next : successors(Block)) {
        if (Next == L.getHeader())
          return true;
        if (L.contains(Next) && Seen.insert(Next).second)
          Pending.push_back(Next);
      }
  return false;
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

bool isLeaf(const Loop &L) { return !hasWritingCall(L) || hasPragma(L); }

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

/// Each change has LLVM's analyses revisit much of the function, so some passes leave huge ones out.
bool isInSmallFunction(const Loop &L) { return !hasNItemsOrMore(*L.getHeader()->getParent(), 1000); }

bool isTightAndCheap(const Loop &L) { return isTight(L) && isInSmallFunction(L); }

/// Whether F has a block with enough arithmetic for vectors to matter outside a loop.
bool hasDenseBlock(const Function &F) {
  constexpr unsigned LeastWeight = 16, FloatWeight = 4;
  return any_of(F, [](const BasicBlock &Block) {
    unsigned Weight = 0;
    for (const Instruction &I : Block)
      if (isa<BinaryOperator, SelectInst, IntrinsicInst, InsertElementInst>(I) && !I.getType()->isVoidTy())
        Weight += I.getType()->isFPOrFPVectorTy() ? FloatWeight : 1;
    return Weight >= LeastWeight;
  });
}

/// Whether F has loads that an inlined `noalias` parameter may show to be needless. Our own passes read no scopes.
bool hasScopedLoads(const Function &F) {
  auto IsScoped = [](const Instruction &I) { return isa<LoadInst>(I) && I.hasMetadata(LLVMContext::MD_alias_scope); };
  return !hasNItemsOrMore(F, 1000) && hasNItemsOrMore(make_filter_range(instructions(F), IsScoped), 8);
}

Test testOf(StringRef Kind) {
  return StringSwitch<Test>(Kind)
      .Case("loop", [](const Loop &) { return true; })
      .Case("light", [](const Loop &L) { return hasTripWithoutCall(L) || hasPragma(L); })
      .Case("small", isInSmallFunction)
      .Case("leaf", isLeaf)
      .Case("dense", isLeaf)
      .Case("scoped", [](const Loop &) { return false; })
      .Case("tight", isTightAndCheap)
      .Case("indexing", [](const Loop &L) { return isTightAndCheap(L) && computesIndex(L); })
      .Default(nullptr);
}

bool isOfKind(Function &F, StringRef Kind, FunctionAnalysisManager &Analyses) {
  if (Kind == "scoped")
    return hasScopedLoads(F);
  auto Suits = [Holds = testOf(Kind)](const Loop *L) { return Holds(*L); };
  return (hasNItemsOrMore(F, 2) && any_of(Analyses.getResult<LoopAnalysis>(F).getLoopsInPreorder(), Suits)) ||
         (Kind == "dense" && hasDenseBlock(F));
}

struct BatchFilter : OptionalPass<BatchFilter> {
  BatchFilter(StringRef Kind, Sequence Parts) : Kind(Kind), Parts(std::move(Parts)) {}
  static StringRef name() { return "LVBatchFilterPass"; }

  void printPipeline(raw_ostream &Out, ClassToName) {
    Out << "lv-where<" << Kind << '>';
    Parts.print(Out);
  }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &ModuleAnalyses) {
    auto &Analyses = ModuleAnalyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
    SmallVector<Function *> Chosen;
    for (Function &F : M)
      if (!F.empty() && !F.hasOptNone() && isOfKind(F, Kind, Analyses))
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

/// For a function or a loop.
template <typename ManagerT> struct Filter : OptionalPass<Filter<ManagerT>> {
  Filter(StringRef Kind, ManagerT Passes) : Kind(Kind), Passes(std::move(Passes)) {}
  static StringRef name() { return "LVFilterPass"; }

  void printPipeline(raw_ostream &Out, ClassToName Names) {
    Out << "lv-where<" << Kind << ">(";
    Passes.printPipeline(Out, Names);
    Out << ')';
  }

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    return isOfKind(F, Kind, Analyses) ? Passes.run(F, Analyses) : PreservedAnalyses::all();
  }

  PreservedAnalyses run(Loop &L, LoopAnalysisManager &Analyses, LoopStandardAnalysisResults &Standard,
                        LPMUpdater &Updater) {
    return testOf(Kind)(L) ? Passes.run(L, Analyses, Standard, Updater) : PreservedAnalyses::all();
  }

  std::string Kind;
  ManagerT Passes;
};

} // namespace

bool isTight(const Loop &L) {
  constexpr unsigned MostBlocks = 8;
  return L.isInnermost() && L.getNumBlocks() <= MostBlocks && !hasWritingCall(L);
}

bool addLoopFilter(ModulePassManager &Manager, StringRef Kind, Sequence Parts) {
  if (!testOf(Kind))
    return false;
  Manager.addPass(BatchFilter(Kind, std::move(Parts)));
  return true;
}

bool addLoopFilter(FunctionPassManager &Manager, StringRef Kind, FunctionPassManager Passes) {
  if (!testOf(Kind))
    return false;
  Manager.addPass(Filter(Kind, std::move(Passes)));
  return true;
}

bool addLoopFilter(LoopPassManager &Manager, StringRef Kind, LoopPassManager Passes) {
  if (!testOf(Kind))
    return false;
  Manager.addPass(Filter(Kind, std::move(Passes)));
  return true;
}

} // namespace lv
