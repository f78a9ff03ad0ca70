// by_key and by_flags of shards. Each gives the flags of the items at one end of a segment, save perhaps at the end of
// the whole line.
#pragma once

#include "sweep/mpi/items.hpp"
#include "sweep/mpi/neighbours.hpp"

namespace sweep {
namespace detail::shards {

/// `items` over the whole of a frame.
inline RecipePtr spread(const RecipePtr& frame, const RecipePtr& items) {
  return local_recipe({frame, items}, true,
                      [=](const Built& built) { return spread_over(built[frame], built[items]); });
}

template <int LeastRank>
struct ShardedSegments {
  ShardedSegments() {
    static_assert(LeastRank > 0, "sweep: one value cuts no shard into segments; give keys and flags the items' rank");
  }

  static constexpr auto option_kind = OptionKind::segments;
  static constexpr bool holds_shards = true;
};

template <AnySharded... Keys>
struct ShardedKeys : ShardedSegments<std::min({Keys::rank...})> {
  ShardedZip<Keys...> columns;

  [[nodiscard]] auto on_this_rank(const Built& built) const { return by_key(localized(columns, built)); }

  [[nodiscard]] Sharded<bool> boundaries(const RecipePtr& frame, int along, End end) const {
    const auto changes = [&]<class Key>(const Key& key) {
      using Column = Sharded<typename Key::value_type>;
      const RecipePtr own = spread(frame, key.recipe());
      return map(zip(Column(own), Column(shifted<typename Key::value_type>(end, 0, own, along, nullptr))), Differ{});
    };
    return std::apply([&](const auto&... each) { return (... || changes(each)); }, columns.parts());
  }
};

template <AnySharded Heads>
struct ShardedFlags : ShardedSegments<Heads::rank> {
  Heads columns;

  [[nodiscard]] auto on_this_rank(const Built& built) const { return by_flags(localized(columns, built)); }

  [[nodiscard]] Sharded<bool> boundaries(const RecipePtr& frame, int along, End end) const {
    const RecipePtr heads = spread(frame, recipe_of<bool>(columns));
    return Sharded<bool>(end == End::first ? heads : shifted<bool>(end, 0, heads, along, nullptr));
  }
};

}  // namespace detail::shards

template <detail::AnySharded Key, detail::Data... Keys>
auto by_key(const Key& key, const Keys&... keys) {
  using namespace detail::shards;
  return std::apply(
      []<class... Parts>(const Parts&... parts) { return ShardedKeys<Parts...>{{}, ShardedZip(parts...)}; },
      std::tuple_cat(parts_of(key), parts_of(detail::as_sharded(keys))...));
}

template <detail::AnySharded Heads>
auto by_flags(const Heads& heads) {
  auto flags = detail::shards::single_part(heads);
  return detail::shards::ShardedFlags<decltype(flags)>{{}, std::move(flags)};
}

}  // namespace sweep
