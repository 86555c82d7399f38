// Runs our passes: gathers a batch, calls Rust, and reports to the pass manager and the user.

#include "passes.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/raw_ostream.h"
#include <atomic>
#include <cerrno>

using namespace llvm;

namespace lv {

struct Report {
  SmallVector<Change, 1> Changes;
  std::optional<std::string> Error, Warning;
};

namespace {

using ClassToName = function_ref<StringRef(StringRef)>;

// rustc drops diagnostics of the generic kind; every host shows those of inline assembly as they are.
void diagnose(Module &M, StringRef Message, DiagnosticSeverity Severity) {
  M.getContext().diagnose(DiagnosticInfoInlineAsm(/*LocCookie=*/0, "LLVMVulkan: " + Message, Severity));
}

void remarkChange(const char *Pass, const Change &C) {
  using Argument = DiagnosticInfoOptimizationBase::Argument;
  OptimizationRemark Remark(Pass, "Changed", C.Function);
  Remark << "changed " << Argument("Function", C.Function) << ": " << Argument("Folded", C.Folded)
         << " folded, " << Argument("Merged", C.Merged) << " merged, " << Argument("Erased", C.Erased)
         << " erased, " << Argument("Branches", C.Branches) << " branches rewritten, "
         << Argument("Blocks", C.Blocks) << " blocks removed";
  C.Function->getContext().diagnose(Remark);
}

PreservedAnalyses preservedBy(const Change &C) {
  PreservedAnalyses Preserved;
  if (!C.CfgChanged)
    Preserved.preserveSet<CFGAnalyses>();
  return Preserved;
}

/// All of a pass but its class name, which the pass manager wants as a type.
class Runner {
public:
  Runner(std::shared_ptr<Host> Owner, PassKind Kind, StringRef Parameters)
      : Owner(std::move(Owner)), Name(Passes[size_t(Kind)].Name), Parameters(Parameters),
        Config(this->Owner->Rust.CreatePass(this->Owner->State, Kind, Text::of(Parameters)),
               this->Owner->Rust.DropPass) {}

  PreservedAnalyses run(Function &F) {
    Report Result = solve(*F.getParent(), {&F});
    return Result.Changes.empty() ? PreservedAnalyses::all() : preservedBy(Result.Changes.front());
  }

  /// Says whether any function changed. Those that did not keep their analyses.
  bool run(Module &M, SmallVector<Function *> Functions, FunctionAnalysisManager &Analyses) {
    Report Result = solve(M, std::move(Functions));
    for (const Change &C : Result.Changes)
      Analyses.invalidate(*C.Function, preservedBy(C));
    return !Result.Changes.empty();
  }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) {
    auto &FunctionAnalyses = Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
    if (!run(M, SmallVector<Function *>(make_pointer_range(M)), FunctionAnalyses))
      return PreservedAnalyses::all();
    PreservedAnalyses Preserved;
    Preserved.preserveSet<AllAnalysesOn<Function>>();
    Preserved.preserve<FunctionAnalysisManagerModuleProxy>();
    return Preserved;
  }

  void print(raw_ostream &Out) const {
    Out << Name;
    if (!Parameters.empty())
      Out << '<' << Parameters << '>';
  }

private:
  Report solve(Module &M, SmallVector<Function *> Functions) {
    Report Result;
    if (Owner->hasFailed(M))
      return Result;
    size_t Skipped = 0;
    erase_if(Functions, [&](Function *F) {
      if (F->empty())
        return true;
      if (!F->hasOptNone())
        return false;
      ++Skipped;
      remarkOptNone(Name, *F);
      return true;
    });
    Batch Work{Functions.data(), Functions.size(), Skipped, Text::of(M.getModuleIdentifier())};
    Owner->Rust.RunPass(Config.get(), &Work, &Result);
    if (Result.Warning)
      Owner->warn(M, *Result.Warning);
    if (Result.Error)
      Owner->fail(M, *Result.Error);
    if (!Result.Changes.empty() && wantsRemarks(Name, M.getContext()))
      for (const Change &C : Result.Changes)
        remarkChange(Name, C);
    return Result;
  }

  std::shared_ptr<Host> Owner;
  const char *Name;
  std::string Parameters;
  std::unique_ptr<PassConfig, void (*)(PassConfig *)> Config;
};

template <PassKind Kind> struct Pass : OptionalPass<Pass<Kind>> {
  explicit Pass(Runner Body) : Body(std::move(Body)) {}
  static StringRef name() { return Passes[size_t(Kind)].Class; }
  void printPipeline(raw_ostream &Out, ClassToName) { Body.print(Out); }
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) { return Body.run(M, Analyses); }
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) { return Body.run(F); }

  Runner Body;
};

template <size_t Index = 0, typename ManagerT> void add(ManagerT &Manager, PassKind Kind, Runner Body) {
  if (size_t(Kind) == Index)
    Manager.addPass(Pass<PassKind(Index)>(std::move(Body)));
  else if constexpr (Index + 1 < std::size(Passes))
    add<Index + 1>(Manager, Kind, std::move(Body));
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

void addPass(ModulePassManager &Manager, std::shared_ptr<Host> Owner, PassKind Kind, StringRef Parameters) {
  add(Manager, Kind, Runner(std::move(Owner), Kind, Parameters));
}

void addPass(FunctionPassManager &Manager, std::shared_ptr<Host> Owner, PassKind Kind, StringRef Parameters) {
  add(Manager, Kind, Runner(std::move(Owner), Kind, Parameters));
}

BatchPass makeBatchPass(std::shared_ptr<Host> Owner, PassKind Kind, StringRef Parameters) {
  return [Body = std::make_shared<Runner>(std::move(Owner), Kind, Parameters)](
             Module &M, ArrayRef<Function *> Functions, FunctionAnalysisManager &Analyses) {
    Body->run(M, SmallVector<Function *>(Functions), Analyses);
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

extern "C" void lv_shim_report_change(Report *Result, const Change *C) { Result->Changes.push_back(*C); }
extern "C" void lv_shim_report_error(Report *Result, Text Message) { Result->Error = Message.ref().str(); }
extern "C" void lv_shim_report_warning(Report *Result, Text Message) {
  Result->Warning = Message.ref().str();
}

} // namespace lv
