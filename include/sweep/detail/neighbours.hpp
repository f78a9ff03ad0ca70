// Each item beside the one before or after it.
#pragma once

#include "sweep/detail/scan_rules.hpp"

namespace sweep::detail {

struct Later {
  auto operator()(const auto& /*earlier*/, const auto& later) const { return later; }
};

/// The next item towards one end of each line, and of no meaning at that end. Where a loop computes the items and has
/// just passed that neighbour, a scan hands it on.
template <class T>
Expression<T> next_towards(End end, const NodePtr& items, int axis) {
  const bool reverse = end == End::last;
  if (items->loop != (reverse ? Node::Loop::reverse : Node::Loop::forward)) {
    const std::int64_t stride = Along(items->shape, axis).stride;
    return typed<T>(neighbour_node(items, reverse ? stride : -stride, items->shape));
  }
  using HandOn = OperatorRule<Later, T>;
  return typed<T>(scan_node(layout_of<T>(), std::make_shared<ScanBodyOf<HandOn, T>>(HandOn{}),
                            {items, scalar_expression<T>(constant(T{})).node()},
                            {.exclusive = true, .reverse = reverse, .has_init = true}, axis));
}

/// Whether two elements of one structure differ in any scalar.
struct Differ {
  template <class A, class B>
  auto operator()(const A& a, const B& b) const {
    Value<bool, ModeOf<A>> found = c<false>;
    rebuild<A>(
        [&](auto /*type*/, const auto& left, const auto& right) {
          found = found || left != right;
          return left;
        },
        a, b);
    return found;
  }
};

}  // namespace sweep::detail
