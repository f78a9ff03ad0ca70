// How much of a kernel to launch. Extents come x first. A number written `sweep::c<N>` is checked at compile time.
#pragma once

#include "sweep/constant.hpp"
#include "sweep/kernels/checks.hpp"

namespace sweep {
namespace detail {

template <class N>
concept LaunchNumber = std::integral<N> || (AnyConstant<N> && std::integral<typename N::constant_type>);

template <LaunchNumber N>
constexpr std::int64_t launch_number(N n) {
  if constexpr (AnyConstant<N>) return launch_number(n.value);
  else if constexpr (std::is_unsigned_v<N> && sizeof(N) == 8)
    return n > INT64_MAX ? INT64_MAX : static_cast<std::int64_t>(n);
  else return n;
}

/// The number if it is in the type, and else one that breaks no rule.
template <class N>
constexpr std::int64_t static_or(std::int64_t harmless) {
  if constexpr (std::is_empty_v<N>) return launch_number(N{});
  else return harmless;
}

template <class... Ns>
constexpr Extents static_or(TypeList<Ns...> /*numbers*/, [[maybe_unused]] Extents harmless) {
  Extents known;
  [[maybe_unused]] int axis = 0;
  ((known[axis] = static_or<Ns>(harmless[axis]), ++axis), ...);
  return known;
}

template <class... Ns>
constexpr Extents extents_from(Ns... numbers) {
  if constexpr (sizeof...(Ns) <= 3) return {launch_number(numbers)...};
  else return {};
}

template <class... Ts>
constexpr int count_of(TypeList<Ts...> /*types*/) {
  return sizeof...(Ts);
}

}  // namespace detail

/// The three lists hold the type of each number that was given.
template <LaunchRequest::Unit Unit, class Counts, class Threads = detail::TypeList<>, class Bytes = detail::TypeList<>>
class Geometry {
 public:
  static constexpr LaunchRequest::Unit unit = Unit;
  static constexpr int rank = detail::count_of(Counts{});
  static constexpr int block_rank = detail::count_of(Threads{});  // 0 without `.threads`

  constexpr explicit Geometry(const LaunchRequest& request) : request_(request) {}

  /// The block, for a kernel with `max_threads`.
  template <detail::LaunchNumber... Ns>
  [[nodiscard]] constexpr auto threads(Ns... extents) const {
    return Geometry<Unit, Counts, detail::TypeList<Ns...>, Bytes>(
        {Unit, request_.counts, detail::extents_from(extents...), request_.shared_bytes});
  }

  /// The dynamic shared memory.
  template <detail::LaunchNumber N>
  [[nodiscard]] constexpr auto shared_bytes(N bytes) const {
    return Geometry<Unit, Counts, Threads, detail::TypeList<N>>(
        {Unit, request_.counts, request_.threads, detail::launch_number(bytes)});
  }

  constexpr operator const LaunchRequest&() const { return request_; }

  /// The request as far as its types tell, for a contract of its rank.
  static constexpr LaunchRequest static_request(const Contract& contract) {
    const Extents harmless_counts =
        Unit == LaunchRequest::Unit::blocks ? contract.cluster.value_or(Extents{}) : Extents{};
    LaunchRequest request{Unit, detail::static_or(Counts{}, harmless_counts)};
    if (block_rank > 0)
      request.threads = detail::static_or(Threads{}, contract.has_exact_block() ? contract.block : Extents{});
    // The grid of a cover is not known along an axis whose block extent is not.
    for (int axis = 0; axis < 3 && Unit == LaunchRequest::Unit::items && !contract.has_exact_block(); ++axis)
      if (detail::static_or(Threads{}, {0, 0, 0})[axis] == 0 && request.counts[axis] > 1) request.counts[axis] = 1;
    if (detail::count_of(Bytes{}) > 0)
      request.shared_bytes = detail::static_or(Bytes{}, {contract.dynamic_shared.min_bytes}).x;
    return request;
  }

 private:
  LaunchRequest request_;
};

namespace detail {

template <LaunchRequest::Unit Unit, class... Ns>
constexpr auto geometry_of(Ns... counts) {
  return Geometry<Unit, TypeList<Ns...>>({Unit, extents_from(counts...)});
}

template <class G>
concept AnyGeometry = requires(const Contract& contract) { G::static_request(contract); };

}  // namespace detail

template <detail::LaunchNumber... Ns>
constexpr auto grid(Ns... blocks) {
  return detail::geometry_of<LaunchRequest::Unit::blocks>(blocks...);
}

template <detail::LaunchNumber... Ns>
constexpr auto clusters(Ns... counts) {
  return detail::geometry_of<LaunchRequest::Unit::clusters>(counts...);
}

/// Enough whole blocks and clusters for one thread on each item. No items is no work.
template <detail::LaunchNumber... Ns>
constexpr auto cover(Ns... items) {
  return detail::geometry_of<LaunchRequest::Unit::items>(items...);
}

}  // namespace sweep
