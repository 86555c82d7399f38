// Ties our passes to a PassBuilder: pipeline text, hook points, instrumentation, and a builder of our own.

#include "loops.h"
#include "tier.h"
#include "llvm-c/Core.h"
#include "llvm-c/TargetMachine.h"
#include "llvm/ADT/Any.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

using namespace llvm;

namespace lv {
namespace {

using Element = PassBuilder::PipelineElement;

// A PassBuilder has no accessor for its target machine or its options. An explicit instantiation may name a
// private member, and the compiler checks its type.
TargetMachine *machineOf(PassBuilder &);
const PipelineTuningOptions &tuningOf(PassBuilder &);
template <auto Machine, auto Tuning> struct BuilderMembers {
  friend TargetMachine *machineOf(PassBuilder &Builder) { return Builder.*Machine; }
  friend const PipelineTuningOptions &tuningOf(PassBuilder &Builder) { return Builder.*Tuning; }
};
template struct BuilderMembers<&PassBuilder::TM, &PassBuilder::PTO>;

/// What an instrumentation callback is about, if that is a T. LLVM 24 passes an IRUnitRef for the Any.
template <typename T, typename UnitT> const T *unitAs(const UnitT &Unit) {
  if constexpr (std::is_same_v<UnitT, Any>) {
    auto *Found = any_cast<const T *>(&Unit);
    return Found ? *Found : nullptr;
  } else {
    return dyn_cast<T>(Unit);
  }
}

lv::Level levelOf(OptimizationLevel Level) {
  return Level == OptimizationLevel::O0   ? lv::Level::O0
         : Level == OptimizationLevel::O1 ? lv::Level::O1
         : Level == OptimizationLevel::O2 ? lv::Level::O2
         : Level == OptimizationLevel::O3 ? lv::Level::O3
                                          : lv::Level::Size;
}

/// `name<parameters>`, taken apart.
struct Spelling {
  explicit Spelling(StringRef Whole) : Name(Whole) {
    if (Whole.ends_with(">") && Whole.contains('<'))
      std::tie(Name, Parameters) = Whole.drop_back().split('<');
  }

  StringRef Name, Parameters;
};

/// Turns a parsed element back into text, which is all that a PassBuilder takes from outside.
std::string spell(const Element &E, function_ref<std::string(StringRef)> Rename = nullptr) {
  std::string Result = Rename ? Rename(E.Name) : E.Name.str();
  for (const Element &Inner : E.InnerPipeline)
    Result += (&Inner == &E.InnerPipeline.front() ? "(" : ",") + spell(Inner, Rename);
  return E.InnerPipeline.empty() ? Result : Result + ")";
}

const PassNames *passNamed(StringRef Name) {
  auto *Found = find_if(Passes, [&](const PassNames &Pass) { return Name == Pass.Name; });
  return Found == std::end(Passes) ? nullptr : Found;
}

/// The entry that `E` is, if Rust runs it. The inliner's parameter is part of its name there.
std::optional<Entry> entryOf(const Element &E) {
  Spelling Written(E.Name);
  const PassNames *Pass = passNamed(Written.Name);
  if (Pass == Inliner)
    return Entry{Pass, spell(E), spell(E), ""};
  if (Pass == Fused)
    return Entry{Pass, spell(E), join(map_range(E.InnerPipeline, [](auto &Inner) { return spell(Inner); }), ","),
                 Written.Parameters.str()};
  if (!Pass || !E.InnerPipeline.empty())
    return std::nullopt;
  return Entry{Pass, spell(E), Pass->Name, Written.Parameters.str()};
}

/// What the callbacks of one PassBuilder share. They live inside it, so the reference holds.
struct Glue {
  PassBuilder &Builder;
  std::shared_ptr<Host> Owner;

  template <typename ManagerT> void addText(ManagerT &Manager, StringRef Pipeline) const {
    if (Pipeline.empty())
      return;
    if (Error Problem = Builder.parsePassPipeline(Manager, Pipeline))
      addFailure(Manager, Owner, toString(std::move(Problem)));
  }

