#include "jit/stream_state.hpp"

#include <algorithm>

#include "jit/gpu.hpp"

namespace sweep::jit {
namespace {

std::string message_of(const Failure& failure) {
  try {
    std::rethrow_exception(failure.error);
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return {};
  }
}

}  // namespace

StreamState::StreamState(Device device, Kind kind, CUstream borrowed)
    : device_(device), kind_(kind), handle_(borrowed) {
  const ContextScope scope(device);
  if (device.is_host()) host_queue_ = std::make_shared<HostQueue>();
  else if (!is_borrowed())
    driver().create_stream(&handle_, kind == Kind::blocking ? CU_STREAM_DEFAULT : CU_STREAM_NON_BLOCKING);
}

StreamState::~StreamState() {
  scratch_.release();
  if (handle_ && !is_borrowed()) release_on(device_, [&] { driver().destroy_stream(handle_); });
}

CUgraph StreamState::capturing() const {
  if (device_.is_host() || handle_ == nullptr || handle_ == CU_STREAM_LEGACY) return nullptr;
  const ContextScope scope(device_);
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  CUgraph graph = nullptr;
  driver().capture_info(handle_, &status, nullptr, &graph, nullptr, nullptr);
  return status == CU_STREAM_CAPTURE_STATUS_ACTIVE ? graph : nullptr;
}

void StreamState::wait_until_idle() {
  if (device_.is_host()) {
    if (!host_queue_->is_idle()) Marker(*this).wait();
    return;
  }
  const ContextScope scope(device_);
  driver().synchronize_stream(handle_);
  hand_over_host_memory();
}

std::shared_ptr<std::byte> StreamState::ring(std::size_t bytes) {
  if (bytes > ring_bytes_) {
    ring_ = allocate_pinned(device_, bytes);
    ring_bytes_ = bytes;
  }
  return ring_;
}

Stream StreamState::branch(int index) {
  const std::lock_guard lock(mutex_);
  while (std::ssize(branches_) <= index) branches_.push_back(internal_stream(device_));
  return branches_[index];
}

std::vector<std::shared_ptr<Work>> StreamState::in_flight() const {
  const std::lock_guard lock(ledger());
  return {in_flight_.begin(), in_flight_.end()};
}

void StreamState::settle_backlog() {
  std::unique_lock lock(ledger());
  const auto middle = in_flight_.begin() + std::ssize(in_flight_) / 2;
  const std::vector older(in_flight_.begin(),
                          std::ranges::find_if_not(in_flight_.begin(), middle, &Work::retains_nothing));
  lock.unlock();
  if (older.empty() || !older.back()->has_passed()) return;
  settle_in_order(older);
  tended_ = true;
}

// Whoever settles a Work holds it, so this never destroys one.
void StreamState::remove_in_flight(const Work& work) {
  if (!in_flight_.empty() && in_flight_.front().get() == &work) return in_flight_.pop_front();
  const auto found = std::ranges::find(in_flight_, &work, &std::shared_ptr<Work>::get);
  if (found != in_flight_.end()) in_flight_.erase(found);
}

void StreamState::remember(const std::shared_ptr<Failure>& failure) {
  constexpr std::size_t most_failures = 64;
  std::erase_if(failures_, [&](const auto& known) { return known->delivered || known == failure; });
  if (failures_.size() < most_failures) failures_.push_back(failure);
}

void StreamState::throw_unasked() {
  const std::lock_guard lock(ledger());
  std::erase_if(failures_, [](const auto& failure) { return failure->delivered.load(); });
  if (failures_.empty()) return;
  const std::string message = message_of(*failures_.front());
  for (const std::shared_ptr<Failure>& failure : failures_)
    if (message_of(*failure) == message) failure->delivered = true;
  failures_.front()->deliver();
}

bool StreamState::has_unasked() const {
  const std::lock_guard lock(ledger());
  return std::ranges::any_of(failures_, [](const auto& failure) { return !failure->delivered; });
}

void StreamState::add_paused(int change) {
  const std::lock_guard lock(mutex_);
  paused_ += change;
  resumed_.notify_all();
}

void StreamState::wait_for_paused() {
  std::unique_lock lock(mutex_);
  resumed_.wait(lock, [&] { return paused_ == 0; });
}

Stream internal_stream(Device device) {
  return Stream(std::make_shared<StreamState>(device, StreamState::Kind::internal));
}

}  // namespace sweep::jit
