// Everyday C++.
#include "driver.h"

#include <algorithm>
#include <bitset>
#include <numeric>
#include <set>
#include <string_view>
#include <vector>

KERNEL(cpp_set_intersection, "idiom", 12) {
  int *v = random_ints(600000, 900000);
  std::sort(v, v + 300000);
  std::sort(v + 300000, v + 600000);
  while (again()) {
    std::vector<int> out;
    std::set_intersection(v, v + 300000, v + 300000, v + 600000, std::back_inserter(out));
    keep(out.size());
  }
}

KERNEL(cpp_subset_sums, "idiom", 61) {
  int *v = random_ints(1000, 99);
  while (again()) {
    std::bitset<40000> sums = 1;
    for (int i = 0; i < 1000; i++)
      sums |= sums << v[i];
    keep(sums.count());
  }
}

KERNEL(cpp_permutations, "idiom", 7) {
  int *v = random_ints(9, 99);
  while (again()) {
    std::vector<int> p(opaque(9));
    std::iota(p.begin(), p.end(), 0);
    uint64_t sum = 0;
    do
      sum += std::inner_product(p.begin(), p.end(), v, 0);
    while (std::next_permutation(p.begin(), p.end()));
    keep(sum);
  }
}

KERNEL(cpp_multiset_window, "idiom", 4) {
  int *v = random_ints(80000, 9999);
  while (again()) {
    std::multiset<int> s;
    for (int i = 0; i < 80000; i++) {
      s.insert(v[i]);
      if (i >= 200)
        s.erase(s.find(v[i - 200]));
    }
    keep(*s.begin());
  }
}

KERNEL(cpp_find_delimiters, "idiom", 23) {
  std::string_view t = random_text(600000);
  while (again()) {
    size_t sum = 0;
    for (size_t at = 0; (at = t.find_first_of(",.\n", at)) != t.npos;)
      sum += at++;
    keep(sum);
  }
}
