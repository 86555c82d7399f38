// Everyday C++.
#include "driver.h"

#include <algorithm>
#include <memory>
#include <numeric>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace {
struct Shape {
  virtual ~Shape() = default;
  virtual double area() const = 0;
};
struct Circle : Shape {
  double radius = random_real();
  double area() const override { return 3.14159 * radius * radius; }
};
struct Box : Shape {
  double width = random_real(), height = random_real();
  double area() const override { return width * height; }
};
} // namespace

KERNEL(cpp_virtual_calls, "idiom", 190) {
  std::vector<std::unique_ptr<Shape>> shapes;
  for (int i = 0; i < 30000; i++)
    shapes.emplace_back(random_below(3) ? static_cast<Shape *>(new Circle) : new Box);
  while (again())
    keep_real(std::accumulate(shapes.begin(), shapes.end(), 0.0,
                              [](double sum, auto &shape) { return sum + shape->area(); }));
}

KERNEL(cpp_split_and_count, "idiom", 62) {
  std::string_view text = random_text(100000);
  while (again()) {
    std::unordered_map<std::string_view, int> counts;
    for (size_t from = 0, to; (to = text.find_first_of(" ,.\n", from)) != text.npos; from = to + 1)
      counts[text.substr(from, to - from)]++;
    keep(counts["the"]);
  }
}

KERNEL(cpp_erase_remove, "idiom", 250) {
  int *values = random_ints(50000, 1000);
  while (again()) {
    std::vector<int> kept(values, values + 50000);
    kept.erase(std::remove_if(kept.begin(), kept.end(), [](int v) { return v % 3 == 0; }), kept.end());
    std::transform(kept.begin(), kept.end(), kept.begin(), [](int v) { return std::clamp(v, 100, 900); });
    keep(std::count(kept.begin(), kept.end(), 100));
  }
}

KERNEL(cpp_shortest_paths, "idiom", 68) {
  size_t n = opaque(100);
  std::vector<std::vector<int>> costs(n, std::vector<int>(n));
  for (auto &row : costs)
    std::generate(row.begin(), row.end(), [] { return 1 + random_below(1000); });
  while (again()) {
    auto best = costs;
    for (size_t k = 0; k < n; k++)
      for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
          best[i][j] = std::min(best[i][j], best[i][k] + best[k][j]);
    keep_bytes(best[0].data(), n * sizeof(int));
  }
}
