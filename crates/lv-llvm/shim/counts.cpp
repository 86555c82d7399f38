// Keeps a profile's counts true when calls are inlined.

#include "export.h"
#include "passes.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace lv {

namespace {

uint64_t entriesOf(const llvm::Function &F) {
#if LLVM_VERSION_MAJOR >= 23
  return F.getEntryCount().value_or(0);
#else
  auto Count = F.getEntryCount();
  return Count ? Count->getCount() : 0;
#endif
}

} // namespace

SmallVector<Share, 0> CountMover::sharesOf(const Changes &C, Analyses &Known) {
  SmallVector<Share, 0> Shares;
  if (!Known.Profile || !Known.Profile->hasProfileSummary())
    return Shares;
  for (const Frame &Own : C.frames) {
    auto &Call = *as<CallBase>(Own.call);
    auto *Callee = as<llvm::Function>(Own.callee);
    auto [Entry, IsNew] = Numbers.try_emplace(Own.call, Calls.size());
    if (IsNew) {
      auto &Frequencies = Known.Functions.getResult<BlockFrequencyAnalysis>(*Call.getFunction());
      Calls.push_back({Callee, 0, Known.Profile->getProfileCount(Call, &Frequencies).value_or(0)});
    }
    Inlined &Total = Calls[Entry->second];
    uint64_t Count = Total.Most, Entries = entriesOf(*Callee);
    if (Share Outer = Own.parent == NoIndex ? Share() : Shares[Own.parent]; Outer.Entries != 0)
      Count = (APInt(128, Count) * Outer.Calls).udiv(Outer.Entries).getZExtValue();
    Shares.push_back({std::min(Count, Entries), Entries});
    // The function that the call stood in may have taken it in too, and its callers with it.
    if (Total.Callee == Callee)
      Total.Count = std::min(SaturatingAdd(Total.Count, Shares.back().Calls), Total.Most);
  }
  return Shares;
}

void CountMover::finish() {
  MapVector<llvm::Function *, uint64_t> Sums;
  for (const Inlined &Call : Calls)
    Sums[Call.Callee] += Call.Count;
  for (auto [Callee, Count] : Sums)
    updateProfileCallee(Callee, -int64_t(std::min(Count, entriesOf(*Callee))));
}

} // namespace lv
