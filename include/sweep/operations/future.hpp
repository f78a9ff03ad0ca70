#pragma once

#include <atomic>
#include <coroutine>

#include "sweep/operations/context.hpp"
#include "sweep/operations/pending.hpp"
#include "sweep/operations/policy.hpp"

namespace sweep {
namespace detail {

/// A submission, and the place where its enqueue leaves the result.
template <class T>
struct Submitted {
  std::shared_ptr<Submission> submission;
  std::shared_ptr<std::optional<Pending<T>>> result;

  /// Only once the submission has closed without an error.
  [[nodiscard]] Pending<T>& pending() const { return **result; }  // NOLINT(bugprone-unchecked-optional-access)
};

template <class T>
class Awaiter {
 public:
  explicit Awaiter(Submitted<T> submitted) : submitted_(std::move(submitted)) {}
  Awaiter(Awaiter&&) noexcept = default;

  // The coroutine may be destroyed while it is suspended here.
  ~Awaiter() {
    if (suspended_) *suspended_ = nullptr;
  }

  [[nodiscard]] bool await_ready() const { return submitted_.submission->is_done(); }

  void await_suspend(std::coroutine_handle<> coroutine) {
    suspended_ = std::make_shared<std::atomic<void*>>(coroutine.address());
    const std::shared_ptr<Submission> submission = submitted_.submission;  // outlives a coroutine that resumes at once
    submission->when_done([suspended = suspended_, device = default_device(), policy = innermost_policy()] {
      const DeviceScope scope(device);
      innermost_policy() = policy;
      if (void* address = suspended->exchange(nullptr)) std::coroutine_handle<>::from_address(address).resume();
      innermost_policy() = nullptr;
    });
  }

  T await_resume() {
    submitted_.submission->wait();
    return static_cast<T>(submitted_.pending().get());
  }

 private:
  Submitted<T> submitted_;
  std::shared_ptr<std::atomic<void*>> suspended_;
};

}  // namespace detail

/// Work that has been started. Dropping it never blocks, and does not stop the work.
template <class T>
class Future {
 public:
  explicit Future(detail::Submitted<T> submitted) : submitted_(std::move(submitted)) {}

  /// Whether `wait` would return at once.
  [[nodiscard]] bool ready() const { return submitted().submission->is_done(); }

  /// The result, or the error. A result that owns memory can be taken once.
  T wait() const { return operator co_await().await_resume(); }  // NOLINT(modernize-use-nodiscard)

  /// The coroutine resumes on a thread of sweep's, with the default device and policy that it had.
  detail::Awaiter<T> operator co_await() const { return detail::Awaiter<T>(submitted()); }

 private:
  [[nodiscard]] const detail::Submitted<T>& submitted() const {
    if (!submitted_.submission) throw Error("this future has been moved from");
    return submitted_;
  }

  detail::Submitted<T> submitted_;
};

}  // namespace sweep
