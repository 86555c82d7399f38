// Runs our passes: gathers a batch, calls Rust, and reports to the pass manager and the user.

#include "passes.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/raw_ostream.h"
#include <atomic>
#include <cerrno>

using namespace llvm;

namespace lv {

struct PassReport {
  SmallVector<Change, 1> Changes;
  SmallVector<Function *, 0> Dead;
  std::optional<std::string> Error, Warning;
};

namespace {

using ClassToName = function_ref<StringRef(StringRef)>;

// rustc drops diagnostics of the generic kind; every host shows those of inline assembly as they are.
void diagnose(Module &M, StringRef Message, DiagnosticSeverity Severity) {
  M.getContext().diagnose(DiagnosticInfoInlineAsm(/*LocCookie=*/0, "LLVMVulkan: " + Message, Severity));
}

using Argument = DiagnosticInfoOptimizationBase::Argument;

void remarkChange(const char *Pass, const Change &C) {
  Function *F = as<Function>(C.function);
  OptimizationRemark Remark(Pass, "Changed", F);
  Remark << "changed " << Argument("Function", F) << ": " << Argument("Folded", C.counts.folded) << " folded, "
         << Argument("Merged", C.counts.merged) << " merged, " << Argument("Erased", C.counts.erased)
         << " erased, " << Argument("Branches", C.counts.branches) << " branches rewritten, "
         << Argument("Blocks", C.counts.blocks) << " blocks removed";
  F->getContext().diagnose(Remark);
}

PreservedAnalyses preservedBy(const Change &C) {
  PreservedAnalyses Preserved;
  if (!C.changes_flow)
    Preserved.preserveSet<CFGAnalyses>();
  return Preserved;
}

/// Erases those of `Candidates` that only others of them use. The members of a comdat stay or go together.
void eraseUnused(ArrayRef<Function *> Candidates, FunctionAnalysisManager &Analyses) {
  SmallPtrSet<const Value *, 32> Dead(Candidates.begin(), Candidates.end());
  auto IsDead = [&](const Value *V) {
    auto *I = dyn_cast<Instruction>(V);
    return Dead.contains(I ? I->getFunction() : V);
  };
  SmallVector<Value *> Kept;
  for (Function *F : Candidates) {
    F->removeDeadConstantUsers();
    if (!all_of(F->users(), IsDead) || (F->hasComdat() && !all_of(F->getComdat()->getUsers(), IsDead)))
      Kept.push_back(F);
  }
  while (!Kept.empty()) {
    auto *F = dyn_cast<Function>(Kept.pop_back_val());
    if (!F || !Dead.erase(F))
      continue;
    append_range(Kept, F->operand_values());
    for (Instruction &I : instructions(*F))
      append_range(Kept, I.operand_values());
    if (F->hasComdat())
      append_range(Kept, F->getComdat()->getUsers());
  }
  SmallVector<Function *> Going(make_filter_range(Candidates, IsDead));
  for (Function *F : Going) {
    Analyses.clear(*F, F->getName());
    F->dropAllReferences();
  }
  for (Function *F : Going)
    F->eraseFromParent();
}

/// All of a pass but its class name, which the pass manager wants as a type.
class Runner {
public:
  Runner(std::shared_ptr<Host> Owner, Entry Written, Sequence Cleanup = {})
      : Owner(std::move(Owner)), Written(std::move(Written)), Cleanup(std::move(Cleanup)),
        Config(this->Owner->Rust.create_pass(this->Owner->State, Text::of(this->Written.Pass->Name),
                                             Text::of(this->Written.Contents),
                                             Text::of(this->Written.Parameters)),
               this->Owner->Rust.drop_pass) {}

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &Managed) {
    PassReport Result = solve(*F.getParent(), {&F}, Managed);
    return Result.Changes.empty() ? PreservedAnalyses::all() : preservedBy(Result.Changes.front());
  }

  /// Says whether any function changed. Those that did not keep their analyses.
  bool run(Module &M, ArrayRef<Function *> Functions, FunctionAnalysisManager &Managed,
           Analyses *ForInliner = nullptr) {
    PassReport Result = solve(M, Functions, Managed, ForInliner);
    SmallVector<Function *> Edited;
    for (const Change &C : Result.Changes) {
      Managed.invalidate(*as<Function>(C.function), preservedBy(C));
      if (C.is_edited && !Cleanup.Parts.empty())
        Edited.push_back(as<Function>(C.function));
    }
    eraseUnused(Result.Dead, Managed);
    if (!Edited.empty())
      Cleanup.run(M, Edited, Managed);
    return !Result.Changes.empty() || !Result.Dead.empty();
  }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &OfModule) {
    auto &Managed = OfModule.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
    SmallVector<Function *> Functions(make_pointer_range(M));
    if (Written.inlines()) {
      auto &Profile = OfModule.getResult<ProfileSummaryAnalysis>(M);
      Profile.refresh();
      Analyses ForInliner{M, Managed, Profile.hasProfileSummary() ? &Profile : nullptr, Owner->Machine};
      return run(M, Functions, Managed, &ForInliner) ? PreservedAnalyses::none() : PreservedAnalyses::all();
    }
    if (!run(M, Functions, Managed))
      return PreservedAnalyses::all();
    PreservedAnalyses Preserved;
    Preserved.preserveSet<AllAnalysesOn<Function>>();
    Preserved.preserve<FunctionAnalysisManagerModuleProxy>();
    return Preserved;
  }

