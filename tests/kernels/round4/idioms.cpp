// Everyday C++.
#include "driver.h"

#include <algorithm>
#include <deque>
#include <random>
#include <ranges>
#include <vector>

KERNEL(cpp_ranges_pipeline, "idiom", 170) {
  int *first = random_ints(50000, 1000);
  std::vector<int> values(first, first + 50000);
  while (again()) {
    long sum = 0;
    for (int square : values | std::views::filter([](int v) { return v % 2 == 0; }) |
                          std::views::transform([](int v) { return v * v; }))
      sum += square;
    keep(sum + std::ranges::max(values));
  }
}

KERNEL(cpp_sliding_maximum, "idiom", 97) {
  int *values = random_ints(40000, 100000);
  while (again()) {
    std::deque<int> window;
    long sum = 0;
    for (int i = 0; i < 40000; i++) {
      while (!window.empty() && values[window.back()] <= values[i])
        window.pop_back();
      window.push_back(i);
      if (window.front() <= i - 64)
        window.pop_front();
      sum += values[window.front()];
    }
    keep(sum);
  }
}

KERNEL(cpp_monte_carlo, "idiom", 110) {
  std::mt19937 engine(random_bits());
  std::uniform_real_distribution<double> uniform(-1, 1);
  while (again()) {
    int inside = 0;
    for (int i = 0; i < 20000; i++) {
      double x = uniform(engine), y = uniform(engine);
      if (x * x + y * y < 1)
        inside++;
    }
    keep(inside);
  }
}

KERNEL(cpp_vector_of_bool, "idiom", 96) {
  int *ids = random_ints(50000, 60000);
  while (again()) {
    std::vector<bool> seen(opaque(60000));
    std::vector<int> unique;
    for (int i = 0; i < 50000; i++)
      if (!seen.at(ids[i])) {
        seen[ids[i]] = true;
        unique.push_back(ids[i]);
      }
    keep(unique.back() + std::count(seen.begin(), seen.end(), false));
  }
}
