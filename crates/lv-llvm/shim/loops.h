// `lv-where`: keeps costly passes to the loops that repay them, and to the functions that have such loops.

#ifndef LV_LOOPS_H
#define LV_LOOPS_H

#include "passes.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"

namespace lv {

/// Whether L is small and innermost, and calls nothing that writes. Such loops are little of a program's
/// code, and much of its time.
bool isTight(const llvm::Loop &L);

/// `lv-where<Kind>(Parts)` among module passes: runs Parts on the functions that have a loop of that kind.
/// docs/internals/optimizer.md lists the kinds. False means that Kind is none of them.
bool addLoopFilter(llvm::ModulePassManager &, llvm::StringRef Kind, Sequence Parts);

/// The same among function passes.
bool addLoopFilter(llvm::FunctionPassManager &, llvm::StringRef Kind, llvm::FunctionPassManager Passes);

/// The same among loop passes: runs Passes on the loops of that kind.
bool addLoopFilter(llvm::LoopPassManager &, llvm::StringRef Kind, llvm::LoopPassManager Passes);

} // namespace lv

#endif
