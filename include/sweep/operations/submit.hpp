// How any operation gets onto a stream.
#pragma once

#include "sweep/operations/future.hpp"
#include "sweep/operations/task.hpp"

namespace sweep {
namespace detail {

/// An operation that may have to pause between its steps is a coroutine.
template <class Op>
concept Composite = requires(const Op& operation, Submission& submission) { operation.enqueue_steps(submission); };

}  // namespace detail

/// `enqueue(context)` puts work on `context.stream()` without waiting. It returns nothing, the result, or
/// `once_done(f)`. Derive from Runnable to get `.sync()` and the rest.
template <class Op>
concept Operation = detail::Composite<std::remove_cvref_t<Op>> ||
                    requires(std::remove_cvref_t<Op>& operation, Context& context) { operation.enqueue(context); };

namespace detail {

template <class Op>
auto enqueue_leaf(Op& operation, Context& context) {
  using Returned = decltype(operation.enqueue(context));
  if constexpr (is_pending<Returned>) {
    return operation.enqueue(context);
  } else {
    const auto enqueue = [&] { return operation.enqueue(context); };
    return Pending<std::remove_cvref_t<Returned>>(invoke_stored(enqueue));
  }
}

template <class Op>
Task<decltype(enqueue_leaf(std::declval<Op&>(), std::declval<Context&>()))> enqueue_as_task(Op& operation,
                                                                                            Context& context) {
  co_return enqueue_leaf(operation, context);
}

/// A task that gives the operation's Pending result.
template <Operation Op>
auto enqueue(Op& operation, Submission& submission) {
  if constexpr (Composite<Op>) return operation.enqueue_steps(submission);
  else return enqueue_as_task(operation, submission);
}

template <class Op>
struct ResultOfOperation {
  using type = typename decltype(enqueue_leaf(std::declval<Op&>(), std::declval<Context&>()))::value_type;
};

template <Composite Op>
struct ResultOfOperation<Op> {
  using type = typename decltype(std::declval<const Op&>()
                                     .enqueue_steps(std::declval<Submission&>())
                                     .await_resume())::value_type;
};

}  // namespace detail

template <Operation Op>
using ResultOf = typename detail::ResultOfOperation<std::remove_cvref_t<Op>>::type;

namespace detail {

/// Awaits the work that a submission has enqueued so far, and throws what it found.
struct WorkSoFar : std::suspend_always {
  Submission& submission;

  [[nodiscard]] bool await_suspend(std::coroutine_handle<> self) const { return submission.pause_until_done(self); }
  void await_resume() const { submission.throw_if_failed(); }
};

/// Awaits a part's last enqueue, and puts its work before what follows.
struct Joined : std::suspend_always {
  Submission& submission;
  Submission& part;

  [[nodiscard]] bool await_suspend(std::coroutine_handle<> self) const {
    return submission.pause_until_closed(part, self);
  }
  void await_resume() const { submission.join(part); }
};

template <Composite Op>
Detached drive(Op operation, Submitted<ResultOf<Op>> submitted) {
  std::exception_ptr error;
  try {
    submitted.result->emplace(co_await operation.enqueue_steps(*submitted.submission));
  } catch (...) {
    error = std::current_exception();
  }
  submitted.submission->close(std::move(error));
}

/// Enqueues as much as needs no wait. The rest follows by itself, and then the submission closes.
template <Operation Op>
Submitted<ResultOf<Op>> submit(Op& operation, std::shared_ptr<Submission> submission) {
  Submitted<ResultOf<Op>> submitted{std::move(submission), std::make_shared<std::optional<Pending<ResultOf<Op>>>>()};
  if constexpr (Composite<Op>) {
    drive(operation, submitted);
  } else {
    std::exception_ptr error;
    try {
      submitted.result->emplace(enqueue_leaf(operation, *submitted.submission));
    } catch (...) {
      error = std::current_exception();
    }
    submitted.submission->close(std::move(error));
  }
  return submitted;
}

/// The GPU that holds an operation's arrays, where that is known before it runs.
template <class... Ops>
std::optional<Device> home_of(const Ops&... operations) {
  std::optional<Device> home;
  [[maybe_unused]] const auto ask = [&](const auto& operation) {
    if constexpr (requires { operation.home(); })
      if (!home) home = operation.home();
  };
  (ask(operations), ...);
  return home;
}

Device device_for(const auto& operation) {
  const std::optional<Device> home = home_of(operation);
  return home ? *home : default_device();
}

/// Compiles what is known of the operations before they run.
template <class... Ops>
void compile_each([[maybe_unused]] Device device, const Ops&... operations) {
  [[maybe_unused]] const auto compile = [&](const auto& operation) {
    if constexpr (requires { operation.compile_for(device); }) operation.compile_for(device);
  };
  (compile(operations), ...);
}

}  // namespace detail
}  // namespace sweep
