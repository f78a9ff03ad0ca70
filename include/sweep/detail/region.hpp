#pragma once

#include <cstddef>
#include <memory>

#include "sweep/detail/shape.hpp"
#include "sweep/device.hpp"

namespace sweep {
class Context;
}

namespace sweep::jit {
class Storage;
}

namespace sweep::detail {

/// Items in memory, without their type: what an array, a view or a host range comes down to.
struct Region {
  void* data = nullptr;
  Device device = Device::host();
  Shape shape;
  Strides strides{};
  std::shared_ptr<const void> owner;  // null for a foreign pointer or a borrowed range
  jit::Storage* storage = nullptr;    // an Array's, which orders the work on it
  int argument = -1;                  // which argument of a prepared function it is a part of

  static Region row_major(const void* data, Device device, const Shape& shape, std::shared_ptr<const void> owner = {}) {
    return {const_cast<void*>(data), device, shape, shape.row_major_strides(), std::move(owner)};
  }

  [[nodiscard]] bool has_items_on_gpu() const { return !device.is_host() && shape.size() > 0; }

  [[nodiscard]] Region sliced(std::int64_t first, std::int64_t count, std::size_t item_bytes) const {
    Region part = *this;
    part.shape = shape.sliced(first, count);
    part.data = static_cast<std::byte*>(data) + first * strides[0] * static_cast<std::int64_t>(item_bytes);
    return part;
  }
};

/// Fresh, uninitialised memory, which any stream may use at once.
Region allocate_region(Device device, const Shape& shape, std::size_t item_bytes);

/// The same, for work that is about to be enqueued on the context.
Region allocate_region(Context& context, const Shape& shape, std::size_t item_bytes);

/// A GPU streams a run that has this many bytes in host memory.
std::int64_t streaming_threshold();

/// Host memory that takes room only where it is written.
Region reserve_host_region(const Shape& shape, std::size_t item_bytes);

/// Throws if the machine has not that much memory at all. A kernel that overcommits would grant it, and kill us later.
void require_host_memory(std::int64_t items, std::size_t item_bytes);

[[noreturn]] void throw_out_of_memory(Device device, std::int64_t items, std::size_t item_bytes);

/// The same items under another shape. Throws if their number differs.
Region reshaped(const Region& region, const Shape& shape);

/// The device that owns a caller's pointer. Throws if the default device could not read through it.
Device device_of_pointer(const void* pointer, std::size_t alignment);

/// Copies the start of a row-major region to the host, and waits.
void download(void* destination, const Region& source, std::size_t bytes);

}  // namespace sweep::detail
