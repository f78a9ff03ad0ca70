// An element inside a lambda: the same structure, with a Value for each scalar.
//   float -> Value<float>      Affine<float> -> Affine<Value<float>>      Point -> Record<Point>
#pragma once

#include <new>
#include <tuple>

#include "sweep/value.hpp"

namespace sweep {

template <class Struct, class Mode>
struct Record;

namespace detail {

template <class T, class Mode>
struct Lift;

template <class T, class Mode>
using Lifted = typename Lift<T, Mode>::type;

// A struct template with each of its element parameters lifted; void where there is no such type.
template <class T, class Mode>
struct Rebind {
  using type = void;
};

template <template <class...> class Struct, class... Ts, class Mode>
  requires requires { typename Struct<Lifted<Ts, Mode>...>; }
struct Rebind<Struct<Ts...>, Mode> {
  using type = Struct<Lifted<Ts, Mode>...>;
};

template <template <class, auto, auto...> class Struct, class T, auto N, auto... Ns, class Mode>
  requires requires { typename Struct<Lifted<T, Mode>, N, Ns...>; }
struct Rebind<Struct<T, N, Ns...>, Mode> {
  using type = Struct<Lifted<T, Mode>, N, Ns...>;
};

template <class Rebound, class Mode, class... Fields>
constexpr bool holds_lifted(TypeList<Fields...> /*fields*/) {
  if constexpr (std::is_void_v<Rebound>) return false;
  else return requires { Rebound{std::declval<Lifted<Fields, Mode>>()...}; };
}

template <class T, class Mode>
constexpr auto lift_type() {
  using Rebound = typename Rebind<T, Mode>::type;
  if constexpr (!Element<T>) return std::type_identity<T>{};
  else if constexpr (Scalar<T>) return std::type_identity<Value<T, Mode>>{};
  else if constexpr (is_std_array<T>) return std::type_identity<Rebound>{};
  else if constexpr (holds_lifted<Rebound, Mode>(FieldTypes<T>{})) return std::type_identity<Rebound>{};
  else return std::type_identity<Record<T, Mode>>{};
}

template <class T, class Mode>
struct Lift : decltype(lift_type<T, Mode>()) {};

/// The way back: the element that X stands for, and the mode of the values in it (void if it has none).
template <class X>
struct Lower {
  using type = X;
  using mode = void;
};

template <class X>
using Plain = typename Lower<X>::type;

template <class... Modes>
struct FirstMode {
  using type = void;
};

template <class Mode, class... Modes>
struct FirstMode<Mode, Modes...>
    : std::conditional_t<std::is_void_v<Mode>, FirstMode<Modes...>, std::type_identity<Mode>> {};

template <class... Xs>
using ModeOf = typename FirstMode<typename Lower<Xs>::mode...>::type;

template <class T, class Mode>
struct Lower<Value<T, Mode>> {
  using type = T;
  using mode = Mode;
};

template <class Struct, class Mode>
struct Lower<Record<Struct, Mode>> {
  using type = Struct;
  using mode = Mode;
};

template <class T>
struct Lower<Constant<T>> : Lower<T> {};

template <auto V>
struct Lower<StaticConstant<V>> : Lower<typename StaticConstant<V>::constant_type> {};

template <template <class...> class Struct, class... Xs>
struct Lower<Struct<Xs...>> {
  using type = Struct<Plain<Xs>...>;
  using mode = ModeOf<Xs...>;
};

template <template <class, auto, auto...> class Struct, class X, auto N, auto... Ns>
struct Lower<Struct<X, N, Ns...>> {
  using type = Struct<Plain<X>, N, Ns...>;
  using mode = ModeOf<X>;
};

template <class Mode, class... Fields>
std::tuple<Lifted<Fields, Mode>...> lift_fields(TypeList<Fields...>);

}  // namespace detail

/// A struct inside a lambda, when it cannot keep its field names. Take it apart with a structured binding.
template <class Struct, class Mode>
struct Record {
  using Fields = decltype(detail::lift_fields<Mode>(detail::FieldTypes<Struct>{}));

  Record() = default;

  template <class... Xs>
  explicit Record(std::in_place_t /*tag*/, const Xs&... xs) : fields(xs...) {}

  template <std::size_t I>
  [[nodiscard]] const auto& get() const {
    return std::get<I>(fields);
  }

  template <std::size_t I>
  [[nodiscard]] auto& get() & {
    return std::get<I>(fields);
  }

  template <std::size_t I>
  [[nodiscard]] auto&& get() && {
    return std::get<I>(std::move(fields));
  }

