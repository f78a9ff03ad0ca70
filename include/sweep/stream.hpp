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

  /// Borrows a caller's stream, which must outlive this one and its work.
  explicit Stream(CUstream_st* stream);

  [[nodiscard]] Device device() const;

  /// The cudaStream_t. Null on the host.
  [[nodiscard]] CUstream_st* native_handle() const;

  /// Waits for everything that was enqueued.
  void synchronize() const;

  [[nodiscard]] jit::StreamState& state() const { return *state_; }

  bool operator==(const Stream&) const = default;

 private:
  std::shared_ptr<jit::StreamState> state_;
};

/// The stream on which this thread's `.sync()` runs.
const Stream& default_stream(Device device = default_device());

}  // namespace sweep
