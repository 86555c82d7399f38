// Everyday C++.
#include "driver.h"

#include <algorithm>
#include <charconv>
#include <list>
#include <numeric>
#include <tuple>
#include <vector>

KERNEL(cpp_stable_tuples, "idiom", 9) {
  int *v = random_ints(40001, 300);
  while (again()) {
    std::vector<std::tuple<int, int, int>> s;
    for (int i = 0; i < 40000; i++)
      s.emplace_back(v[i], v[i + 1], -i);
    std::stable_sort(s.begin(), s.end());
    keep(std::get<2>(s[999]));
  }
}

KERNEL(cpp_list_filter, "idiom", 3) {
  int *v = random_ints(250000, 9);
  while (again()) {
    std::list<int> s(v, v + 250000);
    s.remove_if([](int x) { return x < 4; });
    s.unique();
    keep(s.size());
  }
}

KERNEL(cpp_delta_coding, "idiom", 3000) {
  int n = opaque(30000), *v = random_ints(n, 999);
  while (again()) {
    std::adjacent_difference(v, v + n, v);
    std::partial_sum(v, v + n, v);
  }
  keep_bytes(v, n * 4);
}

KERNEL(cpp_extremes, "idiom", 19) {
  double *v = random_reals(600000);
  while (again()) {
    auto [low, high] = std::minmax_element(v, v + 600000);
    keep(high - low);
  }
}

KERNEL(cpp_hex_chars, "idiom", 16) {
  int *v = random_ints(200000, 1 << 22);
  while (again()) {
    uint64_t sum = 0;
    for (int i = 0; i < 200000; i++) {
      char s[16];
      int x = 0;
      std::from_chars(s, std::to_chars(s, s + 16, v[i], 16).ptr, x, 16);
      sum += x;
    }
    keep(sum);
  }
}
