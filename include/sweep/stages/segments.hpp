// The options that cut each line into segments. Each gives the flags of the segments' first items, or of their last.
#pragma once

#include "sweep/detail/neighbours.hpp"
#include "sweep/stages/options.hpp"
#include "sweep/stages/zip.hpp"

namespace sweep {
namespace detail {

/// `items` over the whole of a frame.
inline NodePtr spread_over(const NodePtr& frame, const NodePtr& items) {
  return frame->data_dependent || items->data_dependent ? items : broadcast_node(items, frame->shape);
}

}  // namespace detail

template <AnyExpression... Keys>
struct ByKey {
  static constexpr auto option_kind = detail::OptionKind::segments;
  static constexpr std::size_t widest_input = detail::largest_of(Keys::widest_input...);

  template <int Rank>
  static constexpr bool fits = ((Keys::rank == Rank || Keys::rank == 0) && ...);

  std::tuple<Keys...> keys;

  [[nodiscard]] std::vector<detail::NodePtr> operands() const {
    return std::apply([](const auto&... each) { return std::vector{each.node()...}; }, keys);
  }

  [[nodiscard]] Expression<bool> boundaries(const detail::NodePtr& frame, int along, detail::End end) const {
    using namespace detail;
    const auto changes = [&]<class Key>(const Key& key) {
      using T = typename Key::value_type;
      const NodePtr spread = spread_over(frame, key.node());
      return map_expressions(Differ{}, typed<T>(spread), next_towards<T>(end, spread, along));
    };
    return std::apply(
        [&](const auto&... each) { return (typed<bool>(edge_node(frame, along, end)) || ... || changes(each)); }, keys);
  }
};

/// A segment is a run of equal keys. Structs, and several keys, are equal if all their scalars are.
template <detail::Data... Keys>
  requires(sizeof...(Keys) > 0)
auto by_key(const Keys&... keys) {
  return detail::unpack(detail::joined(keys...),
                        []<class... Parts>(const Parts&... parts) { return ByKey<Parts...>{{parts...}}; });
}

template <int FlagRank, std::size_t WidestInput>
struct ByFlags {
  static constexpr auto option_kind = detail::OptionKind::segments;
  static constexpr std::size_t widest_input = WidestInput;

  template <int Rank>
  static constexpr bool fits = FlagRank == Rank || FlagRank == 0;

  detail::NodePtr heads;

  [[nodiscard]] std::vector<detail::NodePtr> operands() const { return {heads}; }

  [[nodiscard]] Expression<bool> boundaries(const detail::NodePtr& frame, int along, detail::End end) const {
    using namespace detail;
    const NodePtr spread = spread_over(frame, heads);
    return typed<bool>(edge_node(frame, along, end)) ||
           (end == End::first ? typed<bool>(spread) : next_towards<bool>(end, spread, along));
  }
};

/// A segment begins at each item whose flag is not zero.
template <detail::Data Heads>
auto by_flags(const Heads& heads) {
  const auto flags = detail::single(heads);
  using Flags = decltype(flags);
  constexpr bool integers = Integer<typename Flags::value_type>;
  static_assert(integers, "sweep: by_flags takes bool or integers; write a comparison, as in x > 0");
  ByFlags<Flags::rank, Flags::widest_input> option;
  if constexpr (integers) option.heads = cast<bool>(flags).node();
  return option;
}

struct ByOffsets {
  static constexpr auto option_kind = detail::OptionKind::segments;

  template <int Rank>
  static constexpr bool fits = true;

  detail::NodePtr offsets;  // as they are stored
  detail::NodePtr widened;  // as int64_t

  [[nodiscard]] static std::vector<detail::NodePtr> operands() { return {}; }

  [[nodiscard]] Expression<bool> boundaries(const detail::NodePtr& frame, int along, detail::End end) const {
    return detail::typed<bool>(detail::marks_node(frame, along, end, offsets));
  }
};

/// Segment k of each line is its items from `offsets[k]` up to `offsets[k + 1]`, and may be empty. The offsets start at
/// 0, never fall, and end at the line's length.
template <detail::Data Offsets>
ByOffsets by_offsets(const Offsets& offsets) {
  const auto given = detail::single(offsets);
  using Given = decltype(given);
  constexpr bool fits = Integer<typename Given::value_type> && Given::rank == 1;
  static_assert(fits, "sweep: by_offsets takes integers of rank 1; sweep::offsets(lengths) makes them from lengths");
  if constexpr (fits) return {given.node(), cast<std::int64_t>(given).node()};
  else return {};
}

}  // namespace sweep
