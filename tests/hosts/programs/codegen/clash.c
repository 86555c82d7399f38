// Runs a frame that is larger than its stack. Below the guard page lies memory that can be written.
#include "check.h"
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum { PAGE = 4096, STACK = 4 * PAGE, BELOW = 256 * PAGE };
static char *guard;

static void on_fault(int signal, siginfo_t *info, void *context) {
  puts((uintptr_t)((char *)info->si_addr - guard) < PAGE ? "stopped at the guard" : "stopped elsewhere");
  fflush(stdout);
  _exit(0);
}

APART void touch(volatile char *at) { *at = 1; }
APART void few_pages(void) { char bytes[6 * PAGE]; touch(bytes); }
APART void many_pages(void) { char bytes[100 * PAGE]; touch(bytes); }
APART void dynamic(void) { char bytes[100 * PAGE + zero]; touch(bytes); }
APART void aligned(void) { touch(__builtin_alloca_with_align(100 * PAGE + zero, 8 * 256)); }

int main(int count, char **words) {
  static void (*const frames[])(void) = {few_pages, many_pages, dynamic, aligned};
  static char spare[16 * PAGE];
  static ucontext_t outer, inner;
  guard = (char *)mmap(0, BELOW + PAGE + STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0) + BELOW;
  assert(!mprotect(guard, PAGE, PROT_NONE));
  sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, 0);
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK}, 0);
  getcontext(&inner);
  inner.uc_stack = (stack_t){.ss_sp = guard + PAGE, .ss_size = STACK};
  inner.uc_link = &outer;
  makecontext(&inner, frames[atoi(words[1])], 0);
  swapcontext(&outer, &inner);
  puts("jumped over the guard");
}
