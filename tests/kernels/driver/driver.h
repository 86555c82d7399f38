// What the C and C++ kernels share. A kernel prepares its input, and is timed in `while (again())`.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Defines a kernel: its name, its library or "idiom", and how often its timed part runs.
#define KERNEL(name, library, passes)                                                                        \
  static void name(void);                                                                                    \
  __attribute__((constructor)) static void register_##name(void) {                                           \
    add_kernel(#name, sizeof #name - 1, passes, name);                                                       \
  }                                                                                                          \
  static void name(void)

void add_kernel(const char *name, size_t length, int passes, void (*body)(void));

// Whether to make another pass. The first call starts the clock, and the last one stops it.
int again(void);

// These add to the checksum. Bytes count in the last pass or after it, and off the clock.
void keep(uint64_t value);
void keep_real(double value);
void keep_bytes(const void *bytes, size_t size);

// Ends the program if a library reports a failure, which would leave nothing to time.
void require(int success);

// Hides a value from the optimizer.
int opaque(int value);

// Seeded inputs, which start alike for each kernel and last until it ends.
void reset_inputs(void);
void *zeroed(size_t size);
uint64_t random_bits(void);
uint64_t random_number(void); // Of any magnitude.
int random_below(int limit);
double random_real(void); // From -1 to 1.
const char *random_word(void);
uint8_t *random_bytes(size_t count);
int *random_ints(size_t count, int limit);
float *random_floats(size_t count);
double *random_reals(size_t count);
char **random_names(size_t count);
uint8_t *random_image(int side, int channels);

// Each ends in a zero. Text has just `size` bytes, and the others a few more.
char *random_text(size_t size);
char *random_json(size_t size);
char *random_xml(size_t size);

#ifdef __cplusplus
}
#endif
