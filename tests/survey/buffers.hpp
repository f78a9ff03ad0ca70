// Where a case's inputs and outputs lie in an arena, and how many bytes it has to move.
#pragma once

#include "case.hpp"

namespace survey {

struct Buffer {
  Type type = Type::u8;
  std::int64_t start = 0;  // bytes into the arena, a multiple of 256
  std::int64_t bytes = 0;  // from `start`
  std::int64_t first = 0;  // bytes into the arena, of item 0
  Extents extents{};
  Extents strides{};
};

struct Buffers {
  explicit Buffers(const Case& drawn);

  std::vector<Buffer> inputs;
  std::vector<Buffer> outputs;  // unused if the result allocates its own
  Buffer segments;              // the keys, flags or offsets, if any
  Buffer mask;
  std::int64_t bytes = 0;  // of the arena
};

/// Each input read once, and `written` items of each output written once. A view with gaps counts the 32-byte sectors
/// that it touches.
double bytes_moved(const Case& drawn, std::int64_t written);

/// The same, if a filter keeps what it was drawn to.
double bytes_moved(const Case& drawn);

}  // namespace survey
