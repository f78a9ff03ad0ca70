#pragma once

#include <mutex>

#include "jit/memory.hpp"
#include "sweep/stream.hpp"

namespace sweep::jit {

/// The tickets and trees through which a launch's tiles talk. Launches on one stream never overlap, so they share it.
class Scratch {
 public:
  /// Memory for the stream's next launch. It is cleared only when it grows, or before its epoch would wrap.
  std::byte* for_launch(Device device, CUstream stream, std::uint64_t bytes);

 private:
  Memory memory_;
  std::uint64_t bytes_ = 0;
  std::uint32_t launches_ = 0;
};

class StreamState {
 public:
  explicit StreamState(Device device);
  explicit StreamState(CUstream borrowed);
  StreamState(const StreamState&) = delete;
  StreamState& operator=(const StreamState&) = delete;
  ~StreamState();

  [[nodiscard]] Device device() const { return device_; }
  [[nodiscard]] CUstream handle() const { return handle_; }

  /// Calls `launch(scratch)`, while no other thread can replace that scratch.
  template <class Launch>
  void with_scratch(std::uint64_t bytes, const Launch& launch) {
    const std::lock_guard lock(mutex_);
    launch(bytes == 0 ? nullptr : scratch_.for_launch(device_, handle_, bytes));
  }

 private:
  Device device_;
  CUstream handle_ = nullptr;
  bool owned_ = false;
  std::mutex mutex_;
  Scratch scratch_;
};

}  // namespace sweep::jit
