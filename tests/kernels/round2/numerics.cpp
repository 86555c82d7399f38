// Geometry, and reading numbers.
#include "driver.h"

#include <fast_float/fast_float.h>
#include <glm/gtc/quaternion.hpp>
#include <string>

KERNEL(glm_matrices, "glm", 600) {
  auto *in = reinterpret_cast<glm::mat4 *>(random_floats(16 * 2001));
  auto *out = static_cast<glm::mat4 *>(zeroed(2000 * sizeof(glm::mat4)));
  while (again())
    for (int i = 0; i < 2000; i++)
      out[i] = glm::inverse(in[i]) * in[i + 1];
  keep_bytes(out, 2000 * sizeof *out);
}

KERNEL(glm_rotations, "glm", 620) {
  auto *turns = reinterpret_cast<glm::quat *>(random_floats(4 * 5001));
  auto *points = reinterpret_cast<glm::vec3 *>(random_floats(3 * 5000));
  while (again())
    for (int i = 0; i < 5000; i++)
      points[i] = glm::normalize(turns[i] * turns[i + 1]) * points[i];
  keep_bytes(points, 5000 * sizeof *points);
}

KERNEL(fast_float_parse, "fast-float", 110) {
  std::string text;
  for (int i = 0; i < 20000; i++)
    text += std::to_string(random_real() * 1e4) + ',';
  while (again()) {
    double sum = 0, value;
    for (const char *at = text.data(), *end = at + text.size(); at < end; sum += value)
      at = fast_float::from_chars(at, end, value).ptr + 1;
    keep_real(sum);
  }
}
