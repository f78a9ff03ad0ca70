#pragma once

#include <mutex>

#include "sweep/operations/operation.hpp"

namespace sweep {
namespace detail {

/// An operation that runs once, for whichever of its parts comes first.
template <class Op>
class RunOnce {
 public:
  using Result = ResultOf<Op>;

  explicit RunOnce(Op operation) : operation_(std::move(operation)) {}

  [[nodiscard]] std::optional<Device> home() const { return home_of(operation_); }

  const Submitted<Result>& submitted_by(Submission& asking) {
    const std::lock_guard lock(mutex_);
    if (!submitted_.submission) submitted_ = submit(operation_, asking.open_part());
    return submitted_;
  }

  template <std::size_t I>
  auto part() {
    const std::lock_guard lock(mutex_);
    if (!parts_) parts_.emplace(split(submitted_.pending().get()));
    return hand_over(std::get<I>(*parts_), Keep::yes);
  }

 private:
  static auto split(Result whole) {
    return std::apply([]<class... Ts>(Ts&... parts) { return std::tuple<std::optional<Ts>...>(std::move(parts)...); },
                      whole);
  }

  Op operation_;
  std::mutex mutex_;
  Submitted<Result> submitted_;
  std::optional<decltype(split(std::declval<Result>()))> parts_;
};

template <class Op, std::size_t I>
class SWEEP_LAZY Unzipped : public Runnable<Unzipped<Op, I>> {
  using Result = std::tuple_element_t<I, ResultOf<Op>>;

 public:
  explicit Unzipped(std::shared_ptr<RunOnce<Op>> source) : source_(std::move(source)) {}

  [[nodiscard]] std::optional<Device> home() const { return source_->home(); }

  Task<Pending<Result>> enqueue_steps(Submission& submission) const {
    submission.retain(source_);
    const auto& submitted = source_->submitted_by(submission);
    co_await Joined{{}, submission, *submitted.submission};
    auto get = [source = source_](Keep) { return source->template part<I>(); };
    co_return pending_of<Result>(submitted.pending().needs_wait(), std::move(get));
  }

 private:
  std::shared_ptr<RunOnce<Op>> source_;
};

}  // namespace detail

/// A tuple of operations, one for each part of the result. The source runs once, with whichever part runs first.
template <Operation Op>
auto unzip(Op operation) {
  constexpr bool has_parts = requires { std::tuple_size<ResultOf<Op>>::value; };
  static_assert(has_parts, "sweep: unzip takes an operation whose result is a tuple, such as a sweep::zip");
  if constexpr (has_parts) {
    const auto source = std::make_shared<detail::RunOnce<Op>>(std::move(operation));
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return std::make_tuple(detail::Unzipped<Op, I>(source)...);
    }(std::make_index_sequence<std::tuple_size_v<ResultOf<Op>>>{});
  } else {
    return std::make_tuple(std::move(operation));
  }
}

}  // namespace sweep
