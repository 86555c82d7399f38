// Readies a module for LLVM's quick instruction selector.

#ifndef LV_SELECTOR_H
#define LV_SELECTOR_H

#include "llvm/IR/PassManager.h"

namespace lv {

/// Says whether the quick selector may take M. If so, M is changed to suit it.
bool prepareForQuickSelector(llvm::Module &M, llvm::FunctionAnalysisManager &);

} // namespace lv

#endif
