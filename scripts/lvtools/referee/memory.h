// Little-endian memory as separate objects. A pointer is an object's number and an offset in it.
#pragma once

#include "value.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/Metadata.h"
#include <vector>

struct Byte {
  uint8_t Bits = 0, Open = 0;
  bool Poison = false;
  /// Part of a pointer. Object numbers differ between two runs, so as an integer it is open.
  bool Address = false;
};

/// Stops unless an optimizer may leave `Found` where the original has `Expected`.
inline void compareBytes(const std::string &Name, ArrayRef<Byte> Expected, ArrayRef<Byte> Found, const char *When) {
  for (size_t At = 0; At < std::min(Expected.size(), Found.size()); At++) {
    Byte A = Expected[At], B = Found[At];
    if (!A.Poison && (B.Poison || (!A.Address && (A.Bits ^ B.Bits) & ~A.Open)))
      throw Stop{"byte " + utostr(At) + " of " + Name + " differs " + When};
  }
}

/// When another thread can reach an object.
enum class Sharing {
  None,
  Always,
  /// That of a `noalias` argument. LLVM keeps it across calls, but not across the function's own atomics.
  AtOwnAtomics
};

/// An access whose metadata promises that it meets no access of some other classes.
struct ClassedAccess {
  int64_t Begin, End;
  AAMDNodes Classes;
  bool Writes;

  bool operator==(const ClassedAccess &Other) const {
    return Begin == Other.Begin && End == Other.End && Classes == Other.Classes && Writes == Other.Writes;
  }
};

struct Object {
  std::vector<Byte> Bytes;
  /// Set for what both runs share: a global, a function, or the arena behind pointer arguments.
  std::string Name;
  bool Live = true;
  std::vector<ClassedAccess> Accesses = {};
  Sharing Shared = Sharing::None;
  /// If it is shared: the bytes used since the last release, and those written since the last synchronization.
  BitVector Used = {}, Changed = {};
  bool EverChanged = false;

  void share(Sharing How) {
    Shared = How;
    Used = Changed = BitVector(Bytes.size());
  }
};

class Memory {
public:
  Memory(const DataLayout &Layout, Role As) : Layout(Layout), As(As), Objects(1) {}

  /// A new object, uninitialized.
  APInt allocate(uint64_t Size, StringRef Name = "") {
    if (Size > MaxObjectSize)
      throw Stop{"an object is too large"};
    Objects.push_back({std::vector<Byte>(Size), Name.str()});
    APInt Pointer(64, (Objects.size() - 1) << 32 | Origin);
    forget(Pointer);
    return Pointer;
  }

  void forget(const APInt &Pointer) {
    Lane Junk = arbitrary(8, As);
    fill(objectAt(Pointer).Bytes, Byte{uint8_t(Junk.Bits.getZExtValue()), uint8_t(Junk.Open.getZExtValue())});
  }

  /// The object that `Pointer` is based on; for null and wild pointers, an empty one.
  Object &objectAt(const APInt &Pointer) {
    uint64_t Number = Pointer.getZExtValue() >> 32;
    return Objects[Number < Objects.size() ? Number : 0];
  }

  static int64_t offsetOf(const APInt &Pointer) { return int64_t(uint32_t(Pointer.getZExtValue())) - Origin; }

  bool inBounds(const APInt &Pointer, uint64_t Size = 0) {
    int64_t Offset = offsetOf(Pointer);
    return Offset >= 0 && Size <= MaxObjectSize && Offset + Size <= objectAt(Pointer).Bytes.size();
  }

  MutableArrayRef<Byte> access(const Lane &Pointer, uint64_t Size, Align Alignment = Align(1)) {
    const APInt &Address = Pointer.defined("an address");
    Object &Target = objectAt(Address);
    if (!Target.Live || !inBounds(Address, Size) || offsetOf(Address) % Alignment.value())
      throw Stop{"an access is dead, misaligned or out of bounds"};
    if (Target.Shared != Sharing::None)
      Target.Used.set(offsetOf(Address), offsetOf(Address) + Size);
    return MutableArrayRef(Target.Bytes).slice(offsetOf(Address), Size);
  }

