// An access tag names a type and an offset in it. The field there, with what is left of the offset, is its
// parent, and so on through the scalar types to a root. Two accesses may overlap only if one tag is the other
// or lies above it.

#include "classes.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Instruction.h"
#include "llvm/IR/Metadata.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace lv {

namespace {

/// The bits of each step down from the root: `char`, the scalars, then kinds of pointer and fields.
constexpr unsigned StepBits[] = {3, 6, 8, 8, 6};
constexpr size_t MostSteps = 32;

std::optional<uint64_t> numberAt(const MDNode &Node, unsigned Index) {
  auto *Number = mdconst::dyn_extract_or_null<ConstantInt>(Node.getOperand(Index));
  return Number ? Number->getValue().tryZExtValue() : std::nullopt;
}

/// The type of the field at Offset, which becomes the offset in that. A scalar's one field is its parent.
const MDNode *enterField(const MDNode &Type, uint64_t &Offset) {
  if (Type.getNumOperands() == 2)
    return dyn_cast_or_null<MDNode>(Type.getOperand(1));
  const MDNode *Field = nullptr;
  uint64_t Start = 0;
  for (unsigned K = 1; K + 1 < Type.getNumOperands(); K += 2) {
    std::optional<uint64_t> Next = numberAt(Type, K + 1);
    if (!Next || *Next > Offset)
      break;
    Field = dyn_cast_or_null<MDNode>(Type.getOperand(K));
    Start = *Next;
  }
  Offset -= Start;
  return Field;
}

} // namespace

MDNode *lastingType(const MDNode &Tag) {
  SmallVector<MDNode *, 8> Path;
  for (auto *Type = dyn_cast_or_null<MDNode>(Tag.getOperand(0)); Type && Path.size() != MostSteps;
       Type = Type->getNumOperands() > 1 ? dyn_cast_or_null<MDNode>(Type->getOperand(1)) : nullptr)
    Path.push_back(Type);
  // Under the root stands "any access", and under that descriptors part from data.
  constexpr size_t LastingSteps = 3;
  if (Path.size() <= LastingSteps || Path.back()->getNumOperands() == 0)
    return nullptr;
  auto *Root = dyn_cast_or_null<MDString>(Path.back()->getOperand(0));
  return Root && Root->getString().starts_with("Flang function root") ? Path[Path.size() - LastingSteps] : nullptr;
}

static RawClass classify(const MDNode &Tag) {
  if (Tag.getNumOperands() < 3 || !numberAt(Tag, 2))
    return {};
  uint64_t Offset = *numberAt(Tag, 2);
  // Another's inliner may have copied the access.
  const MDNode *Lasting = lastingType(Tag);
  const MDNode *Type = Lasting ? Lasting : dyn_cast_or_null<MDNode>(Tag.getOperand(0));
  SmallVector<uint64_t, 8> Steps;
  bool HasScalar = Lasting;
  for (; Type && Type->getNumOperands() > 1; Type = enterField(*Type, Offset)) {
    // The newer format, which starts with no name, has rules of its own.
    auto *Name = dyn_cast_or_null<MDString>(Type->getOperand(0));
    if (!Name || Steps.size() == MostSteps)
      return {};
    HasScalar |= Type == Tag.getOperand(1) && Offset == 0;
    // By name, since an address would make the output differ from run to run.
    Steps.push_back((xxh3_64bits(Name->getString()) + Offset) * 0x9E3779B97F4A7C15);
  }
  if (!Type || !HasScalar)
    return {};
  uint32_t Path = 0, Free = 32;
  for (auto [Bits, Step] : zip(StepBits, reverse(Steps))) {
    Free -= Bits;
    Path |= Step >> (64 - Bits) << Free;
  }
  return {handleOf(Type), Path | 1u << (Free - 1)};
}

RawClass AliasClasses::of(const Instruction &Access) {
  const MDNode *Tag = Access.getMetadata(LLVMContext::MD_tbaa);
  if (!Tag)
    return {};
  auto [Entry, IsNew] = Known.try_emplace(Tag);
  if (IsNew)
    Entry->second = classify(*Tag);
  return Entry->second;
}

} // namespace lv
