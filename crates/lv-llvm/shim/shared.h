// Each struct that Rust shares states its size and the place of its last field, here and there alike.

#ifndef LV_SHARED_H
#define LV_SHARED_H

#include <cstddef>

#define LV_ASSERT_LAYOUT(Type, Size, Last, Offset)                                                           \
  static_assert(sizeof(void *) != 8 || (sizeof(Type) == Size && offsetof(Type, Last) == Offset))

#endif
