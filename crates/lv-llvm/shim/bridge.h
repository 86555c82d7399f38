// What crosses between the pass manager glue and Rust. src/bridge.rs is the other half.

#ifndef LV_BRIDGE_H
#define LV_BRIDGE_H

#include "shared.h"

#include "llvm/ADT/StringRef.h"
#include <cstdint>

namespace llvm {
class Function;
}

namespace lv {

struct Session;    // Rust's: the settings of one pass builder.
struct PassConfig; // Rust's: one pass with its parameters applied.
struct Inlining;   // Ours: one run of the inliner.
struct Report;     // Ours: what one run did.

/// Borrowed text, not terminated.
struct Text {
  const char *Data;
  size_t Size;

  static Text of(llvm::StringRef S) { return {S.data(), S.size()}; }
  llvm::StringRef ref() const { return {Data, Size}; }
};
LV_ASSERT_LAYOUT(Text, 16, Size, 8);

enum class PassKind : uint32_t { Fold, Cse, Gvn, Cfg, Dce, Pipeline, Combine, Thread, Dse, Optimize };
enum class Hook : uint32_t { Start, Early, ScalarLate, Last, End, FullLtoEarly, FullLtoLast };
enum class Phase : uint32_t { Ordinary, ThinPreLink, ThinPostLink, FullPreLink };
enum class Effort : uint32_t { O0, O1, O2, O3, Size };

/// A hook, and the standard pipeline that it is in.
struct Place {
  Hook Where;
  Phase When;
  Effort Level;
  bool Vectorize, Interleave, SLP;
  /// The host lets the fast tier change its target machine.
  bool MayChooseSelector;
};
LV_ASSERT_LAYOUT(Place, 16, MayChooseSelector, 15);

struct Batch {
  llvm::Function *const *Functions;
  size_t Count;
  size_t SkippedOptNone;
  Text ModuleName;
};
LV_ASSERT_LAYOUT(Batch, 40, ModuleName, 24);

struct Change {
  llvm::Function *Function;
  uint64_t Folded, Merged, Erased, Branches, Blocks;
  bool CfgChanged;
};
LV_ASSERT_LAYOUT(Change, 56, CfgChanged, 48);

struct Callbacks {
  void (*DropSession)(Session *);
  /// The pipeline to add at a hook; it lives until the session's next call.
  Text (*PipelineAt)(Session *, const Place *);
  /// The pipeline that `lv-tier` stands for, or else an error's message; with the same life.
  Text (*WrittenTier)(Session *, Text Parameters, bool *IsError);
  /// The tier of a link's module whose functions have these tags; empty for the host's pipeline.
  Text (*LinkTier)(const Session *, const Text *Tags, size_t Count);
  /// Whether the stock pass of this class is skipped in a standard pipeline.
  bool (*Skips)(const Session *, Text Class, bool IsLoopPass);
  /// Our pass for a stock name; empty if there is none.
  Text (*Replacement)(Text StockName);
  PassConfig *(*CreatePass)(const Session *, PassKind, Text Parameters);
  void (*DropPass)(PassConfig *);
  void (*RunPass)(const PassConfig *, const Batch *, Report *);
  /// Runs the inliner's policy. Gives a failure's message, with the same life as a pipeline, or nothing.
  Text (*Inline)(Session *, Inlining *, bool ForRelease);
};
LV_ASSERT_LAYOUT(Callbacks, 80, Inline, 72);

/// One registration, which owns its session.
struct Registration {
  const Callbacks *Rust;
  Session *State;
  bool UsesHooks;
  bool SkipsPasses;
};
LV_ASSERT_LAYOUT(Registration, 24, SkipsPasses, 17);

} // namespace lv

#endif
