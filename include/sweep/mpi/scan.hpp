#pragma once

#include "sweep/mpi/options.hpp"
#include "sweep/stages/scan.hpp"

namespace sweep {
namespace detail::shards {

template <Element T, class Op>
Summing summing_by(const Op& op, const Course& course, const RecipePtr& items) {
  const NodePtr identity = default_init<T, false>(op);
  return {Scanner::of<T>(OperatorRule<Op, T>{op}), spread(course.frame, items),
          identity ? whole_recipe(identity) : nullptr, course.init};
}

template <Element T, class Op>
RecipePtr scan_across(const Op& op, const Course& course, const RecipePtr& given, bool exclusive) {
  const Summing summing = summing_by<T>(op, course, given);
  const RecipePtr carry = carry_of(course, summing);
  return local_recipe({carry}, true, [=](const Built& built) {
    NodePtr items = built[summing.items];
    NodePtr start = built[carry];
    if (course.init || !course.heads) {
      start = start_of<T>(course, start, built);
    } else if constexpr (!HasIdentity<Op, T>) {
      if (start) items = continued_by(op, continues(course, built), typed<T>(start), typed<T>(items));
      start = nullptr;
    }
    return summing.join.scan(course, {items}, built[course.heads], start, exclusive);
  });
}

template <class Named, bool NeedsStart, class X, class Op, class... Options>
constexpr bool scans_across() {
  if constexpr (!is_valid_scan<Named, NeedsStart, Local<X>, Op, Local<Options>...>()) return false;
  else return crosses_ranks<X::rank, Options...>();
}

template <class Named, bool Exclusive, AnySharded X, class Op, class... Options>
auto scan_shards(const X& x, const Op& op, const Options&... options) {
  auto result = on_each_rank(
      [op](const auto& local, const auto&... rest) { return scan_with<Named, Exclusive>(local, op, rest...); }, x,
      options...);
  if constexpr (scans_across<Named, Exclusive, X, Op, Options...>()) {
    using T = typename decltype(result)::value_type;
    if (!result.recipe()->is_split) return result;
    const Course course = course_of<T, X::rank>(entry_among<Options...>, frame_of_shards(x, options...),
                                                default_init<T, Exclusive>(op), options...);
    result = decltype(result)(scan_across<T>(op, course, cast<T>(x).recipe(), Exclusive));
  }
  return result;
}

}  // namespace detail::shards

template <class Accumulator = void, detail::AnySharded X, class Op, class... Options>
auto scan(const X& x, const Op& op, const Options&... options) {
  return detail::shards::scan_shards<Accumulator, false>(detail::shards::single_part(x), op, options...);
}

template <class Accumulator = void, detail::AnySharded X, class Op, class... Options>
auto exclusive_scan(const X& x, const Op& op, const Options&... options) {
  return detail::shards::scan_shards<Accumulator, true>(detail::shards::single_part(x), op, options...);
}

}  // namespace sweep
