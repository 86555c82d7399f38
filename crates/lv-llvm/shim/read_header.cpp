// Reads what a function's linkage and attributes say. As in all of an import, nothing here may write.

#include "read.h"

#include "llvm/IR/EHPersonalities.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace lv {
namespace {

/// Tells whether each parameter can be copied by its size alone.
bool readParameters(const llvm::Function &F, Reader &R) {
  bool AreOrdinary = true;
  for (unsigned K = 0, End = F.arg_size(); K != End; ++K) {
    AttributeSet Attributes = F.getAttributes().getParamAttrs(K);
    Parameter &Own = R.Parameters.emplace_back();
    if (!Attributes.hasAttributes())
      continue;
    AreOrdinary &= !Attributes.hasAttribute(Attribute::InAlloca) && !Attributes.hasAttribute(Attribute::Preallocated);
    Own.bytes = std::min<uint64_t>(Attributes.getDereferenceableBytes(), UINT32_MAX);
    if (llvm::Type *Copied = Attributes.getByValType()) {
      uint32_t Size = R.Types.sizeOf(Copied);
      AreOrdinary &= Size != UnknownSize && F.getDataLayout().getAllocaAddrSpace() == 0;
      Own = {Size == UnknownSize ? 0 : Size,
             uint8_t(Log2(Attributes.getAlignment().value_or(R.Types.alignmentOf(Copied)))), true};
    }
  }
  return AreOrdinary;
}

SymbolTraits readSymbol(const llvm::Function &F, bool HasOrdinaryParameters, Circumstances Found) {
  AttributeSet Attributes = F.getAttributes().getFnAttrs();
  auto Has = [&](auto Kind) { return Attributes.hasAttribute(Kind); };
  bool IsCoroutine = Found & Circumstances_COROUTINE;
  bool IsOdd = !HasOrdinaryParameters || IsCoroutine || Has(Attribute::Naked);
  // The members of a comdat stay or go together.
  bool IsAlone = !F.hasComdat() || F.getComdat()->getUsers().size() == 1;
  return flagIf(F.hasLocalLinkage(), SymbolTraits_LOCAL) | flagIf(F.hasLinkOnceLinkage(), SymbolTraits_COPIED) |
         flagIf(F.isDiscardableIfUnused() && IsAlone, SymbolTraits_DISCARDABLE) |
         flagIf(F.hasExactDefinition() && !IsOdd && !Has(StringRef("noipa")), SymbolTraits_EXACT) |
         flagIf(IsOdd || Has(Attribute::NoInline) || F.isInterposable() || F.hasGC(), SymbolTraits_NO_INLINE) |
         flagIf(Has(Attribute::AlwaysInline), SymbolTraits_ALWAYS_INLINE) |
         flagIf(Has(Attribute::InlineHint), SymbolTraits_HINTED) | flagIf(F.hasOptSize(), SymbolTraits_FOR_SIZE) |
         flagIf(F.hasMinSize(), SymbolTraits_FOR_LEAST_SIZE) |
         flagIf(F.mustProgress(), SymbolTraits_MUST_PROGRESS) | flagIf(IsCoroutine, SymbolTraits_COROUTINE) |
         flagIf(Found & Circumstances_CATCHES_FAULTS, SymbolTraits_CATCHES_FAULTS) |
         flagIf(Found & Circumstances_FLOATS_TRAP, SymbolTraits_FLOATS_TRAP);
}

} // namespace

Circumstances readCircumstances(const llvm::Function &F, Depth HowDeep) {
  AttributeSet Attributes = F.getAttributes().getFnAttrs();
  auto Has = [&](Attribute::AttrKind Kind) { return Attributes.hasAttribute(Kind); };
  Circumstances Found =
      flagIf(Has(Attribute::NullPointerIsValid), Circumstances_NULL_IS_VALID) |
      flagIf(F.getFnAttribute("no-trapping-math").getValueAsString() == "false", Circumstances_FLOATS_TRAP) |
      flagIf(Has(Attribute::PresplitCoroutine), Circumstances_COROUTINE) |
      flagIf(Has(Attribute::SanitizeMemory) || Has(Attribute::OptForFuzzing), Circumstances_INSTRUMENTED) |
      flagIf(F.hasPersonalityFn() && !canSimplifyInvokeNoUnwind(&F), Circumstances_CATCHES_FAULTS);
  if (HowDeep == Depth::Values)
    return Found;
  for (auto Kind : {Attribute::SanitizeAddress, Attribute::SanitizeHWAddress, Attribute::SanitizeMemory,
                    Attribute::SanitizeMemTag, Attribute::SanitizeThread, Attribute::SanitizeType})
    Found |= flagIf(Has(Kind), Circumstances_CHECKED_ACCESSES);
  return Found | flagIf(F.getDataLayout().isBigEndian(), Circumstances_BIG_ENDIAN);
}

Header readHeader(const llvm::Function &F, Reader &R) {
  Header Own = {};
  Own.handle = handleOf(&F);
  Own.pointer_bytes = divideCeil(R.PointerBits, 8);
  R.Parameters.clear();
  if (R.HowDeep != Depth::Whole)
    return Own;
  Own.function_type = handleOf(F.getFunctionType());
  Own.attributes = bit_cast<Handle>(F.getAttributes().getFnAttrs());
  Own.personality = F.hasPersonalityFn() ? handleOf(F.getPersonalityFn()->stripPointerCasts()) : 0;
  Own.convention = F.getCallingConv();
  Own.traits = readSymbol(F, readParameters(F, R), R.Found);
  Own.uses = F.getNumUses();
  // LLVM's own parser reports a bad number to the context.
  Attribute Limit = F.getFnAttribute("inline-max-stacksize");
  if (!Limit.isValid() || Limit.getValueAsString().getAsInteger(0, Own.most_callee_frame_bytes))
    Own.most_callee_frame_bytes = UINT32_MAX;
  return Own;
}

} // namespace lv
