// Changes what instructions and functions promise.

#include "export.h"

#include "llvm/ADT/SmallSet.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/ModRef.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace lv {

namespace {

void dropParameterAttributes(CallBase &Call) {
  for (unsigned K : {0, 1})
    Call.setAttributes(Call.getAttributes().removeParamAttributes(Call.getContext(), K));
}

/// Leaves on Leader only the flags, metadata and attributes that Follower has too.
void intersect(Instruction &Leader, const Instruction &Follower) {
  Leader.andIRFlags(&Follower);
  if (Leader.hasMetadataOtherThanDebugLoc())
    combineMetadataForCSE(&Leader, &Follower, /*DoesKMove=*/false);
  auto *Call = dyn_cast<CallBase>(&Leader);
  if (!Call || !isa<CallBase>(Follower))
    return;
  // Calls with attributes that cannot be dropped are equal only if all their attributes are.
  Call->tryIntersectAttributes(cast<CallBase>(&Follower));
  // That goes by position, and the operands may be swapped.
  if (Call->isCommutative() &&
      Call->getAttributes().getParamAttrs(0) != Call->getAttributes().getParamAttrs(1))
    dropParameterAttributes(*Call);
}

void intersectAll(Instruction &Leader, MergeId Root, Span<Merge> Merges) {
  // Copies of one instruction share their merges, and may then be merged themselves.
  SmallDenseSet<MergeId, 8> Seen;
  for (SmallVector<MergeId, 8> Pending{Root}; !Pending.empty();)
    if (MergeId Id = Pending.pop_back_val(); Id != NoIndex && Seen.insert(Id).second) {
      const Merge &M = Merges.Data[Id];
      intersect(Leader, *as<Instruction>(M.instruction));
      Pending.append({M.absorbed, M.earlier});
    }
}

void strip(Instruction &I) {
  I.dropPoisonGeneratingAnnotations();
  I.dropUBImplyingAttrsAndMetadata();
  I.dropUnknownNonDebugMetadata();
  if (isa<FPMathOperator>(I))
    I.copyFastMathFlags(FastMathFlags());
  if (auto *Call = dyn_cast<IntrinsicInst>(&I))
    Call->setAttributes(AttributeList::get(I.getContext(), Call->getAttributes().getFnAttrs(), {}, {}));
}

/// What was promised about the old address goes, and what was promised about the value stays.
void redirect(Instruction &I) {
  I.dropUnknownNonDebugMetadata({LLVMContext::MD_range, LLVMContext::MD_nonnull, LLVMContext::MD_noundef,
                                 LLVMContext::MD_align, LLVMContext::MD_nosanitize});
  if (auto *Fill = dyn_cast<MemIntrinsic>(&I)) {
    dropParameterAttributes(*Fill);
    // `tail` promises that it touches no alloca.
    Fill->setTailCall(false);
  }
}

void setAlignments(Instruction &I, const Origin &From) {
  Align Own(uint64_t(1) << From.alignment), Source(uint64_t(1) << From.source_alignment);
  if (auto *Load = dyn_cast<LoadInst>(&I))
    Load->setAlignment(Own);
  if (auto *Store = dyn_cast<StoreInst>(&I))
    Store->setAlignment(Own);
  if (auto *Fill = dyn_cast<MemIntrinsic>(&I))
    Fill->setDestAlignment(Own);
  if (auto *Copy = dyn_cast<MemTransferInst>(&I))
    Copy->setSourceAlignment(Source);
}

ModRefInfo accessOf(CallTraits Does, CallTraits Reads, CallTraits Writes) {
  return (Does & Reads ? ModRefInfo::Ref : ModRefInfo::NoModRef) |
         (Does & Writes ? ModRefInfo::Mod : ModRefInfo::NoModRef);
}

MemoryEffects memoryOf(CallTraits Does) {
  return MemoryEffects(accessOf(Does, CallTraits_READS_OTHER, CallTraits_WRITES_OTHER))
             .getWithModRef(IRMemLocation::InaccessibleMem,
                            accessOf(Does, CallTraits_READS_HIDDEN, CallTraits_WRITES_HIDDEN)) |
         MemoryEffects::argMemOnly(accessOf(Does, CallTraits_READS_ARGUMENTS, CallTraits_WRITES_ARGUMENTS));
}

/// The attributes of a pointer parameter, with what Inferred says about number K.
AttributeSet withInferred(AttributeSet Own, const Effects &Inferred, unsigned K, LLVMContext &Context) {
  if (K >= 32 || !(Inferred.uncaptured >> K & 1))
    return Own;
  AttrBuilder Added(Context, Own);
#if LLVM_VERSION_MAJOR >= 21
  Added.addCapturesAttr(CaptureInfo::none());
#else
  Added.addAttribute(Attribute::NoCapture);
#endif
  if (Inferred.unwritten >> K & 1 && !Own.hasAttribute(Attribute::WriteOnly) &&
      !Own.hasAttribute(Attribute::ReadNone) && !Own.hasAttribute(Attribute::Writable))
    Added.addAttribute(Attribute::ReadOnly);
  return AttributeSet::get(Context, Added);
}

/// Adds what Inferred rules out. Nothing is ever weakened.
void addInferred(llvm::Function &F, const Effects &Inferred) {
  LLVMContext &Context = F.getContext();
  AttributeList Before = F.getAttributes();
  AttrBuilder Own(Context, Before.getFnAttrs());
  MemoryEffects Memory = memoryOf(Inferred.traits) & F.getMemoryEffects();
  if (Memory != F.getMemoryEffects())
    Own.addMemoryAttr(Memory);
  if (!(Inferred.traits & CallTraits_UNWINDS))
    Own.addAttribute(Attribute::NoUnwind);
  if (!(Inferred.traits & CallTraits_MAY_NOT_RETURN) || (F.mustProgress() && Memory.onlyReadsMemory()))
    Own.addAttribute(Attribute::WillReturn);
  SmallVector<AttributeSet, 8> Parameters;
  for (auto [K, T] : enumerate(F.getFunctionType()->params())) {
    AttributeSet Set = Before.getParamAttrs(K);
    Set = T->isPointerTy() ? withInferred(Set, Inferred, K, Context) : Set;
    // The verifier refuses the two together.
    if (!isModSet(Memory.getModRef(IRMemLocation::ArgMem)))
      Set = Set.removeAttribute(Context, Attribute::Writable);
    Parameters.push_back(Set);
  }
  F.setAttributes(
      AttributeList::get(Context, AttributeSet::get(Context, Own), Before.getRetAttrs(), Parameters));
}

void setFlags(Instruction &I, Traits Flags) {
  if (auto *GEP = dyn_cast<GetElementPtrInst>(&I)) {
    auto If = [&](Traits Flag, GEPNoWrapFlags Set) { return Flags & Flag ? Set : GEPNoWrapFlags::none(); };
    GEP->setNoWrapFlags(If(Traits_INBOUNDS, GEPNoWrapFlags::inBounds()) |
                        If(Traits_NSW, GEPNoWrapFlags::noUnsignedSignedWrap()) |
                        If(Traits_NUW, GEPNoWrapFlags::noUnsignedWrap()));
  } else if (isa<OverflowingBinaryOperator, TruncInst>(I)) {
    I.setHasNoUnsignedWrap(Flags & Traits_NUW);
    I.setHasNoSignedWrap(Flags & Traits_NSW);
  } else if (isa<PossiblyExactOperator>(I)) {
    I.setIsExact(Flags & Traits_EXACT);
  } else if (auto *Or = dyn_cast<PossiblyDisjointInst>(&I)) {
    Or->setIsDisjoint(Flags & Traits_DISJOINT);
  } else if (isa<PossiblyNonNegInst>(I)) {
    I.setNonNeg(Flags & Traits_NNEG);
  } else if (auto *Comparison = dyn_cast<ICmpInst>(&I)) {
    Comparison->setSameSign(Flags & Traits_SAMESIGN);
  }
}

} // namespace

