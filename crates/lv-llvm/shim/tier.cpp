#include "tier.h"
#include "tags.h"
#include "llvm/ADT/FunctionExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/SimplifyLibCalls.h"
#include <cmath>
#include <cstring>

using namespace llvm;

namespace lv {
namespace {

using ClassToName = function_ref<StringRef(StringRef)>;

FunctionAnalysisManager &functionAnalyses(Module &M, ModuleAnalysisManager &Analyses) {
  return Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
}

/// Without a machine to ask, any constraint may want an immediate.
bool lacksImmediate(const CallBase &Call, const InlineAsm &Assembly, const TargetMachine *Machine) {
  const TargetSubtargetInfo *Target = Machine ? Machine->getSubtargetImpl(*Call.getFunction()) : nullptr;
  const TargetLowering *Lowering = Target ? Target->getTargetLowering() : nullptr;
  auto WantsConstant = [&](StringRef Code) {
    auto Kind = Lowering ? Lowering->getConstraintType(Code) : TargetLowering::C_Immediate;
    // On every target, "X" takes anything.
    return Code != "X" && (Kind == TargetLowering::C_Immediate || Kind == TargetLowering::C_Other);
  };
  unsigned Operand = 0;
  for (const InlineAsm::ConstraintInfo &Constraint : Assembly.ParseConstraints())
    if (Constraint.hasArg() && !isa<Constant>(Call.getArgOperand(Operand++)) &&
        all_of(Constraint.Codes, WantsConstant))
      return true;
  return false;
}

constexpr char Simplification[] = "LVStockSimplifyPass", Tagging[] = "LVTagPass",
               TagReading[] = "LVReadTagsPass", SizeReading[] = "LVReadSizePass", Sharing[] = "LVSharePass";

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
    auto IsUnfolded = [&](const Function &F) { return hasUnfoldedCall(F, Owner->Machine); };
    auto IsChecked = [](const Function &F) {
      return F.isDeclaration() && F.getName().starts_with("__mem") && F.getName().ends_with("_chk");
    };
    bool Holds = Condition == "profile"     ? M.getProfileSummary(/*IsCS=*/false) != nullptr
                 : Condition == "unfolded"  ? any_of(M, IsUnfolded)
                 : Condition == "fortified" ? any_of(M, IsChecked)
                                            : Condition == Owner->ModuleTier;
    return Holds ? Passes.run(M, Analyses) : PreservedAnalyses::all();
  }

  std::shared_ptr<Host> Owner;
  std::string Condition;
  ModulePassManager Passes;
};

struct FollowUp : OptionalPass<FollowUp> {
  FollowUp(FunctionPassManager First, FunctionPassManager Rest) : First(std::move(First)), Rest(std::move(Rest)) {}
  static StringRef name() { return "LVFollowUpPass"; }

  void printPipeline(raw_ostream &Out, ClassToName Names) {
    First.printPipeline(Out << "lv-after(", Names);
    Rest.printPipeline(Out << ',', Names);
    Out << ')';
  }

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    PreservedAnalyses Preserved = First.run(F, Analyses);
    // A pass manager answers for all of a function's analyses, so only a module's tells of a change.
    if (!Preserved.allAnalysesInSetPreserved<AllAnalysesOn<Module>>())
      Preserved.intersect(Rest.run(F, Analyses));
    return Preserved;
  }

  FunctionPassManager First, Rest;
};

