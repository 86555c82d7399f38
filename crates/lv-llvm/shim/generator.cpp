// Lets our functions bypass LLVM's code generator, up to its last passes.
//
// Its passes visit the functions on the module's list. So one module pass has Rust generate what it can, and takes
// those functions off the list. Another puts them back, and then each gets its machine instructions.

#include "generator.h"
#include "tags.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

#if LV_HAS_GENERATOR
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/CodeGen/ExpandPostRAPseudos.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineOptimizationRemarkEmitter.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/PEI.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"
#endif

using namespace llvm;

namespace lv {

bool wantsRemarks(const char *Pass, LLVMContext &);

namespace machine {
namespace {

constexpr char PassName[] = "lv-generate";

struct Taken {
  RawCode View;
  std::unique_ptr<Code, void (*)(Code *)> Owner;
};

/// What the passes of one pipeline share.
struct Gate : Setting {
  Gate(TargetMachine &Machine, const Callbacks &Rust) : Setting(Machine), Rust(Rust) {}

  const Callbacks &Rust;
  DenseMap<const Function *, Taken> Functions;
  /// Through this list no callback runs, so a hidden function keeps its module and its name, as the verifier expects.
  simple_ilist<Function> Hidden;
  /// By hidden function: the one that it stood before.
  std::vector<Module::iterator> Places;
};

Gate &gateOf(Handle H) { return static_cast<Gate &>(*as<Setting>(H)); }

#if LV_HAS_GENERATOR

/// The options that are not at their defaults, and that one of the bypassed passes would heed.
SmallVector<Text> unusualOptions(const TargetMachine &Machine) {
  const TargetOptions &Options = Machine.Options;
  const std::pair<bool, StringRef> Listed[] = {
      {Options.TrapUnreachable, "trap-unreachable"},
      {Options.TrapUnreachable && !Options.NoTrapAfterNoreturn, "trap-after-noreturn"},
      {Machine.getCodeModel() != CodeModel::Small, "code-model"},
      {Options.GuaranteedTailCallOpt, "tailcallopt"},
      {Options.EnableIPRA, "enable-ipra"},
      {Options.EnableGlobalISel, "global-isel"},
      {Options.EnableMachineFunctionSplitter, "split-machine-functions"},
      {Options.EnableStaticDataPartitioning, "partition-static-data-sections"},
      {Options.BBAddrMap, "basic-block-address-map"},
      {Options.BBSections != BasicBlockSection::None, "basic-block-sections"},
      {Options.Hotpatch, "hotpatch"},
      {Options.JMCInstrument, "enable-jmc-instrument"},
      {Options.LoopAlignment != 0, "align-loops"},
      {!is_contained({ExceptionHandling::None, ExceptionHandling::DwarfCFI}, Options.ExceptionModel), "exception-model"},
#if LLVM_VERSION_MAJOR >= 22
      {Options.EmitCallGraphSection, "call-graph-section"},
#endif
  };
  SmallVector<Text> Found;
  for (auto [IsSet, Name] : Listed)
    if (IsSet)
      Found.push_back(Text::of(Name));
  for (const auto &Entry : cl::getRegisteredOptions())
    if (StringRef Name = Entry.second->ArgStr; Entry.second->getNumOccurrences() != 0 &&
                                               (Name.starts_with("x86-") || Name.starts_with("align-") ||
                                                Name == "enable-machine-outliner" || Name == "enable-implicit-null-checks"))
      Found.push_back(Text::of(Name));
  // The options lie in a hash table.
  sort(Found, [](Text A, Text B) { return A.ref() < B.ref(); });
  return Found;
}

/// A function is as hot as its entry or its most frequent edge.
Heat heatOf(const Function &F, const ProfileSummaryInfo &Profile) {
  if (F.hasFnAttribute(Attribute::Hot) || F.hasFnAttribute(Attribute::Cold))
    return F.hasFnAttribute(Attribute::Hot) ? Heat::Hot : Heat::Cold;
  auto Entries = Profile.hasProfileSummary() ? F.getEntryCount() : std::nullopt;
  if (!Entries)
    return Heat::Unknown;
#if LLVM_VERSION_MAJOR >= 23
  uint64_t Most = *Entries;
#else
  uint64_t Most = Entries->getCount();
#endif
  for (const BasicBlock &B : F)
    if (uint64_t Total; Most != 0 && extractProfTotalWeight(B.back(), Total))
      Most = std::max(Most, Total);
  return Profile.isHotCount(Most) ? Heat::Hot : Profile.isColdCount(Most) ? Heat::Cold : Heat::Unknown;
}

void take(Gate &G, Module &M) {
  G.M = &M;
  ProfileSummaryInfo Profile(M);
  SmallVector<RawDefinition, 0> Functions;
  for (Function &F : M)
    if (!F.isDeclarationForLinker())
      Functions.push_back({handleOf(&F), handleOf(F.getAttributes().getRawPointer()),
                           Text::of(F.getFnAttribute(TierAttribute).getValueAsString()), F.getCallingConv(),
                           F.hasGC() || F.hasMetadata(LLVMContext::MD_pcsections), heatOf(F, Profile)});
  SmallVector<Module::ModuleFlagEntry> Entries;
  M.getModuleFlagsMetadata(Entries);
  SmallVector<RawAttribute> Flags;
  for (const Module::ModuleFlagEntry &Entry : Entries) {
    auto *Number = mdconst::dyn_extract_or_null<ConstantInt>(Entry.Val);
    Flags.push_back({Text::of(Entry.Key->getString()), Text::of(""), Number ? Number->getLimitedValue() : 0, 0, 0});
  }
  SmallVector<Text> Options = unusualOptions(G.Machine);
  RawModule Raw = {handleOf(static_cast<Setting *>(&G)),
                   Text::of(M.getModuleIdentifier()),
                   spanOf(Functions),
                   spanOf(Flags),
                   spanOf(Options),
                   Text::of(G.Machine.getTargetFeatureString()),
                   G.Machine.isPositionIndependent()};
  G.Rust.generate(&Raw);
  G.Protected.clear();
  // One of the bypassed passes would group the functions so.
  for (const RawDefinition &Listed : Functions)
    if (auto *F = as<Function>(Listed.handle); G.Functions.contains(F) && Listed.heat != Heat::Unknown)
      (void)F->setSectionPrefix(Listed.heat == Heat::Hot ? "hot" : "unlikely");
}

/// Being a module pass, it splits LLVM's pipeline.
template <bool Hides> struct Curtain : ModulePass {
  static inline char ID;
  explicit Curtain(std::shared_ptr<Gate> Shared) : ModulePass(ID), Shared(std::move(Shared)) {}
  StringRef getPassName() const override { return Hides ? PassName : "lv-generate: restore functions"; }
  void getAnalysisUsage(AnalysisUsage &Use) const override { Use.setPreservesAll(); }

  bool runOnModule(Module &M) override {
    if (Hides && !M.getContext().getDiagHandlerPtr()->HasErrors)
      take(*Shared, M);
    for (; !Hides && !Shared->Places.empty(); Shared->Places.pop_back())
      Shared->Hidden.splice(Shared->Places.back(), Shared->Hidden, std::prev(Shared->Hidden.end()));
    return !Shared->Functions.empty();
  }

  std::shared_ptr<Gate> Shared;
};

struct Handover : MachineFunctionPass {
  static inline char ID;
  explicit Handover(std::shared_ptr<Gate> Shared) : MachineFunctionPass(ID), Shared(std::move(Shared)) {
    Analyses.registerPass([] { return PassInstrumentationAnalysis(); });
    Analyses.registerPass([] { return MachineOptimizationRemarkEmitterAnalysis(); });
  }
  StringRef getPassName() const override { return "lv-generate: machine instructions and frames"; }

