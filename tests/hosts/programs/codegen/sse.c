// Prints what each SSE intrinsic that the generator knows by name makes of the same vectors.
#include "check.h"
#include <immintrin.h>

static void show(__m128i value) { printf("%016llx %016llx\n", value[0], value[1]); }

#define SHIFTS(shift) show(shift(a, 0)), show(shift(a, 5)), show(shift(a, 33)), show(shift(a, 64)), show(shift(a, 256))
#define BOTH(operation, type) show((__m128i)operation((type)a, (type)b))

APART static void apply(__m128i a, __m128i b) {
  printf("%d %d %d\n", _mm_movemask_epi8(a), _mm_movemask_ps((__m128)a), _mm_movemask_pd((__m128d)a));
  show(_mm_cvttps_epi32((__m128)a));
  BOTH(_mm_min_ps, __m128), BOTH(_mm_max_ps, __m128), BOTH(_mm_min_pd, __m128d), BOTH(_mm_max_pd, __m128d);
  SHIFTS(_mm_slli_epi16), SHIFTS(_mm_slli_epi32), SHIFTS(_mm_slli_epi64), SHIFTS(_mm_srai_epi16);
  SHIFTS(_mm_srli_epi16), SHIFTS(_mm_srli_epi32), SHIFTS(_mm_srli_epi64), SHIFTS(_mm_srai_epi32);
#define ON_INTEGERS(operation) BOTH(_mm_##operation, __m128i)
  ON_INTEGERS(packs_epi16), ON_INTEGERS(packs_epi32), ON_INTEGERS(packus_epi16), ON_INTEGERS(packus_epi32);
  ON_INTEGERS(madd_epi16), ON_INTEGERS(maddubs_epi16), ON_INTEGERS(sad_epu8), ON_INTEGERS(shuffle_epi8);
  ON_INTEGERS(mulhi_epi16), ON_INTEGERS(mulhi_epu16), ON_INTEGERS(mulhrs_epi16), ON_INTEGERS(avg_epu8);
  ON_INTEGERS(avg_epu16), ON_INTEGERS(sll_epi64), ON_INTEGERS(srl_epi64), ON_INTEGERS(sra_epi32);
}

int main(void) {
  // Among them are counts to shift by, zeros of both signs, and NaNs.
  static const __m128i samples[] = {{7, 0},
                                    {INT64_MIN, 0x7ff8000080000000},
                                    {0x0123456789abcdef, -0x13579bdf02468ace},
                                    {0x4f80000042f70000, 0xc2f700007fc00000}};
  for (int a = zero; a < 4; a++)
    for (int b = zero; b < 4; b++)
      apply(samples[a], samples[b]);
}
