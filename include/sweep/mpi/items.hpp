// The stages that need nothing from other ranks.
#pragma once

#include "sweep/mpi/on_each_rank.hpp"
#include "sweep/stages/filter.hpp"

namespace sweep {
namespace detail {

template <class F, class... Ts, class... Xs>
auto elementwise_on_shards(const Xs&... xs) {
  return shards::on_each_rank([](const auto&... local) { return elementwise<F, Ts...>(local...); }, xs...);
}

/// An ordinary expression becomes one that is whole on each rank.
template <Data X>
auto as_sharded(const X& x) {
  if constexpr (AnySharded<X>) return x;
  else return shards::on_each_rank(Unchanged{}, single(x));
}

}  // namespace detail

template <detail::Deferred... Xs>
  requires(detail::AnySharded<Xs> || ...)
auto zip(const Xs&... xs) {
  return ShardedZip(detail::as_sharded(xs)...);
}

template <detail::AnySharded X, class F>
auto map(const X& x, F f) {
  return detail::shards::on_each_rank([f = std::move(f)](const auto& local) { return map(local, f); }, x);
}

template <detail::AnySharded X, class Keep>
auto filter(const X& x, const Keep& mask_or_predicate) {
  using namespace detail::shards;
  const auto mask = on_each_rank([](const auto& local, const auto& keep) { return detail::mask_of(local, keep); }, x,
                                 mask_or_predicate);
  const auto kept = [&](const auto& part) {
    return on_each_rank([](const auto& local, const auto& keep) { return filter(local, keep); }, part, mask);
  };
  if constexpr (AnyShardedZip<X>)
    return std::apply([&](const auto&... parts) { return ShardedZip(kept(parts)...); }, x.parts());
  else return kept(x);
}

/// A table must be whole on each rank, so this only reports the mistake.
template <detail::AnySharded Table, detail::Operand... Indices>
auto at(const Table& table, const Indices&... /*indices*/) {
  detail::require_unsharded<!detail::AnySharded<Table>>();
  return table;
}

}  // namespace sweep
