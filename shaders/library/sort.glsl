// Every sorting pass moves keys and their values from one pair of buffers to another.
#include "words.glsl"

WORDS(0, keys);
WORDS(1, values);
WORDS(2, sorted_keys);
WORDS(3, sorted_values);

void place(uint item, uint key, uint position) {
    store(sorted_keys, position, key);
    store(sorted_values, position, load(values, item));
}
