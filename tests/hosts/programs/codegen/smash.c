// Writes as many bytes as its second argument says to a buffer of 16, of the kind that its first names.
#include "check.h"

APART int scribble(volatile char *at, int count) {
  while (count--)
    at[count] = 'x';
  return 0;
}

APART int finish(void) { return zero; }

APART int fixed(int count) {
  char buffer[16];
  return scribble(buffer, count);
}

APART int dynamic(int count) { return scribble(__builtin_alloca(16 + zero), count); }

APART int before_tail_call(int count) {
  {
    char buffer[16];
    scribble(buffer, count);
  }
  return finish();
}

int main(int count, char **words) {
  // Room for the damage, so that it reaches no unmapped page.
  char room[512];
  scribble(room, sizeof room);
  (words[1][0] == 'f' ? fixed : words[1][0] == 'd' ? dynamic : before_tail_call)(atoi(words[2]));
  puts("ok");
}
