// What the C programs of a batch share. `./batch INDEX MILLISECONDS` runs one and prints its checksum.
// For LTO the file is compiled twice, with PART as 1 and as 2, and each half defines some functions.
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

#ifndef PART
#define PART 3
#endif

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef unsigned __int128 u128;
typedef int8_t i8;
typedef int16_t i16;
typedef int32_t i32;
typedef int64_t i64;
typedef __int128 i128;

/// Adds a value to the checksum.
void see(uint64_t value);
void see_bytes(const void *bytes, size_t size);
/// Takes `count` pairs of an int and a double.
void see_pairs(int count, ...);
/// The cleanup of a variable.
void see_at_exit(const u32 *value);
void fill(void *bytes, size_t size, u64 seed);
/// Its argument, where no optimizer can follow it.
u64 opaque(u64 value);
/// Jumps to `handler`, if there is one.
void bail(void);

extern jmp_buf *handler;
extern void (*const programs[])(void);

#if PART & 1
static u64 checksum;
jmp_buf *handler;

// A weak function may be replaced at link time, so a compiler must not look inside.
#define OPAQUE __attribute__((weak))

OPAQUE void see(uint64_t value) {
  checksum = (checksum ^ value) * 0x9E3779B97F4A7C15u;
  checksum ^= checksum >> 29;
}

OPAQUE void see_bytes(const void *bytes, size_t size) {
  for (size_t at = 0; at < size; at++)
    see(((const u8 *)bytes)[at]);
}

OPAQUE void see_pairs(int count, ...) {
  va_list rest;
  va_start(rest, count);
  while (count--) {
    see(va_arg(rest, int));
    see((i64)(va_arg(rest, double) * 4));
  }
  va_end(rest);
}

OPAQUE void see_at_exit(const u32 *value) { see(*value); }

OPAQUE void fill(void *bytes, size_t size, u64 seed) {
  for (size_t at = 0; at < size; at++) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    ((u8 *)bytes)[at] = seed >> 56;
  }
}

OPAQUE u64 opaque(u64 value) {
  volatile u64 hidden = value;
  return hidden;
}

OPAQUE void bail(void) {
  if (handler)
    longjmp(*handler, 1);
}

int main(int count, char **words) {
  int milliseconds = atoi(words[2]);
  struct itimerval limit = {.it_value = {milliseconds / 1000, milliseconds % 1000 * 1000}};
  setitimer(ITIMER_VIRTUAL, &limit, NULL);
  programs[atoi(words[1])]();
  printf("%016llx\n", (unsigned long long)checksum);
}
#endif
