#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "jit/driver.hpp"
#include "sweep/device.hpp"

namespace sweep::jit {

struct FreeMemory {
  Device device = Device::host();
  CUstream stream = nullptr;
  std::int64_t counted = 0;  // the bytes that it takes of the memory limit

  void operator()(std::byte* data) const;
};

/// On a GPU it may be used, and is freed, in the order of one stream, which must outlive it.
using Memory = std::unique_ptr<std::byte, FreeMemory>;

enum class Limited : std::uint8_t { yes, no };

/// Null for no items. Throws OutOfMemory.
Memory allocate(Device device, CUstream stream, std::int64_t items, std::size_t item_bytes,
                Limited limited = Limited::yes);

/// Memory that any stream may use at once, also one that is being captured.
Memory allocate_now(Device device, std::int64_t items, std::size_t item_bytes);

/// Host memory that every GPU can address. It returns to a pool, since freeing it would wait for the GPU.
std::shared_ptr<std::byte> allocate_pinned(Device device, std::size_t bytes);

/// Whether a GPU can copy all of these bytes of host memory by itself.
bool is_pinned(const std::byte* data, std::int64_t bytes);

}  // namespace sweep::jit
