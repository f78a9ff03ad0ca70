#include "jit/marker.hpp"

#include "jit/gpu.hpp"
#include "jit/stream_state.hpp"

namespace sweep::jit {

Marker::Marker(StreamState& stream) : device_(stream.device()) {
  if (device_.is_host()) {
    passed_ = std::make_shared<std::atomic<bool>>(false);
    stream.host_queue().run_or_post([passed = passed_] {
      *passed = true;
      passed->notify_all();
    });
    return;
  }
  const ContextScope scope(device_);
  FreeList<CUevent>& events = *gpu_of(device_).events;
  event_ = events.take().value_or(nullptr);
  if (!event_) driver().create_event(&event_, CU_EVENT_DISABLE_TIMING);
  try {
    driver().record_event(event_, stream.handle());
  } catch (...) {
    events.give(event_);
    throw;
  }
}

Marker::~Marker() {
  if (event_) gpu_of(device_).events->give(event_);
}

bool Marker::has_passed() const {
  if (passed_) return *passed_;
  const OutsideCapture scope(device_);
  const CUresult result = driver().query_event.unchecked(event_);
  if (result != CUDA_SUCCESS && result != CUDA_ERROR_NOT_READY) throw_driver_error(driver().query_event.name, result);
  hand_over_host_memory();
  return result == CUDA_SUCCESS;
}

void Marker::wait() const {
  if (passed_) return passed_->wait(false);
  const OutsideCapture scope(device_);
  driver().synchronize_event(event_);
  hand_over_host_memory();
}

void Marker::hold_back(StreamState& stream) const {
  if (stream.device().is_host() != device_.is_host()) return wait();
  if (passed_) return stream.host_queue().post([passed = passed_] { passed->wait(false); });
  const ContextScope scope(stream.device());
  driver().wait_for_event(stream.handle(), event_, CU_EVENT_WAIT_DEFAULT);
}

}  // namespace sweep::jit
