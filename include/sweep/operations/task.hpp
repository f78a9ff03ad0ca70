// A minimal coroutine type. Operations and futures can be awaited from any other as well.
#pragma once

#include <atomic>
#include <coroutine>
#include <exception>
#include <utility>

#include "sweep/device.hpp"
#include "sweep/operations/pending.hpp"

namespace sweep {
namespace detail {

template <class T>
struct Returns {
  std::optional<T> value;

  void return_value(T result) { value.emplace(std::move(result)); }
  T take() { return hand_over(value, Keep::no); }
};

template <>
struct Returns<void> {
  void return_void() {}
  void take() {}
};

/// A coroutine that starts at once, and frees itself at its end.
struct Detached {
  struct promise_type {  // NOLINT(readability-identifier-naming)
    Detached get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };
};

}  // namespace detail

/// Starts when it is awaited, or given to `sync_wait`. Destroying a suspended task abandons it safely.
template <class T = void>
class [[nodiscard]] Task {
 public:
  struct promise_type : detail::Returns<T> {  // NOLINT(readability-identifier-naming)
    struct Finish : std::suspend_always {
      void await_suspend(std::coroutine_handle<promise_type> self) const noexcept {
        promise_type& promise = self.promise();
        if (promise.one_side_arrived.exchange(true)) promise.awaiting.resume();
      }
    };

    Task get_return_object() { return Task(std::coroutine_handle<promise_type>::from_promise(*this)); }
    std::suspend_always initial_suspend() { return {}; }
    Finish final_suspend() noexcept { return {}; }
    void unhandled_exception() { error = std::current_exception(); }

    std::coroutine_handle<> awaiting;
    std::exception_ptr error;

    // Of the task's end and its awaiter's suspension, the later continues. A loop of quick tasks then takes no stack.
    std::atomic<bool> one_side_arrived = false;
  };

  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}

  Task& operator=(Task other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }

  ~Task() {
    if (handle_) handle_.destroy();
  }

  [[nodiscard]] bool await_ready() const { return handle_.done(); }

  bool await_suspend(std::coroutine_handle<> awaiting) {
    promise_type& promise = handle_.promise();
    promise.awaiting = awaiting;
    handle_.resume();
    return !promise.one_side_arrived.exchange(true);
  }

  T await_resume() {
    if (handle_.promise().error) std::rethrow_exception(handle_.promise().error);
    return handle_.promise().take();
  }

 private:
  explicit Task(std::coroutine_handle<promise_type> handle) : handle_(handle) {}

  std::coroutine_handle<promise_type> handle_;
};

namespace detail {

template <class T>
struct UntilEnd {
  Task<T>& task;

  [[nodiscard]] bool await_ready() const { return task.await_ready(); }
  [[nodiscard]] bool await_suspend(std::coroutine_handle<> awaiting) const { return task.await_suspend(awaiting); }
  void await_resume() const {}
};

template <class T>
Detached signal_end(Task<T>& task, std::shared_ptr<std::atomic<bool>> ended) {
  co_await UntilEnd<T>{task};
  *ended = true;
  ended->notify_one();
}

}  // namespace detail

/// Runs a task, blocks until it ends, and gives its result or throws its error.
template <class T>
T sync_wait(Task<T> task) {
  const DeviceScope unchanged(default_device());  // a scope inside the task may end on another thread
  const auto ended = std::make_shared<std::atomic<bool>>(false);
  detail::signal_end(task, ended);
  ended->wait(false);
  return task.await_resume();
}

}  // namespace sweep