/// LLVM's knowledge of the C library, which no pass but `instcombine` applies, and of the constants that we lack.
struct LibraryCalls : OptionalPass<LibraryCalls> {
  static StringRef name() { return "LVStockLibCallsPass"; }
  void printPipeline(raw_ostream &Out, ClassToName) { Out << "lv-stock-libcalls"; }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) {
    for (Function &F : M) {
      SmallVector<WeakVH> Candidates;
      for (Instruction &I : instructions(F))
        if (isLibraryCall(I) || takesOnlyConstants(I))
          Candidates.emplace_back(&I);
      if (!Candidates.empty() && !F.hasOptNone())
        simplify(F, Candidates, functionAnalyses(M, Analyses).getResult<TargetLibraryAnalysis>(F));
    }
    return PreservedAnalyses::none();
  }

  static bool isLibraryCall(const Instruction &I) {
    auto *Call = dyn_cast<CallInst>(&I);
    const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    return Callee && Callee->isDeclaration() && !Call->isMustTailCall() && !Call->isNoTailCall() &&
           (!Callee->isIntrinsic() || Call->getType()->isFloatingPointTy());
  }

  static bool takesOnlyConstants(const Instruction &I) {
    return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, GetElementPtrInst, LoadInst, InsertElementInst,
               ExtractElementInst, ShuffleVectorInst>(I) &&
           all_of(I.operand_values(), IsaPred<Constant>);
  }

  /// LLVM evaluates no `logl`. libstdc++ takes two of constants for each random real number.
  static Constant *longLogarithm([[maybe_unused]] Instruction &I) {
#ifdef __x86_64__
    auto *Call = dyn_cast<IntrinsicInst>(&I);
    bool IsLogarithm = Call && Call->getIntrinsicID() == Intrinsic::log && Call->getType()->isX86_FP80Ty();
    auto *Operand = IsLogarithm && !Call->isStrictFP() ? dyn_cast<ConstantFP>(Call->getArgOperand(0)) : nullptr;
    if (Operand && Operand->getValue().isNormal() && !Operand->isNegative()) {
      long double Number = 0;
      uint64_t Words[2] = {};
      std::memcpy(&Number, Operand->getValue().bitcastToAPInt().getRawData(), 10);
      Number = std::log(Number);
      std::memcpy(Words, &Number, 10);
      return ConstantFP::get(I.getContext(), APFloat(APFloat::x87DoubleExtended(), APInt(80, Words)));
    }
#endif
    return nullptr;
  }

  /// Replaces I with a constant if it is one, and then what follows from that.
  static bool fold(Instruction &I, const TargetLibraryInfo &Library) {
    Constant *Result = ConstantFoldInstruction(&I, I.getDataLayout(), &Library);
    if (!Result && !(Result = longLogarithm(I)))
      return false;
    WeakVH Left(&I);
    replaceAndRecursivelySimplify(&I, Result, &Library);
    if (Left && isInstructionTriviallyDead(&I, &Library))
      I.eraseFromParent();
    return true;
  }

  static void simplify(Function &F, ArrayRef<WeakVH> Candidates, const TargetLibraryInfo &Library) {
    OptimizationRemarkEmitter Remarks(&F, /*BFI=*/nullptr);
    auto Replace = [](Instruction *Old, Value *New) { Old->replaceAllUsesWith(New); };
    auto Erase = [](Instruction *Old) { Old->eraseFromParent(); };
    LibCallSimplifier Simplifier(F.getDataLayout(), &Library, /*DT=*/nullptr, /*DC=*/nullptr, /*AC=*/nullptr,
                                 Remarks, /*BFI=*/nullptr, /*PSI=*/nullptr, Replace, Erase);
    bool HasFolded = false;
    for (Value *Handle : Candidates) {
      auto *I = cast_or_null<Instruction>(Handle);
      if (I && fold(*I, Library)) {
        HasFolded = true;
      } else if (auto *Call = dyn_cast_or_null<CallInst>(I)) {
        IRBuilder<> Builder(Call);
        if (Value *Simpler = Simplifier.optimizeCall(Call, Builder)) {
          // The call itself stands for "its users were rewritten, and are dead".
          if (!Call->use_empty())
            Call->replaceAllUsesWith(Simpler == Call ? PoisonValue::get(Call->getType()) : Simpler);
          Call->eraseFromParent();
          if (auto *Made = Simpler == Call ? nullptr : dyn_cast<Instruction>(Simpler))
            HasFolded |= fold(*Made, Library);
        }
      }
    }
    if (HasFolded)
      removeUnreachableBlocks(F);
  }
};

} // namespace

bool hasUnfoldedCall(const Function &F, const TargetMachine *Machine) {
  if (F.hasOptNone())
    return false;
  return any_of(instructions(F), [&](const Instruction &I) {
    auto *Call = dyn_cast<CallBase>(&I);
    if (!Call)
      return false;
    if (auto *Assembly = dyn_cast<InlineAsm>(Call->getCalledOperand()))
      return lacksImmediate(*Call, *Assembly, Machine);
    const Function *Callee = Call->getCalledFunction();
    return Callee && !Callee->isIntrinsic() &&
           (Callee->hasFnAttribute("dontcall-error") || Callee->hasFnAttribute("dontcall-warn"));
  });
}