  MutableArrayRef<Byte> overwrite(const Lane &Pointer, uint64_t Size, Align Alignment = Align(1)) {
    MutableArrayRef<Byte> Bytes = access(Pointer, Size, Alignment);
    if (Object &Target = objectAt(Pointer.Bits); Target.Shared != Sharing::None)
      Target.Changed.set(offsetOf(Pointer.Bits), offsetOf(Pointer.Bits) + Size);
    return Bytes;
  }

  Lanes load(const Lane &Pointer, Type *T, Align Alignment) {
    ArrayRef<Byte> Bytes = access(Pointer, Layout.getTypeStoreSize(T), Alignment);
    Lanes Result;
    visitLanes(T, 0, [&](Type *Scalar, uint64_t Offset) {
      unsigned Width = laneWidth(Scalar), Size = divideCeil(Width, 8);
      Lane Value(APInt(Size * 8, 0));
      for (auto [I, B] : enumerate(Bytes.slice(Offset, Size))) {
        bool Punned = As == Role::Original && B.Address && !Scalar->isPointerTy();
        Value.Bits.insertBits(B.Bits, I * 8, 8);
        Value.Open.insertBits(Punned ? 0xFF : B.Open, I * 8, 8);
        Value.Poison |= B.Poison;
      }
      Result.emplace_back(Value.Bits.trunc(Width), Value.Open.trunc(Width), Value.Poison);
    });
    return Result;
  }

  void store(const Lane &Pointer, Type *T, Align Alignment, ArrayRef<Lane> Value) {
    MutableArrayRef<Byte> Bytes = overwrite(Pointer, Layout.getTypeStoreSize(T), Alignment);
    visitLanes(T, 0, [&](Type *Scalar, uint64_t Offset) {
      const Lane &L = Value.front();
      Value = Value.drop_front();
      Lane Padded = arbitrary(alignTo(L.width(), 8), As);
      Padded.Bits.insertBits(L.Bits, 0);
      Padded.Open.insertBits(L.Open, 0);
      for (unsigned Bit = 0; Bit < Padded.width(); Bit += 8)
        Bytes[Offset + Bit / 8] = {uint8_t(Padded.Bits.extractBitsAsZExtValue(8, Bit)),
                                   uint8_t(Padded.Open.extractBitsAsZExtValue(8, Bit)), L.Poison,
                                   Scalar->isPointerTy()};
    });
  }

  ArrayRef<Object> objects() const { return Objects; }
  MutableArrayRef<Object> objects() { return Objects; }

  template <typename Range> static void fill(Range &&Bytes, Byte With) { std::fill(Bytes.begin(), Bytes.end(), With); }

private:
  /// Offsets are biased, so that a pointer just before an object keeps the object's number.
  static constexpr int64_t Origin = int64_t(1) << 31;
  static constexpr uint64_t MaxObjectSize = 1 << 24;

  void visitLanes(Type *T, uint64_t Offset, function_ref<void(Type *, uint64_t)> Visit) {
    if (!hasMembers(T))
      return Visit(T, Offset);
    for (unsigned I = 0; I < memberCount(T); I++) {
      Type *Member = memberType(T, I);
      if (T->isVectorTy() && Layout.getTypeSizeInBits(Member) != Layout.getTypeAllocSizeInBits(Member))
        throw Stop{"a packed vector in memory is not supported"};
      uint64_t Inside = T->isStructTy() ? Layout.getStructLayout(cast<StructType>(T))->getElementOffset(I)
                                        : Layout.getTypeAllocSize(Member) * I;
      visitLanes(Member, Offset + Inside, Visit);
    }
  }

  const DataLayout &Layout;
  Role As;
  std::vector<Object> Objects;
};