  bool isStockSpelling(StringRef Whole) const {
    FunctionPassManager Scratch;
    return !errorToBool(Builder.parsePassPipeline(Scratch, Whole));
  }

  /// What a pass's name means inside `lv<Shared>(...)`.
  std::string rename(StringRef Whole, StringRef Shared) const {
    Spelling Written(Whole);
    StringRef Ours = Owner->Rust.replacement(Text::of(Written.Name)).ref();
    if (const PassNames *Pass = passNamed(Written.Name); Ours.empty() && Pass && Pass != Inliner)
      Ours = Written.Name;
    else if (!Ours.empty() && !Written.Parameters.empty() && isStockSpelling(Whole))
      Written.Parameters = ""; // The stock pass's own options, such as `memssa`, mean nothing to ours.

    if (Ours.empty())
      return Whole.str();
    std::string Joined = (Shared + ";" + Written.Parameters).str();
    StringRef Parameters = StringRef(Joined).trim(';');
    std::string Result;
    for (StringRef Pass : split(Ours, ','))
      Result += (Result.empty() ? "" : ",") +
                (Parameters.empty() ? Pass.str() : (Pass + "<" + Parameters + ">").str());
    return Result;
  }

  /// Adds what the host and other plugins hang inside the stock inliner, such as some sanitizers.
  void addHostCallbacks(ModulePassManager &Manager) const {
    CGSCCPassManager Components;
    Builder.invokeCGSCCOptimizerLateEPCallbacks(Components, Owner->Level);
    if (!Components.isEmpty())
      Manager.addPass(createModuleToPostOrderCGSCCPassAdaptor(std::move(Components)));
    LoopPassManager Loops;
    Builder.invokeLateLoopOptimizationsEPCallbacks(Loops, Owner->Level);
    Builder.invokeLoopOptimizerEndEPCallbacks(Loops, Owner->Level);
    FunctionPassManager Functions;
    if (!Loops.isEmpty())
      Functions.addPass(createFunctionToLoopPassAdaptor(std::move(Loops)));
    Builder.invokeScalarOptimizerLateEPCallbacks(Functions, Owner->Level);
    Builder.invokePeepholeEPCallbacks(Functions, Owner->Level);
    if (!Functions.isEmpty())
      Manager.addPass(createModuleToFunctionPassAdaptor(std::move(Functions)));
  }

  FunctionPassManager functionPasses(ArrayRef<Element> Pipeline) const {
    FunctionPassManager Functions;
    for (const Element &E : Pipeline)
      addText(Functions, spell(E));
    return Functions;
  }

  Sequence sequence(ArrayRef<Element> Pipeline) const {
    std::vector<Sequence::Part> Parts;
    for (const Element &E : Pipeline)
      if (std::optional<Entry> Ours = entryOf(E); Ours && !Ours->inlines())
        Parts.push_back({spell(E), makeBatchPass(Owner, *Ours), FunctionPassManager()});
      else
        Parts.push_back({spell(E), nullptr, functionPasses(E)});
    return {std::move(Parts)};
  }

  /// Where not all of its passes can work on the arrays, they run once the inliner has exported.
  void addInliner(ModulePassManager &Manager, Entry Ours, const Element &E) const {
    StringRef Goal = Spelling(E.Name).Parameters;
    if (Owner->Rust.fuses(Text::of(Ours.Contents))) {
      addPass(Manager, Owner, Ours);
    } else if (Owner->Rust.fuses(Text::of(E.Name))) {
      Ours.Contents = E.Name.str();
      addPass(Manager, Owner, Ours, sequence(E.InnerPipeline));
    } else {
      addFailure(Manager, Owner,
                 ("lv-inline: unknown pass parameter '" + Goal + "': expected fast or release").str());
    }
  }

