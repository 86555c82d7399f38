// Coroutines, exceptions, destructors and virtual calls, with few headers to parse.
#include <coroutine>
#include <cstdio>

struct Generator {
  struct promise_type {
    long value;
    Generator get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(long next) { return value = next, std::suspend_always{}; }
    void return_void() {}
    void unhandled_exception() { throw; }
  };
  std::coroutine_handle<promise_type> handle;
  ~Generator() { handle.destroy(); }
};

struct Step {
  virtual long operator()(long) const = 0;
};

struct Collatz : Step {
  long operator()(long n) const override {
    if (n > 9000) throw n;
    return n % 2 ? 3 * n + 1 : n / 2;
  }
};

struct Counted {
  static inline int ended;
  ~Counted() { ended++; }
};

static Generator walk(const Step &step, long n) {
  Counted guard;
  for (; n != 1; n = step(n)) co_yield n;
}

int main() {
  const Collatz collatz;
  long sum = 0, escapes = 0;
  for (long start = 2; start < 60; start++) {
    Generator values = walk(collatz, start);
    try {
      for (values.handle(); !values.handle.done(); values.handle()) sum += values.handle.promise().value;
    } catch (long peak) {
      escapes += peak;
    }
  }
  std::printf("%ld %ld %d\n", sum, escapes, Counted::ended);
}
