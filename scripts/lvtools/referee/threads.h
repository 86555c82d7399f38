// Another thread, which reads shared memory when the run releases it, and writes it when the run acquires.
//
// It never races: it reads no byte that the run writes before its next acquire, and writes none that the run
// has used since its last release. So accesses may still move into a critical section. It decides what to do
// during the original's run, and does just the same during the optimized one.
#pragma once

#include "memory.h"
#include <map>
#include <random>

class OtherThread {
public:
  /// Finds a shared object of the optimized run by its name.
  using Finder = function_ref<Object &(StringRef)>;

  explicit OtherThread(uint64_t Seed) : Random(Seed) {}

  /// In the original's run. `Moment` names the place among the events. There is one turn for each, so
  /// that neighbouring fences may merge. Objects beyond `Widest` are left alone.
  void decide(Memory &Heap, uint64_t Moment, bool Releases, bool Acquires, Sharing Widest) {
    Turn &Now = Turns[Moment];
    bool Reads = Releases && !Now.Reads && !Now.Writes, Writes = Acquires && !Now.Writes;
    Now.Reads |= Reads;
    Now.Writes |= Writes;
    withdrawRacyReads(Heap);
    for (Object &O : Heap.objects()) {
      if (O.Shared == Sharing::None || O.Shared > Widest)
        continue;
      if (Reads)
        Unsettled[O.Name].push_back(&(Now.Seen[O.Name] = O.Bytes));
      if (Releases)
        O.Used.reset();
      if (Acquires)
        Unsettled.erase(O.Name);
      // LLVM infers `readonly` for an argument that is only read, and with `noalias` takes it for a constant.
      if (Writes && (O.Shared == Sharing::Always || O.EverChanged) && Random() % 4)
        for (auto [At, B] : enumerate(O.Bytes))
          if (!O.Used[At] && !B.Address)
            Now.Written[O.Name].emplace_back(At, B = {uint8_t(Random() >> 8)});
    }
  }

  /// Must also be called when the original's run ends.
  void withdrawRacyReads(Memory &Heap) {
    for (Object &O : Heap.objects()) {
      if (auto Found = Unsettled.find(O.Name); Found != Unsettled.end())
        for (std::vector<Byte> *Seen : Found->second)
          for (unsigned At : O.Changed.set_bits())
            (*Seen)[At].Poison = true;
      O.EverChanged |= O.Changed.any();
      O.Changed.reset();
    }
  }

  /// In the optimized run.
  void repeat(Finder Find, uint64_t Moment, bool Releases, bool Acquires) {
    Turn &Now = Turns[Moment];
    if (Releases && std::exchange(Now.Reads, false))
      for (auto &[Name, Bytes] : Now.Seen)
        compareBytes(Name, Bytes, Find(Name).Bytes, "when it is released");
    if (Acquires && std::exchange(Now.Writes, false))
      for (auto &[Name, Bytes] : Now.Written)
        for (auto [At, B] : Bytes)
          Find(Name).Bytes[At] = B;
  }

  /// When the optimized run has ended.
  void checkAllRepeated() const {
    for (auto &[Moment, Left] : Turns)
      if (Left.Reads || Left.Writes)
        throw Stop{Left.Reads ? "a release is lost" : "an acquire is lost"};
  }

private:
  struct Turn {
    bool Reads = false, Writes = false;
    std::map<std::string, std::vector<Byte>> Seen;
    std::map<std::string, std::vector<std::pair<size_t, Byte>>> Written;
  };

  std::minstd_rand Random;
  std::map<uint64_t, Turn> Turns;
  /// What was read of each object since the last acquire.
  std::map<std::string, std::vector<std::vector<Byte> *>> Unsettled;
};
