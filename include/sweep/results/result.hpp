#pragma once

#include "sweep/detail/prepared.hpp"
#include "sweep/operations/operation.hpp"
#include "sweep/stages/stage.hpp"
#include "sweep/stages/zip.hpp"

namespace sweep {
namespace detail {

/// Where one expression's items go. Each run opens a slot: memory to write, and `take(count)` for what it returns.
/// `take` has to wait for the stream if the slot `is_on_host()`, or if the count depends on the data.
template <class S>
concept Sink = requires(const S& sink, const Node& node, Context& context) {
  { sink.open(node, context).region } -> std::convertible_to<Region>;
  { sink.open(node, context).is_on_host() } -> std::same_as<bool>;
  sink.open(node, context).take(std::int64_t{});
};

/// A sink whose `take` writes the caller's memory, and so must be called whether or not anyone asks for the result.
template <class S>
concept WritesWhenTaken = S::writes_when_taken;

/// A sink that writes the same memory in every run.
template <class S>
concept HasDestination = requires(const S& sink) { sink.destination; };

/// The destination as far as it is known before a run. Fresh memory has no address yet.
template <Sink S>
Region expected_destination(const S& sink, const Node& node) {
  if constexpr (HasDestination<S>) return sink.destination;
  else return Region::row_major(nullptr, Device::host(), node.shape);
}

}  // namespace detail

/// The operation that computes one expression, or each part of a zip.
template <class Tiles, bool Zipped, detail::Sink... Sinks>
class SWEEP_LAZY Result : public Runnable<Result<Tiles, Zipped, Sinks...>> {
  static constexpr std::size_t parts = sizeof...(Sinks);
  using Each = std::index_sequence_for<Sinks...>;
  using Counts = detail::Counts<parts>;

 public:
  /// A Boost.Hana tuple of the Tiles that a GPU may run this with.
  static constexpr Tiles tiles{};

  Result(std::array<detail::NodePtr, parts> nodes, const Sinks&... sinks)
      : nodes_(std::move(nodes)), sinks_(sinks...) {}

  [[nodiscard]] std::optional<Device> home() const {
    return job_ ? detail::device_of(*job_) : detail::device_of(expected_outputs(Each{}));
  }

  /// The plan for the host, or for a GPU that need not be present.
  [[nodiscard]] std::shared_ptr<detail::Job> plan_for(const DeviceLimits* gpu) const {
    return detail::plan({expected_outputs(Each{}), detail::tile_shapes<Tiles>}, gpu);
  }

  /// The plan for a device, checked and with its kernels loaded.
  std::shared_ptr<detail::Job> compile_for(Device device) const {
    auto job = plan_for(device.is_host() ? nullptr : &device.limits());
    detail::compile(*job, device);
    return job;
  }

  /// The same result, to be run as a job that `prepare` has bound to new arguments.
  [[nodiscard]] Result bound_to(std::shared_ptr<const detail::Job> job) const {
    Result bound = *this;
    bound.job_ = std::move(job);
    return bound;
  }

  auto enqueue(Context& context) const { return enqueue(context, Each{}); }

  auto enqueue_steps(detail::Submission& submission) const
    requires(detail::WritesWhenTaken<Sinks> || ...)
  {
    return take_when_done<decltype(enqueue(submission))>(submission);
  }

 private:
  template <std::size_t... I>
  [[nodiscard]] auto expected_outputs(std::index_sequence<I...> /*each*/) const {
    return std::array{detail::Output{nodes_[I], detail::expected_destination(std::get<I>(sinks_), *nodes_[I])}...};
  }

  [[nodiscard]] std::shared_ptr<const detail::Job> job_for(const detail::Request& request, Device device) const {
    return job_ ? detail::with_outputs(job_, request) : detail::plan_on(device, request);
  }

  template <std::size_t... I>
  auto enqueue(Context& context, std::index_sequence<I...> /*each*/) const {
    auto slots = std::make_tuple(std::get<I>(sinks_).open(*nodes_[I], context)...);
    const auto take = [](auto& opened, const Counts& counts) {
      if constexpr (Zipped) return std::make_tuple(std::get<I>(opened).take(counts.of(I))...);
      else return std::get<0>(opened).take(counts.of(0));
    };
    const auto start = [&](const auto& opened) {
      if (job_ && (detail::HasDestination<Sinks> && ...)) return Counts::of_run(job_, context);
      const std::array outputs{detail::Output{nodes_[I], std::get<I>(opened).region}...};
      return Counts::of_run(job_for({outputs, detail::tile_shapes<Tiles>}, context.device()), context);
    };
    using Taken = Pending<decltype(take(slots, start(slots)))>;
    if (!((nodes_[I]->data_dependent || std::get<I>(slots).is_on_host()) || ...))
      return Taken(take(slots, start(slots)));

    const auto shared = std::make_shared<decltype(slots)>(std::move(slots));
    context.retain(shared);
    return Taken(std::in_place,
                 [take, shared, counts = start(*shared)](detail::Keep) { return take(*shared, counts); });
  }

  template <class Taken>
  Task<Taken> take_when_done(detail::Submission& submission) const {
    Taken pending = enqueue(submission);
    co_await detail::WorkSoFar{{}, submission};
    co_return Taken(pending.get());
  }

  std::array<detail::NodePtr, parts> nodes_;
  std::tuple<Sinks...> sinks_;
  std::shared_ptr<const detail::Job> job_;
};

namespace detail {

template <bool Zipped, class... Named, class... Parts, class... Sinks>
auto make_result(const std::tuple<const Parts&...>& parts, const Sinks&... sinks) {
  using Tiles = decltype(candidate_tiles<largest_of(Parts::widest_input...), Named...>());
  auto nodes =
      std::apply([](const auto&... part) { return std::array<NodePtr, sizeof...(Parts)>{part.node()...}; }, parts);
  return Result<Tiles, Zipped, Sinks...>(std::move(nodes), sinks...);
}

/// The result that sends each part of x to a fresh `SinkOf<its element, its rank>`.
template <template <class, int> class SinkOf, class... Named, class X>
auto fresh_result(const X& x) {
  return unpack(x, []<class... Parts>(const Parts&... parts) {
    return make_result<is_zip<X>, Named...>(std::tie(parts...), SinkOf<typename Parts::value_type, Parts::rank>{}...);
  });
}

}  // namespace detail
}  // namespace sweep
