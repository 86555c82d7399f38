// Everyday C.
#include "driver.h"

#include <string.h>

static int days_in(int month, int year) {
  switch (month) {
  case 2:
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 29 : 28;
  case 4:
  case 6:
  case 9:
  case 11:
    return 30;
  default:
    return 31;
  }
}

KERNEL(c_day_of_year, "idiom", 85) {
  int *months = random_ints(30000, 12), *years = random_ints(30000, 3000);
  while (again()) {
    long days = 0;
    for (int i = 0; i < 30000; i++)
      for (int month = 1; month <= months[i]; month++)
        days += days_in(month, years[i]);
    keep(days);
  }
}

KERNEL(c_long_multiply, "idiom", 810) {
  int limbs = opaque(200);
  uint64_t *a = (void *)random_bytes(8 * limbs), *b = (void *)random_bytes(8 * limbs),
           *out = zeroed(16 * limbs);
  while (again()) {
    memset(out, 0, 16 * limbs);
    for (int i = 0; i < limbs; i++) {
      unsigned __int128 carry = 0;
      for (int j = 0; j < limbs; j++, carry >>= 64)
        out[i + j] = carry += (unsigned __int128)a[i] * b[j] + out[i + j];
      out[i + limbs] = carry;
    }
  }
  keep_bytes(out, 16 * limbs);
}

struct ring {
  unsigned head, tail;
  uint8_t bytes[256];
};

static int ring_put(struct ring *ring, uint8_t byte) {
  if (ring->head - ring->tail == sizeof ring->bytes)
    return 0;
  ring->bytes[ring->head++ % sizeof ring->bytes] = byte;
  return 1;
}

static int ring_get(struct ring *ring) {
  return ring->head == ring->tail ? -1 : ring->bytes[ring->tail++ % sizeof ring->bytes];
}

KERNEL(c_ring_buffer, "idiom", 300) {
  struct ring *ring = zeroed(sizeof *ring);
  const char *text = random_text(100000);
  while (again())
    for (const char *next = text; *next;) {
      while (*next && ring_put(ring, *next))
        next++;
      int sum = 0;
      for (int byte; (byte = ring_get(ring)) >= 0 && byte != '\n';)
        sum += byte;
      keep(sum);
    }
}

KERNEL(c_quantized_layer, "idiom", 2500) {
  int inputs = opaque(256), outputs = opaque(256);
  int8_t *weights = (int8_t *)random_bytes(inputs * outputs), *in = (int8_t *)random_bytes(inputs);
  float *scales = random_floats(outputs), *out = zeroed(outputs * sizeof(float));
  while (again())
    for (int row = 0; row < outputs; row++) {
      int sum = 0;
      for (int i = 0; i < inputs; i++)
        sum += weights[row * inputs + i] * in[i];
      out[row] = sum > 0 ? sum * scales[row] : 0;
    }
  keep_bytes(out, outputs * sizeof(float));
}
