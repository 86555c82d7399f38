// Searching, sorting and Unicode.
#include "driver.h"

#include <nanoflann.hpp>
#include <pdqsort.h>
#include <string>
#include <tsl/hopscotch_map.h>
#include <utf8cpp/utf8.h>

struct Cloud {
  float *points = random_floats(3 * 10000);
  size_t kdtree_get_point_count() const { return 10000; }
  float kdtree_get_pt(size_t index, size_t axis) const { return points[3 * index + axis]; }
  template <class Box> bool kdtree_get_bbox(Box &) const { return false; }
};

KERNEL(nanoflann_neighbours, "nanoflann", 10) {
  Cloud cloud;
  while (again()) {
    nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, Cloud>, Cloud, 3> tree(3, cloud);
    uint32_t nearest[4];
    float distances[4];
    for (int i = 0; i < 3000; i++)
      keep(nearest[tree.knnSearch(cloud.points + i, 4, nearest, distances) - 1]);
  }
}

KERNEL(pdqsort_reals, "pdqsort", 44) {
  double *values = random_reals(30000);
  while (again()) {
    std::vector<double> sorted(values, values + 30000);
    pdqsort(sorted.begin(), sorted.end());
    keep_bytes(sorted.data(), sorted.size() * sizeof(double));
  }
}

KERNEL(hopscotch_strings, "hopscotch-map", 20) {
  char **names = random_names(10000);
  while (again()) {
    tsl::hopscotch_map<std::string, int> ids;
    for (int i = 0; i < 10000; i++)
      keep(ids.try_emplace(names[i], i).first->second);
  }
}

static std::string mixed_scripts() {
  const char *foreign[] = {"über ", "привет ", "日本語", "🙂", " "};
  std::string text;
  while (text.size() < 100000)
    (text += random_word()) += foreign[random_below(5)];
  return text;
}

KERNEL(utfcpp_validate, "utfcpp", 140) {
  std::string text = mixed_scripts();
  while (again())
    keep(utf8::find_invalid(text.begin(), text.end()) - text.begin());
}

KERNEL(utfcpp_to_utf16, "utfcpp", 78) {
  std::string text = mixed_scripts();
  while (again()) {
    std::u16string wide;
    utf8::utf8to16(text.begin(), text.end(), std::back_inserter(wide));
    keep_bytes(wide.data(), 2 * wide.size());
  }
}
