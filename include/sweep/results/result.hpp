#pragma once

#include "sweep/detail/request.hpp"
#include "sweep/stages/stage.hpp"
#include "sweep/stages/zip.hpp"

namespace sweep {
namespace detail {

/// Where one expression's items go. Each run opens a slot: memory to write, and `take(count)` for what it returns.
template <class S>
concept Sink = requires(const S& sink, const Node& node, Device device) {
  { sink.open(node, device).region } -> std::convertible_to<Region>;
  sink.open(node, device).take(std::int64_t{});
};

/// The destination as far as it is known before a run. Fresh memory has no address yet.
template <Sink S>
Region expected_destination(const S& sink, const Node& node) {
  if constexpr (requires { sink.destination; }) return sink.destination;
  else return Region::row_major(nullptr, Device::host(), node.shape);
}

}  // namespace detail

/// The operation that computes one expression, or each part of a zip. It can run any number of times.
template <class Tiles, bool Zipped, detail::Sink... Sinks>
class [[nodiscard("sweep: nothing runs until you call .sync()")]] Result
    : public Runnable<Result<Tiles, Zipped, Sinks...>> {
  static constexpr std::size_t parts = sizeof...(Sinks);

 public:
  /// A Boost.Hana tuple of the Tiles that a GPU may run this with.
  static constexpr Tiles tiles{};

  Result(std::array<detail::NodePtr, parts> nodes, Sinks... sinks)
      : nodes_(std::move(nodes)), sinks_(std::move(sinks)...) {}

  /// The GPU that holds its arrays, or else the default device.
  [[nodiscard]] Device device() const {
    const std::optional<Device> owner = detail::device_of(expected_outputs());
    return owner ? *owner : default_device();
  }

  /// The plan for a GPU that need not be present.
  [[nodiscard]] auto plan_for(const DeviceLimits* gpu) const {
    return detail::plan({expected_outputs(), detail::tile_shapes<Tiles>}, gpu);
  }

  auto enqueue(Context& context) const { return enqueue(context, std::index_sequence_for<Sinks...>{}); }

 private:
  [[nodiscard]] auto expected_outputs() const {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return std::array{detail::Output{nodes_[I], detail::expected_destination(std::get<I>(sinks_), *nodes_[I])}...};
    }(std::index_sequence_for<Sinks...>{});
  }

  template <std::size_t... I>
  auto enqueue(Context& context, std::index_sequence<I...> /*each*/) const {
    const Device device = context.device();
    auto slots = std::make_tuple(std::get<I>(sinks_).open(*nodes_[I], device)...);
    const std::array outputs{detail::Output{nodes_[I], std::get<I>(slots).region}...};
    auto job = detail::plan({outputs, detail::tile_shapes<Tiles>}, device.is_host() ? nullptr : &device.limits());
    return [run = detail::start(std::move(job), context), slots = std::move(slots)]() mutable {
      std::array<std::int64_t, parts> counts{};
      detail::finish(*run, counts);
      if constexpr (Zipped) return std::make_tuple(std::get<I>(slots).take(counts[I])...);
      else return std::get<0>(slots).take(counts[0]);
    };
  }

  std::array<detail::NodePtr, parts> nodes_;
  std::tuple<Sinks...> sinks_;
};

namespace detail {

template <bool Zipped, class... Named, class... Parts, class... Sinks>
auto make_result(const std::tuple<const Parts&...>& parts, Sinks... sinks) {
  using Tiles = decltype(candidate_tiles<largest_of(Parts::widest_input...), Named...>());
  auto nodes =
      std::apply([](const auto&... part) { return std::array<NodePtr, sizeof...(Parts)>{part.node()...}; }, parts);
  return Result<Tiles, Zipped, Sinks...>(std::move(nodes), std::move(sinks)...);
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
