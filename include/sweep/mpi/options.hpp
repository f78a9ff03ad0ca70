// What a stage's options mean for shards.
#pragma once

#include "sweep/mpi/carries.hpp"
#include "sweep/mpi/segments.hpp"

namespace sweep::detail::shards {

/// Whether a stage's lines lead from one rank to the next. Not if its options are wrong, which it then has said.
template <int Rank, class... Options>
constexpr bool crosses_ranks() {
  if constexpr (!are_valid_options<Local<Options>...>()) {
    return false;
  } else {
    using Segments = OptionOf<OptionKind::segments, Options...>;
    constexpr bool crosses =
        Rank > 0 && (axis_among<Rank, Options...> == 0 || axis_among<Rank, Options...> == all_axes);
    constexpr bool has_carry = has_option<OptionKind::carry, Options...>;
    constexpr bool segments_fit = !crosses || std::same_as<Segments, Absent> || ShardedOption<Segments>;
    static_assert(!has_carry, "sweep: a scan of shards takes no carry; pass the first state as sweep::init");
    static_assert(segments_fit || has_carry,
                  "sweep: segments across ranks come from by_key or by_flags of a shard; wrap the keys or flags in "
                  "mpi::shard");
    return crosses && !has_carry && segments_fit;
  }
}

/// The shape in which a stage's arguments meet.
template <class... Xs>
RecipePtr frame_of_shards(const Xs&... xs) {
  std::vector<RecipePtr> operands;
  (add_operands(xs, operands), ...);
  return local_recipe(operands, true, [operands](const Built& built) {
    require_same_split(operands, built);
    std::vector<NodePtr> nodes(operands.size());
    std::ranges::transform(operands, nodes.begin(), [&](const RecipePtr& operand) { return built[operand]; });
    return frame_of(std::move(nodes));
  });
}

/// The course of a scan of T that enters at that end. It starts from `otherwise` unless it has an `init`.
template <Element T, int Rank, ScanOption... Options>
Course course_of(End entry, const RecipePtr& frame, const NodePtr& otherwise, const Options&... options) {
  Course course{axis_among<Rank, Options...>, entry, frame, nullptr, otherwise ? whole_recipe(otherwise) : nullptr};
  if constexpr (has_option<OptionKind::segments, Options...>)
    course.heads = find_option<OptionKind::segments>(options...).boundaries(frame, course.axis, entry).recipe();
  if constexpr (has_option<OptionKind::init, Options...>) {
    course.init = recipe_of<T>(find_option<OptionKind::init>(options...).value);
    if (course.init->is_split)
      throw ShapeError("the init of a scan across ranks must be whole on each; pass it without mpi::shard");
  }
  return course;
}

template <ScanOption... Options>
inline constexpr End entry_among = has_option<OptionKind::reverse, Options...> ? End::last : End::first;

}  // namespace sweep::detail::shards