  Fields fields;
};

namespace detail {

template <class X>
inline constexpr bool is_record = false;
template <class Struct, class Mode>
inline constexpr bool is_record<Record<Struct, Mode>> = true;

template <std::size_t I, class X>
decltype(auto) field(const X& x) {
  if constexpr (AnyConstant<X>) return constant(field<I>(x.value));
  else if constexpr (Loadable<X>) return x.template get<I>();
  else if constexpr (is_record<X>) return x.template get<I>();
  else return boost::pfr::get<I>(x);
}

template <class X>
decltype(auto) entry(const X& x, std::size_t i) {
  if constexpr (AnyConstant<X>) return constant(x.value[i]);
  else return x[i];
}

template <class To, class... Parts>
To assemble(const Parts&... parts) {
  if constexpr (is_record<To>) return To(std::in_place, parts...);
  else return To{parts...};
}

/// Builds a To, plain or lifted, scalar by scalar and in order, as `leaf(type, the same scalar of each x...)`.
template <class To, class LeafFunction, class... Xs>
To rebuild(const LeafFunction& leaf, const Xs&... xs);

template <class To, std::size_t I, class LeafFunction, class... Xs>
auto rebuild_field(const LeafFunction& leaf, const Xs&... xs) {
  return rebuild<std::remove_cvref_t<decltype(field<I>(std::declval<To>()))>>(leaf, field<I>(xs)...);
}

template <class To, std::size_t... I, class LeafFunction, class... Xs>
inline To rebuild_fields(std::index_sequence<I...> /*fields*/, const LeafFunction& leaf, const Xs&... xs) {
  if constexpr (is_record<To>) return To{std::in_place, rebuild_field<To, I>(leaf, xs...)...};
  else return To{rebuild_field<To, I>(leaf, xs...)...};
}

template <class To, class LeafFunction, class... Xs>
inline To rebuild(const LeafFunction& leaf, const Xs&... xs) {
  if constexpr (Scalar<To> || is_value<To>) {
    return leaf(std::type_identity<To>{}, xs...);
  } else if constexpr (is_std_array<To>) {
    To result{};
    for (std::size_t i = 0; i < result.size(); ++i)
      ::new (&result[i]) auto(
          rebuild<typename To::value_type>(leaf, entry(xs, i)...));  // a kernel's values have no `=`
    return result;
  } else {
    return rebuild_fields<To>(FieldIndices<Plain<To>>{}, leaf, xs...);
  }
}

/// Whether a From converts to a To scalar by scalar.
template <class To, class From>
constexpr bool same_structure() {
  if constexpr (std::same_as<To, From>) {
    return true;
  } else if constexpr (Scalar<To> || Scalar<From> || !Element<To> || !Element<From>) {
    return Scalar<To> && Scalar<From>;
  } else if constexpr (is_std_array<To> && is_std_array<From>) {
    return std::tuple_size_v<To> == std::tuple_size_v<From> &&
           same_structure<typename To::value_type, typename From::value_type>();
  } else if constexpr (is_std_array<To> || is_std_array<From>) {
    return false;
  } else {
    return []<class... Tos, class... Froms>(TypeList<Tos...>, TypeList<Froms...>) {
      if constexpr (sizeof...(Tos) == sizeof...(Froms)) return (same_structure<Tos, Froms>() && ...);
      else return false;
    }(FieldTypes<To>{}, FieldTypes<From>{});
  }
}

/// x, which may be plain, constant or lifted, as a lifted T.
template <class T, class Mode, class X>
Lifted<T, Mode> lift(const X& x) {
  if constexpr (Loadable<X>) return lift<T, Mode>(x.load());
  else return rebuild<Lifted<T, Mode>>([]<class V>(std::type_identity<V>, const auto& scalar) { return V(scalar); }, x);
}

/// The numbers in a value that the host computed. Sets `fault` if any of them is faulty.
template <class T, class X>
T lower(const X& x, HostFault& fault) {
  return rebuild<T>(
      [&](auto /*type*/, const auto& value) {
        fault = Direct::either(fault, value.cell().fault);
        return value.cell().value;
      },
      lift<T, Direct>(x));
}

}  // namespace detail
}  // namespace sweep

template <class Struct, class Mode>
struct std::tuple_size<sweep::Record<Struct, Mode>> : std::tuple_size<typename sweep::Record<Struct, Mode>::Fields> {};

template <std::size_t I, class Struct, class Mode>
struct std::tuple_element<I, sweep::Record<Struct, Mode>>
    : std::tuple_element<I, typename sweep::Record<Struct, Mode>::Fields> {};
