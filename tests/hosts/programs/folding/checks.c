// Links only if each check is folded away, since nothing defines `unproved`.
#include <math.h>

void unproved(void);
#define PROVE(FACT) if (!(FACT)) unproved()

static const struct { int bits, at; } layout[] = {{3, 0}, {9, 3}, {20, 12}};

int main(int count, char **words) {
  int last = 2;
  double rate = 0.25;
  PROVE(layout[last].bits + layout[last].at == 32);
  PROVE(rate * 8 > 1.5);
  PROVE(exp(rate) * log(3.0) > 1);
  if (count > 0) PROVE((unsigned)(count - 1) < 0x7fffffff);
#ifdef BEYOND_CONSTANTS
  static int never_set;
  PROVE(!never_set);
  PROVE(-1 >> count == -1);
  PROVE(!(fabs(count * rate) < 0));
#endif
  return 0;
}
