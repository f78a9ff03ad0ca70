#pragma once

#include "sweep/mpi/scan.hpp"

namespace sweep {
namespace detail::shards {

/// Whether an item is at most `reach` rows from the entry of its segment, but for the first segment of a line.
inline Sharded<bool> is_near_head(std::int64_t reach, Course course) {
  if (reach == 0) return Sharded<bool>(course.heads);
  course.init = recipe_of<std::int64_t>(c<0>);
  const RecipePtr ones = local_recipe({course.heads}, true, [heads = course.heads](const Built& built) {
    return map(typed<bool>(built[heads]), [](const auto& /*head*/) { return std::int64_t{1}; }).node();
  });
  return Sharded<std::int64_t>(scan_across<std::int64_t>(plus, course, ones, true)) <= reach;
}

template <AnySharded X, Operand Fill, ScanOption... Options>
RecipePtr shift_across(const X& x, std::int64_t k, const Fill& fill, const Options&... options) {
  using T = typename X::value_type;
  const End end = k > 0 ? entry_among<Options...> : opposite(entry_among<Options...>);
  const std::int64_t reach = std::min(k > 0 ? k - 1 : -(k + 1), std::numeric_limits<std::int64_t>::max() - 1);
  const Course course = course_of<T, X::rank>(end, frame_of_shards(x, fill, options...), nullptr, options...);
  const RecipePtr filling = recipe_of<T>(fill);
  RecipePtr moved = shifted<T>(end, reach, spread(course.frame, x.recipe()), course.axis, filling);
  if constexpr (has_option<OptionKind::segments, Options...>)
    moved = where(is_near_head(reach, course), Sharded<T>(filling), Sharded<T>(moved)).recipe();
  return moved;
}

}  // namespace detail::shards

template <detail::AnySharded X, detail::Operand Fill, class... Options>
auto shift(const X& x, std::int64_t k, const Fill& fill, const Options&... options) {
  using namespace detail;
  using namespace detail::shards;
  const auto items = single_part(x);
  auto result = on_each_rank([k](const auto& local, const auto&... rest) { return shift_with(local, k, rest...); },
                             items, fill, options...);
  using Result = decltype(result);
  if constexpr (is_valid_shift<Local<Result>, Local<Fill>, Local<Options>...>()) {
    if constexpr (crosses_ranks<Result::rank, Options...>())
      if (k != 0 && result.recipe()->is_split) result = Result(shift_across(items, k, fill, options...));
  }
  return result;
}

}  // namespace sweep
