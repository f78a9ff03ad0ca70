#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <variant>

#include "sweep/error.hpp"

namespace sweep {
namespace detail {

/// How a result is held: `void` becomes `std::monostate`, also inside the tuple of a `zip`.
template <class T>
using Stored = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

template <class F, class... Arguments>
auto invoke_stored(F& f, Arguments&&... arguments) {
  if constexpr (std::is_void_v<std::invoke_result_t<F&, Arguments...>>) {
    f(std::forward<Arguments>(arguments)...);
    return std::monostate{};
  } else {
    return f(std::forward<Arguments>(arguments)...);
  }
}

// A container claims to be copyable whatever it holds, and so does a tuple of containers.
template <class T>
inline constexpr bool is_copyable = std::copy_constructible<T>;
template <template <class...> class Holder, class... Ts>
  requires requires(Holder<Ts...> holder) { holder.begin(); } || requires { std::tuple_size<Holder<Ts...>>::value; }
inline constexpr bool is_copyable<Holder<Ts...>> = std::copy_constructible<Holder<Ts...>> && (is_copyable<Ts> && ...);

/// Whether a result will be asked for again, as by a graph's next replay.
enum class Keep : bool { no, yes };

/// A copy if one is wanted and possible; otherwise the value itself, once.
template <class T>
T hand_over(std::optional<T>& held, Keep keep) {
  if (!held)
    throw Error("this result has already been taken; to use it more than once, call .share() on its operation");
  if constexpr (is_copyable<T>)
    if (keep == Keep::yes || std::is_trivially_copy_constructible_v<T>) return *held;
  T value = std::move(*held);
  held.reset();
  return value;
}

}  // namespace detail

/// An operation's result, which may exist only once the stream has done the work.
template <class T>
class Pending {
  using Stored = detail::Stored<T>;

 public:
  using value_type = T;

  explicit Pending(Stored value) : value_(std::move(value)) {}

  template <std::invocable<detail::Keep> F>
  Pending(std::in_place_t /*later*/, F get) : getter_(std::make_unique<GetterOf<F>>(std::move(get))) {}

  [[nodiscard]] bool needs_wait() const { return getter_ != nullptr; }

  Stored get(detail::Keep keep = detail::Keep::no) {
    return getter_ ? getter_->get(keep) : detail::hand_over(value_, keep);
  }

 private:
  struct Getter {
    virtual ~Getter() = default;
    virtual Stored get(detail::Keep keep) = 0;
  };

  template <class F>
  struct GetterOf final : Getter {
    explicit GetterOf(F function) : f(std::move(function)) {}
    Stored get(detail::Keep keep) override { return detail::invoke_stored(f, keep); }
    F f;
  };

  std::optional<Stored> value_;
  std::unique_ptr<Getter> getter_;
};

/// For an operation's `enqueue` to return: `get()` is called for the result once the stream has done the work.
template <std::invocable F>
auto once_done(F get) {
  return Pending<std::invoke_result_t<F&>>(std::in_place,
                                           [get = std::move(get)](detail::Keep) mutable { return get(); });
}

namespace detail {

template <class X>
inline constexpr bool is_pending = false;
template <class T>
inline constexpr bool is_pending<Pending<T>> = true;

/// The result `get(keep)`: now, unless it needs a wait.
template <class T, class F>
Pending<T> pending_of(bool needs_wait, F get) {
  return needs_wait ? Pending<T>(std::in_place, std::move(get)) : Pending<T>(get(Keep::no));
}

}  // namespace detail
}  // namespace sweep
