// Prints the size of a frame whose large variables are never alive together.
#include <coroutine>
#include <cstdio>
#include <cstdlib>

struct Job {
  struct promise_type {
    static void *operator new(std::size_t size) {
      std::printf("%zu\n", size);
      return std::malloc(size);
    }
    static void operator delete(void *frame) { std::free(frame); }
    Job get_return_object() { return {}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};

void (*volatile transfer)(int *);

Job exchange() {
  {
    int request[500];
    transfer(request);
    co_await std::suspend_always{};
    transfer(request);
  }
  int reply[500];
  transfer(reply);
  co_await std::suspend_always{};
  transfer(reply);
}

int main() { exchange(); }
