// What copies, fills and the C library's comparisons do to memory, and what alias metadata forbids.
#pragma once

#include "arithmetic.h"
#include "memory.h"
#include "llvm/Analysis/ScopedNoAliasAA.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TypeBasedAliasAnalysis.h"
#include "llvm/TargetParser/Triple.h"
#include <optional>

/// A memset, memcpy or memmove with the arguments `In`.
inline void transfer(Memory &Heap, const MemIntrinsic &I, ArrayRef<Lane> In, Role As) {
  uint64_t Size = In[2].defined("a length").getZExtValue();
  if (Size == 0)
    return;
  MutableArrayRef<Byte> To = Heap.overwrite(In[0], Size);
  if (isa<MemSetInst>(I))
    return Memory::fill(To, {uint8_t(In[1].Bits.getZExtValue()), uint8_t(In[1].Open.getZExtValue()), In[1].Poison});
  APInt Distance = (In[0].Bits - In[1].Bits).abs();
  if (isa<MemCpyInst>(I) && !Distance.isZero() && Distance.ult(Size))
    throw Stop{"a memcpy overlaps"};
  std::vector<Byte> From = Heap.access(In[1], Size).vec();
  // LLVM takes a short copy to be a load and a store of one integer, in which poison spreads.
  if (As == Role::Original && Size <= 8 && isPowerOf2_64(Size) && any_of(From, [](Byte B) { return B.Poison; }))
    Memory::fill(From, {0, 0, true});
  copy(From, To.begin());
}

/// The result of a function of the C library, or nothing if `Name` is not one that we know.
inline std::optional<Lanes> callLibrary(Memory &Heap, StringRef Name, ArrayRef<Lanes> Arguments) {
  auto Read = [&](unsigned Argument, uint64_t At) {
    Lane Pointer = Arguments[Argument][0];
    Pointer.Bits += At;
    Byte B = Heap.access(Pointer, 1)[0];
    if (B.Poison || B.Open || B.Address)
      throw Stop{"the library reads an undefined byte"};
    return B.Bits;
  };
  if (Name == "strlen" && Arguments.size() == 1) {
    uint64_t Length = 0;
    while (Read(0, Length))
      Length++;
    return Lanes{APInt(64, Length)};
  }
  bool OfStrings = Name == "strcmp";
  if (!(OfStrings || Name == "memcmp" || Name == "bcmp") || Arguments.size() != (OfStrings ? 2 : 3))
    return std::nullopt;
  uint64_t Size = OfStrings ? UINT64_MAX : Arguments[2][0].defined("a length").getZExtValue();
  int Difference = 0;
  // memcmp may read all its bytes, so all must be defined.
  for (uint64_t At = 0; At < Size; At++) {
    int A = Read(0, At), B = Read(1, At);
    Difference = Difference ? Difference : A - B;
    if (OfStrings && (Difference || !A))
      break;
  }
  return Lanes{APInt(32, Difference, /*isSigned=*/true)};
}

/// Whether LLVM's own analyses of `!tbaa`, `!alias.scope` and `!noalias` keep the two apart.
inline bool promisedApart(const AAMDNodes &A, const AAMDNodes &B) {
  static TargetLibraryInfoImpl Functions{Triple()};
  static TargetLibraryInfo Library(Functions);
  static AAResults None(Library);
  SimpleAAQueryInfo Query(None);
  MemoryLocation One(nullptr, LocationSize::precise(1), A), Other(nullptr, LocationSize::precise(1), B);
  return TypeBasedAAResult(false).alias(One, Other, Query, nullptr) == AliasResult::NoAlias ||
         ScopedNoAliasAAResult().alias(One, Other, Query, nullptr) == AliasResult::NoAlias;
}

/// Stops a run in which the load or store `I` meets an earlier access that it promises to stay clear of.
inline void checkClasses(Memory &Heap, const Instruction &I, const Lane &Pointer, int64_t Size) {
  int64_t Begin = Memory::offsetOf(Pointer.Bits);
  ClassedAccess New{Begin, Begin + Size, I.getAAMetadata(), isa<StoreInst>(I)};
  std::vector<ClassedAccess> &Earlier = Heap.objectAt(Pointer.Bits).Accesses;
  if (!New.Classes || is_contained(Earlier, New))
    return;
  for (const ClassedAccess &Old : Earlier)
    if ((Old.Writes || New.Writes) && Old.Begin < New.End && New.Begin < Old.End &&
        promisedApart(Old.Classes, New.Classes))
      throw Stop{"accesses of different classes meet"};
  Earlier.push_back(New);
}
