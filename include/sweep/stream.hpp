#pragma once

#include <memory>

#include "sweep/device.hpp"

struct CUstream_st;  // what cudaStream_t and CUstream point to

namespace sweep {
namespace jit {
class StreamState;
}

/// A queue of work on one device. Copies share the queue.
class Stream {
 public:
  /// A new stream on the default device.
  Stream();
  explicit Stream(Device device);

  /// Borrows a caller's stream, which must live while operations are started on it.
  Stream(CUstream_st* stream);

  explicit Stream(std::shared_ptr<jit::StreamState> state) : state_(std::move(state)) {}

  [[nodiscard]] Device device() const;

  /// The cudaStream_t. Null on the host.
  [[nodiscard]] CUstream_st* native_handle() const;

  /// Waits for everything that was started on it. Then throws the first error that nobody has asked for.
  void synchronize() const;

  [[nodiscard]] jit::StreamState& state() const { return *state_; }

  bool operator==(const Stream&) const = default;

 private:
  std::shared_ptr<jit::StreamState> state_;
};

/// This thread's own stream, on which `.sync()` runs unless a PolicyScope says otherwise.
const Stream& default_stream(Device device = default_device());

}  // namespace sweep
