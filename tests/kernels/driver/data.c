// Seeded inputs that look like real ones.
#include "driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64, LONGEST_NAME = 32, LONGEST_RECORD = 256 };

static uint64_t state;
static void *blocks; // Each starts with the address of the one before.

void reset_inputs(void) {
  state = 1;
  while (blocks) {
    void *block = blocks;
    blocks = *(void **)block;
    free(block);
  }
}

void *zeroed(size_t size) {
  void *block;
  require(posix_memalign(&block, ALIGNMENT, ALIGNMENT + size) == 0);
  *(void **)block = blocks;
  blocks = block;
  return memset((char *)block + ALIGNMENT, 0, size);
}

// SplitMix64.
uint64_t random_bits(void) {
  uint64_t z = state += 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

uint64_t random_number(void) {
  int shift = random_below(64);
  return random_bits() >> shift;
}

int random_below(int limit) { return random_bits() % limit; }

double random_real(void) { return ((int64_t)random_bits() >> 11) * 0x1p-52; }

// The short ones are the most frequent.
const char *random_word(void) {
  static const char *const words[] = {
      "the",     "of",       "and",      "to",         "in",          "is",      "that",    "for",
      "it",      "with",     "as",       "was",        "on",          "be",      "by",      "at",
      "this",    "from",     "have",     "not",        "are",         "which",   "River",   "station",
      "morning", "number",   "between",  "government", "small",       "another", "through", "picture",
      "London",  "question", "mountain", "children",   "development", "window",  "1984",    "42"};
  return words[random_below(1 + random_below(sizeof words / sizeof *words))];
}

#define RETURN_MANY(type, value)                                                                             \
  type *items = zeroed(count * sizeof(type));                                                                \
  for (size_t i = 0; i < count; i++)                                                                         \
    items[i] = value;                                                                                        \
  return items

static char *random_name(void) {
  const char *first = random_word(), *second = random_word();
  char *name = zeroed(LONGEST_NAME);
  snprintf(name, LONGEST_NAME, "%s_%s%d", first, second, random_below(100));
  return name;
}

uint8_t *random_bytes(size_t count) { RETURN_MANY(uint8_t, random_bits()); }
int *random_ints(size_t count, int limit) { RETURN_MANY(int, random_below(limit)); }
float *random_floats(size_t count) { RETURN_MANY(float, random_real()); }
double *random_reals(size_t count) { RETURN_MANY(double, random_real()); }
char **random_names(size_t count) { RETURN_MANY(char *, random_name()); }

// A square of gradients with edges, flat patches and noise.
uint8_t *random_image(int side, int channels) {
  uint8_t *pixels = zeroed(side * side * channels), *next = pixels;
  for (int at = 0; at < side * side; at++) {
    int x = at % side, y = at / side, patch = (x / 24 + y / 40) % 4;
    for (int channel = 0; channel < channels; channel++)
      *next++ = channel == 3 ? 255 : patch ? x * channel / 2 + y + patch * 40 + random_below(6) : 200;
  }
  return pixels;
}

char *random_text(size_t size) {
  char *text = zeroed(size + LONGEST_RECORD);
  for (char *end = text; end < text + size;) {
    int stop = random_below(12);
    end = stpcpy(stpcpy(end, random_word()), stop == 0 ? ", " : stop == 1 ? ".\n" : " ");
  }
  text[size] = 0;
  return text;
}

static char *records(size_t size, const char *opening, const char *format, const char *closing) {
  char *text = zeroed(size + LONGEST_RECORD), *end = stpcpy(text, opening);
  while (end < text + size) {
    const char *kind = random_word(), *first = random_word(), *second = random_word();
    int id = random_number() >> 40;
    end += sprintf(end, format, id, kind, first, second, random_real() * 100);
  }
  strcpy(end, closing);
  return text;
}

char *random_json(size_t size) {
  return records(size, "[", "{\"id\":%d,\"tags\":[\"%s\",true],\"text\":\"%s %s\\n\",\"score\":%.3f},\n",
                 "null]");
}

char *random_xml(size_t size) {
  return records(size, "<list>", "<item id=\"%d\" kind=\"%s\"><p>%s &amp; %s</p><score>%.3f</score></item>\n",
                 "</list>");
}
