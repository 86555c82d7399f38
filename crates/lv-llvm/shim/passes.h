// Our passes as the pass manager sees them, and the state that those of one pass builder share.

#ifndef LV_PASSES_H
#define LV_PASSES_H

#include "bridge.h"
#include "llvm/IR/PassManager.h"
#include "llvm/IR/ValueHandle.h"
#include "llvm/Passes/OptimizationLevel.h"
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace llvm {
class ProfileSummaryInfo;
class TargetMachine;
}

namespace lv {

#if LV_HAS_OPTIONAL_PASS_MIXIN
template <typename PassT> using OptionalPass = llvm::OptionalPassInfoMixin<PassT>;
template <typename PassT> using RequiredPass = llvm::RequiredPassInfoMixin<PassT>;
#else
template <typename PassT> using OptionalPass = llvm::PassInfoMixin<PassT>;
template <typename PassT> struct RequiredPass : llvm::PassInfoMixin<PassT> {
  static bool isRequired() { return true; }
};
#endif

struct PassNames {
  const char *Name;
  const char *Class;
};

/// The passes that Rust runs. The last two hold others, and `lv-inline` needs the whole module.
inline constexpr PassNames Passes[] = {
    {"lv-fold", "LVFoldPass"},         {"lv-cse", "LVCSEPass"},         {"lv-gvn", "LVGVNPass"},
    {"lv-cfg", "LVCFGPass"},           {"lv-dce", "LVDCEPass"},         {"lv-pipeline", "LVPipelinePass"},
    {"lv-combine", "LVCombinePass"},   {"lv-thread", "LVThreadPass"},   {"lv-dse", "LVDSEPass"},
    {"lv-optimize", "LVOptimizePass"}, {"lv-promote", "LVPromotePass"}, {"lv-tidy", "LVTidyPass"},
    {"lv-rotate", "LVRotatePass"},     {"lv-hoist", "LVHoistPass"},     {"lv-reduce", "LVReducePass"},
    {"lv-unroll", "LVUnrollPass"},     {"lv-copy", "LVCopyPass"},       {"lv-fused", "LVFusedPass"},
    {"lv-inline", "LVInlinePass"},
};
inline constexpr const PassNames *Fused = std::end(Passes) - 2, *Inliner = std::end(Passes) - 1;

/// One entry of a pipeline that Rust runs between one import and one export.
struct Entry {
  const PassNames *Pass;
  /// The entry as it was written.
  std::string Spelling;
  /// The passes that it stands for, and the settings of them all.
  std::string Contents, Parameters;

  bool inlines() const { return llvm::StringRef(Contents).contains(Inliner->Name); }
};

/// What the inliner's oracle may ask.
struct Analyses {
  llvm::Module &M;
  llvm::FunctionAnalysisManager &Functions;
  /// Null if the module has no profile.
  llvm::ProfileSummaryInfo *Profile;
  /// Null if the host knows no target.
  llvm::TargetMachine *Machine;
};

/// The pass that turns the skipping of stock passes on and off: `lv-stock<skip>`, `lv-stock<run>`.
inline constexpr PassNames StockSwitch = {"lv-stock", "LVStockSwitchPass"};

class Host {
public:
  Host(const Registration &R, llvm::TargetMachine *Machine) : Rust(*R.callbacks), State(R.session), Machine(Machine) {}
  Host(const Host &) = delete;
  ~Host() { Rust.drop_session(State); }

  /// Reports a failure, after which our passes leave this module alone.
  void fail(llvm::Module &M, llvm::StringRef Message);
  void warn(llvm::Module &M, llvm::StringRef Message);
  bool hasFailed(const llvm::Module &M) const;

  const Callbacks &Rust;
  Session *const State;
  /// Null if the host knows no target.
  llvm::TargetMachine *const Machine;
  /// A standard pipeline is running, as opposed to passes that someone wrote out.
  bool InStandardPipeline = false;
  /// The level of the standard pipeline that is being built.
  llvm::OptimizationLevel Level = llvm::OptimizationLevel::O1;
  /// The pipeline is one of a ThinLTO link.
  bool InThinLink = false;
  /// The tier of the module at hand, where the pipeline leaves it open.
  llvm::StringRef ModuleTier;
  bool HasEndHook = false;
  /// A library call wants the failure in `Failure`: a diagnostic could end the process.
  bool ReturnsFailure = false;
  std::optional<std::string> Failure;

private:
  /// Whether all the modules of this process are one compilation.
  bool isOneOfManyModules() const;

  /// A module's address can be reused, so the failed one is known by its globals.
  std::vector<llvm::WeakVH> FailedGlobals;
  std::string LastWarning;
};

/// One of our passes, for a caller that picks the functions of each batch.
using BatchPass =
    std::function<void(llvm::Module &, llvm::ArrayRef<llvm::Function *>, llvm::FunctionAnalysisManager &)>;
BatchPass makeBatchPass(std::shared_ptr<Host>, Entry);

/// Passes for a chosen set of functions. Each of ours takes them all in one batch.
struct Sequence {
  struct Part {
    std::string Spelling;
    BatchPass Ours;
    llvm::FunctionPassManager Others;
  };

  void run(llvm::Module &, llvm::ArrayRef<llvm::Function *>, llvm::FunctionAnalysisManager &);
  /// Prints `(first,second)`, or nothing if there are no parts.
  void print(llvm::raw_ostream &) const;

  std::vector<Part> Parts;
};

/// Adds one of our passes. `Cleanup` then runs on the functions whose bodies it changed.
void addPass(llvm::ModulePassManager &, std::shared_ptr<Host>, Entry, Sequence Cleanup = {});
void addPass(llvm::FunctionPassManager &, std::shared_ptr<Host>, Entry);

void addStockSwitch(llvm::ModulePassManager &, std::shared_ptr<Host>, bool Skip);

/// Adds a pass that fails with `Message`. A parsing callback can only answer "unknown pass".
void addFailure(llvm::ModulePassManager &, std::shared_ptr<Host>, std::string Message);
void addFailure(llvm::FunctionPassManager &, std::shared_ptr<Host>, std::string Message);

bool wantsRemarks(const char *Pass, llvm::LLVMContext &);

/// Tells whoever asked for missed remarks that `Pass` left an `optnone` function alone.
void remarkOptNone(const char *Pass, const llvm::Function &F);

} // namespace lv

#endif
