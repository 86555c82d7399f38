// For a debugger to stop at every line: loops, recursion, structures, and variables that are assigned late.
#include <stdio.h>
#include <stdlib.h>

#ifndef SALT
#define SALT 200
#endif

struct entry {
  int account;
  short days;
  double amount;
};

static int clamp(int value, int low, int high) {
  if (value < low) return low;
  int excess = value - high;
  return excess > 0 ? high : value;
}

static struct entry parse(const char *text, int account) {
  char *rest;
  long cents = strtol(text, &rest, 10);
  int days = atoi(rest);
  struct entry made = {account, clamp(days, 1, 90), cents / 100.0};
  printf("%d %d\n", made.account, made.days);
  return made;
}

double interest(double amount, int days, float rate) {
  if (days == 0) return amount;
  double daily = amount * rate / 365;
  double total = interest(amount + daily, days - 1, rate);
  printf("%.2f\n", total - daily);
  return total;
}

unsigned long checksum(const struct entry *entries, int count, unsigned char salt) {
  unsigned long sum = salt, previous = 7;
  int largest;
  for (int i = 0; i < count; i++) {
    unsigned long mixed = sum * 31 + entries[i].days;
    previous = sum;
    sum = mixed ^ previous >> 3;
    if (i == 0 || entries[i].days > largest) largest = entries[i].days;
    printf("%lu\n", mixed);
  }
  printf("%d\n", largest);
  return sum + previous;
}

int main(int argc, char **argv) {
  const char *texts[] = {"1250 3", "-99 400", "70000 0"};
  struct entry entries[3];
  int count = argc + 2;
  double balance = 0.5;
  for (int i = 0; i < count; i++) {
    entries[i] = parse(texts[i], 100 + i);
    balance += interest(entries[i].amount, entries[i].days, 0.25f);
  }
  unsigned long sum = checksum(entries, count, argc + SALT);
  printf("%.2f %lu\n", balance, sum);
  return argv == NULL;
}
