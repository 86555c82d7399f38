// The small passes that a tier's pipeline is held together with. `lv-tier` in Rust writes that pipeline.

#ifndef LV_TIER_H
#define LV_TIER_H

#include "passes.h"

namespace lv {

/// Whether F has a call that fails the build unless it is folded: one of a function with an `error` or
/// `warning` attribute, or assembly whose immediate operand is no constant.
bool hasUnfoldedCall(const llvm::Function &F, const llvm::TargetMachine *);

/// `lv-when<Condition>(Passes)`. The condition is `profile`, `unfolded`, `fortified`, or the tier of the module.
void addConditional(llvm::ModulePassManager &, std::shared_ptr<Host>, llvm::StringRef Condition,
                    llvm::ModulePassManager Passes);

/// `lv-after(First,Rest)`: runs Rest only on a function that First has changed.
void addFollowUp(llvm::FunctionPassManager &, llvm::FunctionPassManager First, llvm::FunctionPassManager Rest);

/// `lv-stock-simplify`: runs Passes on each function with an unfolded call.
void addStockSimplification(llvm::ModulePassManager &, llvm::FunctionPassManager Passes,
                            const llvm::TargetMachine *);

/// `lv-stock-libcalls`: simplifies calls of the C library, as in `strlen("a")` or `pow(x, 2)`, and folds what
/// is made of constants alone.
void addLibraryCallSimplification(llvm::ModulePassManager &);

/// `lv-keep-frames`: forbids tail calls that are not required, as clang's `-fno-optimize-sibling-calls` does. It
/// also says that floating-point instructions may trap, since debug builds are where people turn that on.
void addFrameKeeping(llvm::ModulePassManager &);

/// `lv-share`: takes `noalias` from the parameters of functions in which OpenMP's threads meet. flang gives it to
/// those that they share too, and LLVM's passes would believe it.
void addSharing(llvm::ModulePassManager &);

/// `lv-tag<Tier>`: writes the tier into the bitcode.
void addTagging(llvm::ModulePassManager &, llvm::StringRef Tier);

/// `lv-read-tags`: finds the tier of a link's module.
void addTagReading(llvm::ModulePassManager &, std::shared_ptr<Host>);

/// `lv-read-size`: the module's tier is `off` if it was compiled for size, and else `release`.
void addSizeReading(llvm::ModulePassManager &, std::shared_ptr<Host>);

} // namespace lv

#endif
