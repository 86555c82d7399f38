// Everyday C++.
#include "driver.h"

#include <array>
#include <complex>
#include <queue>
#include <variant>
#include <vector>

KERNEL(cpp_variant_visit, "idiom", 140) {
  using Value = std::variant<int, double, bool>;
  std::vector<Value> values;
  for (int i = 0; i < 50000; i++) {
    int kind = random_below(3);
    values.push_back(kind == 0 ? Value(i) : kind == 1 ? Value(random_real()) : Value(i % 2 == 0));
  }
  while (again()) {
    double sum = 0;
    for (const Value &value : values)
      sum += std::visit([](auto held) { return static_cast<double>(held); }, value);
    keep_real(sum);
  }
}

KERNEL(cpp_event_queue, "idiom", 33) {
  struct Event {
    int time, id;
    auto operator<=>(const Event &) const = default;
  };
  int *delays = random_ints(20000, 5000);
  while (again()) {
    std::priority_queue<Event, std::vector<Event>, std::greater<>> queue;
    for (int i = 0, now = 0; i < 20000; i++) {
      queue.push({now + delays[i], i});
      if (queue.size() > 500)
        now = queue.top().time, queue.pop();
    }
    keep(queue.top().id);
  }
}

KERNEL(cpp_complex_julia, "idiom", 47) {
  std::complex<double> c(-0.8, 0.156 + random_real() / 1000);
  while (again())
    for (int pixel = 0; pixel < 6400; pixel++) {
      std::complex<double> z(pixel % 80 / 27.0 - 1.5, pixel / 80 / 40.0 - 1);
      int steps = 0;
      for (; steps < 100 && std::norm(z) < 4; steps++)
        z = z * z + c;
      keep(steps);
    }
}

using Matrix = std::array<std::array<float, 4>, 4>;

static Matrix operator*(const Matrix &a, const Matrix &b) {
  Matrix product{};
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++)
      for (int k = 0; k < 4; k++)
        product[i][j] += a[i][k] * b[k][j];
  return product;
}

KERNEL(cpp_small_matrices, "idiom", 5600) {
  auto *in = reinterpret_cast<Matrix *>(random_floats(16 * 1001));
  std::vector<Matrix> out(1000);
  while (again()) {
    for (size_t i = 0; i < out.size(); i++)
      out[i] = in[i] * in[i + 1];
    keep_bytes(out.data(), out.size() * sizeof(Matrix));
  }
}
