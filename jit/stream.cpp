#include <map>

#include "jit/gpu.hpp"
#include "jit/per_thread.hpp"
#include "jit/recording.hpp"
#include "jit/stream_state.hpp"
#include "jit/submission.hpp"
#include "sweep/kernels/contract.hpp"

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
  if (gpu_of(device).context != context) throw LaunchError("", {Violation::Kind::other_context}, "stream");
  return device;
}

/// One state for each CUDA stream, however often it is wrapped, so that its scratch and its errors stay with it.
class Registry {
 public:
  std::shared_ptr<StreamState> create(Device device) {
    auto state = std::make_shared<StreamState>(device, StreamState::Kind::blocking);

    const std::lock_guard lock(mutex_);
    std::erase_if(owned_, [](const auto& entry) { return entry.second.expired(); });
    owned_[device.is_host() ? static_cast<const void*>(state.get()) : state->handle()] = state;
    return state;
  }

  std::shared_ptr<StreamState> borrow(CUstream stream) {
    const Device device = device_of_stream(stream);
    const auto wrap = [&] { return std::make_shared<StreamState>(device, StreamState::Kind::borrowed, stream); };
    if (stream == CU_STREAM_PER_THREAD) return per_thread(device.ordinal(), wrap);
    const std::lock_guard lock(mutex_);
    if (const auto found = owned_.find(stream); found != owned_.end())
      if (auto state = found->second.lock()) return state;
    if (borrowed_.size() >= most_idle_borrowed)
      std::erase_if(borrowed_,
                    [](const auto& entry) { return entry.second.use_count() == 1 && !entry.second->has_unasked(); });
    std::shared_ptr<StreamState>& state = borrowed_[{stream, device.ordinal()}];
    return state ? state : state = wrap();
  }

  std::vector<std::shared_ptr<StreamState>> all() {
    const std::lock_guard lock(mutex_);
    std::vector<std::shared_ptr<StreamState>> states;
    states.reserve(borrowed_.size() + owned_.size());
    for (const auto& [handle, state] : borrowed_) states.push_back(state);
    for (const auto& [handle, watched] : owned_)
      if (auto state = watched.lock()) states.push_back(std::move(state));
    return states;
  }

  static Registry& instance() {
    static Registry& registry = *new Registry;  // never destroyed: static objects may run pipelines at exit
    return registry;
  }

 private:
  static constexpr std::size_t most_idle_borrowed = 256;

  std::mutex mutex_;
  std::map<const void*, std::weak_ptr<StreamState>> owned_;  // by handle, or on the host by address
  std::map<std::pair<CUstream, int>, std::shared_ptr<StreamState>> borrowed_;
};

}  // namespace
}  // namespace jit

Stream::Stream() : Stream(default_device()) {}

Stream::Stream(Device device) : state_(jit::Registry::instance().create(device)) {}

Stream::Stream(CUstream_st* stream) : state_(jit::Registry::instance().borrow(stream)) {}

Device Stream::device() const { return state_->device(); }

CUstream_st* Stream::native_handle() const { return state_->handle(); }

void Stream::synchronize() const {
  if (state_->capturing()) throw CaptureError("a stream cannot be synchronized while it is being captured");
  if (!jit::is_resuming()) state_->wait_for_paused();
  jit::settle_in_order(state_->in_flight());
  state_->wait_until_idle();
  state_->throw_unasked();
  jit::throw_replayed_fault(device());
}

void Device::synchronize() const {
  for (const std::shared_ptr<jit::StreamState>& state : jit::Registry::instance().all()) {
    if (state->device() != *this) continue;
    if (!jit::is_resuming()) state->wait_for_paused();
    jit::settle_in_order(state->in_flight());
  }
  const jit::ContextScope scope(*this);
  if (!is_host()) jit::driver().synchronize_context();
}

const Stream& default_stream(Device device) {
  return jit::per_thread(device.ordinal(), [&] { return Stream(device); });
}

}  // namespace sweep
