// How a tier tells a later link, and our code generator, which functions are its own.

#ifndef LV_TAGS_H
#define LV_TAGS_H

#include "llvm/ADT/StringRef.h"
#include <atomic>

namespace lv {

inline constexpr llvm::StringLiteral TierAttribute = "lv-tier";

/// A tier has tagged functions in this process.
inline std::atomic<bool> HasTagged;

} // namespace lv

#endif
