// Which types can be the items of an expression.
#pragma once

#include <array>
#include <boost/pfr/core.hpp>
#include <boost/pfr/tuple_size.hpp>
#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "sweep/half.hpp"

namespace sweep {

template <class T>
concept Integer = std::integral<T> && sizeof(T) <= 8;  // bool included

template <class T>
concept Floating =
    std::same_as<T, float> || std::same_as<T, double> || std::same_as<T, half> || std::same_as<T, bfloat16>;

template <class T>
concept Scalar = Integer<T> || Floating<T>;

namespace detail {

template <class T>
inline constexpr bool is_std_array = false;
template <class T, std::size_t N>
inline constexpr bool is_std_array<std::array<T, N>> = true;

template <class... Ts>
struct TypeList {};

template <class T, std::size_t... I>
TypeList<boost::pfr::tuple_element_t<I, T>...> list_fields(std::index_sequence<I...>);

template <class T>
using FieldIndices = std::make_index_sequence<boost::pfr::tuple_size_v<T>>;

template <class T>
using FieldTypes = decltype(list_fields<T>(FieldIndices<T>{}));

template <std::size_t>
struct Anything {
  template <class T>
  operator T() const;
};

// PFR counts each entry of a C array as a field. Parentheses, unlike braces, do not spread over those entries.
template <class T, std::size_t... I>
constexpr bool has_plain_fields(std::index_sequence<I...> /*fields*/) {
  return sizeof...(I) == 1 || std::is_constructible_v<T, Anything<I>...>;
}

template <class T>
constexpr bool is_element() {
  if constexpr (std::is_const_v<T> || std::is_volatile_v<T>) {
    return false;
  } else if constexpr (is_std_array<T>) {
    return std::tuple_size_v<T> > 0 && is_element<typename T::value_type>();
  } else if constexpr (!std::is_class_v<T> || !std::is_aggregate_v<T>) {
    return Scalar<T>;
  } else if constexpr (std::is_empty_v<T> || !std::is_trivially_copyable_v<T> || !std::is_standard_layout_v<T>) {
    return false;
  } else if constexpr (!has_plain_fields<T>(FieldIndices<T>{})) {
    return false;
  } else {
    return []<class... Fields>(TypeList<Fields...>) { return (is_element<Fields>() && ...); }(FieldTypes<T>{});
  }
}

}  // namespace detail

/// A scalar, or an aggregate of elements: a struct or a `std::array`.
template <class T>
concept Element = detail::is_element<T>();

namespace detail {

template <class T>
constexpr void require_element() {
  static_assert(Element<T>,
                "sweep: an element must be bool, an 8- to 64-bit integer, sweep::half, sweep::bfloat16, float, double, "
                "or an aggregate of them; write std::array in place of a C array");
}

/// T, or a stand-in that lets compilation go on quietly after `require_element` has reported T.
template <class T>
using ElementOr = std::conditional_t<Element<T>, T, int>;

}  // namespace detail
}  // namespace sweep
