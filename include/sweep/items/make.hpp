#pragma once

#include "sweep/detail/elementwise.hpp"

namespace sweep {
namespace detail {

template <class Struct>
struct Assemble {
  template <class... Parts>
  auto operator()(const Parts&... parts) const {
    return assemble<Lifted<Struct, ModeOf<Parts...>>>(parts...);
  }
};

template <class Struct, class... Fields, class... Xs>
auto make_from(TypeList<Fields...> /*fields*/, const Xs&... xs) {
  constexpr bool fits = [] {
    if constexpr (sizeof...(Fields) == sizeof...(Xs)) return (same_structure<Fields, ElementOf<Xs>>() && ...);
    else return false;
  }();
  static_assert(fits,
                "sweep: make takes one value for each field of the struct, in order; nest make for inner structs");
  if constexpr (fits) return elementwise<Assemble<Struct>, Fields...>(xs...);
  else if constexpr ((AnyExpression<Xs> || ...)) return Expression<Struct>();
  else return Struct{};
}

template <class T, std::size_t... I>
TypeList<Repeat<T, std::index_sequence<I>>...> list_entries(std::index_sequence<I...>);

}  // namespace detail

/// A struct or `std::array` from its fields, each converted to the field's type.
template <class Struct, detail::Operand... Xs>
auto make(const Xs&... fields) {
  detail::require_element<Struct>();
  if constexpr (!Element<Struct>) {
    return 0;
  } else if constexpr (detail::is_std_array<Struct>) {
    constexpr std::make_index_sequence<std::tuple_size_v<Struct>> entries;
    return detail::make_from<Struct>(decltype(detail::list_entries<typename Struct::value_type>(entries)){}, fields...);
  } else {
    return detail::make_from<Struct>(detail::FieldTypes<Struct>{}, fields...);
  }
}

/// `make<Affine>(a, b)` deduces the struct template's parameters from the fields.
template <template <class...> class Struct, detail::Operand... Xs>
auto make(const Xs&... fields) {
  return make<decltype(Struct{detail::ElementOf<Xs>{}...})>(fields...);
}

}  // namespace sweep
