// The steps of a script that change or erase. Each does only what its name says: none simplifies or erases
// anything else, since Rust holds handles to all of it.

#include "llvm/IR/Constants.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace {

void erase(Instruction *I) {
  // Only what is about to be erased too, or what never runs, still uses it.
  if (!I->use_empty())
    I->replaceAllUsesWith(PoisonValue::get(I->getType()));
  I->eraseFromParent();
}

/// Salvaging hands an instruction's debug records to its operand. Down a dead chain they would gather, and
/// all be rewritten at every link.
bool hasManyDebugUsers(Instruction *I) {
  constexpr size_t Most = 64;
  auto *Name = LocalAsMetadata::getIfExists(I);
  return Name && Name->getAllDbgVariableRecordUsers().size() + Name->getAllArgListUsers().size() > Most;
}

} // namespace

extern "C" {

/// An instruction's operands lie just before it.
void lv_prefetch(const char *Instruction) {
  __builtin_prefetch(Instruction - 64, 1);
  __builtin_prefetch(Instruction, 1);
  __builtin_prefetch(Instruction + 64, 1);
}

/// Strips what held only on the path through Block.
void lv_prepare_hoist(BasicBlock *Block) {
  for (Instruction &I : *Block) {
    I.dropDbgRecords();
    if (!I.isTerminator()) {
      I.dropUBImplyingAttrsAndMetadata();
      I.dropLocation();
    }
  }
}

/// Leaves on Leader only the flags, metadata and attributes that Follower has too.
void lv_intersect(Instruction *Leader, Instruction *Follower) {
  Leader->andIRFlags(Follower);
  if (Leader->hasMetadataOtherThanDebugLoc())
    combineMetadataForCSE(Leader, Follower, /*DoesKMove=*/false);
  auto *Call = dyn_cast<CallBase>(Leader);
  if (!Call)
    return;
  // Calls with attributes that cannot be dropped are equal only if all their attributes are.
  Call->tryIntersectAttributes(cast<CallBase>(Follower));
  // That goes by position, which means nothing if the operands are swapped.
  if (Call->isCommutative() && Call->getOperand(0) != Follower->getOperand(0))
    for (unsigned K : {0, 1})
      Call->setAttributes(Call->getAttributes().removeParamAttributes(Call->getContext(), K));
}

void lv_replace(Instruction *I, Value *With) { I->replaceAllUsesWith(With); }

void lv_take_name(Instruction *I, Instruction *From) {
  if (From->hasName())
    I->takeName(From);
}

/// I has copies now, so past its block it may not be the one that ran.
void lv_hide_from_debugger(Instruction *I) {
  if (I->isUsedByMetadata())
    replaceDbgUsesWithUndef(I);
}

void lv_erase_dead(Instruction *I) {
  if (I->isUsedByMetadata()) {
    if (hasManyDebugUsers(I))
      replaceDbgUsesWithUndef(I);
    else
      salvageDebugInfo(*I);
  }
  erase(I);
}

void lv_set_operand(Instruction *I, uint32_t Index, Value *V) { I->setOperand(Index, V); }

void lv_swap_operand(Instruction *I, Value *Old, Value *New) { I->replaceUsesOfWith(Old, New); }

/// Has a load or a copy read Address, which lies Skipped bytes into the source of Copy. What was promised
/// about the old address goes, and what was promised about the value stays.
void lv_redirect(Instruction *Reader, Value *Address, MemTransferInst *Copy, uint32_t Skipped) {
  Align Alignment = commonAlignment(Copy->getSourceAlign().valueOrOne(), Skipped);
  Reader->dropUnknownNonDebugMetadata({LLVMContext::MD_range, LLVMContext::MD_nonnull, LLVMContext::MD_noundef,
                                       LLVMContext::MD_align, LLVMContext::MD_nosanitize});
  if (auto *Load = dyn_cast<LoadInst>(Reader)) {
    Load->setOperand(0, Address);
    return Load->setAlignment(Alignment);
  }
  auto *Call = cast<MemTransferInst>(Reader);
  Call->setAttributes(Call->getAttributes().removeParamAttributes(Call->getContext(), 1));
  // `tail` promises that it touches no alloca.
  Call->setTailCall(false);
  Call->setSource(Address);
  Call->setSourceAlignment(Alignment);
}

/// Index is at most the number of entries.
void lv_set_incoming(PHINode *Phi, uint32_t Index, Value *V, BasicBlock *From) {
  if (Index == Phi->getNumIncomingValues())
    return Phi->addIncoming(V, From);
  if (Phi->getIncomingValue(Index) != V)
    Phi->setIncomingValue(Index, V);
  Phi->setIncomingBlock(Index, From);
}

void lv_truncate_phi(PHINode *Phi, uint32_t Count) {
  for (unsigned Size = Phi->getNumIncomingValues(); Size > Count; --Size)
    Phi->removeIncomingValue(Size - 1, /*DeletePHIIfEmpty=*/false);
}

void lv_set_successor(Instruction *Terminator, uint32_t Index, BasicBlock *To) {
  Terminator->setSuccessor(Index, To);
}

void lv_set_case(SwitchInst *Switch, uint32_t Successor, ConstantInt *Case) {
  SwitchInst::CaseIt::fromSuccessorIndex(Switch, Successor)->setValue(Case);
}

void lv_add_case(SwitchInst *Switch, ConstantInt *Case, BasicBlock *To) { Switch->addCase(Case, To); }

void lv_copy_loop_id(Instruction *To, Instruction *From) {
  To->setMetadata(LLVMContext::MD_loop, From ? From->getMetadata(LLVMContext::MD_loop) : nullptr);
}

void lv_move_instructions(BasicBlock *To, BasicBlock *From) { To->splice(To->end(), From); }

void lv_erase_terminator(Instruction *Terminator) { Terminator->eraseFromParent(); }

CallInst *lv_invoke_to_call(InvokeInst *Invoke) {
  CallInst *Call = createCallMatchingInvoke(Invoke);
  Call->setMetadata(LLVMContext::MD_loop, nullptr);
  Call->insertInto(Invoke->getParent(), Invoke->getIterator());
  Call->takeName(Invoke);
  Invoke->replaceAllUsesWith(Call);
  Invoke->eraseFromParent();
  return Call;
}

/// Cuts the uses by a block that is about to go, so that blocks can go in any order.
void lv_release_block(BasicBlock *Block) {
  for (Instruction &I : *Block) {
    I.dropDbgRecords();
    I.dropAllReferences();
  }
}

void lv_erase_block(BasicBlock *Block) {
  while (!Block->empty()) {
    Instruction &Last = Block->back();
    if (Last.isUsedByMetadata())
      Last.replaceAllUsesWith(PoisonValue::get(Last.getType()));
    erase(&Last);
  }
  Block->eraseFromParent();
}

} // extern "C"
