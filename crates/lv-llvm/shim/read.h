// What the snapshot reads from the IR. src/capture/raw.rs is the other half.

#ifndef LV_READ_H
#define LV_READ_H

#include "flags.h"
#include "shared.h"

#include "llvm/IR/DerivedTypes.h"
#include <cstddef>
#include <cstdint>
#include <optional>

namespace llvm {
class LoadInst;
}

namespace lv {

/// Types are 0 for void, 1 to 64 for those integers, and else one of these.
enum : uint32_t { PointerKind = 65, OtherKind = 66 };

inline uint32_t kindOf(const llvm::Type *T) {
  if (auto *Integer = llvm::dyn_cast<llvm::IntegerType>(T))
    return Integer->getBitWidth() <= 64 ? Integer->getBitWidth() : OtherKind;
  if (auto *Pointer = llvm::dyn_cast<llvm::PointerType>(T))
    return Pointer->getAddressSpace() == 0 ? PointerKind : OtherKind;
  return T->isVoidTy() ? 0 : OtherKind;
}

inline uint32_t flagIf(bool Holds, uint32_t Flag) { return Holds ? Flag : 0; }

/// RawInstruction::Flags, besides those of flags.h.
enum : uint32_t {
  HasFlags = 1 << 0,
  HasMetadata = 1 << 1,
  /// A call that is volatile by one of its operands.
  IsVolatile = 1 << 2,
  /// A GEP that adds one index times Detail. Its operands are its base and that index.
  HasStride = 1 << 3,
  /// A plain load or store, or a landing pad without clauses.
  IsSimple = 1 << 4,
  HasBundles = 1 << 5,
  IsMustTail = 1 << 6,
  KeepsEveryBit = 1 << 7,
  /// A GEP that adds Detail, a signed number. Its only operand is its base.
  HasOffset = 1 << 8,
  HasIndexPath = 1 << 9,
  /// Neither a select nor a constant may stand for its value.
  IsUnselectable = 1 << 10,
  IsToken = 1 << 11,
  /// Calls anything but a function of the call's own type.
  IsIndirect = 1 << 12,
  /// A load from a constant's initializer, or a field of a constant. lv_read_constant gives the value.
  ReadsConstant = 1 << 13,
  /// An alloca that lasts as long as the function runs.
  IsStatic = 1 << 14,
  /// It declares a `noalias` scope that keeps no two accesses apart.
  DeclaresNothing = 1 << 15,
  /// An atomic access, or a fence.
  IsAtomic = 1 << 23,
};

struct RawInstruction {
  const void *Handle;
  const void *Type;
  /// Uniqued by the context: a GEP's source type, a shuffle's mask, a call's attributes. For a load or a
  /// store, its alias class.
  const void *Key;
  /// An LLVMOpcode.
  uint32_t Opcode;
  uint32_t TypeKind;
  uint32_t Flags;
  /// A predicate, an aggregate index, an access size, a GEP's offset or stride, an alloca's alignment or a
  /// calling convention.
  uint32_t Detail;
  /// Its operands other than blocks. A switch has its case values; a PHI has value and block number in turn.
  uint32_t FirstOperand;
  uint32_t Operands;
};

/// RawBlock::Flags.
enum : uint32_t {
  AddressTaken = 1 << 0,
  IsPad = 1 << 1,
  HasLoopId = 1 << 2,
  HasOtherMetadata = 1 << 3,
};

struct RawBlock {
  const void *Handle;
  uint32_t Number;
  uint32_t Flags;
  uint32_t FirstInstruction;
  uint32_t Instructions;
  uint32_t FirstSuccessor;
  uint32_t Successors;
  /// The weights of a two-way branch, or zeros.
  uint32_t Weights[2];
};

/// RawFunction::Flags.
enum : uint32_t {
  NullIsValid = 1 << 0,
  IsPresplitCoroutine = 1 << 1,
  IsInstrumented = 1 << 2,
  CatchesFaults = 1 << 3,
  HasCheckedAccesses = 1 << 4,
  IsBigEndian = 1 << 5,
};

struct RawFunction {
  Span<RawBlock> Blocks;
  Span<RawInstruction> Instructions;
  Span<uintptr_t> Operands;
  /// Block numbers.
  Span<uint32_t> Successors;
  /// The addresses between which the arguments lie.
  uintptr_t Arguments[2];
  uint32_t BlockNumbers;
  uint32_t PointerBits;
  uint32_t Flags;
};

/// Promise::Flags.
enum : uint32_t {
  NonNull = 1 << 0,
  Dereferenceable = 1 << 1,
  HasRange = 1 << 2,
  NoAlias = 1 << 3,
  ReadOnly = 1 << 4,
  HasAliasType = 1 << 5
};

/// What attributes or metadata say about a value.
struct Promise {
  uint64_t Low;
  uint64_t High;
  uint32_t Flags;
  /// The logarithm of a pointer's alignment.
  uint32_t Alignment;
};

enum class ValueKind : uint32_t { Argument, Variable, Integer, Null, Undef, Poison, Other };

struct RawValue {
  Promise Promised;
  const void *Type;
  uint32_t TypeKind;
  ValueKind Kind;
};

/// RawCall::Flags.
enum : uint32_t {
  TouchesMemory = 1 << 0,
  WritesMemory = 1 << 1,
  WritesVisibleMemory = 1 << 2,
  WillReturn = 1 << 3,
  NoUnwind = 1 << 4,
  /// Convergent, strictfp or nomerge.
  IsTiedToItsPlace = 1 << 5,
  /// Returns twice, is assembly with side effects, or describes debug info.
  HasHiddenEffect = 1 << 6,
  /// Has an attribute that an intersection cannot drop.
  HasRigidAttribute = 1 << 7,
  IsConvergent = 1 << 8,
  CannotDuplicate = 1 << 9,
  ReturnsTwice = 1 << 10,
  /// Calls OpenMP's runtime.
  IsOpenMP = 1 << 11,
};

/// RawReach::Passing has four bits for each of the first eight arguments, as `lv_ir::Passing` names them.
enum : uint32_t { Unread = 1 << 0, Unwritten = 1 << 1, Unshown = 1 << 2, Unescaped = 1 << 3 };

/// Which memory a direct call can reach.
struct RawReach {
  uint32_t Passing;
  /// It comes back, waits for no thread, and touches only what its arguments point to.
  bool IsConfined;
};

struct RawCall {
  Promise Promised;
  uint32_t Intrinsic;
  uint32_t Flags;
};

/// The integer, or the null pointer, that Load reads from a constant global, if that is plain to see.
std::optional<uint64_t> readInitializer(const llvm::LoadInst &Load);

} // namespace lv

#endif
