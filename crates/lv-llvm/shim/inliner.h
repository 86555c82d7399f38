// The fast tier's inliner.

#ifndef LV_INLINER_H
#define LV_INLINER_H

#include "passes.h"

namespace lv {

inline constexpr PassNames Inliner = {"lv-inline", "LVInlinePass"};

/// Adds a pass that inlines small functions, callees first, and runs `Cleanup` on each changed caller.
void addInliner(llvm::ModulePassManager &, llvm::FunctionPassManager Cleanup);

} // namespace lv

#endif
