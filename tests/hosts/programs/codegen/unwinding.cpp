// Compiled with LIBRARY and without, by two compilers whose frames then take turns on the stack.
#include "check.h"
#include <dlfcn.h>
#include <execinfo.h>

#ifdef LIBRARY
#define OWN library_frame
#define OTHER main_frame
#else
#define OWN main_frame
#define OTHER library_frame
#endif

struct Base {
  virtual ~Base() {}
  long code = 0;
};
struct Derived : Base {};
extern long destroyed;
struct Guard {
  long digit;
  ~Guard() { destroyed = 10 * destroyed + digit; }
};

extern "C" long OTHER(int depth, void (*bottom)(), long, long, long, long, long on_stack);

extern "C" APART long OWN(int depth, void (*bottom)(), long, long, long, long, long on_stack) {
  Guard guard{depth + 1};
  long stage = 1, *dynamic = (long *)__builtin_alloca(8 * depth + 8 + zero);
  dynamic[depth] = on_stack;
  EACH(HOLD)
  try {
    if (!depth)
      bottom();
    stage = 2;
    stage = depth ? OTHER(depth - 1, bottom, 0, 0, 0, 0, depth) : 0;
  } catch (int wanted) {
    EACH(STILL)
    assert(stage == (depth ? 2 : 1));
    if (wanted != depth)
      throw;
    stage = 100 + depth;
  } catch (const char *) {
    Derived error;
    error.code = 7;
    throw error;
  }
  EACH(STILL)
  assert(dynamic[depth] == depth + 1);
  return stage;
}

#ifndef LIBRARY
long destroyed;
static int thrown;

static long descend(void (*bottom)()) {
  destroyed = 0;
  return main_frame(4, bottom, 0, 0, 0, 0, 5);
}

static void trace() {
  void *frames[20];
  Dl_info found;
  assert(backtrace(frames, 20) > 6);
  for (int k = 1; k <= 5; k++)
    assert(dladdr(frames[k], &found) && !strcmp(found.dli_sname, k % 2 ? "main_frame" : "library_frame"));
}

int main() {
  EACH(HOLD)
  assert(descend(trace) == 0 && destroyed == 12345);
  for (thrown = 0; thrown <= 4; thrown++)
    assert(descend([] { throw thrown; }) == 100 + thrown && destroyed == 12345);
  try {
    descend([] { throw "text"; });
  } catch (double) {
  } catch (const Base &error) {
    EACH(STILL)
    assert(error.code == 7 && destroyed == 12345);
    puts("ok");
  }
}
#endif
