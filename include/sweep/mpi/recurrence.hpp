#pragma once

#include "sweep/mpi/scan.hpp"
#include "sweep/stages/recurrence.hpp"

namespace sweep {
namespace detail::shards {

/// A shard of a recurrence is summed up as one affine map.
template <Scalar T>
RecipePtr recurrence_across(const Course& course, const RecipePtr& gains, const RecipePtr& terms) {
  using Rule = RecurrenceRule<T>;
  using Map = typename Rule::Carry;
  const auto join = [](const auto& earlier, const auto& later) { return Rule{}.join(earlier, later); };
  const RecipePtr spread_terms = spread(course.frame, terms);
  const RecipePtr maps = local_recipe({gains, spread_terms}, true, [=](const Built& built) {
    return Rule{}.enter(typed<T>(built[gains]), typed<T>(built[spread_terms])).node();
  });
  const RecipePtr first_map = local_recipe(
      {course.init}, false, [=](const Built& built) { return Rule{}.restart(typed<T>(built[course.init])).node(); });
  const RecipePtr carry =
      carry_of(course, {Scanner::of<Map>(OperatorRule<decltype(join), Map>{join}), maps, nullptr, first_map});
  return local_recipe({carry}, true, [=](const Built& built) {
    const auto state = map(typed<Map>(built[carry]), [](const auto& sum) { return Rule{}.finish(sum); });
    return Scanner::of<T, T>(Rule{}).scan(course, {built[gains], built[spread_terms]}, built[course.heads],
                                          start_of<T>(course, state.node(), built));
  });
}

template <Scalar T, Number X>
RecipePtr numbers_of(const X& x) {
  if constexpr (Deferred<X>) return as_sharded(cast<T>(x)).recipe();
  else return whole_recipe(scalar_expression<T>(x).node());
}

}  // namespace detail::shards

template <class Accumulator = void, class A, detail::NoScanOption B, class... Options>
  requires(detail::AnySharded<A> || detail::AnySharded<B>)
auto recurrence(const A& a, const B& b, const Options&... options) {
  using namespace detail;
  using namespace detail::shards;
  auto result = on_each_rank([](const auto&... local) { return recurrence<Accumulator>(local...); }, a, b, options...);
  using Result = decltype(result);
  using T = typename Result::value_type;
  if constexpr (Number<A> && Number<B> && ScanOver<T, Local<Result>, Local<Options>...>::is_valid()) {
    if constexpr (crosses_ranks<Result::rank, Options...>()) {
      if (!result.recipe()->is_split) return result;
      const Course course = course_of<T, Result::rank>(entry_among<Options...>, frame_of_shards(a, b, options...),
                                                       scalar_expression<T>(c<0>).node(), options...);
      result = Result(recurrence_across<T>(course, numbers_of<T>(a), numbers_of<T>(b)));
    }
  }
  return result;
}

}  // namespace sweep
