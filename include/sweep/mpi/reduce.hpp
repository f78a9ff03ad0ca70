#pragma once

#include "sweep/mpi/scan.hpp"
#include "sweep/stages/reduce.hpp"

namespace sweep {
namespace detail::shards {

template <Element T, int Rank, class Op, ScanOption... Options>
RecipePtr reduce_across(const RecipePtr& items, const RecipePtr& frame, const Op& op, const Options&... options) {
  const Course course = course_of<T, Rank>(entry_among<Options...>, frame, default_init<T, false>(op), options...);
  if constexpr (has_option<OptionKind::segments, Options...>) {
    const RecipePtr scanned = scan_across<T>(op, course, items, false);
    const RecipePtr tails =
        (find_option<OptionKind::segments>(options...).boundaries(frame, course.axis, course.exit()) ||
         Sharded<bool>(outer_edge(course.exit(), frame, course.axis)))
            .recipe();
    return local_recipe({scanned, tails}, true, [=](const Built& built) {
      return filter_node(flattened(built[scanned]), flattened(built[tails]));
    });
  } else {
    const bool starts_from_identity = course.init && !has_option<OptionKind::init, Options...>;
    return total_of(course, summing_by<T>(op, course, items),
                    starts_from_identity ? whole_recipe(default_init<T, true>(op)) : course.init);
  }
}

}  // namespace detail::shards

/// Across ranks it is whole on each. With segments it stays split: each total is on the rank where its segment ends.
template <class Accumulator = void, detail::AnySharded X, class Op, class... Options>
auto reduce(const X& x, const Op& op, const Options&... options) {
  using namespace detail::shards;
  const auto items = single_part(x);
  using Items = std::remove_const_t<decltype(items)>;
  auto result = on_each_rank(
      [op](const auto& local, const auto&... rest) { return detail::reduce_with<Accumulator>(local, op, rest...); },
      items, options...);
  if constexpr (scans_across<Accumulator, false, Items, Op, Options...>()) {
    using T = typename decltype(result)::value_type;
    if (!any_is_split(result.recipe()->operands)) return result;
    result = decltype(result)(
        reduce_across<T, Items::rank>(cast<T>(items).recipe(), frame_of_shards(items, options...), op, options...));
  }
  return result;
}

}  // namespace sweep
