#pragma once

#include <atomic>
#include <memory>

#include "jit/driver.hpp"
#include "sweep/device.hpp"

namespace sweep::jit {

class StreamState;

/// A point in a stream: an event on a GPU, and a flag on the host.
class Marker {
 public:
  /// Marks the end of what the stream holds now.
  explicit Marker(StreamState& stream);
  Marker(const Marker&) = delete;
  Marker& operator=(const Marker&) = delete;
  ~Marker();

  /// Both throw if the GPU has failed.
  [[nodiscard]] bool has_passed() const;
  void wait() const;

  /// Makes another stream's later work wait. Only between the host and a GPU does the caller wait instead.
  void hold_back(StreamState& stream) const;

 private:
  Device device_;
  CUevent event_ = nullptr;
  std::shared_ptr<std::atomic<bool>> passed_;
};

}  // namespace sweep::jit
