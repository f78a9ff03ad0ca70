#pragma once

#include "sweep/data/view.hpp"
#include "sweep/results/to_vector.hpp"

namespace sweep {
namespace detail {

/// Writes memory that the caller holds.
template <class T, int Rank>
struct RegionSink {
  using value_type = T;
  static constexpr int rank = Rank;

  struct Slot {
    Region region;

    [[nodiscard]] bool is_on_host() const { return region.device.is_host() && !region.storage; }
    static std::int64_t take(std::int64_t count) { return count; }
  };

  Region destination;

  [[nodiscard]] Slot open(const Node& /*node*/, Context& /*context*/) const { return {destination}; }
};

inline constexpr int any_rank = -1;  // a host range takes the items in row-major order

/// Writes a host range that is not contiguous, such as a `std::vector<bool>` or a `std::deque`.
template <class R>
struct IteratorSink {
  using value_type = ItemOf<R>;
  static constexpr int rank = any_rank;
  static constexpr bool writes_when_taken = true;

  struct Slot : VectorSink<value_type, 1>::Slot {
    R* range;

    std::int64_t take(std::int64_t count) {
      const auto room = std::ranges::distance(*range);
      if (count > room) throw_small_destination(count, room);
      auto place = std::ranges::begin(*range);
      for (const value_type item : VectorSink<value_type, 1>::Slot::take(count)) *place++ = item;
      return count;
    }
  };

  R* range;

  [[nodiscard]] Slot open(const Node& node, Context& context) const {
    return {VectorSink<value_type, 1>::open(node, context), range};
  }
};

template <bool Writable>
void require_writable() {
  static_assert(Writable,
                "sweep: into writes an array, a view or a host range that is not const and not a temporary container; "
                "for fresh memory write sweep::to_array or sweep::to_vector");
}

/// The sinks of a destination, as a tuple: several for a zip or a `std::tie`.
template <class D>
auto sinks_of(D&& destination) {
  using Bare = std::remove_cvref_t<D>;
  if constexpr (is_zip<Bare>) {
    return sinks_of(destination.parts());
  } else if constexpr (is_tuple<Bare>) {
    return std::apply([](auto&... parts) { return std::tuple_cat(sinks_of(parts)...); }, destination);
  } else if constexpr (requires { destination.region(); }) {
    require_writable<!std::is_const_v<std::remove_pointer_t<decltype(destination.data())>>>();
    return std::tuple(RegionSink<typename Bare::value_type, Bare::rank>{destination.region()});
  } else if constexpr (ContiguousRange<D>) {
    require_writable<!std::is_const_v<std::remove_pointer_t<decltype(std::ranges::data(destination))>> &&
                     (std::is_lvalue_reference_v<D> || std::ranges::enable_borrowed_range<Bare>)>();
    return std::tuple(RegionSink<ItemOf<D>, any_rank>{borrow_range(destination)});
  } else if constexpr (HostRange<D> && std::same_as<D, Bare&>) {
    return std::tuple(IteratorSink<Bare>{&destination});
  } else {
    require_writable<sizeof(Bare) == 0>();
    return std::tuple(RegionSink<void, any_rank>{});
  }
}

template <bool SameCount, bool SameItems, bool SameRank>
void require_match() {
  static_assert(SameCount,
                "sweep: into needs one destination for each part of the zip; pass sweep::zip(a, b) or std::tie(a, b)");
  static_assert(SameItems,
                "sweep: the destination's element type differs from the expression's; write sweep::cast<T>(x), or name "
                "the accumulator with scan<T>");
  static_assert(!SameItems || SameRank,
                "sweep: the destination's rank differs from the expression's; view it with that rank");
}

template <class... Named, class... Sinks, class X>
auto write_to(const std::tuple<Sinks...>& sinks, const X& x) {
  return unpack(x, [&]<class... Parts>(const Parts&... parts) {
    if constexpr (sizeof...(Sinks) == sizeof...(Parts)) {
      require_match<
          true, (same_items<typename Sinks::value_type, typename Parts::value_type>() && ...),
          ((Sinks::rank == any_rank || Sinks::rank == Parts::rank || (Sinks::rank == 1 && Parts::rank == 0)) && ...)>();
      return std::apply(
          [&](const auto&... each) { return make_result<is_zip<X>, Named...>(std::tie(parts...), each...); }, sinks);
    } else {
      require_match<sizeof...(Sinks) == sizeof...(Parts), true, true>();
      return to_vector(x);
    }
  });
}

}  // namespace detail

/// Writes the items to the start of an array, a view or a host range, and gives their count.
///
/// The destination may overlap any input. A zip takes a zip of arrays, or a `std::tie` of any destinations.
template <class Destination, detail::Data X, detail::AnyTile... Named>
auto into(Destination&& destination, const X& x, Named... /*tile*/) {
  using detail::write_to;
  return write_to<Named...>(detail::sinks_of(std::forward<Destination>(destination)), x);
}

template <class Destination, detail::AnyTile... Named>
auto into(Destination&& destination, Named... /*tile*/) {
  return Stage([sinks = detail::sinks_of(std::forward<Destination>(destination))](const auto& x) {
    using detail::write_to;
    return write_to<Named...>(sinks, x);
  });
}

}  // namespace sweep
