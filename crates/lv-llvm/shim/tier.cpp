#include "tier.h"
#include "llvm-c/TargetMachine.h"
#include "llvm/ADT/FunctionExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace lv {
namespace {

using ClassToName = function_ref<StringRef(StringRef)>;

constexpr StringLiteral TierAttribute = "lv-tier";

bool lacksImmediate(const CallBase &Call, const InlineAsm &Assembly) {
  unsigned Operand = 0;
  for (const InlineAsm::ConstraintInfo &Constraint : Assembly.ParseConstraints()) {
    if (!Constraint.hasArg())
      continue;
    // Capital letters from I to P are each target's own ranges of immediates.
    auto IsImmediate = [](StringRef Code) { return Code.size() == 1 && StringRef("inIJKLMNOP").contains(Code[0]); };
    if (!isa<Constant>(Call.getArgOperand(Operand++)) && all_of(Constraint.Codes, IsImmediate))
      return true;
  }
  return false;
}

constexpr char Simplification[] = "LVStockSimplifyPass", Tagging[] = "LVTagPass", TagReading[] = "LVReadTagsPass",
               SelectorChoice[] = "LVSelectorPass";

/// A pass of ours that is never skipped, and prints as it was written.
template <const char *Class> struct Step : RequiredPass<Step<Class>> {
  using Body = unique_function<PreservedAnalyses(Module &, ModuleAnalysisManager &)>;
  Step(const Twine &Spelling, Body Run) : Spelling(Spelling.str()), Run(std::move(Run)) {}
  static StringRef name() { return Class; }
  void printPipeline(raw_ostream &Out, ClassToName) { Out << Spelling; }
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) { return Run(M, Analyses); }

  std::string Spelling;
  Body Run;
};

struct Conditional : RequiredPass<Conditional> {
  Conditional(std::shared_ptr<Host> Owner, StringRef Condition, ModulePassManager Passes)
      : Owner(std::move(Owner)), Condition(Condition), Passes(std::move(Passes)) {}
  static StringRef name() { return "LVConditionalPass"; }

  void printPipeline(raw_ostream &Out, ClassToName Names) {
    Out << "lv-when<" << Condition << ">(";
    Passes.printPipeline(Out, Names);
    Out << ')';
  }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) {
    bool Holds = Condition == "profile"    ? M.getProfileSummary(/*IsCS=*/false) != nullptr
                 : Condition == "unfolded" ? any_of(M, hasUnfoldedCall)
                                           : Condition == Owner->LinkTier;
    return Holds ? Passes.run(M, Analyses) : PreservedAnalyses::all();
  }

  std::shared_ptr<Host> Owner;
  std::string Condition;
  ModulePassManager Passes;
};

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
                  match(A, m_c_Add(m_Specific(B), m_Value())) || match(B, m_c_Add(m_Specific(A), m_Value())) ||
                  match(A, m_Not(m_Value())) || match(B, m_Not(m_Value()));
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

} // namespace

bool hasUnfoldedCall(const Function &F) {
  if (F.hasOptNone())
    return false;
  return any_of(instructions(F), [](const Instruction &I) {
    auto *Call = dyn_cast<CallBase>(&I);
    if (!Call)
      return false;
    if (auto *Assembly = dyn_cast<InlineAsm>(Call->getCalledOperand()))
      return lacksImmediate(*Call, *Assembly);
    const Function *Callee = Call->getCalledFunction();
    return Callee && !Callee->isIntrinsic() &&
           (Callee->hasFnAttribute("dontcall-error") || Callee->hasFnAttribute("dontcall-warn"));
  });
}

void addConditional(ModulePassManager &Manager, std::shared_ptr<Host> Owner, StringRef Condition,
                    ModulePassManager Passes) {
  Manager.addPass(Conditional(std::move(Owner), Condition, std::move(Passes)));
}

void addStockSimplification(ModulePassManager &Manager, FunctionPassManager Passes) {
  auto Run = [Passes = std::move(Passes)](Module &M, ModuleAnalysisManager &Analyses) mutable {
    auto &FunctionAnalyses = Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
    for (Function &F : M)
      if (hasUnfoldedCall(F))
        Passes.run(F, FunctionAnalyses);
    return PreservedAnalyses::none();
  };
  Manager.addPass(Step<Simplification>("lv-stock-simplify", std::move(Run)));
}

void addTagging(ModulePassManager &Manager, StringRef Tier) {
  Manager.addPass(Step<Tagging>("lv-tag<" + Tier + ">", [Tier = Tier.str()](Module &M, ModuleAnalysisManager &) {
    for (Function &F : M)
      if (!F.isDeclaration())
        F.addFnAttr(TierAttribute, Tier);
    return PreservedAnalyses::all();
  }));
}

void addTagReading(ModulePassManager &Manager, std::shared_ptr<Host> Owner) {
  Manager.addPass(Step<TagReading>("lv-read-tags", [Owner](Module &M, ModuleAnalysisManager &) {
    SmallSetVector<StringRef, 4> Distinct;
    for (Function &F : M)
      if (!F.isDeclarationForLinker())
        Distinct.insert(F.getFnAttribute(TierAttribute).getValueAsString());
    SmallVector<Text, 4> Tags(map_range(Distinct, Text::of));
    Owner->LinkTier = Owner->Rust.LinkTier(Owner->State, Tags.data(), Tags.size()).ref();
    return PreservedAnalyses::all();
  }));
}

void addSelectorChoice(ModulePassManager &Manager, TargetMachine *Machine) {
  Manager.addPass(Step<SelectorChoice>("lv-quick-selector", [Machine](Module &M, ModuleAnalysisManager &) {
    if (!Machine)
      return PreservedAnalyses::all();
    bool IsQuick = suitsQuickSelector(M);
    LLVMSetTargetMachineFastISel(reinterpret_cast<LLVMTargetMachineRef>(Machine), IsQuick);
    if (!IsQuick)
      return PreservedAnalyses::all();
    eraseLifetimeMarkers(M);
    spareHugeFunctions(M);
    return PreservedAnalyses::none();
  }));
}

} // namespace lv
