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

/// Between any two kinds of memory. A GPU's context must be current.
void copy(Device device, CUstream stream, void* to, const void* from, std::size_t bytes);

}  // namespace sweep::jit