  /// The module passes from which LV_REPLACE and LV_TIER are built.
  bool parseScaffolding(Spelling Written, ModulePassManager &Manager, ArrayRef<Element> Inner) const {
    auto [Name, Parameters] = Written;
    if (int Threshold; Name == "lv-stock-inline" && !Parameters.getAsInteger(10, Threshold)) {
      // LLVM's pipeline text has no way to give its inliner a threshold.
      ModuleInlinerWrapperPass Stock(getInlineParams(Threshold), /*MandatoryFirst=*/false);
      Stock.getPM().addPass(createCGSCCToFunctionPassAdaptor(functionPasses(Inner)));
      Manager.addPass(std::move(Stock));
    } else if (Name == "lv-host-callbacks") {
      addHostCallbacks(Manager);
    } else if (Name == "lv-tier" && Inner.empty()) {
      bool IsError = false;
      std::string Answer = Owner->Rust.written_tier(Owner->State, Text::of(Parameters), &IsError).ref().str();
      IsError ? addFailure(Manager, Owner, Answer) : addText(Manager, Answer);
    } else if (Name == "lv-when") {
      ModulePassManager Passes;
      for (const Element &E : Inner)
        addText(Passes, spell(E));
      addConditional(Manager, Owner, Parameters, std::move(Passes));
    } else if (Name == "lv-where") {
      return addLoopFilter(Manager, Parameters, sequence(Inner));
    } else if (Name == "lv-stock-simplify") {
      addStockSimplification(
          Manager, Builder.buildFunctionSimplificationPipeline(OptimizationLevel::O2, ThinOrFullLTOPhase::None),
          Owner->Machine);
    } else if (Name == "lv-stock-libcalls") {
      addLibraryCallSimplification(Manager);
    } else if (Name == "lv-keep-frames") {
      addFrameKeeping(Manager);
    } else if (Name == "lv-share") {
      addSharing(Manager);
    } else if (Name == "lv-tag") {
      addTagging(Manager, Parameters);
    } else if (Name == "lv-read-tags") {
      addTagReading(Manager, Owner);
    } else if (Name == "lv-read-size") {
      addSizeReading(Manager, Owner);
    } else if (Name == StockSwitch.Name && (Parameters == "skip" || Parameters == "run")) {
      addStockSwitch(Manager, Owner, Parameters == "skip");
    } else {
      return false;
    }
    return true;
  }

  template <typename ManagerT> bool parse(StringRef Whole, ManagerT &Manager, ArrayRef<Element> Inner) const {
    Spelling Written(Whole);
    if (Written.Name == "lv") {
      if (Inner.empty())
        addFailure(Manager, Owner, "'lv' needs passes to run, as in lv(early-cse,gvn,adce)");
      // One at a time: a stock function pass in front would make function passes of all that follow.
      for (const Element &E : Inner)
        addText(Manager, spell(E, [&](StringRef Name) { return rename(Name, Written.Parameters); }));
      return true;
    }
    if constexpr (std::is_same_v<ManagerT, ModulePassManager>)
      if (parseScaffolding(Written, Manager, Inner))
        return true;
    if constexpr (std::is_same_v<ManagerT, FunctionPassManager>) {
      if (Written.Name == "lv-where")
        return addLoopFilter(Manager, Written.Parameters, functionPasses(Inner));
      if (Whole == "lv-after") {
        size_t Lead = !Inner.empty();
        addFollowUp(Manager, functionPasses(Inner.take_front(Lead)), functionPasses(Inner.drop_front(Lead)));
        return true;
      }
    }
    Element E{Whole, Inner};
    std::optional<Entry> Ours = entryOf(E);
    if constexpr (std::is_same_v<ManagerT, ModulePassManager>) {
      if (Ours && Ours->Pass == Inliner) {
        addInliner(Manager, *Ours, E);
        return true;
      }
    } else if (Ours && Ours->inlines()) {
      return false;
    }
    if (Ours)
      addPass(Manager, Owner, *Ours);
    return Ours.has_value();
  }