void addConditional(ModulePassManager &Manager, std::shared_ptr<Host> Owner, StringRef Condition,
                    ModulePassManager Passes) {
  Manager.addPass(Conditional(std::move(Owner), Condition, std::move(Passes)));
}

void addFollowUp(FunctionPassManager &Manager, FunctionPassManager First, FunctionPassManager Rest) {
  Manager.addPass(FollowUp(std::move(First), std::move(Rest)));
}

void addStockSimplification(ModulePassManager &Manager, FunctionPassManager Passes,
                            const TargetMachine *Machine) {
  auto Run = [Machine, Passes = std::move(Passes)](Module &M, ModuleAnalysisManager &Analyses) mutable {
    for (Function &F : M)
      if (hasUnfoldedCall(F, Machine))
        Passes.run(F, functionAnalyses(M, Analyses));
    return PreservedAnalyses::none();
  };
  Manager.addPass(Step<Simplification>("lv-stock-simplify", std::move(Run)));
}

void addFrameKeeping(ModulePassManager &Manager) {
  static constexpr char FrameKeeping[] = "LVKeepFramesPass";
  Manager.addPass(Step<FrameKeeping>("lv-keep-frames", [](Module &M, ModuleAnalysisManager &) {
    for (Function &F : M)
      if (!F.isDeclaration() && !F.hasOptNone()) {
        F.addFnAttr("disable-tail-calls", "true");
        F.addFnAttr("no-trapping-math", "false");
      }
    return PreservedAnalyses::all();
  }));
}

void addSharing(ModulePassManager &Manager) {
  auto Synchronizes = [](const Instruction &I) {
    auto *Call = dyn_cast<CallBase>(&I);
    const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    return I.isAtomic() || (Callee && isOpenMPRoutine(Callee->getName()));
  };
  Manager.addPass(Step<Sharing>("lv-share", [Synchronizes](Module &M, ModuleAnalysisManager &) {
    if (!M.getModuleFlag("openmp"))
      return PreservedAnalyses::all();
    for (Function &F : M)
      if (!F.hasOptNone() && any_of(instructions(F), Synchronizes))
        for (Argument &Parameter : F.args())
          Parameter.removeAttr(Attribute::NoAlias);
    return PreservedAnalyses::none();
  }));
}

void addTagging(ModulePassManager &Manager, StringRef Tier) {
  Manager.addPass(
      Step<Tagging>("lv-tag<" + Tier + ">", [Tier = Tier.str()](Module &M, ModuleAnalysisManager &) {
        HasTagged = true;
        for (Function &F : M)
          if (!F.isDeclaration())
            F.addFnAttr(TierAttribute, Tier);
        return PreservedAnalyses::all();
      }));
}

void addTagReading(ModulePassManager &Manager, std::shared_ptr<Host> Owner) {
  Manager.addPass(Step<TagReading>("lv-read-tags", [Owner](Module &M, ModuleAnalysisManager &) {
    SmallSetVector<StringRef, 4> Distinct;
    for (Function &F : M) {
      StringRef Tag = F.getFnAttribute(TierAttribute).getValueAsString();
      // A body that ThinLTO imported would get this module's tier once it is inlined.
      if (!F.isDeclarationForLinker() || (!F.isDeclaration() && Tag == "off"))
        Distinct.insert(Tag);
    }
    SmallVector<Text, 4> Tags(map_range(Distinct, Text::of));
    Owner->ModuleTier = Owner->Rust.link_tier(Owner->State, spanOf(Tags)).ref();
    return PreservedAnalyses::all();
  }));
}

void addSizeReading(ModulePassManager &Manager, std::shared_ptr<Host> Owner) {
  Manager.addPass(Step<SizeReading>("lv-read-size", [Owner](Module &M, ModuleAnalysisManager &) {
    // A cold function is marked for size at any level, and a front end's own helpers may be at none.
    int Lead = 0;
    for (Function &F : M)
      if (!F.isDeclaration() && !F.hasOptNone())
        Lead += F.hasOptSize() ? !F.hasFnAttribute(Attribute::Cold) : -1;
    Owner->ModuleTier = Lead > 0 ? "off" : "release";
    return PreservedAnalyses::all();
  }));
}

void addLibraryCallSimplification(ModulePassManager &Manager) { Manager.addPass(LibraryCalls()); }

} // namespace lv
