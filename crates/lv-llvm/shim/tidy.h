// `lv-tidy`: clears away what inlining leaves in parts of the IR that a snapshot does not hold.

#ifndef LV_TIDY_H
#define LV_TIDY_H

#include "passes.h"

namespace lv {

void addTidying(llvm::FunctionPassManager &);

} // namespace lv

#endif
