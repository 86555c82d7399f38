// JSON, formatting and a hash map.
#include "driver.h"

#define FMT_HEADER_ONLY
#include <fmt/format.h>
#include <rapidjson/document.h>
#include <rapidjson/writer.h>
#include <tsl/robin_map.h>

KERNEL(rapidjson_parse, "rapidjson", 38) {
  const char *text = random_json(200000);
  while (again()) {
    rapidjson::Document document;
    require(!document.Parse(text).HasParseError());
    keep_real(document[document.Size() - 2]["score"].GetDouble());
  }
}

KERNEL(rapidjson_write, "rapidjson", 73) {
  rapidjson::Document document;
  document.Parse(random_json(200000));
  while (again()) {
    rapidjson::StringBuffer text;
    rapidjson::Writer<rapidjson::StringBuffer> writer(text);
    document.Accept(writer);
    keep_bytes(text.GetString(), text.GetSize());
  }
}

KERNEL(fmt_log_lines, "fmt", 50) {
  int *ids = random_ints(4000, 1000000);
  double *values = random_reals(4000);
  char **names = random_names(4000);
  while (again()) {
    fmt::memory_buffer text;
    for (int i = 0; i < 4000; i++)
      fmt::format_to(fmt::appender(text), "{:>8} {:#x} {}: {}\n", ids[i], i, names[i], values[i]);
    keep_bytes(text.data(), text.size());
  }
}

KERNEL(robin_map_churn, "robin-map", 18) {
  int *keys = random_ints(50000, 1 << 15);
  while (again()) {
    tsl::robin_map<int, int> counts;
    for (int i = 0; i < 50000; i++)
      if (++counts[keys[i] * 31] == 3)
        counts.erase(keys[i] * 31);
    keep(counts.size());
  }
}
