#pragma once

#include "jit/memory.hpp"

namespace sweep::jit {

/// The tickets and trees through which a launch's tiles talk. Launches on one stream never overlap, so they share it.
class Scratch {
 public:
  /// Memory for the stream's next launch. It is cleared only when it grows, or before its epoch would wrap.
  std::byte* for_launch(Device device, CUstream stream, std::uint64_t bytes);

  /// For when the stream has nothing in flight, and may be gone.
  void release();

 private:
  Memory memory_;
  std::uint64_t bytes_ = 0;
  std::uint32_t launches_ = 0;
};

}  // namespace sweep::jit
