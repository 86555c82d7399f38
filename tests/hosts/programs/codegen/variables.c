// A debugger stops in stop(), and looks at the caller's variables. They are reassigned, spilled and dead.
static volatile long seed = 3, sink;

__attribute__((noinline)) void stop(void) {
  long a = seed, b = seed, c = seed, d = seed, e = seed, f = seed, g = seed, h = seed, i = seed, j = seed;
  sink = a, sink = b, sink = c, sink = d, sink = e, sink = f, sink = g, sink = h, sink = i, sink = j;
}

static long inlined(long given) {
  long doubled = 2 * given;
  stop();
  return doubled + seed;
}

__attribute__((noinline)) long work(long first, int second, double real) {
  long early = first * seed, changing = seed + 1;
  int cells[2] = {second, 9};
  sink = early;
  stop();
  changing = seed * 11;
  long a = seed + 10, b = seed + 20, c = seed + 30, d = seed + 40, e = seed + 50, f = seed + 60, g = seed + 70;
  __int128 wide = (__int128)a << 70 | b;
  short narrow = -seed;
  stop();
  for (int round = 0; round < seed; round++) {
    long old = a;
    a = b, b = old + round;
    if (round & 1)
      changing = seed - round;
    else
      real *= 1.5;
    stop();
    cells[round & 1] += old;
  }
  sink = changing;
  changing = inlined(c);
  stop();
  return a + b + c + d + e + f + g + changing + cells[0] + cells[1] + narrow + (long)real + (wide >> sink);
}

int main(void) { return !work(seed + 2, seed + 4, seed + 0.5); }
