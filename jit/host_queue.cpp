#include "jit/host_queue.hpp"

#include <utility>

#include "jit/background.hpp"

namespace sweep::jit {

void HostQueue::post(std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  tasks_.push_back(std::move(task));
  if (!std::exchange(running_, true)) run_in_background([self = shared_from_this()] { self->drain(); });
}

void HostQueue::run_or_post(std::function<void()> task) {
  std::unique_lock lock(mutex_);
  if (std::exchange(running_, true)) return tasks_.push_back(std::move(task));
  lock.unlock();
  task();
  lock.lock();
  running_ = !tasks_.empty();
  if (running_) run_in_background([self = shared_from_this()] { self->drain(); });
}

bool HostQueue::is_idle() {
  const std::lock_guard lock(mutex_);
  return !running_;
}

void HostQueue::drain() {
  std::unique_lock lock(mutex_);
  while (!tasks_.empty()) {
    std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    std::exchange(task, nullptr)();
    lock.lock();
  }
  running_ = false;
}

}  // namespace sweep::jit
