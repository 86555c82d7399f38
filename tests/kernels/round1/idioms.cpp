// Everyday C++.
#include "driver.h"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

KERNEL(cpp_sort_pairs, "idiom", 29) {
  std::vector<std::pair<int, int>> pairs;
  for (int i = 0; i < 20000; i++)
    pairs.emplace_back(random_below(2000), i);
  while (again()) {
    auto sorted = pairs;
    std::sort(sorted.begin(), sorted.end());
    keep_bytes(sorted.data(), sorted.size() * sizeof sorted[0]);
  }
}

KERNEL(cpp_map_of_strings, "idiom", 34) {
  char **names = random_names(5000);
  while (again()) {
    std::map<std::string, int> counts;
    for (int i = 0; i < 5000; i++)
      counts[names[i]]++;
    for (const auto &[name, count] : counts)
      keep(name.size() * count);
  }
}

KERNEL(cpp_escape_text, "idiom", 120) {
  std::string text = random_xml(100000);
  while (again()) {
    std::string escaped;
    for (char c : text)
      switch (c) {
      case '<':
        escaped += "&lt;";
        break;
      case '>':
        escaped += "&gt;";
        break;
      case '&':
        escaped += "&amp;";
        break;
      default:
        escaped += c;
      }
    keep_bytes(escaped.data(), escaped.size());
  }
}

struct Vec3 {
  float x, y, z;
  Vec3 operator+(Vec3 other) const { return {x + other.x, y + other.y, z + other.z}; }
  Vec3 operator*(float scale) const { return {x * scale, y * scale, z * scale}; }
};

KERNEL(cpp_particles, "idiom", 4300) {
  struct Particle {
    Vec3 place, speed;
  };
  auto random = [] { return Vec3{float(random_real()), float(random_real()), float(random_real())}; };
  std::vector<Particle> particles;
  for (int i = 0; i < 10000; i++)
    particles.push_back({random(), random()});
  while (again()) {
    for (auto &particle : particles) {
      particle.speed = particle.speed + Vec3{0, -9.8f, 0} * 0.01f;
      particle.place = particle.place + particle.speed * 0.01f;
    }
    keep_bytes(particles.data(), particles.size() * sizeof(Particle));
  }
}
