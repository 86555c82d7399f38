// This file is compiled twice, with PEER as 0 and as 1. Each half calls the functions of the other.
#include <emmintrin.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#if PEER
#define OWN(name) peer_##name
#define OTHER(name) ours_##name
#else
#define OWN(name) ours_##name
#define OTHER(name) peer_##name
#endif

// A value that is made with it is no constant, and arrives in a register with other bits above it.
extern volatile long zero;
extern const unsigned char noise[256];
void same_integer(const char *what, long found, long wanted);
void same_real(const char *what, double found, double wanted);
void same_bytes(const char *what, const void *found, int first, int size);
void is_aligned(const char *what, const void *address, int alignment);

struct signature {
  long seed;
  void (*ours)(void), (*peer)(void);
};
extern const struct signature signatures[];

#if PEER
volatile long zero;
#define FOUR(n) (n) * 37 % 61 + 1, (n) * 11 % 59 + 2, (n) * 7 % 53 + 3, (n) % 47 + 4
#define SIXTEEN(n) FOUR(n), FOUR(n + 1), FOUR(n + 2), FOUR(n + 3)
#define MANY(n) SIXTEEN(n), SIXTEEN(n + 4), SIXTEEN(n + 8), SIXTEEN(n + 12)
const unsigned char noise[256] = {MANY(0), MANY(16), MANY(32), MANY(48)};

static long seed;
static const char *caller;

static void require(bool holds, const char *what) {
  if (!holds) {
    printf("%ld %s is wrong, in a call from %s\n", seed, what, caller);
    exit(0);
  }
}

void same_integer(const char *what, long found, long wanted) { require(found == wanted, what); }
void same_real(const char *what, double found, double wanted) { require(found == wanted, what); }
void same_bytes(const char *what, const void *found, int first, int size) {
  require(!memcmp(found, noise + first, size), what);
}
void is_aligned(const char *what, const void *address, int alignment) {
  require((unsigned long)address % alignment == 0, what);
}

int main(void) {
  for (const struct signature *each = signatures; each->ours; each++) {
    seed = each->seed;
    fflush(stdout);
    if (fork() == 0) {
      alarm(20);
      caller = "our code";
      each->ours();
      caller = "the peer";
      each->peer();
      printf("%ld is right\n", seed);
      exit(0);
    }
    int status;
    wait(&status);
    if (status)
      printf("%ld ends with %s\n", seed, strsignal(WTERMSIG(status)));
  }
}
#endif

