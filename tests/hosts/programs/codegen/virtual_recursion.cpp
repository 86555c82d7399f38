// Recursion that only a virtual call closes. The buffer of the helper that never runs must not join its frame.
#include "check.h"

static void complain(long value) {
  char message[2000];
  snprintf(message, sizeof message, "%ld is out of range", value);
  puts(message);
}

struct Visitor {
  virtual long visit(int depth);
} visitor, *volatile following = &visitor;

long Visitor::visit(int depth) {
  long value = depth ? following->visit(depth - 1) % 1000 + depth : 0;
  if (value < 0)
    complain(value);
  return value;
}

int main() {
  assert(following->visit(30000) >= 30000);
  puts("ok");
}
