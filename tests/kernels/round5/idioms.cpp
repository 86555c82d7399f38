// Everyday C++.
#include "driver.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

static std::optional<int> number_in(std::string_view field) {
  int value;
  if (std::from_chars(field.data(), field.data() + field.size(), value).ec != std::errc())
    return std::nullopt;
  return value;
}

KERNEL(cpp_numbers_as_text, "idiom", 110) {
  int *values = random_ints(20000, 10000000);
  while (again()) {
    long sum = 0;
    for (int i = 0; i < 20000; i++)
      sum += number_in(std::to_string(values[i] - 1000)).value_or(0);
    keep(sum);
  }
}

KERNEL(cpp_observers, "idiom", 97) {
  int *events = random_ints(10000, 100);
  auto total = std::make_shared<long>();
  std::vector<std::function<void(int)>> observers;
  for (int threshold : {10, 50, 90})
    observers.push_back([weak = std::weak_ptr(total), threshold](int event) {
      if (auto sum = weak.lock(); sum && event > threshold)
        *sum += event;
    });
  while (again())
    for (int i = 0; i < 10000; i++)
      for (auto &observer : observers)
        observer(events[i]);
  keep(*total);
}

KERNEL(cpp_trie, "idiom", 80) {
  struct Node {
    std::unique_ptr<Node> next[27];
    int count = 0;
  };
  char **first = random_names(5000);
  std::vector<std::string> names(first, first + 5000);
  while (again()) {
    Node root;
    for (const auto &name : names) {
      Node *node = &root;
      for (char c : name) {
        auto &child = node->next[c >= 'a' && c <= 'z' ? c - 'a' : 26];
        if (!child)
          child = std::make_unique<Node>();
        node = child.get();
      }
      keep(++node->count);
    }
  }
}

KERNEL(cpp_median_filter, "idiom", 20) {
  uint8_t *pixels = random_image(160, 1);
  std::vector<uint8_t> out(160 * 160 - 8);
  while (again()) {
    for (size_t i = 0; i < out.size(); i++) {
      std::array<uint8_t, 9> window;
      std::copy_n(pixels + i, window.size(), window.begin());
      std::nth_element(window.begin(), window.begin() + 4, window.end());
      out[i] = window[4];
    }
    keep_bytes(out.data(), out.size());
  }
}