  void print(raw_ostream &Out) const { Out << Written.Spelling; }

private:
  PassReport solve(Module &M, ArrayRef<Function *> Functions, FunctionAnalysisManager &Managed,
                   Analyses *ForInliner = nullptr) {
    PassReport Result;
    if (Owner->hasFailed(M))
      return Result;
    // What the solver does inside another pass is told under its own name.
    const char *Name = Written.Pass < Fused ? Written.Pass->Name : "lv-optimize";
    SmallVector<Handle> Chosen;
    size_t Skipped = 0;
    for (Function *F : Functions)
      if (!F->empty() && F->hasOptNone()) {
        ++Skipped;
        remarkOptNone(Name, *F);
      } else if (!F->empty()) {
        Chosen.push_back(handleOf(F));
      }
    Batch Work{handleOf(&M), Text::of(M.getModuleIdentifier()), spanOf(Chosen), Skipped, ForInliner};
    Owner->Rust.run_pass(Config.get(), &Work, &Result);
    if (Result.Warning)
      Owner->warn(M, *Result.Warning);
    if (Result.Error)
      Owner->fail(M, *Result.Error);
    bool Remarks = !Result.Changes.empty() && wantsRemarks(Name, M.getContext());
    for (const Change &C : Result.Changes) {
      // This cache outlives invalidation, and has not heard of copied assumptions.
      if (auto *Assumptions = Managed.getCachedResult<AssumptionAnalysis>(*as<Function>(C.function)))
        Assumptions->clear();
      auto [Folded, Merged, Erased, Branches, Blocks] = C.counts;
      if (Remarks && (Folded | Merged | Erased | Branches | Blocks))
        remarkChange(Name, C);
    }
    return Result;
  }

  std::shared_ptr<Host> Owner;
  Entry Written;
  Sequence Cleanup;
  std::unique_ptr<PassConfig, void (*)(PassConfig *)> Config;
};

template <size_t Index> struct Pass : OptionalPass<Pass<Index>> {
  explicit Pass(Runner Body) : Body(std::move(Body)) {}
  static StringRef name() { return Passes[Index].Class; }
  void printPipeline(raw_ostream &Out, ClassToName) { Body.print(Out); }
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) { return Body.run(M, Analyses); }
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) { return Body.run(F, Analyses); }

  Runner Body;
};

template <size_t Index = 0, typename ManagerT> void add(ManagerT &Manager, const PassNames *Names, Runner Body) {
  if (Names == &Passes[Index])
    Manager.addPass(Pass<Index>(std::move(Body)));
  else if constexpr (Index + 1 < std::size(Passes))
    add<Index + 1>(Manager, Names, std::move(Body));
}

struct StockSwitchPass : RequiredPass<StockSwitchPass> {
  StockSwitchPass(std::shared_ptr<Host> Owner, bool Skip) : Owner(std::move(Owner)), Skip(Skip) {}
  static StringRef name() { return StockSwitch.Class; }
  void printPipeline(raw_ostream &Out, ClassToName) {
    Out << StockSwitch.Name << (Skip ? "<skip>" : "<run>");
  }
  PreservedAnalyses run(Module &, ModuleAnalysisManager &) {
    Owner->InStandardPipeline = Skip;
    return PreservedAnalyses::all();
  }

  std::shared_ptr<Host> Owner;
  bool Skip;
};

struct FailurePass : RequiredPass<FailurePass> {
  FailurePass(std::shared_ptr<Host> Owner, std::string Message)
      : Owner(std::move(Owner)), Message(std::move(Message)) {}
  static StringRef name() { return "LVFailurePass"; }
  void printPipeline(raw_ostream &Out, ClassToName) { Out << "lv"; }
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) { return fail(*F.getParent()); }
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) { return fail(M); }
  PreservedAnalyses fail(Module &M) {
    if (!Owner->hasFailed(M))
      Owner->fail(M, Message);
    return PreservedAnalyses::all();
  }

  std::shared_ptr<Host> Owner;
  std::string Message;
};

} // namespace

