// Division, calendars and an ordered map.
#include "driver.h"

#include <date/date.h>
#include <libdivide.h>
#include <tsl/ordered_map.h>

KERNEL(libdivide_sums, "libdivide", 1000) {
  int *values = random_ints(30000, 1 << 30), count = opaque(30000);
  while (again()) {
    libdivide::divider<int32_t> divisor(opaque(37));
    int64_t sum = 0;
    for (int i = 0; i < count; i++)
      sum += values[i] / divisor;
    keep(sum);
  }
}

KERNEL(date_month_ends, "date", 86) {
  int *days = random_ints(30000, 40000);
  while (again()) {
    unsigned sum = 0;
    for (int i = 0; i < 30000; i++) {
      date::year_month_day day = date::sys_days(date::days(days[i]));
      sum += date::weekday(date::sys_days(day.year() / day.month() / date::last)).c_encoding();
    }
    keep(sum);
  }
}

KERNEL(ordered_map_totals, "ordered-map", 74) {
  int *keys = random_ints(30000, 10000);
  while (again()) {
    tsl::ordered_map<int, long> totals;
    for (int i = 0; i < 30000; i++)
      totals[keys[i] * 7] += i;
    for (auto [key, total] : totals)
      keep(key + total);
  }
}
