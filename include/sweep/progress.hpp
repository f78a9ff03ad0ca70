#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace sweep {

/// Items, summed over a run's passes.
struct Progress {
  std::int64_t done;
  std::int64_t total;
};

/// While it lives, the pipelines that this thread starts report their progress: on the host, and on a GPU if they
/// stream. The callback returns whether to go on. If not, the run throws Cancelled, unless it overwrites an input.
///
/// It may be called on another thread, one call at a time, and must not call sweep or CUDA. What it throws ends the run
/// in the same way.
class ProgressScope {
 public:
  using Callback = std::function<bool(Progress)>;

  [[nodiscard]] explicit ProgressScope(Callback callback);
  ProgressScope(const ProgressScope&) = delete;
  ProgressScope& operator=(const ProgressScope&) = delete;
  ~ProgressScope();

 private:
  std::shared_ptr<const Callback> outer_;
};

}  // namespace sweep
