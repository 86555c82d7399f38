// The optimizer stores x only behind the loop.
__attribute__((noinline)) void use(int *p) { __asm__ volatile("" ::"r"(p) : "memory"); }
volatile short seen, trips = 3;

__attribute__((noinline)) int grow(int n) {
  int x = 5;
  use(&x);
  for (int i = 0; i < n; i++) {
    x = 2 * x + 1;
    seen = x;
  }
  use(&x);
  return x;
}

int main(void) { return grow(trips) != 47; }
