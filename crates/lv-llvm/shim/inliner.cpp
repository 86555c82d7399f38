// Reads and edits for the inliner's policy. src/inliner.rs is the other half.
//
// What may be inlined, and the inlining itself, remain LLVM's business.

#include "inliner.h"
#include "classes.h"
#include "outline.h"
#include "tier.h"
#include "shared.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/Support/ModRef.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace lv {

enum class Heat : uint8_t { Dying, Cold, Ordinary, InLoop, Hot };

struct CallSite {
  CallBase *Call;
  Function *Callee;
  Heat Warmth;
  bool IsMandatory;
};
LV_ASSERT_LAYOUT(CallSite, 24, IsMandatory, 17);

struct Measures {
  uint64_t Instructions, Operands, DebugRecords, FrameBytes, MostCalleeFrameBytes;
  bool CanBeInlined, CanBeAnnotated, HasUnfoldedCall, IsHinted, IsForSize, IsForLeastSize;
};
LV_ASSERT_LAYOUT(Measures, 48, IsForLeastSize, 45);

enum class Callers : uint8_t { None, OneOfALocal, OneOfACopy, Many };

/// One run of the pass.
struct Inlining {
  Module &M;
  Host &Owner;
  FunctionAnalysisManager &Analyses;
  ProfileSummaryInfo *Profile;
  Sequence &Cleanup;
  bool Changed = false;

  // What Rust borrows until its next call.
  SmallVector<Function *, 0> Functions{};
  SmallVector<CallSite, 0> Sites{};
  SmallVector<outline::Operand, 0> Arguments{};
  outline::Outline Body{};

  /// For each type tag, the one that a copy of its access may have.
  DenseMap<MDNode *, MDNode *> LastingTags{};

  BlockFrequencyInfo *frequencies(Function &F) {
    return Profile ? &Analyses.getResult<BlockFrequencyAnalysis>(F) : nullptr;
  }
};

namespace {

bool isOptimizable(const Function &F) { return !F.empty() && !F.hasOptNone(); }

/// Marks, by number, the blocks that run without an exception and without an edge of negligible weight.
SmallVector<bool, 64> warmBlocks(Function &F) {
  SmallVector<bool, 64> IsWarm(F.getMaxBlockNumber());
  SmallVector<BasicBlock *> Pending{&F.getEntryBlock()};
  while (!Pending.empty()) {
    BasicBlock *Block = Pending.pop_back_val();
    if (Block->isEHPad() || std::exchange(IsWarm[Block->getNumber()], true))
      continue;
    SmallVector<uint32_t> Weights;
    uint64_t Heaviest = extractBranchWeights(Block->back(), Weights) ? *max_element(Weights) : 0;
    for (auto [K, Next] : enumerate(successors(Block)))
      if (K >= Weights.size() || 1000 * uint64_t(Weights[K]) >= Heaviest)
        Pending.push_back(Next);
  }
  return IsWarm;
}

/// The refusals that LLVM's inliner makes while it works out a cost, beyond those of `isInlineViable`.
bool forbidsInlining(const Instruction &I) {
  if (auto *Call = dyn_cast<CallBase>(&I))
    return Call->cannotDuplicate() || Call->hasFnAttr(Attribute::ReturnsTwice);
  auto *Slot = dyn_cast<AllocaInst>(&I);
  return Slot && !Slot->isStaticAlloca();
}

/// Inlines a call with type tags that stay true when the body runs twice in one call of its new function.
bool inlineWithLastingTags(Inlining &Run, CallBase &Call, InlineFunctionInfo &Info) {
  SmallVector<std::pair<Instruction *, MDNode *>> Widened;
  for (Instruction &I : instructions(*Call.getCalledFunction())) {
    MDNode *Tag = I.getMetadata(LLVMContext::MD_tbaa);
    if (!Tag)
      continue;
    auto [Entry, IsNew] = Run.LastingTags.try_emplace(Tag, Tag);
    if (MDNode *Type = IsNew ? lastingType(*Tag) : nullptr)
      Entry->second = MDBuilder(I.getContext()).createTBAAStructTagNode(Type, Type, 0);
    if (Entry->second != Tag) {
      I.setMetadata(LLVMContext::MD_tbaa, Entry->second);
      Widened.push_back({&I, Tag});
    }
  }
  bool IsDone = InlineFunction(Call, Info, /*MergeAttributes=*/true).isSuccess();
  for (auto [I, Tag] : Widened)
    I->setMetadata(LLVMContext::MD_tbaa, Tag);
  return IsDone;
}

struct InlinePass : OptionalPass<InlinePass> {
  InlinePass(std::shared_ptr<Host> Owner, bool ForRelease, Sequence Cleanup)
      : Owner(std::move(Owner)), ForRelease(ForRelease), Cleanup(std::move(Cleanup)) {}
  static StringRef name() { return Inliner.Class; }

