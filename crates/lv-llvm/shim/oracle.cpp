// Answers the inliner's questions. src/oracle.rs is the other half, and holds the lock on the analyses.

#include "border.h"
#include "passes.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace lv {
extern "C" {

bool lv_oracle_has_profile(const Analyses *Host) { return Host->Profile; }

bool lv_oracle_fits(Analyses *Host, Handle CallerHandle, Handle CalleeHandle, bool PassesVectors,
                    bool *IsByAttributes) {
  Function &Caller = *as<Function>(CallerHandle), &Callee = *as<Function>(CalleeHandle);
  auto Agree = [&](auto Kind) { return Caller.getFnAttribute(Kind) == Callee.getFnAttribute(Kind); };
  // A target reads the callee's body only to carry it over to other features, or to another streaming mode.
  *IsByAttributes = Agree("target-cpu") && Agree("target-features") &&
                    !Callee.getFnAttribute("target-features").getValueAsString().contains("+sme");
  auto Library = [&](Function &F) { return Host->Functions.getResult<TargetLibraryAnalysis>(F); };
  // LLVM would judge by the callee's calls as they were before we inlined them.
  auto OnlyAddsFeatures = [&] {
    if (PassesVectors || !Host->Machine || !Host->Machine->getTargetTriple().isX86())
      return false;
    const FeatureBitset &Needed = Host->Machine->getSubtargetImpl(Callee)->getFeatureBits();
    return (Host->Machine->getSubtargetImpl(Caller)->getFeatureBits() & Needed) == Needed;
  };
  // In a strictfp function, each floating-point instruction would have to become a call.
  return Agree(Attribute::StrictFP) && AttributeFuncs::areInlineCompatible(Caller, Callee) &&
         Library(Caller).areInlineCompatible(Library(Callee), /*AllowCallerSuperset=*/true) &&
         (Host->Functions.getResult<TargetIRAnalysis>(Callee).areInlineCompatible(&Caller, &Callee) ||
          OnlyAddsFeatures());
}

int32_t lv_oracle_heat(Analyses *Host, Handle CallHandle) {
  auto *Call = dyn_cast<CallBase>(as<Instruction>(CallHandle));
  if (!Call)
    return 0;
  auto *Frequencies = &Host->Functions.getResult<BlockFrequencyAnalysis>(*Call->getFunction());
  return Host->Profile->isHotCallSite(*Call, Frequencies)    ? 1
         : Host->Profile->isColdCallSite(*Call, Frequencies) ? -1
                                                             : 0;
}

} // extern "C"
} // namespace lv
