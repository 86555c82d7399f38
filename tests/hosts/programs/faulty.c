/* Each sanitizer should stop this program: it reads past an array and overflows an int. */
static int sum(const int *values, int count) {
  int total = 2147483640;
  for (int i = 0; i < count; i++) total += values[i];
  return total;
}

int main(int argc, char **argv) {
  int values[4] = {1, 2, 3, 4};
  (void)argv;
  return sum(values, 3 + argc) + values[3 + argc] == 7;
}
