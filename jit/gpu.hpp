#pragma once

#include <memory>
#include <string>

#include "jit/driver.hpp"
#include "jit/free_list.hpp"
#include "sweep/device.hpp"

namespace sweep::jit {

/// What sweep holds for one GPU, from its first use until the process ends.
struct Gpu {
  std::string model;
  DeviceLimits limits;
  std::size_t memory_bytes = 0;
  CUcontext context = nullptr;  // the primary one, so that pointers from the runtime API work
  CUmemoryPool pool = nullptr;
  CUstream memory_stream = nullptr;  // allocates and frees arrays, and runs no kernel
  std::unique_ptr<std::atomic<std::int64_t>> bytes_in_use = std::make_unique<std::atomic<std::int64_t>>(0);
  std::unique_ptr<FreeList<CUevent>> events = std::make_unique<FreeList<CUevent>>();
};

const Gpu& gpu_of(Device device);

/// Makes a context current while it lives, and leaves the caller's as it found it. For the host it does nothing.
class ContextScope {
 public:
  explicit ContextScope(CUcontext context);
  explicit ContextScope(Device device) : ContextScope(device.is_host() ? nullptr : gpu_of(device).context) {}
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  ~ContextScope();

 private:
  bool pushed_ = false;
};

/// A ContextScope for calls that belong to no stream capture, and that CUDA would otherwise refuse during one.
class OutsideCapture {
 public:
  explicit OutsideCapture(Device device);
  OutsideCapture(const OutsideCapture&) = delete;
  OutsideCapture& operator=(const OutsideCapture&) = delete;
  ~OutsideCapture();

 private:
  ContextScope scope_;
  bool on_gpu_;
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

/// Runs a destructor's driver calls. They can fail only once the context is ruined or the process is ending, when
/// the driver reclaims everything itself.
template <class Release>
void release_on(Device device, const Release& release) noexcept {
  try {
    const OutsideCapture scope(device);
    release();
  } catch (...) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace sweep::jit
