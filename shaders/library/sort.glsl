// Every sorting pass moves keys and their values from one pair of buffers to another.
layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 1) readonly buffer Values { uint values[]; };
layout(binding = 2) writeonly buffer SortedKeys { uint sorted_keys[]; };
layout(binding = 3) writeonly buffer SortedValues { uint sorted_values[]; };

void place(uint item, uint key, uint position) {
    sorted_keys[position] = key;
    sorted_values[position] = values[item];
}
