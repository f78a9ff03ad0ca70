#pragma once

#include "sweep/mpi/sharded.hpp"

namespace sweep {
namespace detail::shards {

/// The items of some ranks, each of whose messages begins with `Field::count_of`.
inline std::int64_t items_of(std::span<const Message> messages) {
  std::int64_t sum = 0;
  for (const Message& message : messages) sum += value_of<std::int64_t>(message[0]);
  return sum;
}

/// An exchange of nothing but the number of each rank's items.
inline RecipePtr from_counts(const RecipePtr& items, bool is_split, decltype(Recipe::build) build) {
  return exchange_recipe(
      {items}, is_split, [items](const Built& built) { return std::vector{Field::count_of(built[items])}; },
      std::move(build));
}

inline RecipePtr counted(const RecipePtr& items) {
  if (!items->is_split)
    return local_recipe({items}, false, [items](const Built& built) { return count_node(built[items]); });
  return from_counts(items, false, [](const Built& /*built*/, const Received& received) {
    return scalar_expression<std::int64_t>(items_of(received.messages)).node();
  });
}

}  // namespace detail::shards

/// The number of items on all ranks together.
template <detail::AnySharded X>
auto count(const X& x) {
  return Sharded<std::int64_t, 0>(detail::shards::counted(std::get<0>(detail::shards::parts_of(x)).recipe()));
}

}  // namespace sweep