  bool runOnMachineFunction(MachineFunction &MF) override {
    auto Found = Shared->Functions.find(&MF.getFunction());
    if (Found == Shared->Functions.end())
      return MF.empty() && startThunk(MF);
    const RawCode &View = Found->second.View;
    build(MF, View, Shared->Rust);
    addFrame(MF);
    if (View.frame.marks_entry)
      markEntry(MF);
    // The blocks have no lists of live registers. Our own checker has followed the values.
    MF.getRegInfo().invalidateLiveness();
    if (View.is_verified)
      MF.verify(nullptr, PassName, &errs());
    Shared->Functions.erase(Found);
    return true;
  }

  /// A later pass adds thunks to the module, and counts on the passes before our last curtain to give each a block.
  static bool startThunk(MachineFunction &MF) {
    MF.push_back(MF.CreateMachineBasicBlock(&MF.getFunction().front()));
    MF.getProperties().set(MachineFunctionProperties::Property::NoPHIs);
    MF.getRegInfo().leaveSSA();
    MF.getRegInfo().freezeReservedRegs();
    return true;
  }

  /// The old pass manager has no way to run a pass on some functions only, so this is the new one's.
  void addFrame(MachineFunction &MF) {
    LLVMContext &Context = MF.getFunction().getContext();
    bool WantsHotness = Context.getDiagnosticsHotnessRequested();
    Context.setDiagnosticsHotnessRequested(false);
    PrologEpilogInserterPass().run(MF, Analyses);
    // A loop that probes the stack starts with a copy.
    ExpandPostRAPseudosPass().run(MF, Analyses);
    Context.setDiagnosticsHotnessRequested(WantsHotness);
    Analyses.clear();
  }

