// What inlining owes to metadata. Two runs of one callee must not look like one, so each frame has its own
// copy of whatever is known by its identity.

#include "classes.h"
#include "export.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/ProfDataUtils.h"

using namespace llvm;

namespace lv {

namespace {

/// The bit that stands for the domain of a frame's parameters.
constexpr unsigned DomainBit = 32;

DILocation *distinctAt(const DILocation &Own, DILocation *InlinedAt) {
  return DILocation::getDistinct(Own.getContext(), Own.getLine(), Own.getColumn(), Own.getScope(), InlinedAt);
}

DILocation *within(const DILocation &Own, DILocation *InlinedAt, [[maybe_unused]] bool KeepsAtom) {
  return DILocation::get(Own.getContext(), Own.getLine(), Own.getColumn(), Own.getScope(), InlinedAt,
                         Own.isImplicitCode()
#if LLVM_VERSION_MAJOR >= 21
                             ,
                         KeepsAtom ? Own.getAtomGroup() : 0, KeepsAtom ? Own.getAtomRank() : 0
#endif
  );
}

} // namespace

void Frames::start(const Changes &Own, ArrayRef<Share> Known) {
  C = &Own;
  if (Own.frames.Size == 0)
    return;
  F = as<llvm::Function>(Own.function);
  Shares = Known;
  HasInlineLocations = F->getSubprogram() && !F->hasFnAttribute("no-inline-line-tables");
  Sites.assign(Own.frames.Size, {});
  Fresh.clear();
  Lists.clear();
  Last = {};
}

const Frames::Site &Frames::readSites(FrameId Innermost) {
  SmallVector<FrameId, 8> Unknown;
  for (FrameId Id = Innermost; Id != NoIndex && !Sites[Id].IsKnown; Id = C->frames.Data[Id].parent)
    Unknown.push_back(Id);
  for (FrameId Id : reverse(Unknown))
    Sites[Id] = readSite(C->frames.Data[Id]);
  return Sites[Innermost];
}

Frames::Site Frames::readSite(const Frame &Inlined) {
  auto &Call = *as<CallBase>(Inlined.call);
  Site S;
  S.IsTail = true;
  if (Inlined.parent != NoIndex)
    S = Sites[Inlined.parent];
  S.IsKnown = true;
  // What is passed by value has become an alloca, which a tail call must not touch.
  S.IsTail &= Call.isTailCall() && !Call.hasByValArgument();
  if (DISubprogram *Own = F->getSubprogram()) {
    DILocation *At = locate(Call, Call.getDebugLoc(), Inlined.parent);
    S.Location = At ? within(*At, At->getInlinedAt(), false) : DILocation::get(F->getContext(), 0, 0, Own);
    S.HasLocations = HasInlineLocations && as<llvm::Function>(Inlined.callee)->getSubprogram();
    S.InlinedAt = nullptr;
  }
  if (Call.hasMetadataOtherThanDebugLoc()) {
    auto Scopes = [&](unsigned Kind) {
      return scopes(Kind, Call.getMetadata(Kind), Inlined.parent, NoIndex);
    };
    S.Inside = Scopes(LLVMContext::MD_alias_scope);
    S.Apart = Scopes(LLVMContext::MD_noalias);
    S.AccessGroups = uniteAccessGroups(S.AccessGroups, Call.getMetadata(LLVMContext::MD_access_group));
    S.ParallelLoops =
        MDNode::concatenate(S.ParallelLoops, Call.getMetadata(LLVMContext::MD_mem_parallel_loop_access));
  }
  return S;
}

/// The copy of the chain of calls Own, which ends with that of Frame.
DILocation *Frames::inlinedAt(DILocation *Own, FrameId Frame) {
  SmallVector<DILocation *, 8> Uncopied;
  MDNode *Copy = nullptr;
  for (; Own && !(Copy = Fresh.lookup({Own, Frame})); Own = Own->getInlinedAt())
    Uncopied.push_back(Own);
  Site &S = Sites[Frame];
  if (!S.InlinedAt)
    S.InlinedAt = distinctAt(*S.Location, S.Location->getInlinedAt());
  DILocation *At = Copy ? cast<DILocation>(Copy) : S.InlinedAt;
  for (DILocation *Call : reverse(Uncopied))
    Fresh[{Call, Frame}] = At = distinctAt(*Call, At);
  return At;
}

DILocation *Frames::locate(DILocation *Own, FrameId Frame) {
  if (Frame == NoIndex || !Own)
    return Own;
  if (!HasInlineLocations)
    return site(Frame).Location;
  if (Own != Last.Own || Frame != Last.Frame) {
    site(Frame);
    Last = {Own, within(*Own, inlinedAt(Own->getInlinedAt(), Frame), true), Frame};
  }
  return Last.Inlined;
}

DILocation *Frames::locate(const Instruction &I, DILocation *Own, FrameId Frame) {
  if (Frame == NoIndex || Own)
    return locate(Own, Frame);
  // An alloca has moved to the entry, and a probe keeps its discriminator for itself.
  const Site &S = site(Frame);
  return !S.Location || S.HasLocations || isa<AllocaInst, PseudoProbeInst>(I) ? nullptr : S.Location;
}

bool Frames::hasVariables(FrameId Frame) { return Frame == NoIndex || HasInlineLocations; }

MDNode *Frames::loopId(MDNode *Own, FrameId Frame) {
  if (Frame == NoIndex || !Own)
    return Own;
  if (MDNode *Known = Fresh.lookup({Own, Frame}))
    return Known;
  SmallVector<Metadata *, 8> Operands{nullptr};
  for (Metadata *Operand : drop_begin(Own->operands())) {
    auto *Location = dyn_cast_or_null<DILocation>(Operand);
    if (Metadata *Copy = Location ? locate(Location, Frame) : Operand)
      Operands.push_back(Copy);
  }
  MDNode *Id = MDNode::getDistinct(F->getContext(), Operands);
  Id->replaceOperandWith(0, Id);
  return Fresh[{Own, Frame}] = Id;
}

MDNode *Frames::assignment(MDNode *Own, FrameId Frame) {
  if (Frame == NoIndex)
    return Own;
  MDNode *&Id = Fresh[{Own, Frame}];
  return Id ? Id : Id = DIAssignID::getDistinct(F->getContext());
}

MDNode *Frames::scope(const MDNode *Own, FrameId Frame) {
  if (MDNode *Known = Fresh.lookup({Own, Frame}))
    return Known;
  MDBuilder Make(F->getContext());
  MDNode *&Domain = Fresh[{cast<MDNode>(Own->getOperand(1)), Frame}];
  MDNode *Scope =
      Make.createAnonymousAliasScope(Domain ? Domain : Domain = Make.createAnonymousAliasScopeDomain());
  return Fresh[{Own, Frame}] = Scope;
}

MDNode *Frames::parameterScope(FrameId Frame, unsigned Bit) {
  std::pair<const MDNode *, uint64_t> Name(nullptr, uint64_t(Frame) << 8 | Bit);
  if (MDNode *Known = Fresh.lookup(Name))
    return Known;
  MDBuilder Make(F->getContext());
  MDNode *Made = Bit == DomainBit ? Make.createAnonymousAliasScopeDomain()
                                  : Make.createAnonymousAliasScope(parameterScope(Frame, DomainBit));
  return Fresh[Name] = Made;
}

/// The list of this Kind for an access that had Own in its function.
MDNode *Frames::scopes(unsigned Kind, MDNode *Own, FrameId Frame, ScopesId Given) {
  bool IsInside = Kind == LLVMContext::MD_alias_scope;
  MDNode *OfSite = Frame == NoIndex ? nullptr : IsInside ? Sites[Frame].Inside : Sites[Frame].Apart;
  if (Given == NoIndex && (!Own || Frame == NoIndex))
    return Own ? Own : OfSite;
  auto [Entry, IsNew] = Lists.try_emplace({Own, Frame, Given, Kind});
  if (!IsNew)
    return Entry->second;
  SmallVector<Metadata *, 16> All;
  if (Own)
    for (Metadata *Scope : Own->operands())
      All.push_back(Frame == NoIndex ? Scope : scope(cast<MDNode>(Scope), Frame));
  if (OfSite)
    append_range(All, OfSite->operands());
  for (; Given != NoIndex; Given = C->scopes.Data[Given].inner) {
    const Scopes &Bits = C->scopes.Data[Given];
    for (uint32_t Left = IsInside ? Bits.inside : Bits.apart; Left != 0; Left &= Left - 1)
      All.push_back(parameterScope(Bits.frame, countr_zero(Left)));
  }
  return Entry->second = All.empty() ? nullptr : MDNode::get(F->getContext(), All);
}

MDNode *Frames::declaredBy(ScopesId Given) {
  while (C->scopes.Data[Given].inner != NoIndex)
    Given = C->scopes.Data[Given].inner;
  const Scopes &Bits = C->scopes.Data[Given];
  return MDNode::get(F->getContext(), parameterScope(Bits.frame, countr_zero(Bits.inside)));
}

/// A type tag that stays true when its access runs twice in one call of its new function.
MDNode *Frames::lastingTag(MDNode *Tag) {
  auto [Entry, IsNew] = LastingTags.try_emplace(Tag, Tag);
  if (MDNode *Wider = IsNew ? lastingType(*Tag) : nullptr)
    Entry->second = MDBuilder(F->getContext()).createTBAAStructTagNode(Wider, Wider, 0);
  return Entry->second;
}

void Frames::adaptCall(CallBase &Call, FrameId Frame) {
  if (auto *Plain = dyn_cast<CallInst>(&Call); Plain && Plain->isTailCall() && !Sites[Frame].IsTail)
    Plain->setTailCall(false);
  if (!Shares.empty() && Shares[Frame].Entries != 0)
    scaleProfData(Call, Shares[Frame].Calls, Shares[Frame].Entries);
}

void Frames::adapt(Instruction &I, const Origin &From) {
  static const Site Outermost;
  FrameId Frame = From.frame;
  const Site &S = Frame == NoIndex ? Outermost : site(Frame);
  if (auto *Declaration = dyn_cast<NoAliasScopeDeclInst>(&I)) {
    if (Frame != NoIndex && !(From.marks & Marks_MADE)) {
      MDNode *Own = cast<MDNode>(Declaration->getScopeList()->getOperand(0));
      Declaration->setScopeList(MDNode::get(F->getContext(), static_cast<Metadata *>(scope(Own, Frame))));
    }
    return;
  }
  if (auto *Call = dyn_cast<CallBase>(&I); Call && Frame != NoIndex)
    adaptCall(*Call, Frame);

  MDNode *Inside = nullptr, *Apart = nullptr;
  SmallVector<std::pair<unsigned, MDNode *>, 4> All;
  I.getAllMetadataOtherThanDebugLoc(All);
  for (auto [Kind, Own] : All) {
    Inside = Kind == LLVMContext::MD_alias_scope ? Own : Inside;
    Apart = Kind == LLVMContext::MD_noalias ? Own : Apart;
    // The contexts of a memory profile start at the callee.
    MDNode *Adapted = Frame == NoIndex               ? Own
                      : Kind == LLVMContext::MD_tbaa ? lastingTag(Own)
                      : Kind == LLVMContext::MD_DIAssignID
                          ? (HasInlineLocations ? assignment(Own, Frame) : nullptr)
                      : Kind == LLVMContext::MD_memprof || Kind == LLVMContext::MD_callsite ? nullptr
                                                                                            : Own;
    if (Adapted != Own)
      I.setMetadata(Kind, Adapted);
  }

  // What has left its place or its address takes nothing from the calls around it.
  bool IsInPlace = !(From.marks & (Marks_HOISTED | Marks_REDIRECTED));
  bool HasAny = From.scopes != NoIndex || S.Inside || S.Apart || S.AccessGroups || S.ParallelLoops;
  if (!Inside && !Apart && !(HasAny && IsInPlace && I.mayReadOrWriteMemory()))
    return;
  I.setMetadata(LLVMContext::MD_alias_scope, scopes(LLVMContext::MD_alias_scope, Inside, Frame, From.scopes));
  I.setMetadata(LLVMContext::MD_noalias, scopes(LLVMContext::MD_noalias, Apart, Frame, From.scopes));
  if (unsigned Kind = LLVMContext::MD_access_group; S.AccessGroups)
    I.setMetadata(Kind, uniteAccessGroups(I.getMetadata(Kind), S.AccessGroups));
  if (unsigned Kind = LLVMContext::MD_mem_parallel_loop_access; S.ParallelLoops)
    I.setMetadata(Kind, MDNode::concatenate(I.getMetadata(Kind), S.ParallelLoops));
}

} // namespace lv
