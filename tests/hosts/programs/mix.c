unsigned mix(unsigned state, unsigned value, int rounds) {
  int shift = 4 + 1;
  for (int i = 0; i < rounds; i++) {
    unsigned spare = state * 3;
    state = (state + value) * 2654435761u ^ (value + state) >> shift;
    if (shift != 5) state += spare;
  }
  return state;
}

int classify(int value) {
  if (value == 1 || value == 4 || value == 9) return value * value;
  return value > 5 ? value * value - 1 : -value;
}
