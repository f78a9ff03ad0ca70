#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>

namespace sweep::jit {

/// What a stream is on the host: tasks that run one at a time, in order. They must not throw.
class HostQueue : public std::enable_shared_from_this<HostQueue> {
 public:
  void post(std::function<void()> task);

  /// Runs the task on this thread if none is before it, and posts it otherwise.
  void run_or_post(std::function<void()> task);

  [[nodiscard]] bool is_idle();

 private:
  void drain();

  std::mutex mutex_;
  std::deque<std::function<void()>> tasks_;
  bool running_ = false;
};

}  // namespace sweep::jit
