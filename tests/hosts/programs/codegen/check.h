// Each program here checks itself, and prints "ok" if all is well.
#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))

// The optimizer cannot know that this is zero.
static volatile long zero;

// Twelve values, which is more than the registers that a call preserves.
#define EACH(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12)
#define HOLD(n) long held##n = zero + 7 * n; double real##n = zero + 0.5 * n;
#define STILL(n) assert(held##n == 7 * n && real##n == 0.5 * n);