  template <typename ManagerT>
  void addAt(Hook Where, ManagerT &Manager, OptimizationLevel Level,
             ThinOrFullLTOPhase When = ThinOrFullLTOPhase::None) const {
    Phase Stage = When == ThinOrFullLTOPhase::ThinLTOPreLink    ? Phase::ThinPreLink
                  : When == ThinOrFullLTOPhase::ThinLTOPostLink ? Phase::ThinPostLink
                  : When == ThinOrFullLTOPhase::FullLTOPreLink  ? Phase::FullPreLink
                                                                : Phase::Ordinary;
    Owner->Level = Level;
    Owner->InThinLink |= Stage == Phase::ThinPostLink;
    // A host adds its sanitizers to the last hook after it has loaded us. Only now can we get behind them.
    if (Where == Hook::Early && !std::exchange(Owner->HasEndHook, true))
      Builder.registerOptimizerLastEPCallback(
          [G = *this](ModulePassManager &Manager, OptimizationLevel Level, ThinOrFullLTOPhase When) {
            G.addAt(Hook::End, Manager, Level, When);
          });
    const PipelineTuningOptions &Tuning = tuningOf(Builder);
    HookSite Here{Where,
                  Stage,
                  levelOf(Level),
                  {Tuning.LoopVectorization, Tuning.LoopInterleaving, Tuning.SLPVectorization}};
    addText(Manager, Owner->Rust.pipeline_at(Owner->State, &Here).ref().str());
  }
};

void registerHooks(const Glue &G) {
  auto At = [&G](Hook Where) {
    return [G, Where](auto &Manager, OptimizationLevel Level, auto... When) {
      G.addAt(Where, Manager, Level, When...);
    };
  };
  G.Builder.registerPipelineStartEPCallback(At(Hook::Start));
  G.Builder.registerPipelineEarlySimplificationEPCallback(At(Hook::Early));
  G.Builder.registerScalarOptimizerLateEPCallback(At(Hook::ScalarLate));
  G.Builder.registerOptimizerLastEPCallback(At(Hook::Last));
  G.Builder.registerFullLinkTimeOptimizationEarlyEPCallback(At(Hook::FullLtoEarly));
  G.Builder.registerFullLinkTimeOptimizationLastEPCallback(At(Hook::FullLtoLast));
}

void registerInstrumentation(PassInstrumentationCallbacks &Instruments, std::shared_ptr<Host> Owner,
                             bool SkipsPasses) {
  Instruments.registerClassToPassNameCallback([&Instruments] {
    for (const PassNames &Pass : Passes)
      Instruments.addClassToPassName(Pass.Class, Pass.Name);
    Instruments.addClassToPassName(StockSwitch.Class, StockSwitch.Name);
  });
  // The pass manager keeps optnone functions from function passes, so ours cannot speak for themselves.
  Instruments.registerBeforeSkippedPassCallback([](StringRef Class, const auto &Unit) {
    for (const PassNames &Pass : Passes)
      if (Class == Pass.Class)
        if (auto *F = unitAs<Function>(Unit); F && F->hasOptNone())
          remarkOptNone(Pass.Name, *F);
  });
  if (SkipsPasses)
    Instruments.registerShouldRunOptionalPassCallback([Owner](StringRef Class, const auto &Unit) {
      // It would compute its analyses before it looks at this attribute.
      if (auto *F = unitAs<Function>(Unit); F && Class == "TailCallElimPass")
        if (F->getFnAttribute("disable-tail-calls").getValueAsBool())
          return false;
      return !Owner->InStandardPipeline ||
             !Owner->Rust.skips(Owner->State, Text::of(Class), unitAs<Loop>(Unit) != nullptr);
    });
}

std::shared_ptr<Host> registerWith(PassBuilder &Builder, const Registration &R) {
  Glue G{Builder, std::make_shared<Host>(R, machineOf(Builder))};
  Builder.registerPipelineParsingCallback([G](StringRef Name, ModulePassManager &PM,
                                              ArrayRef<Element> Inner) { return G.parse(Name, PM, Inner); });
  Builder.registerPipelineParsingCallback([G](StringRef Name, FunctionPassManager &PM,
                                              ArrayRef<Element> Inner) { return G.parse(Name, PM, Inner); });
  // As with stock function passes, `cgscc(inline,lv-gvn)` needs no `function(...)`.
  Builder.registerPipelineParsingCallback([G](StringRef Name, CGSCCPassManager &PM, ArrayRef<Element> Inner) {
    FunctionPassManager Functions;
    if (!G.parse(Name, Functions, Inner))
      return false;
    PM.addPass(createCGSCCToFunctionPassAdaptor(std::move(Functions)));
    return true;
  });
  Builder.registerPipelineParsingCallback([G](StringRef Name, LoopPassManager &PM, ArrayRef<Element> Inner) {
    Spelling Written(Name);
    LoopPassManager Passes;
    auto Add = [&](const Element &E) { return !errorToBool(G.Builder.parsePassPipeline(Passes, spell(E))); };
    return Written.Name == "lv-where" && all_of(Inner, Add) &&
           addLoopFilter(PM, Written.Parameters, std::move(Passes));
  });
  if (R.uses_hooks)
    registerHooks(G);
  if (PassInstrumentationCallbacks *Instruments = Builder.getPassInstrumentationCallbacks())
    registerInstrumentation(*Instruments, G.Owner, R.skips_passes);
  return G.Owner;
}

using OwnedMachine = std::unique_ptr<LLVMOpaqueTargetMachine, void (*)(LLVMTargetMachineRef)>;

/// A machine for the module's target, or none if the process has not initialized that target.
OwnedMachine machineFor(LLVMModuleRef M) {
  const char *Triple = LLVMGetTarget(M);
  LLVMTargetRef Target;
  LLVMTargetMachineRef Machine = nullptr;
  if (*Triple && !LLVMGetTargetFromTriple(Triple, &Target, nullptr))
    Machine = LLVMCreateTargetMachine(Target, Triple, "", "", LLVMCodeGenLevelDefault, LLVMRelocDefault,
                                      LLVMCodeModelDefault);
  return {Machine, LLVMDisposeTargetMachine};
}

} // namespace

void lv_shim_register(void *Builder, const Registration *R) { registerWith(*static_cast<PassBuilder *>(Builder), *R); }

void lv_shim_run_pipeline(Handle Subject, Text Pipeline, Handle Target, const Registration *R,
                          void (*Fail)(void *, Text), void *FailContext) {
  auto *M = as<LLVMOpaqueModule>(Subject);
  auto *Machine = as<LLVMOpaqueTargetMachine>(Target);
  OwnedMachine Fallback = Machine ? OwnedMachine(nullptr, nullptr) : machineFor(M);
  PassInstrumentationCallbacks Instruments;
  PassBuilder Builder(reinterpret_cast<TargetMachine *>(Machine ? Machine : Fallback.get()),
                      PipelineTuningOptions(), std::nullopt, &Instruments);
  std::shared_ptr<Host> Owner = registerWith(Builder, *R);
  Owner->ReturnsFailure = true;
  Instruments.registerShouldRunOptionalPassCallback([&Owner](StringRef, const auto &Unit) {
    if (auto *F = unitAs<Function>(Unit); F && F->hasOptNone())
      return false;
    if (auto *L = unitAs<Loop>(Unit); L && L->getHeader()->getParent()->hasOptNone())
      return false;
    return !Owner->Failure;
  });

  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager CallGraph;
  ModuleAnalysisManager Modules;
  Builder.registerLoopAnalyses(Loops);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerCGSCCAnalyses(CallGraph);
  Builder.registerModuleAnalyses(Modules);
  Builder.crossRegisterProxies(Loops, Functions, CallGraph, Modules);

  ModulePassManager Manager;
  if (Error Problem = Builder.parsePassPipeline(Manager, Pipeline.ref()))
    Owner->Failure = toString(std::move(Problem));
  else if (M)
    Manager.run(*unwrap(M), Modules);
  if (Owner->Failure)
    Fail(FailContext, Text::of(*Owner->Failure));
}

static_assert(sizeof(PassPluginLibraryInfo) == LV_PLUGIN_INFO_WORDS * sizeof(void *),
              "build/llvm.rs misread PassPluginLibraryInfo");

void lv_shim_plugin_info(void *Out, const char *Version, void (*Register)(void *)) {
  auto *Info = new (Out) PassPluginLibraryInfo{};
  Info->APIVersion = LLVM_PLUGIN_API_VERSION;
  Info->PluginName = "LLVMVulkan";
  Info->PluginVersion = Version;
  Info->RegisterPassBuilderCallbacks = reinterpret_cast<void (*)(PassBuilder &)>(Register);
}

} // namespace lv
