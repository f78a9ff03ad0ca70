// One function serves expressions, traced values and plain numbers: `elementwise` picks which from its operands.
#pragma once

#include "sweep/detail/bodies.hpp"
#include "sweep/expression.hpp"

namespace sweep::detail {

template <class X>
struct ElementOfOperand : Lower<X> {};

template <class X>
concept Deferred = AnyExpression<X> || (AnySharded<X> && requires { typename X::value_type; });

template <Deferred X>
struct ElementOfOperand<X> {
  using type = typename X::value_type;
};

/// The element type of an expression, a traced value, a constant or a plain number.
template <class X>
using ElementOf = typename ElementOfOperand<X>::type;

template <class X>
concept Lazy = Deferred<X> || !std::is_void_v<ModeOf<X>>;

/// What an item function takes.
template <class X>
concept Operand = Element<ElementOf<X>>;

template <class X>
concept Number = Scalar<ElementOf<X>>;

template <class A, class B>
constexpr auto common_pair() {
  if constexpr (std::same_as<A, B>) return A{};
  else if constexpr (Floating<A> != Floating<B>) return std::conditional_t<Floating<A>, A, B>{};
  else if constexpr (Floating<A>) return std::conditional_t<sizeof(A) == 8 || sizeof(B) == 8, double, float>{};
  else return A{} + B{};
}

template <class A, class... Rest>
struct CommonScalar : std::type_identity<A> {};

template <class A, class B, class... Rest>
struct CommonScalar<A, B, Rest...> : CommonScalar<decltype(common_pair<A, B>()), Rest...> {};

// A plain float beside a lazy one has no say in their common type, so `x * 0.5` keeps float.
template <class X, class... All>
using Vote = std::conditional_t<!Lazy<X> && Floating<ElementOf<X>> && ((Lazy<All> && Floating<ElementOf<All>>) || ...),
                                int, ElementOf<X>>;

/// The type in which numbers meet, as in C++'s `?:`.
template <class... Xs>
using Common = typename CommonScalar<Vote<Xs, Xs...>...>::type;

/// C++'s integral promotion.
template <class T>
using Promoted = std::conditional_t<Integer<T>, typename CommonScalar<T, int>::type, T>;

/// The type in which arithmetic on T is carried out.
template <class T>
using Computed = std::conditional_t<arithmetic::is_short_float<T>, float, Promoted<T>>;

template <bool Equal>
constexpr void require_equal_ranks() {
  static_assert(Equal,
                "sweep: operands must have the same rank, or rank 0; add axes of extent 1 with sweep::reshape, and "
                "they broadcast");
}

template <class F, class... Xs>
auto map_expressions(F f, const Xs&... xs) {
  using Returned =
      Plain<std::decay_t<std::invoke_result_t<const F&, const Lifted<typename Xs::value_type, Traced>&...>>>;
  using Result = ExpressionOver<ElementOr<Returned>, Xs...>;
  require_equal_ranks<((Xs::rank == 0 || Xs::rank == Result::rank) && ...)>();
  require_element<Returned>();
  if constexpr (Element<Returned>) {
    auto body = std::make_shared<MapBodyOf<F, Returned, typename Xs::value_type...>>(std::move(f));
    return Result(map_node(layout_of<Returned>(), std::move(body), {xs.node()...}));
  } else {
    return Result();
  }
}

template <class T, class From>
void convert_scalar(const void* from, void* to) {
  HostFault fault = 0;
  *static_cast<T*>(to) = lower<T>(*static_cast<const From*>(from), fault);
}

/// A plain or constant element, or a Parameter, as an expression of rank 0 and type T.
template <class T, class X>
Expression<T, 0> scalar_expression(const X& x) {
  T value{};
  ScalarArgument argument;
  if constexpr (AnySharded<X>) {
    require_unsharded<!AnySharded<X>>();
  } else if constexpr (AnyParameter<X>) {
    argument = {x.index(), convert_scalar<T, Plain<X>>};
    argument.convert(&x.example(), &value);
  } else {
    convert_scalar<T, X>(&x, &value);
  }
  return Expression<T, 0>(
      scalar_node(layout_of<T>(), &value, AnyConstant<X> ? Literals::compiled_in : Literals::arguments, argument));
}

template <class T, class X>
decltype(auto) as_expression(const X& x) {
  if constexpr (AnyExpression<X>) return x;
  else return scalar_expression<T>(x);
}

/// Calls F on the operands, once each has been converted to its entry of Ts.
template <class F, class... Ts>
struct OnConverted {
  template <class... Xs>
  auto operator()(const Xs&... xs) const {
    return F{}(lift<Ts, ModeOf<Xs...>>(xs)...);
  }
};

template <bool InsideLambda>
void require_no_captured_expression() {
  static_assert(!InsideLambda,
                "sweep: a lambda cannot use an expression that it captures; pass it in with sweep::zip(x, y) | "
                "sweep::map(f)");
}

template <class Mode, class X>
auto in_place_of(const X& x) {
  if constexpr (Deferred<X>) return Lifted<ElementOf<X>, Mode>{};
  else return x;
}

/// <sweep/mpi.hpp> defines it.
template <class F, class... Ts, class... Xs>
auto elementwise_on_shards(const Xs&... xs);

/// Applies F, which takes lifted Ts. Expressions give an expression, values a value, and plain numbers a number.
template <class F, class... Ts, class... Xs>
auto elementwise(const Xs&... xs) {
  if constexpr ((Deferred<Xs> || ...)) {
    constexpr bool inside_lambda = ((!Deferred<Xs> && Lazy<Xs>) || ...);
    require_no_captured_expression<inside_lambda>();
    if constexpr (inside_lambda) return OnConverted<F, Ts...>{}(in_place_of<ModeOf<Xs...>>(xs)...);
    else if constexpr ((AnySharded<Xs> || ...)) return elementwise_on_shards<F, Ts...>(xs...);
    else return map_expressions(OnConverted<F, Ts...>{}, as_expression<Ts>(xs)...);
  } else if constexpr ((Lazy<Xs> || ...)) {
    return OnConverted<F, Ts...>{}(xs...);
  } else {
    const auto result = F{}(lift<Ts, Direct>(xs)...);
    HostFault fault = 0;
    const auto number = lower<Plain<std::remove_const_t<decltype(result)>>>(result, fault);
    if (fault != 0) throw DataError("integer division by zero");
    return number;
  }
}

/// Calls a primitive in the type that its operands are computed in, and gives a Result.
template <class Primitive, class Result>
struct Call {
  template <class Mode, class... Ts>
  Value<Result, Mode> operator()(const Value<Ts, Mode>&... xs) const {
    using Raw = decltype(Primitive::compute(Computed<Ts>{}...));
    return Value<Raw, Mode>(
        Mode::template call<Raw, Primitive, Computed<Ts>...>(Value<Computed<Ts>, Mode>(xs).cell()...));
  }
};

/// A map that is nothing but a primitive takes the library's loop for it, if there is one.
template <class Primitive, class T, class... Ts, std::same_as<T>... Items>
  requires(std::same_as<T, Ts> && ...) && requires(T* results, const Items*... items) {
    primitive_loop(std::type_identity<Primitive>{}, results, 0, items...);
  }
void library_loop(const OnConverted<Call<Primitive, T>, Ts...>& /*f*/, T* results, int count, const Items*... items) {
  primitive_loop(std::type_identity<Primitive>{}, results, count, items...);
}

template <class T, class>
using Repeat = T;

/// Calls a primitive on operands that all become T.
template <class Primitive, class T, class Result = T, class... Xs>
auto call_on(const Xs&... xs) {
  return elementwise<Call<Primitive, Result>, Repeat<T, Xs>...>(xs...);
}

}  // namespace sweep::detail

/// Describes `space::function` to both modes: kernels call it by name, and the host calls it here.
#define SWEEP_PRIMITIVE(space, function, is_division)                  \
  namespace detail::primitives {                                       \
  struct function {                                                    \
    static constexpr Name name{#function};                             \
    static constexpr bool divides = is_division;                       \
    static auto compute(auto... xs) { return space::function(xs...); } \
  };                                                                   \
  }
