// A scan across ranks. Each sums up its shard, all scan those summaries on the host, and each then scans its shard from
// the state that reaches it.
#pragma once

#include "sweep/mpi/neighbours.hpp"

namespace sweep::detail::shards {

/// Lines that cross the ranks, and the way in which a scan runs through them.
struct Course {
  int axis;  // 0 or `all_axes`
  End entry;
  RecipePtr frame;
  RecipePtr heads;  // null without segments
  RecipePtr init;   // null where a segment starts from its first item

  [[nodiscard]] End exit() const { return opposite(entry); }
};

/// A scan's code and the type of its state.
struct Scanner {
  const Layout* element;
  std::shared_ptr<const ScanBody> body;

  template <class... Items, ScanRule Rule>
  static Scanner of(Rule rule) {
    return {layout_of<typename Rule::State>(), std::make_shared<ScanBodyOf<Rule, Items...>>(std::move(rule))};
  }

  /// `heads` and `init` may be null.
  [[nodiscard]] NodePtr scan(const Course& course, std::vector<NodePtr> operands, const NodePtr& heads,
                             const NodePtr& init, bool exclusive = false) const {
    if (heads)
      operands.push_back((typed<bool>(edge_node(heads, course.axis, course.entry)) || typed<bool>(heads)).node());
    if (init) operands.push_back(init);
    return scan_node(element, body, std::move(operands),
                     {exclusive, course.entry == End::last, heads != nullptr, init != nullptr}, course.axis);
  }
};

/// How stretches of items are summed up.
struct Summing {
  Scanner join;
  RecipePtr items;     // each as a stretch of its own
  RecipePtr identity;  // null if there is none
  RecipePtr init;      // the course's, as a stretch
};

/// A shard's count; for each line, the sum of its last segment; and whether that segment begins in this shard.
inline std::vector<Field> summary_of(const Course& course, const Summing& summing, const Built& built) {
  const NodePtr items = built[summing.items];
  const NodePtr heads = built[course.heads];
  std::vector<Field> fields{Field::count_of(items), {}, {}};
  if (items->shape.size() == 0) return fields;
  const auto at_exit = [&](const NodePtr& scanned) {
    return Field::of(ends_node(scanned, course.axis, course.exit(), zero_like(scanned)));
  };
  fields[1] = at_exit(summing.join.scan(course, {items}, heads, built[summing.identity]));
  if (heads) {
    const Scanner any = Scanner::of<bool>(OperatorRule<BitOr, bool>{});
    fields[2] = at_exit(any.scan(course, {heads}, nullptr, scalar_expression<bool>(c<false>).node()));
  }
  return fields;
}

/// The state of each line after some ranks, or `if_empty` if they have no items.
inline NodePtr state_after(std::span<const Message> ranks, const Course& course, const Summing& summing,
                           const Built& built, const NodePtr& if_empty) {
  Bytes sums;
  Bytes restarts;
  std::int64_t rows = 0;
  for (const Message& message : ranks) {
    if (value_of<std::int64_t>(message[0]) == 0) continue;
    append(sums, message[1]);
    append(restarts, message[2]);
    ++rows;
  }
  const Shape shape = course.axis == all_axes ? Shape::of(rows) : built[summing.items]->shape.with_extent(0, rows);
  const NodePtr init = built[summing.init];
  const NodePtr states =
      summing.join.scan(course, {host_node(summing.join.element, std::move(sums), shape)},
                        course.heads ? host_node(layout_of<bool>(), std::move(restarts), shape) : nullptr,
                        init ? evaluated(init) : nullptr);
  return evaluated(ends_node(states, course.axis, course.exit(), if_empty));
}

inline RecipePtr from_summaries(const Course& course, const Summing& summing, const RecipePtr& if_empty,
                                decltype(Recipe::build) build) {
  return exchange_recipe(
      {course.frame, summing.items, course.heads, summing.identity, summing.init, if_empty}, false,
      [=](const Built& built) { return summary_of(course, summing, built); }, std::move(build));
}

/// The sum of each line over all ranks. Where there are no items it is `if_empty`, or an error if that is null.
inline RecipePtr total_of(const Course& course, const Summing& summing, const RecipePtr& if_empty) {
  return from_summaries(course, summing, if_empty, [=](const Built& built, const Received& received) {
    return state_after(received.messages, course, summing, built, built[if_empty]);
  });
}

/// The sum that reaches this rank along each line. Its node is null if there is neither an earlier item nor an init.
inline RecipePtr carry_of(const Course& course, const Summing& summing) {
  return from_summaries(course, summing, nullptr, [=](const Built& built, const Received& received) -> NodePtr {
    const std::span<const Message> earlier = received.towards(course.entry);
    if (!summing.init && items_of(earlier) == 0) return nullptr;
    return state_after(earlier, course, summing, built, built[summing.init]);
  });
}

/// Whether an item continues a segment of an earlier rank.
inline Expression<bool> continues(const Course& course, const Built& built) {
  const NodePtr heads = built[course.heads];
  return typed<bool>(edge_node(heads, course.axis, course.entry)) && !typed<bool>(heads);
}

/// The state from which an item starts if it is the first of its shard or of a segment.
template <Element T>
NodePtr start_of(const Course& course, const NodePtr& carry, const Built& built) {
  if (!course.heads) return carry;
  return where(continues(course, built), typed<T>(carry), typed<T>(built[course.init])).node();
}

}  // namespace sweep::detail::shards
