// Hot paths of C++ libraries.
#include "driver.h"

#include <glm/glm.hpp>
#include <glm/gtc/color_space.hpp>
#include <pdqsort.h>
#include <rapidjson/encodings.h>
#include <rapidjson/stringbuffer.h>
#include <string_view>
#include <tsl/ordered_set.h>
#include <vector>

KERNEL(glm_srgb, "glm", 68) {
  float *v = random_floats(30002);
  while (again()) {
    glm::vec3 sum(0);
    for (int i = 0; i < 30000; i++)
      sum += glm::convertLinearToSRGB(glm::abs(glm::vec3(v[i], v[i + 1], v[i + 2])));
    keep(int(sum.x + sum.y + sum.z));
  }
}

KERNEL(glm_refraction, "glm", 6) {
  float *v = random_floats(500002);
  while (again()) {
    glm::vec3 sum(0);
    for (int i = 0; i < 500000; i++)
      sum += glm::refract(glm::normalize(glm::vec3(v[i], v[i + 1], v[i + 2])), glm::vec3(0, 1, 0), 1.3f);
    keep(int(sum.x + sum.y + sum.z));
  }
}

KERNEL(pdqsort_names, "pdqsort", 6) {
  char **v = random_names(40000);
  while (again()) {
    std::vector<std::string_view> s(v, v + 40000);
    pdqsort(s.begin(), s.end());
    keep_bytes(s[999].data(), s[999].size());
  }
}

KERNEL(rapidjson_code_points, "rapidjson", 12) {
  int *v = random_ints(500000, 3000);
  while (again()) {
    rapidjson::StringBuffer out;
    for (int i = 0; i < 500000; i++)
      rapidjson::UTF8<>::Encode(out, v[i]);
    keep_bytes(out.GetString(), out.GetSize());
  }
}

KERNEL(ordered_set_names, "ordered-map", 7) {
  char **v = random_names(100000);
  while (again()) {
    tsl::ordered_set<std::string_view> s(v, v + 100000);
    keep(s.size());
  }
}
