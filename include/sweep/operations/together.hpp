// Several operations as one, whose result is the tuple of theirs.
#pragma once

#include "sweep/operations/operation.hpp"

namespace sweep {
namespace detail {

template <bool Forks, class... Ops>
class SWEEP_LAZY Together : public Runnable<Together<Forks, Ops...>> {
  using Result = std::tuple<Stored<ResultOf<Ops>>...>;
  using Parts = std::tuple<std::optional<Pending<ResultOf<Ops>>>...>;

 public:
  explicit Together(Ops... operations) : operations_(std::make_shared<std::tuple<Ops...>>(std::move(operations)...)) {}

  [[nodiscard]] std::optional<Device> home() const {
    return std::apply([](const auto&... operations) { return home_of(operations...); }, *operations_);
  }

  void compile_for(Device device) const {
    std::apply([&](const auto&... operations) { compile_each(device, operations...); }, *operations_);
  }

  Task<Pending<Result>> enqueue_steps(Submission& submission) const {
    submission.retain(operations_);
    Parts parts;
    if constexpr (Forks) co_await fork(std::index_sequence_for<Ops...>{}, submission, parts);
    else co_await in_order<0>(submission, parts);
    co_return combined(std::move(parts));
  }

 private:
  static Pending<Result> combined(Parts parts) {
    const bool needs_wait = std::apply([](auto&... each) { return (each->needs_wait() || ...); }, parts);
    return pending_of<Result>(needs_wait, [parts = std::move(parts)]([[maybe_unused]] Keep keep) mutable {
      return std::apply([&](auto&... each) { return Result{each->get(keep)...}; }, parts);
    });
  }

  template <std::size_t I>
  Task<> in_order([[maybe_unused]] Submission& submission, [[maybe_unused]] Parts& parts) const {
    if constexpr (I < sizeof...(Ops)) {
      std::get<I>(parts).emplace(co_await enqueue(std::get<I>(*operations_), submission));
      co_await in_order<I + 1>(submission, parts);
    }
    co_return;
  }

  // Every branch is joined, also after one has failed. The first error wins.
  template <std::size_t... I>
  Task<> fork(std::index_sequence<I...> /*each*/, Submission& submission, [[maybe_unused]] Parts& parts) const {
    const std::array<std::shared_ptr<Submission>, sizeof...(I)> branches{submission.open_branch(I)...};
    [[maybe_unused]] const std::tuple<Submitted<ResultOf<Ops>>...> submitted{
        submit(std::get<I>(*operations_), branches[I])...};
    std::exception_ptr error;
    for (const std::shared_ptr<Submission>& branch : branches) {
      try {
        co_await Joined{{}, submission, *branch};
      } catch (...) {
        if (!error) error = std::current_exception();
      }
    }
    if (error) std::rethrow_exception(error);
    (std::get<I>(parts).emplace(std::move(std::get<I>(submitted).pending())), ...);
  }

  std::shared_ptr<std::tuple<Ops...>> operations_;
};

}  // namespace detail

/// In order, on one stream. An operation without a result gives `std::monostate`.
template <Operation... Ops>
auto zip(Ops... operations) {
  return detail::Together<false, Ops...>(std::move(operations)...);
}

/// Each on a stream of its own, forked from and joined to the one that this runs on.
template <Operation... Ops>
auto parallel(Ops... operations) {
  return detail::Together<true, Ops...>(std::move(operations)...);
}

}  // namespace sweep
