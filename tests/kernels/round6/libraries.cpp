// Hot paths of C++ libraries.
#include "driver.h"

#define FMT_HEADER_ONLY

#include <Random123/philox.h>
#include <date/iso_week.h>
#include <fmt/format.h>
#include <glm/glm.hpp>
#include <glm/gtc/noise.hpp>
#include <glm/gtc/packing.hpp>
#include <rapidjson/reader.h>
#include <string>
#include <utf8cpp/utf8.h>

KERNEL(philox_stream, "Random123", 57) {
  r123::Philox4x32::key_type key = {{uint32_t(random_bits()), 1}};
  while (again()) {
    uint64_t sum = 0;
    for (int i = 0; i < 100000; i++)
      for (auto x : r123::Philox4x32()({{uint32_t(i), 0, 0, 0}}, key))
        sum += x;
    keep(sum);
  }
}

KERNEL(date_iso_weeks, "date", 19) {
  int *v = random_ints(100000, 40000);
  while (again()) {
    unsigned sum = 0;
    for (int i = 0; i < 100000; i++)
      sum += unsigned(iso_week::year_weeknum_weekday(date::sys_days(date::days(v[i]))).weeknum());
    keep(sum);
  }
}

KERNEL(fmt_fixed_reals, "fmt", 16) {
  double *v = random_reals(20000);
  while (again()) {
    fmt::memory_buffer out;
    for (int i = 0; i < 20000; i++)
      fmt::format_to(fmt::appender(out), "{:12.5f}", v[i] * 1000);
    keep_bytes(out.data(), out.size());
  }
}

KERNEL(glm_simplex_noise, "glm", 18) {
  float *v = random_floats(20002);
  while (again()) {
    float sum = 0;
    for (int i = 0; i < 20000; i++)
      sum += glm::simplex(glm::vec3(v[i], v[i + 1], v[i + 2]) * 9.f);
    keep(int(sum));
  }
}

KERNEL(glm_pack_vertices, "glm", 7) {
  float *v = random_floats(200003);
  while (again()) {
    uint64_t sum = 0;
    for (int i = 0; i < 200000; i++) {
      glm::vec4 p(v[i], v[i + 1], v[i + 2], v[i + 3]);
      sum += glm::packHalf4x16(p) ^ glm::packSnorm4x8(p);
    }
    keep(sum);
  }
}

KERNEL(rapidjson_events, "rapidjson", 10) {
  char *text = random_json(1000000);
  while (again()) {
    rapidjson::StringStream in(text);
    rapidjson::BaseReaderHandler<> handler;
    require(!rapidjson::Reader().Parse<rapidjson::kParseIterativeFlag>(in, handler).IsError());
    keep(in.Tell());
  }
}

KERNEL(utfcpp_repair, "utfcpp", 11) {
  std::string text = random_text(600000);
  for (int i = 0; i < 20000; i++)
    text[random_below(600000)] = random_bits();
  while (again()) {
    std::string out;
    utf8::replace_invalid(text.begin(), text.end() - 1, std::back_inserter(out));
    keep_bytes(out.data(), out.size());
  }
}
