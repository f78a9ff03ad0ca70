#pragma once

#include "sweep/detail/elementwise.hpp"
#include "sweep/mpi/recipe.hpp"

namespace sweep {

/// An expression whose items are split among ranks along axis 0, or which a reduction has left whole on each.
template <Element T, int Rank = 1>
class Sharded : public detail::ShardedTag {
 public:
  using value_type = T;
  static constexpr int rank = Rank;

  Sharded() = default;
  explicit Sharded(detail::shards::RecipePtr recipe) : recipe_(std::move(recipe)) {}

  /// No rank knows the whole shape before a run. A result's `offset` and `total` tell it.
  [[nodiscard]] std::int64_t size() const { return refused<std::int64_t>(); }
  [[nodiscard]] std::int64_t extent(int /*axis*/) const { return refused<std::int64_t>(); }
  [[nodiscard]] Sharded slice(std::int64_t /*first*/, std::int64_t /*count*/) const { return refused<Sharded>(); }

  [[nodiscard]] const detail::shards::RecipePtr& recipe() const {
    if (!recipe_) throw Error("this Sharded holds nothing: assign it a sharded expression before you use it");
    return recipe_;
  }

 private:
  template <class Result>
  static Result refused() {
    detail::require_unsharded<!detail::AnySharded<Sharded>>();
    return {};
  }

  detail::shards::RecipePtr recipe_;
};

/// Several sharded expressions side by side.
template <detail::AnySharded... Xs>
class ShardedZip : public detail::SideBySide<Xs...>, public detail::ShardedTag {
 public:
  explicit ShardedZip(Xs... xs) : detail::SideBySide<Xs...>(std::move(xs)...) {}
};

namespace detail::shards {

template <class X>
concept AnyShardedZip = AnySharded<X> && !Deferred<X>;

/// The parts of a zip, or a lone expression, as a tuple.
template <AnySharded X>
auto parts_of(const X& x) {
  if constexpr (AnyShardedZip<X>) return x.parts();
  else return std::tuple(x);
}

/// The lone expression that a scan takes.
template <AnySharded X>
auto single_part(const X& x) {
  require_single<!AnyShardedZip<X>>();
  return std::get<0>(parts_of(x));
}

}  // namespace detail::shards

namespace mpi {

using sweep::Sharded;

/// The `local` items of all ranks, end to end along axis 0 in rank order. It sends nothing, and borrows the
/// communicator.
///
/// This rank works where its arrays are, or else on `device`, or else on `device_for(communicator)`.
template <detail::Data X>
auto shard(MPI_Comm communicator, const X& local, std::optional<Device> device = std::nullopt) {
  using namespace detail::shards;
  const auto items = detail::single(local);
  using Items = decltype(items);
  static_assert(Items::rank > 0, "sweep: rank 0 has no axis to split; it mixes with shards as it is");
  Recipe recipe;
  recipe.is_split = true;
  recipe.build = [items](const Built& /*built*/, const Received& /*received*/) { return items.node(); };
  recipe.origin = Origin{communicator, device};
  return Sharded<typename Items::value_type, Items::rank>(sealed_recipe(std::move(recipe)));
}

}  // namespace mpi
}  // namespace sweep

template <class... Xs>
struct std::tuple_size<sweep::ShardedZip<Xs...>> : std::tuple_size<std::tuple<Xs...>> {};

template <std::size_t I, class... Xs>
struct std::tuple_element<I, sweep::ShardedZip<Xs...>> : std::tuple_element<I, std::tuple<Xs...>> {};
