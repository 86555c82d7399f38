// Run-time values, and the ways in which a run can stop early.
#pragma once

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DerivedTypes.h"
#include <string>

using namespace llvm;

/// Thrown when a run has no defined result, or one that we cannot work out.
struct Stop {
  std::string Reason;
};

/// One integer or pointer.
struct Lane {
  APInt Bits;
  /// The bits that the program leaves open: they come from undef, frozen poison or an address.
  APInt Open;
  bool Poison = false;

  Lane(const APInt &Bits) : Bits(Bits), Open(Bits.getBitWidth(), 0) {}
  Lane(const APInt &Bits, const APInt &Open, bool Poison) : Bits(Bits), Open(Open), Poison(Poison) {}

  static Lane poison(unsigned Width) { return {APInt(Width, 0), APInt(Width, 0), true}; }
  unsigned width() const { return Bits.getBitWidth(); }
  bool isOpen() const { return !Open.isZero(); }
  bool isDefined() const { return !Poison && !isOpen(); }

  /// The value, for a use at which anything but a defined one is undefined behaviour.
  const APInt &defined(const char *Use) const {
    if (!isDefined())
      throw Stop{std::string(Use) + (Poison ? " is poison" : " is undefined")};
    return Bits;
  }

  /// Whether an optimizer may turn this into `Other`.
  bool allows(const Lane &Other) const {
    return Poison || (!Other.Poison && width() == Other.width() && (Bits ^ Other.Bits).isSubsetOf(Open));
  }

  std::string text() const { return Poison ? "poison" : toString(Bits, 10, /*Signed=*/width() > 1); }
};

/// A value of any type, with vectors and aggregates flattened.
using Lanes = SmallVector<Lane, 1>;

/// The original is run with open bits tracked, to learn what it allows. The optimized copy is run
/// with one arbitrary choice for them, so that imprecise tracking can never accuse it.
enum class Role { Original, Optimized };

inline Lane arbitrary(unsigned Width, Role As) {
  APInt Pattern = APInt::getSplat(std::max(Width, 8u), APInt(8, 0xA5)).zextOrTrunc(Width);
  return {Pattern, As == Role::Original ? APInt::getAllOnes(Width) : APInt(Width, 0), false};
}

inline unsigned laneWidth(Type *T) {
  if (!T->isIntOrPtrTy())
    throw Stop{"a type is not supported"};
  return T->isPointerTy() ? 64 : T->getIntegerBitWidth();
}

inline unsigned memberCount(Type *T) {
  if (auto *Vector = dyn_cast<FixedVectorType>(T))
    return Vector->getNumElements();
  return T->isStructTy() ? T->getStructNumElements() : T->getArrayNumElements();
}

inline Type *memberType(Type *T, unsigned Index) { return T->getContainedType(T->isStructTy() ? Index : 0); }

inline bool hasMembers(Type *T) { return T->isAggregateType() || isa<FixedVectorType>(T); }

/// The type of each lane of `T`.
inline SmallVector<Type *, 4> laneTypes(Type *T) {
  SmallVector<Type *, 4> Types;
  if (hasMembers(T))
    for (unsigned I = 0; I < memberCount(T); I++)
      Types.append(laneTypes(memberType(T, I)));
  else if (!T->isVoidTy())
    Types.push_back(T);
  return Types;
}
