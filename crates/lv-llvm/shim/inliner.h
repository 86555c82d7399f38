// The pass `lv-inline`. `lv-tier` in Rust decides what it inlines.

#ifndef LV_INLINER_H
#define LV_INLINER_H

#include "passes.h"

namespace lv {

inline constexpr PassNames Inliner = {"lv-inline", "LVInlinePass"};

/// Adds a pass that inlines, callees first, and cleans up the callers that changed.
void addInliner(llvm::ModulePassManager &, std::shared_ptr<Host>, bool ForRelease, Sequence Cleanup);

} // namespace lv

#endif
