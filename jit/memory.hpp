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

  void operator()(std::byte* data) const;
};

/// On a GPU it may be used, and is freed, in the order of one stream, which must outlive it.
using Memory = std::unique_ptr<std::byte, FreeMemory>;

/// Null for no items. Throws OutOfMemory.
Memory allocate(Device device, CUstream stream, std::int64_t items, std::size_t item_bytes);

/// Memory that any stream may use at once, also one that is being captured.
Memory allocate_now(Device device, std::int64_t items, std::size_t item_bytes);

/// Host memory that every GPU can address. It returns to a pool, since freeing it would wait for the GPU.
std::shared_ptr<std::byte> allocate_pinned(Device device, std::size_t bytes);

}  // namespace sweep::jit
