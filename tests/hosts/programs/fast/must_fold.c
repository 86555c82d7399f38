// Each of these builds only if the optimizer works a value out, as it does at -O1.
extern void impossible(void) __attribute__((error("not folded")));
#define REQUIRE(FACT) if (!(FACT)) impossible()

static inline void require_pair(const char *code) { REQUIRE(__builtin_strlen(code) == 2); }
void through_a_library_call(void) { require_pair("en"); }

void through_a_loop(void) {
  int product = 1;
  for (int factor = 2; factor <= 4; factor++) product *= factor;
  REQUIRE(product == 24);
}

static int word_size = 8;
void through_a_global(void) { REQUIRE(word_size == 8); }

void as_an_immediate(void) {
  int bits = 0;
  for (int rest = 8; rest > 1; rest /= 2) bits++;
  __asm__ volatile("# %0" : : "i"(bits));
}
