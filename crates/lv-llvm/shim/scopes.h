// Which of a function's `noalias` scopes say anything. This only reads, so worker threads may use it.

#ifndef LV_SCOPES_H
#define LV_SCOPES_H

#include "llvm/IR/IntrinsicInst.h"

namespace lv {

/// A scope matters only while one access is inside it and another is declared apart from it.
class ScopeUses {
public:
  void note(const llvm::Instruction &Access) {
    add(Inside, Access.getMetadata(llvm::LLVMContext::MD_alias_scope));
    add(Apart, Access.getMetadata(llvm::LLVMContext::MD_noalias));
  }

  bool matters(const llvm::Metadata *Scope) const { return Inside.contains(Scope) && Apart.contains(Scope); }

  bool matters(const llvm::NoAliasScopeDeclInst &Declaration) const {
    return any_of(Declaration.getScopeList()->operands(), [&](const llvm::Metadata *S) { return matters(S); });
  }

private:
  /// Lists of scopes, and their members.
  using Set = llvm::SmallPtrSet<const llvm::Metadata *, 16>;

  static void add(Set &Seen, const llvm::MDNode *List) {
    if (List && Seen.insert(List).second)
      Seen.insert(List->op_begin(), List->op_end());
  }

  Set Inside, Apart;
};

} // namespace lv

#endif
