// An operation describes work without naming a stream. Nothing runs until it is scheduled, and it can run again.
#pragma once

#include <tuple>

#include "sweep/operations/policy.hpp"
#include "sweep/operations/submit.hpp"

namespace sweep {
namespace detail {

template <class Op, class F, bool WithContext>
class Then;

template <class Op>
class Shared;

}  // namespace detail

/// The ways to run an operation, and to follow it with more work.
template <class Derived>
class Runnable {  // NOLINT(bugprone-crtp-constructor-accessibility): a user's operation may be an aggregate
 public:
  /// Runs under this thread's default policy, waits, and returns the result.
  auto sync() const { return sync_on(detail::next_default_stream(detail::home_of(self()))); }

  /// Waits for the stream also after a failure. The operation's own error wins over the wait's.
  auto sync_on(const Stream& stream) const { return start(stream, detail::Submission::Caller::waits).wait(); }

  /// Returns without waiting. Any error comes from the future, or else from the stream's next `synchronize`.
  auto async_on(const Stream& stream) const { return start(stream, detail::Submission::Caller::goes_on); }

  template <Policy P>
  auto schedule(P&& policy) const {
    return async_on(policy.next_stream());
  }

  auto operator co_await() const {
    return async_on(detail::next_default_stream(detail::home_of(self()))).operator co_await();
  }

  /// Calls `f(result)`, which returns the next operation, a value or nothing. A tuple may be taken as several
  /// arguments. It waits for the stream first only if the result has to come from there.
  template <class F>
  [[nodiscard]] auto and_then(F f) const {
    return detail::Then<Derived, F, false>(copy_or_move(), std::move(f));
  }

  /// The same, as `f(context, result)`.
  template <class F>
  [[nodiscard]] auto and_then_with_context(F f) const {
    return detail::Then<Derived, F, true>(copy_or_move(), std::move(f));
  }

  /// The result in a `std::shared_ptr`.
  [[nodiscard]] auto share() const { return detail::Shared<Derived>(copy_or_move()); }

 private:
  // A user's operation may have an `enqueue` that is not const, or be move-only.
  [[nodiscard]] Derived& self() const { return const_cast<Derived&>(static_cast<const Derived&>(*this)); }

  [[nodiscard]] Derived copy_or_move() const {
    if constexpr (std::copy_constructible<Derived>) return self();
    else return std::move(self());
  }

  [[nodiscard]] auto start(const Stream& stream, detail::Submission::Caller caller) const {
    return Future<ResultOf<Derived>>(detail::submit(self(), detail::Submission::open(stream, caller)));
  }
};

#define SWEEP_LAZY [[nodiscard("sweep: nothing runs until you call .sync(), .async_on() or .schedule()")]]

namespace detail {

template <class X>
inline constexpr bool is_tuple = false;
template <class... Xs>
inline constexpr bool is_tuple<std::tuple<Xs...>> = true;

// Hands a result to `f` in the first form that it takes: moved, by reference, spread, or not at all if it is void.
template <bool IsVoid, class F, class T, class... Leading>
decltype(auto) call_with_result(F& f, T& result, Leading&... leading) {
  if constexpr (IsVoid) {
    return f(leading...);
  } else if constexpr (std::invocable<F&, Leading&..., T>) {
    return f(leading..., std::move(result));
  } else if constexpr (std::invocable<F&, Leading&..., T&> || !is_tuple<T>) {
    return f(leading..., result);
  } else {
    return std::apply([&](auto&... parts) -> decltype(auto) { return f(leading..., std::move(parts)...); }, result);
  }
}

template <class T>
struct ResultOrItself : std::type_identity<T> {};

template <Operation Op>
struct ResultOrItself<Op> : std::type_identity<ResultOf<Op>> {};

template <class Op, class F, bool WithContext>
class SWEEP_LAZY Then : public Runnable<Then<Op, F, WithContext>> {
  using Input = Stored<ResultOf<Op>>;

  static decltype(auto) call(F& f, Input& input, [[maybe_unused]] Context& context) {
    if constexpr (WithContext) return call_with_result<std::is_void_v<ResultOf<Op>>>(f, input, context);
    else return call_with_result<std::is_void_v<ResultOf<Op>>>(f, input);
  }

  using Returned =
      std::remove_cvref_t<decltype(call(std::declval<F&>(), std::declval<Input&>(), std::declval<Context&>()))>;
  using Result = typename ResultOrItself<Returned>::type;

 public:
  Then(Op first, F f) : steps_(std::make_shared<Steps>(std::move(first), std::move(f))) {}

  [[nodiscard]] std::optional<Device> home() const { return home_of(steps_->first); }
  void compile_for(Device device) const { compile_each(device, steps_->first); }

  // The work may borrow from the function's captures, its argument and its result, so all three are retained.
  Task<Pending<Result>> enqueue_steps(Submission& submission) const {
    submission.retain(steps_);
    auto pending = co_await enqueue(steps_->first, submission);
    if (pending.needs_wait()) co_await WorkSoFar{{}, submission};
    const auto input = std::make_shared<Input>(pending.get());
    submission.retain(input);
    const auto next = [&] { return call(steps_->f, *input, submission); };
    if constexpr (Operation<Returned>) {
      const auto operation = std::make_shared<Returned>(next());
      submission.retain(operation);
      co_return co_await enqueue(*operation, submission);
    } else {
      co_return Pending<Result>(invoke_stored(next));
    }
  }

 private:
  struct Steps {
    Op first;
    F f;
  };

  std::shared_ptr<Steps> steps_;
};

template <class Op>
class SWEEP_LAZY Shared : public Runnable<Shared<Op>> {
  using Result = std::shared_ptr<Stored<ResultOf<Op>>>;

 public:
  explicit Shared(Op operation) : operation_(std::make_shared<Op>(std::move(operation))) {}

  [[nodiscard]] std::optional<Device> home() const { return home_of(*operation_); }
  void compile_for(Device device) const { compile_each(device, *operation_); }

  Task<Pending<Result>> enqueue_steps(Submission& submission) const {
    submission.retain(operation_);
    auto pending = co_await enqueue(*operation_, submission);
    const bool needs_wait = pending.needs_wait();
    auto get = [pending = std::move(pending)](Keep keep) mutable {
      return std::make_shared<Stored<ResultOf<Op>>>(pending.get(keep));
    };
    co_return pending_of<Result>(needs_wait, std::move(get));
  }

 private:
  std::shared_ptr<Op> operation_;
};

}  // namespace detail
}  // namespace sweep
