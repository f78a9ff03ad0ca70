#include "jit/scratch.hpp"

#include <algorithm>

#include "jit/gpu.hpp"

namespace sweep::jit {

std::byte* Scratch::for_launch(Device device, CUstream stream, std::uint64_t bytes) {
  constexpr std::uint64_t least_bytes = 4096;
  constexpr std::uint32_t most_launches = 1U << 31;
  if (bytes > bytes_) {
    const std::uint64_t grown = std::max(bytes + bytes / 8, least_bytes);
    memory_ = allocate(device, stream, static_cast<std::int64_t>(grown), 1, Limited::no);
    bytes_ = grown;
    launches_ = most_launches;
  }
  if (launches_ == most_launches) {
    driver().fill(device_address(memory_.get()), 0, bytes_, stream);
    launches_ = 0;
  }
  ++launches_;
  return memory_.get();
}

void Scratch::release() {
  if (memory_) memory_.get_deleter().stream = gpu_of(memory_.get_deleter().device).memory_stream;
  *this = Scratch();
}

}  // namespace sweep::jit