void amend(Instruction &I, const Origin &From, Traits Flags, const Changes &C) {
  if (From.marks & Marks_HOISTED) {
    I.dropUBImplyingAttrsAndMetadata();
    I.dropLocation();
  }
  if (From.marks & Marks_REDIRECTED)
    redirect(I);
  if (From.marks & (Marks_REDIRECTED | Marks_MADE))
    setAlignments(I, From);
  if (auto *Slot = dyn_cast<AllocaInst>(&I))
    Slot->setAlignment(std::max(Slot->getAlign(), Align(uint64_t(1) << From.alignment)));
  if (From.marks & Marks_CLEANUP)
    cast<LandingPadInst>(I).setCleanup(true);
  if (From.marks & Marks_STRIPPED)
    strip(I);
  else if (From.merges != NoIndex)
    intersectAll(I, From.merges, C.merges);
  if (From.marks & Marks_UNSCOPED)
    for (unsigned Kind : {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias})
      I.setMetadata(Kind, nullptr);
  setFlags(I, Flags);
}

void Annotator::mergeCallee(llvm::Function &F, const llvm::Function &Callee) {
  if (Callee.hasGC() && !F.hasGC())
    F.setGC(Callee.getGC());
  AttributeSet Own = F.getAttributes().getFnAttrs();
  auto [Entry, IsNew] = Merged.try_emplace({Own, Callee.getAttributes().getFnAttrs()});
  if (IsNew) {
    AttributeFuncs::mergeAttributesForInlining(F, Callee);
    Entry->second = F.getAttributes().getFnAttrs();
  } else if (Entry->second != Own) {
    LLVMContext &Context = F.getContext();
    AttrBuilder Result(Context, Entry->second);
    F.setAttributes(F.getAttributes().removeFnAttributes(Context).addFnAttributes(Context, Result));
  }
}

void Annotator::annotate(const Changes &C) {
  llvm::Function &F = *as<llvm::Function>(C.function);
  if (C.personality && !F.hasPersonalityFn())
    F.setPersonalityFn(as<Constant>(C.personality));
  for (const Frame &Call : C.frames)
    mergeCallee(F, *as<llvm::Function>(Call.callee));
  if (C.has_inferred)
    addInferred(F, C.inferred);
}

} // namespace lv
