#pragma once

#include <mutex>

#include "sweep/data/view.hpp"
#include "sweep/detail/prepared.hpp"
#include "sweep/results/result.hpp"

namespace sweep {
namespace detail {

template <class X>
concept IsArray = requires(const X& x) { X(x.region()); };

template <class X>
concept Rebindable = IsArray<X> || Scalar<X>;

/// What `f` gets in place of an argument: an array that remembers which argument it is, or a Parameter.
template <Rebindable X>
auto stand_in(const X& x, int index, const std::shared_ptr<ScalarReads>& reads) {
  if constexpr (Scalar<X>) {
    return Parameter<X>(x, index, reads);
  } else {
    Region region = x.region();
    region.argument = index;
    region.owner.reset();
    return X(std::move(region));
  }
}

template <class X>
using StandIn = decltype(stand_in(std::declval<const X&>(), 0, nullptr));

template <Rebindable X>
CallArgument described(const X& x) {
  if constexpr (Scalar<X>) return {nullptr, &x, sizeof(X)};
  else return {&x.region(), nullptr, sizeof(typename X::value_type)};
}

template <class Op>
concept Plannable = requires(const Op& operation) { operation.bound_to(nullptr); };

template <class F, class... Xs>
concept RebindableCall = (Rebindable<Xs> && ...) && Plannable<std::invoke_result_t<const F&, StandIn<Xs>...>>;

}  // namespace detail

/// A pipeline that has been traced, planned and compiled. Calling it binds new arrays and scalars, and gives the
/// operation. Copies share their plans, and any thread may call one.
template <class F, class... Xs>
class Prepared {
  using Operation = std::invoke_result_t<const F&, detail::StandIn<Xs>...>;

 public:
  explicit Prepared(F f) : state_(std::make_shared<State>(std::move(f))) {}

  /// Arrays of another shape, alignment or overlap are traced anew, and the last few such variants are kept.
  Operation operator()(const Xs&... arguments) const {
    const std::array<detail::CallArgument, sizeof...(Xs)> call{detail::described(arguments)...};
    const std::lock_guard lock(state_->mutex);
    for (const Variant& variant : state_->variants)
      if (auto job = detail::rebind(*variant.job, call)) return variant.operation.bound_to(std::move(job));

    const auto reads = std::make_shared<detail::ScalarReads>();
    const Operation operation = [&]<int... I>(std::integer_sequence<int, I...>) {
      return std::as_const(state_->f)(detail::stand_in(arguments, I, reads)...);
    }(std::make_integer_sequence<int, sizeof...(Xs)>{});
    const Device device = detail::device_for(operation);
    const auto job = operation.compile_for(device);

    if (state_->variants.size() == most_variants) state_->variants.pop_back();
    state_->variants.insert(state_->variants.begin(), {operation, detail::prepare_job(job, device, call, *reads)});
    return operation.bound_to(detail::rebind(*state_->variants.front().job, call));
  }

 private:
  static constexpr std::size_t most_variants = 8;

  struct Variant {
    Operation operation;
    std::shared_ptr<const detail::PreparedJob> job;
  };

  struct State {
    explicit State(F function) : f(std::move(function)) {}

    F f;
    std::mutex mutex;
    std::vector<Variant> variants;  // the newest first
  };

  std::shared_ptr<State> state_;
};

namespace detail {

template <class X>
struct ParameterOf : std::type_identity<X> {};

// So that a function prepared with an Array also takes its slices.
template <IsArray X>
struct ParameterOf<X> : std::type_identity<View<std::remove_pointer_t<decltype(std::declval<X>().data())>, X::rank>> {};

}  // namespace detail

/// Traces, plans, checks and compiles `f(examples...)` now, without running it.
///
/// That needs arrays, views and numbers for arguments, and one result for the operation. With anything else, each call
/// builds its operation anew, and finds its kernels in the cache.
template <class F, class... Examples>
  requires std::invocable<const F&, Examples&...>
auto prepare(F f, Examples&&... examples) {
  static_assert(Operation<std::invoke_result_t<const F&, Examples&...>>,
                "sweep: a prepared function must return an operation; end it with sweep::into or sweep::to_array");
  if constexpr (detail::RebindableCall<F, typename detail::ParameterOf<std::remove_cvref_t<Examples>>::type...>) {
    Prepared<F, typename detail::ParameterOf<std::remove_cvref_t<Examples>>::type...> prepared(std::move(f));
    static_cast<void>(prepared(examples...));
    return prepared;
  } else {
    const auto operation = std::as_const(f)(examples...);
    detail::compile_each(detail::device_for(operation), operation);
    return f;
  }
}

}  // namespace sweep
