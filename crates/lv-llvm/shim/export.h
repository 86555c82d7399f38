// What the parts of export share.

#ifndef LV_EXPORT_H
#define LV_EXPORT_H

#include "border.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Instructions.h"

namespace lv {

using llvm::ArrayRef;
using llvm::BasicBlock;
using llvm::DILocation;
using llvm::Instruction;
using llvm::MDNode;
using llvm::Value;

/// The `NONE` of every index.
constexpr uint32_t NoIndex = ~0u;

template <typename T> ArrayRef<T> slice(Span<T> All, uint32_t First, uint32_t Count) {
  return {All.Data + First, Count};
}

/// How often an inlined call ran, of all the times that its callee did. Both are 0 if that is unknown.
struct Share {
  uint64_t Calls = 0, Entries = 0;
};

/// Moves the counts of a profile from callees to their inlined copies.
class CountMover {
public:
  /// Those of each frame; or none, without a profile. No function may have changed yet.
  llvm::SmallVector<Share, 0> sharesOf(const Changes &C, Analyses &Known);

  /// Leaves to each callee only the calls that were not inlined.
  void finish();

private:
  struct Inlined {
    llvm::Function *Callee;
    uint64_t Count, Most;
  };
  llvm::SmallVector<Inlined, 0> Calls;
  llvm::DenseMap<Handle, size_t> Numbers;
};

/// Gives what came in by an inlined call the metadata that is true of it in its new function.
class Frames {
public:
  void start(const Changes &, ArrayRef<Share>);

  /// The location in Frame of what has Own in its function.
  DILocation *locate(DILocation *Own, FrameId Frame);
  /// The same for the new instruction I, which takes the call's if its function has no locations.
  DILocation *locate(const Instruction &I, DILocation *Own, FrameId Frame);
  /// Whether the variables of Frame can be described.
  bool hasVariables(FrameId Frame);

  /// Adapts the new instruction I, which has the metadata of its model.
  void adapt(Instruction &I, const Origin &From);
  MDNode *loopId(MDNode *Own, FrameId Frame);
  MDNode *assignment(MDNode *Own, FrameId Frame);
  /// The list that a declaration of ours declares.
  MDNode *declaredBy(ScopesId Given);

private:
  /// What a call passes on to all that stands for it.
  struct Site {
    DILocation *Location = nullptr, *InlinedAt = nullptr;
    MDNode *Inside = nullptr, *Apart = nullptr, *AccessGroups = nullptr, *ParallelLoops = nullptr;
    bool IsKnown = false, IsTail = false, HasLocations = false;
  };

  const Site &site(FrameId Frame) { return Sites[Frame].IsKnown ? Sites[Frame] : readSites(Frame); }
  const Site &readSites(FrameId Frame);
  Site readSite(const Frame &Call);
  DILocation *inlinedAt(DILocation *Own, FrameId Frame);
  MDNode *scope(const MDNode *Own, FrameId Frame);
  MDNode *parameterScope(FrameId Frame, unsigned Bit);
  MDNode *scopes(unsigned Kind, MDNode *Own, FrameId Frame, ScopesId Given);
  MDNode *lastingTag(MDNode *Tag);
  void adaptCall(llvm::CallBase &Call, FrameId Frame);

  const Changes *C = nullptr;
  llvm::Function *F = nullptr;
  ArrayRef<Share> Shares;
  bool HasInlineLocations = false;
  llvm::SmallVector<Site, 0> Sites;
  /// By a node and a frame. Under null lie the scopes of parameters.
  llvm::DenseMap<std::pair<const MDNode *, uint64_t>, MDNode *> Fresh;
  llvm::DenseMap<std::tuple<const MDNode *, uint32_t, uint32_t, unsigned>, MDNode *> Lists;
  llvm::DenseMap<MDNode *, MDNode *> LastingTags;
  struct {
    DILocation *Own, *Inlined;
    FrameId Frame;
  } Last{};
};

/// Makes all that is new in one function after another, and connects it. It leaves to each instruction and
/// record that was there what a copy of it would take.
class Builder {
public:
  void build(const Changes &, ArrayRef<Share>);

  /// The loop metadata that terminators get once every function is built.
  void setLoopIds();

private:
  Value *valueOf(Ref R) const { return R & 3 ? New[R & 3][R >> 2] : as<Value>(R); }
  template <typename T> T *the(Ref R) const { return llvm::cast<T>(valueOf(R)); }
  llvm::Type *typeOf(TypeRef R) const;
  Value *makeConstant(const NewConstant &Constant) const;

  void placeAll();
  Instruction *add(const Placement &P, BasicBlock &Block, BasicBlock::iterator Where);
  Instruction *clone(const Placement &P, BasicBlock &Block);
  Instruction *create(const Placement &P, BasicBlock &Block);
  Instruction *createIntrinsic(const Placement &P, ArrayRef<Value *> Operands);
  Instruction *createOther(const Placement &P, ArrayRef<Value *> Operands);
  llvm::CallInst *call(llvm::Intrinsic::ID, std::array<llvm::Type *, 3> Overloads,
                       ArrayRef<Value *> Operands);
  void setEntries(const PhiEntries &Entries);

  void change(const RecordChange &R);
  llvm::DbgRecord *copy(const RecordChange &R);
  llvm::Metadata *locationOf(ArrayRef<Term> Terms, const llvm::DbgVariableRecord &Model, bool IsList);
  llvm::Metadata *addressOf(const Term &Address, const llvm::DbgVariableRecord &Model);

  const Changes *C = nullptr;
  llvm::Function *F = nullptr;
  Frames Inlined;
  /// By kind.
  llvm::SmallVector<Value *, 0> New[4];
  llvm::SmallVector<std::pair<Instruction *, MDNode *>, 0> LoopIds;
  llvm::DenseMap<std::tuple<unsigned, llvm::Type *, llvm::Type *, llvm::Type *>, llvm::Function *> Intrinsics;
};

/// Leaves to I, which is in its function, the promises that its origin and its Flags make.
void amend(Instruction &I, const Origin &From, Traits Flags, const Changes &C);

/// Gives a function the attributes that follow from its inlined calls, and from what was inferred.
class Annotator {
public:
  void annotate(const Changes &C);

private:
  void mergeCallee(llvm::Function &F, const llvm::Function &Callee);

  /// A caller's attributes once it has taken in a callee, by those of the two.
  llvm::DenseMap<std::pair<llvm::AttributeSet, llvm::AttributeSet>, llvm::AttributeSet> Merged;
};

} // namespace lv

#endif
