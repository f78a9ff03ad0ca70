// Runs an ordinary stage on each rank's own items.
#pragma once

#include "sweep/detail/scan_over.hpp"
#include "sweep/mpi/sharded.hpp"

namespace sweep::detail::shards {

/// An argument of a stage, with this rank's own items in place of each shard.
template <class X>
auto localized(const X& x, const Built& built) {
  if constexpr (AnyShardedZip<X>)
    return std::apply([&](const auto&... parts) { return zip(localized(parts, built)...); }, x.parts());
  else if constexpr (AnySharded<X>) return Expression<typename X::value_type, X::rank>(built[x.recipe()]);
  else if constexpr (is_option<OptionKind::init, X>) return init(localized(x.value, built));
  else if constexpr (ShardedOption<X>) return x.on_this_rank(built);
  else return x;
}

template <class X>
using Local = decltype(localized(std::declval<const X&>(), std::declval<const Built&>()));

template <class X>
void add_operands(const X& x, std::vector<RecipePtr>& operands) {
  if constexpr (AnyShardedZip<X>) {
    std::apply([&](const auto&... parts) { (add_operands(parts, operands), ...); }, x.parts());
  } else if constexpr (AnySharded<X>) {
    operands.push_back(x.recipe());
  } else if constexpr (AnyExpression<X>) {
    static_assert(X::rank != 1, "sweep: an expression of rank 1 does not mix with shards; wrap it in mpi::shard");
    operands.push_back(local_recipe({}, false, [x](const Built& /*built*/) { return x.node(); }));
  } else if constexpr (is_option<OptionKind::init, X>) {
    add_operands(x.value, operands);
  } else if constexpr (ShardedOption<X>) {
    add_operands(x.columns, operands);
  } else if constexpr (is_option<OptionKind::segments, X>) {
    for (const NodePtr& node : x.operands()) operands.push_back(whole_recipe(node));
  }
}

/// `stage` of the arguments as each rank has them.
template <class F, class... Xs>
auto on_each_rank(F stage, const Xs&... xs) {
  using Result = std::invoke_result_t<const F&, const Local<Xs>&...>;
  std::vector<RecipePtr> operands;
  (add_operands(xs, operands), ...);
  const bool is_split = Result::rank > 0 && any_is_split(operands);
  return Sharded<typename Result::value_type, Result::rank>(
      local_recipe(operands, is_split, [stage = std::move(stage), operands, xs...](const Built& built) {
        require_same_split(operands, built);
        return stage(localized(xs, built)...).node();
      }));
}

/// A shard, an expression or a plain value, as a recipe for items of T.
template <Element T, Operand X>
RecipePtr recipe_of(const X& x) {
  return on_each_rank([](const auto& local) { return Expression<T, rank_of<Local<X>>>(first_state<T>(local)); }, x)
      .recipe();
}

}  // namespace sweep::detail::shards
