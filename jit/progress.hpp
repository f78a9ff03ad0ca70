#pragma once

#include <atomic>
#include <exception>
#include <mutex>

#include "sweep/detail/plan.hpp"
#include "sweep/progress.hpp"

namespace sweep::jit {

/// One run's side of a ProgressScope. Any thread may advance it.
class ProgressMeter {
 public:
  /// Null unless this thread has a ProgressScope.
  static std::shared_ptr<ProgressMeter> for_run(const detail::Plan& plan, std::int64_t total);

  ProgressMeter(std::shared_ptr<const ProgressScope::Callback> callback, std::int64_t total, bool may_stop)
      : callback_(std::move(callback)), total_(total), may_stop_(may_stop) {}

  /// Throws, once, if the run is to stop.
  void advance(std::int64_t items);

  [[nodiscard]] bool has_stopped() const { return stopped_; }

 private:
  std::shared_ptr<const ProgressScope::Callback> callback_;
  std::int64_t total_;
  bool may_stop_;
  std::mutex mutex_;
  std::int64_t done_ = 0;
  std::exception_ptr thrown_;  // by the callback of a run that may not stop, until its end
  std::atomic<bool> stopped_ = false;
};

}  // namespace sweep::jit
