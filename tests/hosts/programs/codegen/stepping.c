// Unwinds from every instruction of some functions, as a sampling profiler may.
#define _GNU_SOURCE
#include "check.h"
#include <signal.h>
#include <ucontext.h>
#include <unwind.h>

enum { TRAP_FLAG = 0x100 };
static volatile long steps, is_on;
int main(void);

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *found) {
  *(int *)found |= _Unwind_GetRegionStart(frame) == (uintptr_t)main;
  return _URC_NO_REASON;
}

static void on_step(int signal, siginfo_t *info, void *context) {
  greg_t *flags = &((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL];
  int found = 0;
  _Unwind_Backtrace(visit, &found);
  assert(found);
  steps++;
  *flags = is_on ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
}

APART long leaf(volatile char *at, long b, long c, long d, long e, long f, long g, long h) {
  return at[0] = b + c + d + e + f + g + h;
}

APART long spills(long n) {
  char byte;
  if (!n)
    return 0;
  EACH(HOLD)
  n = leaf(&byte, 1, 2, 3, 4, 5, 6, spills(n - 1));
  EACH(STILL)
  return n;
}

APART long dynamic(long n) {
  _Alignas(64) char aligned[64];
  char sized[n];
  return leaf(sized, 1, 2, 3, 4, 5, 6, leaf(aligned, 0, 0, 0, 0, 0, 0, spills(n)));
}

int main(void) {
  sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, 0);
  is_on = 1;
  raise(SIGTRAP);
  long result = dynamic(zero + 2);
  is_on = 0;
  assert(result == 63 && steps > 200);
  puts("ok");
}
