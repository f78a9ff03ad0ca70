#pragma once

#include "sweep/detail/make_node.hpp"
#include "sweep/error.hpp"

namespace sweep {

/// An array, a view, or anything computed from them.
template <class X>
concept AnyExpression = requires(const X& x) {
  typename X::value_type;
  X::rank;
  X::widest_input;
  { x.node() } -> std::convertible_to<detail::NodePtr>;
};

/// A typed handle to work that has not run yet. Copies share it, so an expression used twice is computed once.
///
/// `WidestInput` is the size of the widest element that the work reads, from which a result's tiles follow.
/// `Expression<T, Rank>` leaves it open, and so holds any expression of that element type and rank.
template <class T, int Rank = 1, std::size_t WidestInput = 0>
class Expression {
 public:
  using value_type = T;
  static constexpr int rank = Rank;
  static constexpr std::size_t widest_input = WidestInput;

  Expression() = default;
  explicit Expression(detail::NodePtr node) : node_(std::move(node)) {}

  template <AnyExpression X>
    requires(std::same_as<typename X::value_type, T> && X::rank == Rank && X::widest_input >= WidestInput)
  Expression(const X& x) : node_(x.node()) {}

  /// Both throw a ShapeError where the length depends on the data.
  [[nodiscard]] std::int64_t extent(int axis) const { return node()->known_shape().extent(axis); }
  [[nodiscard]] std::int64_t size() const { return node()->known_shape().size(); }

  /// `count` items from `first`, along axis 0.
  [[nodiscard]] Expression slice(std::int64_t first, std::int64_t count) const {
    static_assert(Rank > 0, "sweep: an expression of rank 0 has no axis to slice; use it whole");
    return Expression(detail::slice_node(node(), first, count));
  }

  [[nodiscard]] const detail::NodePtr& node() const {
    if (!node_) throw Error("this Expression holds nothing: assign it an expression before you use it");
    return node_;
  }

 private:
  detail::NodePtr node_;
};

template <AnyExpression X>
Expression(const X&) -> Expression<typename X::value_type, X::rank>;

namespace detail {

struct ShardedTag {};

/// An expression of <sweep/mpi.hpp>, or a zip of them. The stages that take one have an overload there.
template <class X>
concept AnySharded = std::derived_from<X, ShardedTag>;

template <bool Unsharded>
constexpr void require_unsharded() {
  static_assert(Unsharded,
                "sweep: this does not take a shard: item functions, map, zip, scans, reduce, count, filter and shift "
                "do, on sharded items; apply it before mpi::shard, or to a result's .local");
}

template <class T, class... Rest>
constexpr T largest_of(T first, Rest... rest) {
  ((first = rest > first ? rest : first), ...);
  return first;
}

/// The type of an expression of T that is computed item by item from the Xs.
template <class T, class... Xs>
using ExpressionOver = Expression<T, largest_of(0, Xs::rank...), largest_of(std::size_t{0}, Xs::widest_input...)>;

/// A node of any rank, for the stages that are built from others.
template <class T>
Expression<T> typed(NodePtr node) {
  return Expression<T>(std::move(node));
}

template <class T, int Rank>
using SourceExpression = Expression<T, Rank, Rank == 0 ? 0 : sizeof(T)>;

}  // namespace detail
}  // namespace sweep
