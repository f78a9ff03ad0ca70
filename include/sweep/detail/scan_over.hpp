// What a scan's options come down to: an axis, a direction, heads and first states.
#pragma once

#include "sweep/stages/segments.hpp"

namespace sweep::detail {

/// A plain first state as a State. A fraction would be lost in an integer without a trace, so it is an error.
template <class State, class X>
NodePtr first_state(const X& x) {
  if constexpr (AnyExpression<X>) {
    return cast<State>(x).node();
  } else {
    if constexpr (Integer<State> && Floating<ElementOf<X>>) {
      if (cast<double>(cast<State>(x)) != cast<double>(x))
        throw Error("init is not a value of the scan's integer accumulator; name a floating one, as in scan<double>");
    }
    return scalar_expression<State>(x).node();
  }
}

/// Throws unless a first state, or a carry's key, has at most one item for each line.
void require_one_for_each_line(const Node& state, int axis);

template <class State, int Rank, int Axis, class Option>
constexpr bool is_valid_state() {
  if constexpr (std::same_as<Option, Absent>) {
    return true;
  } else {
    using X = decltype(Option::value);
    constexpr bool converts = same_structure<State, ElementOf<X>>();
    constexpr bool fits = rank_of<X> == 0 || (rank_of<X> == Rank && Axis != all_axes);
    static_assert(converts, "sweep: init does not convert to the scan's accumulator; pass a value of that type");
    static_assert(fits || !converts,
                  "sweep: init takes one value, or one for each line; write sweep::last(x) for an expression of rank "
                  "0, or give it the scan's rank and an extent of 1 along the axis");
    return converts && fits;
  }
}

template <class Carried, class Segments>
inline constexpr bool keys_match = true;
template <class X, class Key, class... Keys, class Segments>
inline constexpr bool keys_match<Carry<X, Key, Keys...>, Segments> = false;
template <class X, class Key, class... Keys, class Column, class... Columns>
  requires(sizeof...(Keys) == sizeof...(Columns))
inline constexpr bool keys_match<Carry<X, Key, Keys...>, ByKey<Column, Columns...>> =
    (same_structure<ElementOf<Column>, ElementOf<Key>>() && ... &&
     same_structure<ElementOf<Columns>, ElementOf<Keys>>());

/// A scan of State over items like X's.
template <class State, class X, class... Options>
class ScanOver {
  using Segments = OptionOf<OptionKind::segments, Options...>;
  using First = OptionOf<OptionKind::init, Options...>;
  using Carried = OptionOf<OptionKind::carry, Options...>;

 public:
  static constexpr int axis = axis_among<X::rank, Options...>;
  static constexpr bool reverse = has_option<OptionKind::reverse, Options...>;
  static constexpr bool has_segments = has_option<OptionKind::segments, Options...>;
  static constexpr bool has_carry = has_option<OptionKind::carry, Options...>;
  static constexpr End entry = reverse ? End::last : End::first;
  static constexpr End exit = reverse ? End::first : End::last;

  // Inside the alias, g++ 13's -Wall would fold the call's arguments before the functions that they need exist.
  static constexpr std::size_t widest_input = largest_of(X::widest_input, widest_input_of<Segments>);

  template <int Rank>
  using ResultOfRank = Expression<State, Rank, widest_input>;
  using Result = ResultOfRank<X::rank>;

  /// If not, it has said why.
  static constexpr bool is_valid() {
    require_unsharded<!ShardedOption<Segments>>();
    if constexpr (!are_valid_options<Options...>() || axis == no_axis || ShardedOption<Segments>) {
      return false;
    } else {
      constexpr bool ranks = !has_segments || requires { requires Segments::template fits<X::rank>; };
      require_equal_ranks<ranks>();
      static_assert(keys_match<Carried, Segments>,
                    "sweep: carry takes one key for each key of by_key, of the same type; without by_key, write "
                    "sweep::carry(value)");
      return ranks && keys_match<Carried, Segments> && is_valid_state<State, X::rank, axis, First>() &&
             is_valid_state<State, X::rank, axis, Carried>();
    }
  }

  explicit ScanOver(std::vector<NodePtr> given, const Options&... options)
      : items(std::move(given)),
        segments(find_option<OptionKind::segments>(options...)),
        first_(find_option<OptionKind::init>(options...)),
        carried_(find_option<OptionKind::carry>(options...)) {
    if constexpr (has_segments) {
      std::vector<NodePtr> operands = segments.operands();
      operands.insert(operands.begin(), items.begin(), items.end());
      frame = frame_of(std::move(operands));
    }
  }

  [[nodiscard]] Expression<bool> boundaries(End end) const { return segments.boundaries(frame, axis, end); }
  [[nodiscard]] NodePtr carried() const { return checked(first_state<State>(carried_.value)); }

  [[nodiscard]] NodePtr init_or(NodePtr otherwise) const {
    if constexpr (std::same_as<First, Absent>) return otherwise;
    else return checked(first_state<State>(first_.value));
  }

  /// The state from which an item starts if it is a head.
  [[nodiscard]] NodePtr start(NodePtr otherwise) const {
    if constexpr (!has_carry) return init_or(std::move(otherwise));
    else if constexpr (!has_segments) return carried();
    else return where(continues(), typed<State>(carried()), typed<State>(init_or(std::move(otherwise)))).node();
  }

  /// Whether an item is the one that takes up the carry.
  [[nodiscard]] Expression<bool> continues() const {
    auto is_first = typed<bool>(edge_node(frame, axis, entry));
    if constexpr (std::same_as<Segments, ByOffsets>) {
      return is_first && typed<bool>(opening_segment_has_items(segments.widened, entry));
    } else if constexpr (!requires { segments.keys; }) {
      return is_first;
    } else {
      return [&]<std::size_t... I>(std::index_sequence<I...>) {
        return (is_first && ... && has_key(std::get<I>(segments.keys), std::get<I>(carried_.keys)));
      }(std::make_index_sequence<std::tuple_size_v<decltype(carried_.keys)>>{});
    }
  }

  template <class... Items, class Rule>
  [[nodiscard]] NodePtr scan(Rule rule, std::vector<NodePtr> operands, NodePtr init, bool exclusive) const {
    const ScanForm form{exclusive, reverse, has_segments, init != nullptr};
    if constexpr (has_segments) operands.push_back(boundaries(entry).node());
    if (init) operands.push_back(std::move(init));
    return scan_node(layout_of<State>(), std::make_shared<ScanBodyOf<Rule, Items...>>(std::move(rule)),
                     std::move(operands), form, axis);
  }

  std::vector<NodePtr> items;
  Segments segments;
  NodePtr frame;  // only with segments

 private:
  static NodePtr checked(NodePtr state) {
    if constexpr (axis != all_axes) require_one_for_each_line(*state, axis);
    return state;
  }

  template <class Column, class Key>
  static auto has_key(const Column& column, const Key& key) {
    static_assert(rank_of<Key> == 0 || (axis != all_axes && rank_of<Key> == X::rank),
                  "sweep: a carry's key is one value, or one for each line; write sweep::last(keys)");
    const NodePtr given = checked(as_expression<ElementOf<Key>>(key).node());
    return !map_expressions(Differ{}, typed<ElementOf<Column>>(column.node()), typed<ElementOf<Key>>(given));
  }

  First first_;
  Carried carried_;
};

}  // namespace sweep::detail
