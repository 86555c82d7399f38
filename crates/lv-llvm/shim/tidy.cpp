#include "tidy.h"
#include "scopes.h"
#include "llvm/IR/ConstantFold.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lv {
namespace {

/// Makes a copy of 1, 2, 4 or 8 bytes a load and a store, which can be forwarded, hoisted and vectorized.
bool expandSmallCopy(MemTransferInst &Copy) {
  auto *Length = dyn_cast<ConstantInt>(Copy.getLength());
  uint64_t Bytes = Length ? Length->getLimitedValue() : 0;
  if (Bytes > 8 || !isPowerOf2_64(Bytes) || Copy.isVolatile() || Copy.hasOperandBundles())
    return false;
  IRBuilder<> Builder(&Copy);
  Instruction *Load = Builder.CreateAlignedLoad(Builder.getIntNTy(8 * Bytes), Copy.getRawSource(),
                                                Copy.getSourceAlign().valueOrOne());
  Instruction *Store = Builder.CreateAlignedStore(Load, Copy.getRawDest(), Copy.getDestAlign().valueOrOne());
  for (Instruction *Access : {Load, Store})
    Access->copyMetadata(Copy, {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias,
                                LLVMContext::MD_access_group, LLVMContext::MD_nosanitize});
  Store->copyMetadata(Copy, LLVMContext::MD_DIAssignID);
  Copy.eraseFromParent();
  return true;
}

/// Gives a field of a nested aggregate, such as a Fortran descriptor, the value that was put there.
bool forwardField(ExtractValueInst &Read) {
  constexpr unsigned MostInserts = 64;
  ArrayRef<unsigned> Path = Read.getIndices();
  Value *Whole = Read.getAggregateOperand(), *Field = nullptr;
  for (unsigned Step = 0; Step != MostInserts && !Field; ++Step) {
    auto *Write = dyn_cast<InsertValueInst>(Whole);
    if (!Write)
      break;
    size_t Shared = std::min(Path.size(), Write->getIndices().size());
    if (Write->getIndices() == Path)
      Field = Write->getInsertedValueOperand();
    else if (Write->getIndices().take_front(Shared) == Path.take_front(Shared))
      return false;
    Whole = Write->getAggregateOperand();
  }
  if (auto *Start = dyn_cast<Constant>(Whole); Start && !Field)
    Field = ConstantFoldExtractValueInstruction(Start, Path);
  // In code that never runs, a value may be made of itself.
  if (!Field || Field == &Read)
    return false;
  Read.replaceAllUsesWith(Field);
  Read.eraseFromParent();
  return true;
}

/// Each inlined `noalias` parameter brings a scope, and every later inlining copies them all.
class Scopes {
public:
  void note(Instruction &I) {
    if (auto *Declaration = dyn_cast<NoAliasScopeDeclInst>(&I))
      Declarations.push_back(Declaration);
    else if (I.hasMetadataOtherThanDebugLoc() && Uses.note(I))
      Accesses.push_back(&I);
  }

  bool prune() {
    bool Changed = false;
    for (NoAliasScopeDeclInst *Declaration : Declarations)
      if (!Uses.matters(*Declaration)) {
        Declaration->eraseFromParent();
        Changed = true;
      }
    for (Instruction *Access : Accesses) {
      Changed |= shorten(*Access, LLVMContext::MD_alias_scope);
      Changed |= shorten(*Access, LLVMContext::MD_noalias);
    }
    return Changed;
  }

private:
  bool shorten(Instruction &Access, unsigned Kind) {
    MDNode *List = Access.getMetadata(Kind);
    if (!List)
      return false;
    auto [Entry, IsNew] = Shortened.try_emplace({List, Kind});
    MDNode *&Short = Entry->second;
    if (IsNew) {
      SmallVector<Metadata *> Kept;
      copy_if(List->operands(), std::back_inserter(Kept), [&](Metadata *S) { return Uses.matters(S); });
      // An access that is inside fewer scopes would be apart from more. That list stays or goes whole.
      bool Stays = Kind == LLVMContext::MD_alias_scope || Kept.size() == List->getNumOperands();
      Short = Kept.empty() ? nullptr : Stays ? List : MDNode::get(Access.getContext(), Kept);
    }
    if (Short != List)
      Access.setMetadata(Kind, Short);
    return Short != List;
  }

  SmallVector<NoAliasScopeDeclInst *> Declarations;
  SmallVector<Instruction *> Accesses;
  ScopeUses Uses;
  DenseMap<std::pair<MDNode *, unsigned>, MDNode *> Shortened;
};

struct Tidy : OptionalPass<Tidy> {
  static StringRef name() { return "LVTidyPass"; }
  void printPipeline(raw_ostream &Out, function_ref<StringRef(StringRef)>) { Out << "lv-tidy"; }

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    bool Changed = false;
    for (Instruction &I : make_early_inc_range(instructions(F)))
      if (auto *Copy = dyn_cast<MemTransferInst>(&I))
        Changed |= expandSmallCopy(*Copy);
      else if (auto *Read = dyn_cast<ExtractValueInst>(&I))
        Changed |= forwardField(*Read);
    Scopes Found;
    for (Instruction &I : instructions(F))
      Found.note(I);
    if (!Found.prune() && !Changed)
      return PreservedAnalyses::all();
    PreservedAnalyses Preserved;
    Preserved.preserveSet<CFGAnalyses>();
    return Preserved;
  }
};

} // namespace

void addTidying(FunctionPassManager &Manager) { Manager.addPass(Tidy()); }

} // namespace lv
