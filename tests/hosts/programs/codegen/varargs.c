// Variable arguments of each class, past the registers, and handed on to the C library.
#include "check.h"
#include <stdarg.h>

struct mixed {
  long whole;
  double real;
};
struct large {
  long words[4];
};

APART double total(double first, const char *kinds, ...) {
  va_list list, again;
  va_start(list, kinds);
  va_copy(again, list);
  for (; *kinds; kinds++) {
    first *= 2;
    if (*kinds == 'i')
      first += va_arg(list, int);
    else if (*kinds == 'd')
      first += va_arg(list, double);
    else if (*kinds == 'm')
      first += va_arg(list, struct mixed).real;
    else
      first += va_arg(list, struct large).words[3];
  }
  first += va_arg(again, int);
  va_end(again);
  va_end(list);
  return first;
}

APART char *format(long a, long b, long c, long d, long e, long f, const char *text, ...) {
  static char line[200];
  va_list list;
  va_start(list, text);
  vsnprintf(line, sizeof line, text, list);
  va_end(list);
  return line + a + b + c + d + e + f;
}

int main(void) {
  struct mixed m = {5, 1};
  struct large l = {{9, 9, 9, 1}};
  assert(total(zero, "i", 4) == 8);
  assert(total(zero, "idmlididididdddm", 1, 1., m, l, 1, 1., 1, 1., 1, 1., 1, 1., 1., 1., 1., m) == 65536);
  assert(!strcmp(format(zero, 0, 0, 0, 0, 0, "%d %.1f %s %ld", -1, 2.5, "three", 1L << 40),
                 "-1 2.5 three 1099511627776"));
  puts("ok");
}
