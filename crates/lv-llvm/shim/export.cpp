// Applies the lists of src/export/changes.rs. Nothing here simplifies or erases what they do not name.

#include "export.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Function.h"

using namespace llvm;

namespace lv {

namespace {

/// The IR has left the cache since its import, and the lists say what will be needed.
constexpr size_t PrefetchDistance = 8;

/// An instruction's operands lie just before it.
void prefetch(Ref Object) {
  for (int Offset : {-64, 0, 64})
    __builtin_prefetch(as<char>(Object + Offset), 1);
}

/// Visits each of Items, once the object that Subject names for it is on its way.
template <typename T, typename Namer, typename Visitor>
void visit(Span<T> Items, Namer Subject, Visitor Visit) {
  for (size_t K = 0; K != Items.Size + PrefetchDistance && Items.Size; ++K) {
    if (Ref Object = K < Items.Size ? Subject(Items.Data[K]) : 0; Object && !(Object & 3))
      prefetch(Object);
    if (K >= PrefetchDistance)
      Visit(Items.Data[K - PrefetchDistance]);
  }
}

Ref itself(Handle Object) { return Object; }

void setOperand(Instruction &I, unsigned Index, Value *V) {
  if (Index == I.getNumOperands())
    return cast<LandingPadInst>(I).addClause(cast<Constant>(V));
  // The callee of an invoke follows its blocks.
  if (I.isTerminator() && isa<BasicBlock>(I.getOperand(Index)))
    Index = I.getNumOperands() - 1;
  if (I.getOperand(Index) != V)
    I.setOperand(Index, V);
}

void setSuccessor(Instruction &Terminator, unsigned Index, BasicBlock *To, Value *Case) {
  if (Case) {
    auto &Switch = cast<SwitchInst>(Terminator);
    if (Index == Switch.getNumSuccessors())
      return Switch.addCase(cast<ConstantInt>(Case), To);
    SwitchInst::CaseIt::fromSuccessorIndex(&Switch, Index)->setValue(cast<ConstantInt>(Case));
  }
  Terminator.setSuccessor(Index, To);
}

using PhiEntry = std::pair<Value *, BasicBlock *>;

/// Sets the values of Phi and keeps its order, if it names the blocks that Entries do.
bool setValues(PHINode &Phi, ArrayRef<PhiEntry> Entries) {
  if (Phi.getNumIncomingValues() != Entries.size() || equal(Phi.blocks(), make_second_range(Entries)))
    return false;
  SmallDenseMap<BasicBlock *, std::pair<Value *, int>, 8> Wanted;
  for (auto [V, From] : Entries)
    Wanted[From] = {V, Wanted.lookup(From).second + 1};
  if (any_of(Phi.blocks(), [&](BasicBlock *From) { return Wanted[From].second-- == 0; }))
    return false;
  for (Use &U : Phi.incoming_values())
    U = Wanted[Phi.getIncomingBlock(U)].first;
  return true;
}

void amendAll(const Changes &C) {
  visit(
      C.amendments, [](const Amendment &A) { return A.origin.handle; },
      [&](const Amendment &A) { amend(*as<Instruction>(A.origin.handle), A.origin, A.traits, C); });
}

void eraseAll(const Changes &C) {
  visit(C.erased_records, itself, [](Handle Record) { as<DbgRecord>(Record)->eraseFromParent(); });
  visit(C.erased_instructions, itself, [](Handle Erased) {
    auto *I = as<Instruction>(Erased);
    // Only what is about to be erased too still uses it.
    if (!I->use_empty())
      I->replaceAllUsesWith(PoisonValue::get(I->getType()));
    I->eraseFromParent();
  });
  for (Handle Block : C.erased_blocks)
    as<BasicBlock>(Block)->eraseFromParent();
}

} // namespace

void Builder::build(const Changes &Lists, ArrayRef<Share> Shares) {
  C = &Lists;
  F = as<llvm::Function>(C->function);
  Inlined.start(Lists, Shares);
  for (auto &Kind : New)
    Kind.clear();
  for (const NewConstant &Constant : C->constants)
    New[NEW_CONSTANT].push_back(makeConstant(Constant));
  for (Ref After : C->blocks) {
    BasicBlock *Next = After ? the<BasicBlock>(After)->getNextNode() : nullptr;
    New[NEW_BLOCK].push_back(BasicBlock::Create(F->getContext(), "", F, Next));
  }
  placeAll();
  visit(
      C->wires, [](const Wire &W) { return W.user; },
      [&](const Wire &W) { setOperand(*the<Instruction>(W.user), W.index, valueOf(W.value)); });
  visit(
      C->successors, [](const Successor &S) { return S.terminator; },
      [&](const Successor &S) {
        setSuccessor(*the<Instruction>(S.terminator), S.index, the<BasicBlock>(S.to), valueOf(S.constant));
      });
  visit(C->phis, [](const PhiEntries &P) { return P.phi; }, [&](const PhiEntries &P) { setEntries(P); });
  visit(
      C->records, [](const RecordChange &R) { return R.handle; }, [&](const RecordChange &R) { change(R); });
  for (const Latch &L : C->latches) {
    MDNode *Own = L.holder ? as<Instruction>(L.holder)->getMetadata(LLVMContext::MD_loop) : nullptr;
    LoopIds.push_back({the<Instruction>(L.terminator), Inlined.loopId(Own, L.frame)});
  }
}

void Builder::setLoopIds() {
  for (auto [Terminator, Id] : LoopIds)
    Terminator->setMetadata(LLVMContext::MD_loop, Id);
  LoopIds.clear();
}

void Builder::placeAll() {
  Value *Last = nullptr;
  auto Place = [&](const Placement &P) {
    Last = P.after ? valueOf(P.after) : Last;
    auto *Moved = as<Instruction>(P.origin.handle);
    for (uint32_t Left = P.making == Making::Move ? P.count : 1; Left != 0; --Left) {
      auto *Earlier = dyn_cast<Instruction>(Last);
      BasicBlock &Block = Earlier ? *Earlier->getParent() : *cast<BasicBlock>(Last);
      BasicBlock::iterator Where = Earlier ? std::next(Earlier->getIterator()) : Block.begin();
      // Debug records stay with the instructions that they stand before.
      Where.setHeadBit(true);
      if (P.making != Making::Move) {
        Last = add(P, Block, Where);
        return New[NEW_INSTRUCTION].push_back(Last);
      }
      Last = std::exchange(Moved, Moved->getNextNode());
      cast<Instruction>(Last)->moveBeforePreserving(Block, Where);
    }
  };
  visit(C->placements, [](const Placement &P) { return P.origin.handle; }, Place);
}

Instruction *Builder::add(const Placement &P, BasicBlock &Block, BasicBlock::iterator Where) {
  const Origin &From = P.origin;
  auto *Model = dyn_cast_or_null<Instruction>(as<Value>(From.handle));
  Instruction *I = P.making == Making::Clone ? clone(P, Block) : create(P, Block);
  if (P.making == Making::Clone)
    for (auto [Index, Operand] : enumerate(slice(C->operands, P.first, P.count)))
      if (Operand)
        setOperand(*I, Index, valueOf(Operand));
  I->insertInto(&Block, Where);
  if (From.frame != NoIndex || P.making == Making::Create)
    I->setDebugLoc(Inlined.locate(*I, Model ? Model->getDebugLoc().get() : nullptr, From.frame));
  amend(*I, From, P.traits, *C);
  if (From.frame != NoIndex || From.scopes != NoIndex)
    Inlined.adapt(*I, From);
  if (From.marks & Marks_NAMED && Model && Model->hasName() && !I->getType()->isVoidTy()) {
    if (From.frame == NoIndex)
      I->takeName(Model);
    else
      I->setName(Model->getName());
  }
  return I;
}

void Builder::setEntries(const PhiEntries &P) {
  auto &Phi = *the<PHINode>(P.phi);
  SmallVector<PhiEntry, 8> Entries;
  for (const Ref *Pair = C->operands.Data + P.first; Entries.size() != P.count; Pair += 2)
    Entries.push_back({valueOf(Pair[0]), the<BasicBlock>(Pair[1])});
  if (setValues(Phi, Entries))
    return;
  for (unsigned Size = Phi.getNumIncomingValues(); Size > P.count; --Size)
    Phi.removeIncomingValue(Size - 1, /*DeletePHIIfEmpty=*/false);
  for (auto [Index, Entry] : enumerate(Entries)) {
    if (Index == Phi.getNumIncomingValues())
      Phi.addIncoming(Entry.first, Entry.second);
    else if (Phi.getIncomingValue(Index) != Entry.first)
      Phi.setIncomingValue(Index, Entry.first);
    Phi.setIncomingBlock(Index, Entry.second);
  }
}

/// A function with inlined calls reads others, which may change too. So all those are built before any is
/// amended, and amended before anything is erased. Each other function is done in one go, while it is cached.
extern "C" void lv_apply(Span<Changes> All, Analyses *Known) {
  auto Borrowers = make_filter_range(All, [](const Changes &C) { return C.frames.Size != 0; });
  CountMover Counts;
  SmallVector<SmallVector<Share, 0>, 0> Shares;
  for (const Changes &C : Borrowers)
    Shares.push_back(Counts.sharesOf(C, *Known));
  Builder Build;
  for (auto [C, Own] : zip(Borrowers, Shares))
    Build.build(C, Own);
  Build.setLoopIds();
  for_each(Borrowers, amendAll);
  Annotator Attributes;
  for (const Changes &C : All) {
    if (C.frames.Size == 0) {
      Build.build(C, {});
      Build.setLoopIds();
      amendAll(C);
    }
    eraseAll(C);
    Attributes.annotate(C);
  }
  Counts.finish();
}

} // namespace lv
