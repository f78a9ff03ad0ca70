#include <map>

#include "jit/gpu.hpp"
#include "jit/stream_state.hpp"
#include "sweep/error.hpp"

namespace sweep {
namespace jit {
namespace {

Device device_of_stream(CUstream stream) {
  // These name a stream of whichever context is current, if any is.
  const bool is_implicit = stream == nullptr || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
  CUcontext context = nullptr;
  if (is_implicit) driver().current_context(&context);
  else driver().stream_context(stream, &context);
  if (!context) return default_device().is_host() ? Device::cuda(0) : default_device();

  const ContextScope scope(context);
  CUdevice ordinal = 0;
  driver().context_device(&ordinal);
  const Device device = Device::cuda(ordinal);
  if (gpu_of(device).context != context)
    throw DeviceError(
        "this stream belongs to another context than its GPU's primary one, which sweep and the CUDA runtime use");
  return device;
}

}  // namespace

std::byte* Scratch::for_launch(Device device, CUstream stream, std::uint64_t bytes) {
  constexpr std::uint64_t least_bytes = 4096;
  constexpr std::uint32_t most_launches = 1U << 31;
  if (bytes > bytes_) {
    const std::uint64_t grown = std::max(bytes + bytes / 8, least_bytes);
    memory_ = allocate(device, stream, static_cast<std::int64_t>(grown), 1);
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

// A blocking stream: it waits for what the caller has put on CUDA's default stream, such as a cudaMemset.
StreamState::StreamState(Device device) : device_(device), owned_(!device.is_host()) {
  const ContextScope scope(device);
  if (owned_) driver().create_stream(&handle_, CU_STREAM_DEFAULT);
}

StreamState::StreamState(CUstream borrowed) : device_(device_of_stream(borrowed)), handle_(borrowed) {}

StreamState::~StreamState() {
  scratch_ = Scratch();
  if (owned_) release_on(device_, [&] { driver().destroy_stream(handle_); });
}

}  // namespace jit

Stream::Stream() : Stream(default_device()) {}

Stream::Stream(Device device) : state_(std::make_shared<jit::StreamState>(device)) {}

Stream::Stream(CUstream_st* stream) : state_(std::make_shared<jit::StreamState>(stream)) {}

Device Stream::device() const { return state_->device(); }

CUstream_st* Stream::native_handle() const { return state_->handle(); }

void Stream::synchronize() const {
  if (device().is_host()) return;
  const jit::ContextScope scope(device());
  jit::driver().synchronize_stream(state_->handle());
}

const Stream& default_stream(Device device) {
  thread_local std::map<int, Stream> streams;
  return streams.try_emplace(device.ordinal(), device).first->second;
}

}  // namespace sweep
