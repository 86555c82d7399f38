// Runs the kernels that the arguments name, or all, and prints each one's name, seconds and checksum.
#include "driver.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_KERNELS = 50 };

static struct kernel {
  const char *name;
  int passes;
  void (*body)(void);
} kernels[MOST_KERNELS], *current;
static int count, passes_begun;
static double seconds;
static uint64_t checksum;

// Fortran has no constructors, so its programs register their kernels here.
__attribute__((weak)) void fortran_kernels(void) {}

void add_kernel(const char *name, size_t length, int passes, void (*body)(void)) {
  if (count == MOST_KERNELS)
    abort();
  kernels[count++] = (struct kernel){strndup(name, length), passes, body};
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

int again(void) {
  if (passes_begun == 0)
    seconds -= now();
  if (passes_begun++ < current->passes)
    return 1;
  seconds += now();
  return 0;
}

void keep(uint64_t value) { checksum = (checksum ^ value ^ checksum >> 32) * 0x100000001b3; }

void keep_real(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  keep(bits);
}

void keep_bytes(const void *bytes, size_t size) {
  if (passes_begun < current->passes)
    return;
  double start = now();
  for (size_t i = 0; i < size; i++)
    keep(((const uint8_t *)bytes)[i]);
  if (passes_begun == current->passes)
    seconds -= now() - start;
}

void require(int success) {
  if (!success) {
    fprintf(stderr, "the kernel %s failed\n", current->name);
    exit(1);
  }
}

int opaque(int value) { return value; }

static void run(const char *name) {
  for (current = kernels; current < kernels + count && strcmp(current->name, name);)
    current++;
  if (current == kernels + count) {
    fprintf(stderr, "no kernel '%s'\n", name);
    exit(1);
  }
  reset_inputs();
  passes_begun = 0, seconds = 0, checksum = 1;
  current->body();
  printf("%s %.6f %016" PRIx64 "\n", name, seconds, checksum);
}

int main(int argc, char **argv) {
  fortran_kernels();
  for (int i = 1; i < argc; i++)
    run(argv[i]);
  for (int i = 0; argc == 1 && i < count; i++)
    run(kernels[i].name);
}
