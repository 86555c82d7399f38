// Inline assembly. The functions named simple_* are of the kind that our generator must take.
#include "check.h"

APART long simple_barrier(long value) {
  long kept = value;
  __asm__ volatile("" : : "r"(&kept) : "memory");
  __asm__ volatile("" : "+r"(value));
  return kept + value;
}

APART long simple_store(long value) {
  long kept = 1, before = kept;
  __asm__ volatile("movq %1, (%0)" : : "r"(&kept), "r"(value) : "memory");
  return kept - before;
}

APART long early_clobber(long a, long b) {
  long result;
  __asm__("movq $100, %0; addq %1, %0; subq %2, %0; addq %3, %0" : "=&r"(result) : "r"(a), "r"(b), "i"(5));
  return result;
}

APART void clobbers(void) {
  EACH(HOLD)
  __asm__ volatile("xorl %%ebx, %%ebx; xorl %%r12d, %%r12d; xorl %%ecx, %%ecx; xorps %%xmm1, %%xmm1"
                   : : : "rbx", "r12", "rcx", "xmm1", "cc");
  EACH(STILL)
}

APART unsigned long fixed(unsigned long a, unsigned long b) {
  unsigned long high;
  __asm__("mulq %2" : "+a"(a), "=d"(high) : "rm"(b) : "cc");
  return high + a;
}

APART double in_memory(double x, int *counter) {
  __asm__("addsd %0, %0; incl %1" : "+x"(x), "+m"(*counter) : : "cc");
  return x;
}

APART int flag_and_label(long a) {
  _Bool is_zero;
  __asm__("testq %1, %1" : "=@ccz"(is_zero) : "r"(a));
  __asm__ goto("testq %0, %0; js %l1" : : "r"(a) : "cc" : negative);
  return is_zero;
negative:
  return -1;
}

int main(void) {
  int counter = 1;
  assert(simple_barrier(zero + 4) == 8 && simple_store(zero + 4) == 3);
  assert(early_clobber(zero + 7, 2) == 110);
  clobbers();
  assert(fixed(zero + (1ul << 63) + 1, 6) == 9);
  assert(in_memory(zero + 1.5, &counter) == 3 && counter == 2);
  assert(flag_and_label(zero) == 1 && flag_and_label(zero + 2) == 0 && flag_and_label(zero - 2) == -1);
  puts("ok");
}
