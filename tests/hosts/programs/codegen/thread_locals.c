// Compiled with LIBRARY and without. Each thread must see its own variables, from either side.
#include "check.h"
#include <pthread.h>

extern _Thread_local long shared, words[4];
long bump(long step);
long *address_of_shared(void);

#ifdef LIBRARY
_Thread_local long shared = 5, words[4];
static _Thread_local int first = 1, second = 2;

// Finding a variable may be a call, which the values held here must survive.
long bump(long step) {
  EACH(HOLD)
  first += step, second += first, words[step & 3] += second;
  shared += step;
  EACH(STILL)
  return second;
}

long *address_of_shared(void) { return &shared; }
#else
static _Thread_local char own[3] = {1, 2, 3};

static void *work(void *argument) {
  long step = (long)argument;
  assert(shared == 5 && own[2] == 3 && address_of_shared() == &shared);
  own[2] += step;
  assert(bump(step) == 3 + step && words[step] == 3 + step && shared == 5 + step && own[2] == 3 + step);
  return &shared;
}

int main(void) {
  void *mine = work((void *)1), *theirs;
  pthread_t thread;
  assert(!pthread_create(&thread, 0, work, (void *)2) && !pthread_join(thread, &theirs));
  assert(mine != theirs && shared == 6 && own[2] == 4);
  puts("ok");
}
#endif