// Any other host may live on to compile more, and must then hear of each failure.
bool Host::isOneOfManyModules() const {
  return !ReturnsFailure && (InThinLink || StringRef(program_invocation_short_name) == "rustc");
}

void Host::fail(Module &M, StringRef Message) {
  Failure = Message.str();
  if (ReturnsFailure)
    return;
  FailedGlobals.clear();
  for (GlobalValue &Global : M.global_values())
    FailedGlobals.emplace_back(&Global);
  if (static std::atomic<bool> Reported; !isOneOfManyModules() || !Reported.exchange(true))
    diagnose(M, Message, DS_Error);
}

void Host::warn(Module &M, StringRef Message) {
  if (Message == std::exchange(LastWarning, Message.str()))
    return;
  if (static std::atomic<bool> Reported; !isOneOfManyModules() || !Reported.exchange(true))
    diagnose(M, Message, DS_Warning);
}

bool Host::hasFailed(const Module &M) const {
  if (!Failure || ReturnsFailure)
    return Failure.has_value();
  for (const WeakVH &Global : FailedGlobals)
    if (Global)
      return cast<GlobalValue>(Global)->getParent() == &M;
  // The failed module had no globals, or has lost them all.
  return M.empty() && M.getContext().getDiagHandlerPtr()->HasErrors;
}

bool wantsRemarks(const char *Pass, LLVMContext &Context) {
  return Context.getLLVMRemarkStreamer() || Context.getDiagHandlerPtr()->isAnyRemarkEnabled(Pass);
}

void remarkOptNone(const char *Pass, const Function &F) {
  if (!wantsRemarks(Pass, F.getContext()))
    return;
  OptimizationRemarkMissed Remark(Pass, "OptNone", F.getSubprogram(), &F.getEntryBlock());
  Remark << "skipped " << DiagnosticInfoOptimizationBase::Argument("Function", &F)
         << ": it is marked optnone, as clang marks every function at -O0";
  F.getContext().diagnose(Remark);
}

void addPass(ModulePassManager &Manager, std::shared_ptr<Host> Owner, Entry Written, Sequence Cleanup) {
  add(Manager, Written.Pass, Runner(std::move(Owner), Written, std::move(Cleanup)));
}

void addPass(FunctionPassManager &Manager, std::shared_ptr<Host> Owner, Entry Written) {
  add(Manager, Written.Pass, Runner(std::move(Owner), Written));
}

BatchPass makeBatchPass(std::shared_ptr<Host> Owner, Entry Written) {
  return [Body = std::make_shared<Runner>(std::move(Owner), std::move(Written))](
             Module &M, ArrayRef<Function *> Functions, FunctionAnalysisManager &Analyses) {
    Body->run(M, Functions, Analyses);
  };
}

void Sequence::run(Module &M, ArrayRef<Function *> Functions, FunctionAnalysisManager &Analyses) {
  for (Part &Next : Parts)
    if (Next.Ours)
      Next.Ours(M, Functions, Analyses);
    else
      for (Function *F : Functions)
        Next.Others.run(*F, Analyses);
}

void Sequence::print(raw_ostream &Out) const {
  for (const Part &Next : Parts)
    Out << (&Next == &Parts.front() ? '(' : ',') << Next.Spelling;
  Out << (Parts.empty() ? "" : ")");
}

void addStockSwitch(ModulePassManager &Manager, std::shared_ptr<Host> Owner, bool Skip) {
  Manager.addPass(StockSwitchPass(std::move(Owner), Skip));
}

void addFailure(ModulePassManager &Manager, std::shared_ptr<Host> Owner, std::string Message) {
  Manager.addPass(FailurePass(std::move(Owner), std::move(Message)));
}

void addFailure(FunctionPassManager &Manager, std::shared_ptr<Host> Owner, std::string Message) {
  Manager.addPass(FailurePass(std::move(Owner), std::move(Message)));
}

void lv_shim_report_inlined(PassReport *, Handle Caller, Handle Callee, Handle Call) {
  Function *Into = as<Function>(Caller);
  if (!wantsRemarks(Inliner->Name, Into->getContext()))
    return;
  OptimizationRemark Remark(Inliner->Name, "Inlined", as<Instruction>(Call)->getDebugLoc(), &Into->front());
  Remark << "inlined " << Argument("Callee", as<Function>(Callee)) << " into " << Argument("Caller", Into);
  Into->getContext().diagnose(Remark);
}

void lv_shim_report_change(PassReport *Result, const Change *C) { Result->Changes.push_back(*C); }
void lv_shim_report_dead(PassReport *Result, Handle F) { Result->Dead.push_back(as<Function>(F)); }
void lv_shim_report_error(PassReport *Result, Text Message) { Result->Error = Message.ref().str(); }
void lv_shim_report_warning(PassReport *Result, Text Message) { Result->Warning = Message.ref().str(); }

} // namespace lv