  void printPipeline(raw_ostream &Out, function_ref<StringRef(StringRef)>) {
    Out << Inliner.Name << (ForRelease ? "<release>" : "");
    Cleanup.print(Out);
  }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) {
    if (Owner->hasFailed(M))
      return PreservedAnalyses::all();
    auto &Profile = Analyses.getResult<ProfileSummaryAnalysis>(M);
    Profile.refresh();
    Inlining Run{M, *Owner, Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager(),
                 Profile.hasProfileSummary() ? &Profile : nullptr, Cleanup};
    if (StringRef Failure = Owner->Rust.Inline(Owner->State, &Run, ForRelease).ref(); !Failure.empty())
      Owner->fail(M, Failure);
    return Run.Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }

  std::shared_ptr<Host> Owner;
  bool ForRelease;
  Sequence Cleanup;
};

} // namespace

void addInliner(ModulePassManager &Manager, std::shared_ptr<Host> Owner, bool ForRelease, Sequence Cleanup) {
  Manager.addPass(InlinePass(std::move(Owner), ForRelease, std::move(Cleanup)));
}

extern "C" {

void lv_inliner_functions(Inlining *Run, Span<Function *> *Out) {
  Run->Functions.clear();
  for (Function &F : make_filter_range(Run->M, isOptimizable))
    Run->Functions.push_back(&F);
  *Out = spanOf(Run->Functions);
}

void lv_inliner_callers(Inlining *Run, Function *F, Span<Function *> *Out) {
  Run->Functions.clear();
  for (Use &U : F->uses())
    if (auto *Call = dyn_cast<CallBase>(U.getUser()); Call && Call->isCallee(&U))
      Run->Functions.push_back(Call->getFunction());
  *Out = spanOf(Run->Functions);
}

Callers lv_inliner_count_callers(const Function *F) {
  return F->use_empty()            ? Callers::None
         : !F->hasOneUse()         ? Callers::Many
         : F->hasLocalLinkage()    ? Callers::OneOfALocal
         : F->hasLinkOnceLinkage() ? Callers::OneOfACopy
                                   : Callers::Many;
}

void lv_inliner_calls(Inlining *Run, Function *F, Span<CallSite> *Out) {
  Run->Sites.clear();
  SmallVector<bool, 64> IsWarm = warmBlocks(*F);
  BlockFrequencyInfo *Frequencies = Run->frequencies(*F);
  for (auto Component = scc_begin(F); !Component.isAtEnd(); ++Component) {
    Heat Usual = Component.hasCycle() ? Heat::InLoop : Heat::Ordinary;
    for (BasicBlock *Block : *Component)
      // Last first: inlining splits the call's block, and moves all that follows the call.
      for (Instruction &I : reverse(*Block)) {
        auto *Call = dyn_cast<CallBase>(&I);
        Function *Callee = Call ? Call->getCalledFunction() : nullptr;
        if (!Callee || !isOptimizable(*Callee))
          continue;
        auto *Invoke = dyn_cast<InvokeInst>(Call);
        Heat Warmth = Usual;
        if (isa<UnreachableInst>(Invoke ? Invoke->getNormalDest()->back() : Block->back()) &&
            Call->doesNotReturn())
          Warmth = Heat::Dying;
        else if (Frequencies && Run->Profile->isHotCallSite(*Call, Frequencies))
          Warmth = Heat::Hot;
        else if (!IsWarm[Block->getNumber()] || Call->hasFnAttr(Attribute::Cold) ||
                 isa<UnreachableInst>(Block->back()) ||
                 (Frequencies && Run->Profile->isColdCallSite(*Call, Frequencies)))
          Warmth = Heat::Cold;
        Run->Sites.push_back({Call, Callee, Warmth, Call->hasFnAttr(Attribute::AlwaysInline)});
      }
  }
  *Out = spanOf(Run->Sites);
}

void lv_inliner_arguments(Inlining *Run, const CallBase *Call, Span<outline::Operand> *Out) {
  Run->Arguments.clear();
  for (const Value *Argument : Call->args())
    Run->Arguments.push_back(outline::readArgument(*Argument));
  *Out = spanOf(Run->Arguments);
}

void lv_inliner_measure(Inlining *Run, Function *F, Measures *Out) {
  *Out = {};
  bool IsForbidden = F->hasFnAttribute(Attribute::NoInline) || F->hasFnAttribute(Attribute::Naked);
  bool HasOddParameter = false;
  auto AddToFrame = [&](uint64_t Bytes) { Out->FrameBytes = SaturatingAdd(Out->FrameBytes, Bytes); };
  // Inlining copies such an argument into the caller's frame.
  for (Argument &Parameter : F->args()) {
    AddToFrame(Parameter.hasByValAttr() ? Parameter.getPassPointeeByValueCopySize(F->getDataLayout()) : 0);
    HasOddParameter |= Parameter.hasInAllocaAttr() || Parameter.hasPreallocatedAttr();
  }
  for (Instruction &I : instructions(*F)) {
    ++Out->Instructions;
    Out->Operands += I.getNumOperands();
    if (I.hasDbgRecords())
      Out->DebugRecords += range_size(I.getDbgRecordRange());
    IsForbidden = IsForbidden || forbidsInlining(I);
    if (auto *Slot = dyn_cast<AllocaInst>(&I))
      AddToFrame(
          Slot->getAllocationSize(F->getDataLayout()).value_or(TypeSize::getZero()).getKnownMinValue());
  }
  Out->MostCalleeFrameBytes =
      F->getFnAttributeAsParsedInteger(InlineConstants::MaxInlineStackSizeAttributeName, ~0ULL);
  Out->CanBeInlined = !IsForbidden && isInlineViable(*F).isSuccess();
  // Only the body that will run says anything about a call.
  Out->CanBeAnnotated = F->hasExactDefinition() && !F->isPresplitCoroutine() && !HasOddParameter &&
                        !F->hasFnAttribute(Attribute::Naked) && !F->hasFnAttribute("noipa");
  Out->HasUnfoldedCall = hasUnfoldedCall(*F, Run->Owner.Machine);
  Out->IsHinted = F->hasFnAttribute(Attribute::InlineHint);
  Out->IsForSize = F->hasOptSize();
  Out->IsForLeastSize = F->hasMinSize();
}

struct RawOutline {
  Span<outline::Step> Steps;
  Span<outline::Operand> Operands;
  Span<outline::Block> Blocks;
  Span<outline::Edge> Edges;
  size_t Parameters;
};
LV_ASSERT_LAYOUT(RawOutline, 72, Parameters, 64);

void lv_inliner_outline(Inlining *Run, Function *F, RawOutline *Out) {
  Run->Body.read(*F);
  *Out = {spanOf(Run->Body.Steps), spanOf(Run->Body.Operands), spanOf(Run->Body.Blocks),
          spanOf(Run->Body.Edges), F->arg_size()};
}

bool lv_inliner_inline(Inlining *Run, CallBase *Call) {
  Function &Caller = *Call->getFunction(), &Callee = *Call->getCalledFunction();
  auto Libraries = [&](Function &F) -> const TargetLibraryInfo & {
    return Run->Analyses.getResult<TargetLibraryAnalysis>(F);
  };
  std::optional<InlineResult> Verdict = getAttributeBasedInliningDecision(
      *Call, &Callee, Run->Analyses.getResult<TargetIRAnalysis>(Callee), Libraries);
  if (Verdict && !Verdict->isSuccess())
    return false;
  // LLVM 22 narrows these by one returned call's own, and then gives the result to the next such call.
  for (Attribute::AttrKind Kind : {Attribute::Range, Attribute::NoFPClass})
    if (Call->getAttributes().hasRetAttr(Kind)) {
      Call->removeRetAttr(Kind);
      Run->Changed = true;
    }
  DebugLoc Where = Call->getDebugLoc();
  BasicBlock *Block = Call->getParent();
  InlineFunctionInfo Info(nullptr, Run->Profile, Run->frequencies(Caller), Run->frequencies(Callee));
  if (!inlineWithLastingTags(*Run, *Call, Info))
    return false;
  if (wantsRemarks(Inliner.Name, Caller.getContext())) {
    using Argument = DiagnosticInfoOptimizationBase::Argument;
    OptimizationRemark Remark(Inliner.Name, "Inlined", Where, Block);
    Remark << "inlined " << Argument("Callee", &Callee) << " into " << Argument("Caller", &Caller);
    Caller.getContext().diagnose(Remark);
  }
  return Run->Changed = true;
}

bool lv_inliner_erase_if_unused(Inlining *Run, Function *F) {
  if (!F->use_empty() ||
      !(F->hasLocalLinkage() || F->hasLinkOnceLinkage() || F->hasAvailableExternallyLinkage()))
    return false;
  // The members of a comdat stay or go together.
  if (F->hasComdat() && F->getComdat()->getUsers().size() > 1)
    return false;
  Run->Analyses.clear(*F, F->getName());
  F->eraseFromParent();
  return true;
}

void lv_inliner_drop_inlined_variables(Inlining *Run, Function *F) {
  for (Instruction &I : instructions(*F))
    for (DbgRecord &Record : make_early_inc_range(I.getDbgRecordRange()))
      if (Record.getDebugLoc().getInlinedAt())
        Record.eraseFromParent();
  Run->Changed = true;
}

bool lv_inliner_clean(Inlining *Run, Function *const *Data, size_t Count) {
  ArrayRef<Function *> Functions(Data, Count);
  for (Function *F : Functions) {
    Run->Analyses.invalidate(*F, PreservedAnalyses::none());
    // This cache outlives invalidation, and has not heard of the inlined assumptions.
    if (auto *Assumptions = Run->Analyses.getCachedResult<AssumptionAnalysis>(*F))
      Assumptions->clear();
  }
  Run->Cleanup.run(Run->M, Functions, Run->Analyses);
  return !Run->Owner.hasFailed(Run->M);
}

/// Adds what `Effects`, and for each parameter `OnParameters`, rule out. Nothing is ever weakened.
void lv_inliner_annotate(Inlining *Run, Function *F, uint8_t Effects, const uint8_t *OnParameters) {
  using namespace outline;
  auto Access = [](unsigned Bits) {
    return (Bits & Reads ? ModRefInfo::Ref : ModRefInfo::NoModRef) |
           (Bits & Writes ? ModRefInfo::Mod : ModRefInfo::NoModRef);
  };
  AttributeList Before = F->getAttributes();
  MemoryEffects Memory =
      MemoryEffects(Access(Effects)).getWithModRef(IRMemLocation::InaccessibleMem, Access(Effects >> 2));
  for (Argument &Parameter : F->args()) {
    uint8_t Own = OnParameters[Parameter.getArgNo()];
    Memory |= MemoryEffects::argMemOnly(Access(Own));
    if (!Parameter.getType()->isPointerTy() || Own & Captures)
      continue;
#if LLVM_VERSION_MAJOR >= 21
    Parameter.addAttr(Attribute::getWithCaptureInfo(F->getContext(), CaptureInfo::none()));
#else
    Parameter.addAttr(Attribute::NoCapture);
#endif
    if (!(Own & Writes) && !Parameter.hasAttribute(Attribute::WriteOnly) &&
        !Parameter.hasAttribute(Attribute::ReadNone) && !Parameter.hasAttribute(Attribute::Writable))
      Parameter.addAttr(Attribute::ReadOnly);
  }
  Memory &= F->getMemoryEffects();
  if (Memory != F->getMemoryEffects()) {
    F->setMemoryEffects(Memory);
    // The verifier refuses the two together.
    if (!isModSet(Memory.getModRef(IRMemLocation::ArgMem)))
      for (Argument &Parameter : F->args())
        Parameter.removeAttr(Attribute::Writable);
  }
  if (!(Effects & MayUnwind))
    F->setDoesNotThrow();
  if (!(Effects & MayNotReturn) || (F->mustProgress() && Memory.onlyReadsMemory()))
    F->setWillReturn();
  Run->Changed |= F->getAttributes() != Before;
}

} // extern "C"

} // namespace lv
