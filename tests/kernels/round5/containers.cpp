// Random numbers and hash tables.
#include "driver.h"

#include <Random123/threefry.h>
#include <numeric>
#include <pcg_random.hpp>
#include <sparsehash/dense_hash_map>
#include <sparsehash/sparse_hash_set>
#include <vector>

KERNEL(pcg_shuffle, "pcg", 180) {
  pcg64 engine(random_bits());
  std::vector<int> deck(opaque(30000));
  std::iota(deck.begin(), deck.end(), 0);
  while (again())
    pcg_extras::shuffle(deck.begin(), deck.end(), engine);
  keep_bytes(deck.data(), deck.size() * sizeof(int));
}

KERNEL(threefry_stream, "Random123", 190) {
  r123::Threefry4x32::key_type key = {{uint32_t(random_bits()), 1, 2, 3}};
  std::vector<r123::Threefry4x32::ctr_type> out(opaque(10000));
  while (again()) {
    for (uint32_t i = 0; i < out.size(); i++)
      out[i] = r123::Threefry4x32()({{i, 0, 0, 0}}, key);
    keep_bytes(out.data(), out.size() * sizeof out[0]);
  }
}

KERNEL(dense_hash_counts, "sparsehash", 30) {
  int *keys = random_ints(40000, 20000);
  while (again()) {
    google::dense_hash_map<int, int> counts;
    counts.set_empty_key(-1);
    for (int i = 0; i < 40000; i++)
      counts[keys[i] * 977]++;
    keep(counts.size());
  }
}

KERNEL(sparse_hash_members, "sparsehash", 29) {
  int *keys = random_ints(20000, 1 << 20);
  while (again()) {
    google::sparse_hash_set<int> members(keys, keys + 10000);
    for (int i = 5000; i < 20000; i++)
      keep(members.count(keys[i]));
  }
}
