// Which buffers of a streamed run stay in host memory, and what a GPU sees of them: a window on each chunk.
//
// All of it follows from the shapes and the memory limit, never from what is free, so that a run repeats bit for bit.
#pragma once

#include "sweep/detail/plan.hpp"

namespace sweep::jit {

using namespace detail;

/// The chunks that are under way at once: being copied in, uploaded, computed or downloaded.
inline constexpr int slots = 4;

struct Range {
  std::int64_t first;
  std::int64_t end;
};

struct Window {
  enum class Kind : std::uint8_t { load, one_item, items, ends, kept };

  Kind kind;
  int user;  // a step, or a store
  int buffer;
  std::int64_t item_bytes;
  std::int64_t start = 0;   // the buffer's item that the user calls 0
  std::int64_t limit = 0;   // the items that there are from that one on
  Range reach{0, 0};        // from the ends of a chunk to those of its window
  std::int64_t period = 1;  // for ends, of which there is one in each of these
  std::int64_t offset = 0;  // in a slot

  [[nodiscard]] bool is_read() const { return kind <= Kind::one_item; }

  /// The items that a chunk needs or gives. For those that a filter keeps, only the kernel knows.
  [[nodiscard]] Range over(Range chunk) const;
};

struct ChunkedPass {
  std::vector<Window> windows;
  std::int64_t chunk_items = 0;
};

struct Windows {
  std::vector<bool> is_windowed;    // by buffer
  std::vector<ChunkedPass> passes;  // by pass; one without windows is a single chunk
  std::int64_t slot_bytes = 0;
};

Windows plan_windows(const Job& job, Device device);

}  // namespace sweep::jit