  std::shared_ptr<Gate> Shared;
  MachineFunctionAnalysisManager Analyses;
};

void join(const Callbacks &Rust, TargetMachine &Machine, TargetPassConfig &Config) {
  const Triple &Target = Machine.getTargetTriple();
  bool IsOurs = Target.getArch() == Triple::x86_64 && Target.isOSLinux() && Target.isOSBinFormatELF() && !Target.isX32();
  if (!IsOurs || TargetPassConfig::hasLimitedCodeGenPipeline() || !Rust.is_wanted(HasTagged))
    return;
  auto Shared = std::make_shared<Gate>(Machine, Rust);
  // It lowers what no generator takes, such as `llvm.objectsize`.
  std::unique_ptr<Pass> Lowering(createPreISelIntrinsicLoweringPass());
  Config.insertPass(Lowering->getPassID(), new Curtain<true>(Shared));
  Config.insertPass(&LiveDebugValuesID, new Curtain<false>(Shared));
  Config.insertPass(&LiveDebugValuesID, new Handover(Shared));
}

#endif

} // namespace

void lv_machine_register([[maybe_unused]] const Callbacks *Rust) {
#if LV_HAS_GENERATOR
  static RegisterTargetPassConfigCallback Hook(
      [Rust](TargetMachine &Machine, PassManagerBase &, TargetPassConfig *Config) { join(*Rust, Machine, *Config); });
#endif
}

void lv_machine_take(Handle Self, Handle Subject, const RawCode *View, Code *Owner) {
  Gate &G = gateOf(Self);
  Function *F = as<Function>(Subject);
  G.Functions.try_emplace(F, Taken{*View, {Owner, G.Rust.drop_code}});
  G.Places.push_back(std::next(F->getIterator()));
  G.Hidden.splice(G.Hidden.end(), G.Hidden, F->getIterator());
}

void lv_machine_leave(Handle, Handle Subject, Text Reason) {
  Function *F = as<Function>(Subject);
  if (!wantsRemarks(PassName, F->getContext()))
    return;
  OptimizationRemarkMissed Remark(PassName, "Left", F->getSubprogram(), &F->getEntryBlock());
  Remark << "left " << DiagnosticInfoOptimizationBase::Argument("Function", F) << " to LLVM's code generator: it has "
         << DiagnosticInfoOptimizationBase::Argument("Reason", Reason.ref());
  F->getContext().diagnose(Remark);
}

void lv_machine_fail(Handle Self, Text Message) {
  gateOf(Self).M->getContext().diagnose(DiagnosticInfoInlineAsm(/*LocCookie=*/0, "LLVMVulkan: " + Message.ref()));
}

bool lv_machine_has(Handle Self, Handle Subject, Text Features) {
  return gateOf(Self).Machine.getSubtargetImpl(*as<Function>(Subject))->checkFeatures(Features.ref());
}

bool lv_machine_protects(Handle Self, Handle Subject) {
  return SSPLayoutAnalysis::requiresStackProtector(as<Function>(Subject), &gateOf(Self).Protected);
}

bool lv_machine_is_called_indirectly(Handle Subject) {
  return !as<Function>(Subject)->hasLocalLinkage() || as<Function>(Subject)->hasAddressTaken();
}

} // namespace machine
} // namespace lv
