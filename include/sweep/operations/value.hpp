// Operations that begin on the host.
#pragma once

#include "sweep/operations/operation.hpp"

namespace sweep {
namespace detail {

template <class T>
class SWEEP_LAZY Just : public Runnable<Just<T>> {
 public:
  explicit Just(T value) : value_(std::make_shared<std::optional<T>>(std::move(value))) {}

  T enqueue(Context& /*context*/) const { return hand_over(*value_, Keep::yes); }

 private:
  std::shared_ptr<std::optional<T>> value_;
};

struct SWEEP_LAZY Nothing : Runnable<Nothing> {
  static void enqueue(Context& /*context*/) {}
};

}  // namespace detail

/// Gives a copy of `v` on each run; a move-only `v`, once.
template <class T>
auto value(T v) {
  return detail::Just<T>(std::move(v));
}

inline auto value() { return detail::Nothing(); }

/// Calls `f()` on each run. It returns an operation, a value or nothing.
template <std::invocable F>
auto defer(F f) {
  return value().and_then(std::move(f));
}

/// The same, as `f(context)`.
template <std::invocable<Context&> F>
auto with_context(F f) {
  return value().and_then_with_context(std::move(f));
}

}  // namespace sweep
