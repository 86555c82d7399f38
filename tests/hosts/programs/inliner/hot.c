// scramble() is too large to inline, except where a profile says that it is hot.
#define ROUND(K) x = (x ^ x >> (K % 13 + 3)) * (2 * K + 1);
#define TEN(K) ROUND(K##0) ROUND(K##1) ROUND(K##2) ROUND(K##3) ROUND(K##4) \
  ROUND(K##5) ROUND(K##6) ROUND(K##7) ROUND(K##8) ROUND(K##9)

unsigned scramble(unsigned x) {
  TEN(1) TEN(2) TEN(3) TEN(4) TEN(5)
  return x;
}

volatile unsigned state;

__attribute__((noinline)) void often(int times) {
  while (times--) state = scramble(state + 1);
}

__attribute__((noinline)) void never(void) { state = scramble(state); }

int main(int count, char **words) {
  often(100000 * count);
  // The least of the hot counts, which an estimate could fall just short of.
  for (int i = 0; i < 20000; i++) state++;
  if (count > 9) never();
}
