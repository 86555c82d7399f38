// Protocol buffers, XML and JSON.
#include "driver.h"

#include <picojson.h>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
#include <rapidxml/rapidxml.hpp>

static std::string message_of(const int *values, char **names) {
  std::string message;
  protozero::pbf_writer writer(message);
  for (int i = 0; i < 5000; i++) {
    protozero::pbf_writer feature(writer, 1);
    feature.add_string(1, names[i]);
    feature.add_packed_sint32(2, values + 8 * i, values + 8 * i + 8);
  }
  return message;
}

KERNEL(protozero_write, "protozero", 50) {
  int *values = random_ints(40000, 12000);
  char **names = random_names(5000);
  while (again()) {
    std::string message = message_of(values, names);
    keep_bytes(message.data(), message.size());
  }
}

KERNEL(protozero_read, "protozero", 100) {
  int *values = random_ints(40000, 12000);
  std::string message = message_of(values, random_names(5000));
  while (again()) {
    int64_t sum = 0;
    for (protozero::pbf_reader reader(message); reader.next();)
      for (auto feature = reader.get_message(); feature.next(2);)
        for (int value : feature.get_packed_sint32())
          sum += value;
    keep(sum);
  }
}

KERNEL(rapidxml_parse, "rapidxml", 32) {
  std::string text = random_xml(200000);
  while (again()) {
    std::string copy = text;
    rapidxml::xml_document<> document;
    document.parse<0>(copy.data());
    for (auto *item = document.first_node()->first_node(); item; item = item->next_sibling())
      keep(item->first_attribute("kind")->value_size());
  }
}

KERNEL(picojson_round_trip, "picojson", 15) {
  std::string text = random_json(100000);
  while (again()) {
    picojson::value value;
    require(picojson::parse(value, text).empty());
    std::string written = value.serialize();
    keep_bytes(written.data(), written.size());
  }
}
