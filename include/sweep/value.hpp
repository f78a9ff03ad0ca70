// What a lambda's parameters are. The same generic code runs in two modes: traced for a GPU, and directly on the host.
#pragma once

#include "sweep/constant.hpp"
#include "sweep/detail/arithmetic.hpp"
#include "sweep/detail/host_context.hpp"
#include "sweep/detail/trace.hpp"

namespace sweep {
namespace detail {

/// The mode that records each operation.
struct Traced {
  static constexpr bool assigns_values = true;

  template <class T>
  struct Cell {
    ValueId id;
  };

  template <class T>
  static Cell<T> literal(T value) {
    return {Trace::current().literal(scalar_type_of<T>(), &value, sizeof(T))};
  }

  template <class T>
  static Cell<T> constant(T value) {
    return {Trace::current().constant(scalar_type_of<T>(), &value, sizeof(T))};
  }

  template <class To, class From>
  static Cell<To> convert(Cell<From> x) {
    return {Trace::current().record(Opcode::convert, scalar_type_of<To>(), {id_of(x)})};
  }

  template <class Result, class Primitive, class... Ts>
  static Cell<Result> call(Cell<Ts>... xs) {
    constexpr Opcode opcode = Primitive::divides && Integer<Result> ? Opcode::division : Opcode::call;
    return {Trace::current().record(opcode, scalar_type_of<Result>(), {id_of(xs)...}, Primitive::name)};
  }

  template <class T>
  static Cell<T> select(Cell<bool> condition, Cell<T> a, Cell<T> b) {
    return {Trace::current().record(Opcode::select, scalar_type_of<T>(), {id_of(condition), id_of(a), id_of(b)})};
  }

  static Cell<std::int64_t> bounded(Cell<std::int64_t> index, Cell<std::int64_t> extent) {
    return {Trace::current().record(Opcode::bounded, ScalarType::i64, {id_of(index), id_of(extent)})};
  }

  template <class T>
  static ValueId id_of(Cell<T> x) {
    return x.id.trace == 0 ? constant(T{}).id : x.id;
  }
};

/// The mode that computes. A fault marks its value, and is an error only if that value is used.
struct Direct {
  static constexpr bool assigns_values = true;

  template <class T>
  struct Cell {
    T value{};
    HostFault fault = 0;
  };

  template <class T>
  static Cell<T> literal(T value) {
    return {value};
  }

  template <class T>
  static Cell<T> constant(T value) {
    return {value};
  }

  template <class To, class From>
  static Cell<To> convert(Cell<From> x) {
    return {arithmetic::convert<To>(x.value), x.fault};
  }

  template <class Result, class Primitive, class... Ts>
  static Cell<Result> call(Cell<Ts>... xs) {
    HostFault fault = 0;
    ((fault = either(fault, xs.fault)), ...);
    if constexpr (Primitive::divides && Integer<Result>)
      fault = either(fault, std::array{xs.value...}[1] == 0 ? divided_by_zero : 0);
    return {static_cast<Result>(Primitive::compute(xs.value...)), fault};
  }

  template <class T>
  static Cell<T> select(Cell<bool> condition, Cell<T> a, Cell<T> b) {
    return {choose(condition.value, a.value, b.value), either(condition.fault, condition.value ? a.fault : b.fault)};
  }

  static Cell<std::int64_t> bounded(Cell<std::int64_t> index, Cell<std::int64_t> extent) {
    if (index.fault == 0 && (index.value < 0 || index.value >= extent.value)) [[unlikely]]
      index.fault = index_fault(index.value, extent.value);
    return index;
  }

  static HostFault either(HostFault first, HostFault second) { return first != 0 ? first : second; }

 private:
  // Integers are masked, so that a loop has no branch to mispredict, and can be vectorised.
  template <class T>
  static T choose(bool condition, T a, T b) {
    if constexpr (std::same_as<T, bool>) return (condition & a) | ((!condition) & b);
    else if constexpr (std::is_integral_v<T>) return static_cast<T>((a & -T{condition}) | (b & ~-T{condition}));
    else return condition ? a : b;
  }
};

// Outside Value, so that a lambda that is compiled in both modes reports its mistake once.
template <class To>
void refuse_native_conversion() {
  static_assert(!std::same_as<To, bool>,
                "sweep: a traced value cannot decide a native if, ?: or loop, nor std::min or std::max; write "
                "sweep::where(condition, a, b), sweep::min or sweep::max, or sweep::when in a kernel");
  static_assert(std::same_as<To, bool>, "sweep: a traced value is not a plain number; write sweep::cast<T>(value)");
}

template <bool Allowed>
void refuse_assignment() {
  static_assert(
      Allowed,
      "sweep: in a kernel's body only a variable or an item of a view can be assigned; declare it with sweep::var(x)");
}

/// A variable or a place in memory, which is read when it is used.
template <class X>
concept Loadable = requires { typename X::place_type; };

}  // namespace detail

/// One scalar inside a lambda. It converts like the number that it stands for, but has no value that C++ can read.
template <class T, class Mode = detail::Traced>
class Value {
 public:
  using value_type = T;
  using Cell = typename Mode::template Cell<T>;

  Value() = default;
  Value(const Value&) = default;
  explicit Value(Cell cell) : cell_(cell) {}

  template <Scalar U>
  Value(U number) : cell_(Mode::literal(detail::arithmetic::convert<T>(number))) {}

  template <detail::AnyConstant C>
  Value(const C& number) : cell_(Mode::constant(detail::arithmetic::convert<T>(number.value))) {}

  template <detail::AnyParameter P>
  Value(const P& number) : Value(static_cast<typename P::parameter_type>(number)) {}

  template <class U>
  Value(const Value<U, Mode>& other) : cell_(Mode::template convert<T, U>(other.cell())) {}

  template <detail::Loadable X>
  Value(const X& place) : Value(place.load()) {}

  Value& operator=(const Value&)
    requires Mode::assigns_values
  = default;

  Value& operator=(const Value& /*other*/)  // NOLINT(bugprone-unhandled-self-assignment)
    requires(!Mode::assigns_values)
  {
    detail::refuse_assignment<Mode::assigns_values>();
    return *this;
  }

  explicit operator bool() const {
    detail::refuse_native_conversion<bool>();
    return false;
  }

  template <class U>
    requires std::is_arithmetic_v<U>
  explicit operator U() const {
    detail::refuse_native_conversion<int>();
    return {};
  }

  [[nodiscard]] Cell cell() const { return cell_; }

 private:
  Cell cell_{};
};

namespace detail {

template <class X>
inline constexpr bool is_value = false;
template <class T, class Mode>
inline constexpr bool is_value<Value<T, Mode>> = true;

}  // namespace detail
}  // namespace sweep
