// What a stage takes after its operator, in any order. segments.hpp has the rest.
#pragma once

#include <tuple>

#include "sweep/items/cast.hpp"

namespace sweep {
namespace detail {

enum class OptionKind : std::uint8_t { reverse, init, carry, axis, segments };

template <class X>
concept ScanOption = std::same_as<decltype(X::option_kind), const OptionKind>;

template <class X>
concept NoScanOption = !ScanOption<X>;

template <class X>
concept ShardedOption = ScanOption<X> && X::holds_shards;

}  // namespace detail

struct Reverse {
  static constexpr auto option_kind = detail::OptionKind::reverse;
};

/// Scans from the last item to the first. Results stay in their items' places.
inline constexpr Reverse reverse{};

struct All {};

/// `axis<all>` takes every item, in row-major order.
inline constexpr All all{};

template <auto K>
struct Axis {
  static constexpr auto option_kind = detail::OptionKind::axis;
  static constexpr auto value = K;
};

/// The axis along which a stage works. A negative one counts from the end, and the default is the last.
template <auto K>
inline constexpr Axis<K> axis{};

template <class X>
struct Init {
  static constexpr auto option_kind = detail::OptionKind::init;

  X value;
};

/// The state before each line and each segment: a number, a struct, or an expression with one item for all lines or for
/// each. It takes the accumulator's type.
template <detail::Operand X>
Init<X> init(X value) {
  return {std::move(value)};
}

template <class X, class... Keys>
struct Carry {
  static constexpr auto option_kind = detail::OptionKind::carry;

  X value;
  std::tuple<Keys...> keys;
};

/// The state in which an earlier batch ended. It takes the place of `init` for each line's first segment alone, and
/// with keys only if that segment's keys equal them.
template <detail::Operand X, detail::Operand... Keys>
Carry<X, Keys...> carry(X value, Keys... keys) {
  return {std::move(value), {std::move(keys)...}};
}

namespace detail {

template <OptionKind Kind, class X>
inline constexpr bool is_option = requires { requires X::option_kind == Kind; };

template <OptionKind Kind, class... Options>
inline constexpr bool has_option = (is_option<Kind, Options> || ...);

struct Absent {};

template <OptionKind Kind>
Absent find_option() {
  return {};
}

template <OptionKind Kind, class Option, class... Options>
auto find_option(const Option& option, const Options&... options) {
  if constexpr (is_option<Kind, Option>) return option;
  else return find_option<Kind>(options...);
}

/// The type of the option of that kind, or Absent.
template <OptionKind Kind, class... Options>
using OptionOf = decltype(find_option<Kind>(std::declval<const Options&>()...));

template <class... Options>
constexpr bool are_valid_options() {
  constexpr bool known = (ScanOption<Options> && ...);
  static_assert(known,
                "sweep: the options are reverse, init, carry, axis, by_key, by_flags and by_offsets; wrap a first "
                "value in sweep::init");
  if constexpr (known) {
    constexpr bool distinct = (0 + ... + (1 << static_cast<int>(Options::option_kind))) ==
                              (0 | ... | (1 << static_cast<int>(Options::option_kind)));
    static_assert(distinct, "sweep: a scan takes each option once, and one kind of segments; remove the repeated one");
    return distinct;
  } else {
    return false;
  }
}

inline constexpr int no_axis = -2;

/// An axis from 0 to the rank, `all_axes`, or `no_axis` once the mistake is reported. Rank 1 has only the one line.
template <int Rank, class Option>
constexpr int resolve_axis() {
  if constexpr (std::same_as<Option, Absent>) {
    return resolve_axis<Rank, Axis<-1>>();
  } else if constexpr (std::same_as<decltype(Option::value), const All>) {
    return all_axes;
  } else {
    constexpr auto named = static_cast<std::int64_t>(Option::value);
    constexpr bool exists = named >= -Rank && named < Rank;
    static_assert(exists,
                  "sweep: the expression has no such axis; axes count from 0 or back from -1, and rank 0 has none");
    return !exists ? no_axis : Rank == 1 ? all_axes : static_cast<int>(named < 0 ? named + Rank : named);
  }
}

template <int Rank, class... Options>
inline constexpr int axis_among = resolve_axis<Rank, OptionOf<OptionKind::axis, Options...>>();

template <class X>
inline constexpr int rank_of = 0;
template <AnyExpression X>
inline constexpr int rank_of<X> = X::rank;

template <class X>
inline constexpr std::size_t widest_input_of = 0;
template <class X>
  requires requires { X::widest_input; }
inline constexpr std::size_t widest_input_of<X> = X::widest_input;

}  // namespace detail
}  // namespace sweep
