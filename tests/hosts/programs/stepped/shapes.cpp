// For a debugger to stop at every line: methods, virtual calls, a template, a lambda and an exception.
#include <cstdio>

struct Size {
  float width, height;
};

struct Shape {
  virtual ~Shape() = default;
  virtual double area(int scale) const = 0;
};

struct Box : Shape {
  Size size;
  explicit Box(Size given) : size(given) {
    std::printf("%g\n", given.width);
  }
  double area(int scale) const override {
    double plain = size.width * size.height;
    std::printf("%g\n", plain);
    if (scale > 3) throw scale;
    return plain * scale;
  }
};

struct Scope {
  int &depth;
  ~Scope() {
    int left = --depth;
    std::printf("%d\n", left);
  }
};

template <typename Measure> double total(int first, int last, Measure measure) {
  double sum = 0.25;
  for (int scale = first; scale < last; scale++) {
    double part = measure(scale);
    sum += part;
    std::printf("%g\n", sum);
  }
  return sum;
}

long survey(const Shape &shape, int limit, bool is_loud) {
  int depth = limit + 1;
  long failures = limit * 10L;
  try {
    Scope scope{depth};
    double sum = total(1, limit, [&](int scale) {
      double area = shape.area(scale);
      return area + depth;
    });
    if (is_loud) std::printf("%g\n", sum);
  } catch (int scale) {
    failures += scale;
    std::printf("%ld\n", failures);
  }
  return failures + depth;
}

int main(int argc, char **) {
  Size size{argc + 0.5f, argc * 4.0f};
  Box box(size);
  long small = survey(box, argc + 2, true);
  long large = survey(box, argc + 8, false);
  std::printf("%ld %ld\n", small, large);
}
