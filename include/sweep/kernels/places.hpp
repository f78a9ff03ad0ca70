// What a kernel's body can read and write: the items of views, shared memory, and variables.
#pragma once

#include "sweep/items/operators.hpp"

namespace sweep {
namespace detail {

/// Traced, but a value cannot be assigned: the trace of a branch or a loop would not show it.
struct InKernel : Traced {
  static constexpr bool assigns_values = false;
};

template <class T>
using KernelValue = Lifted<T, InKernel>;

using KernelIndex = Value<std::int64_t, InKernel>;

template <class T>
Value<T, InKernel> recorded(Opcode opcode, std::initializer_list<ValueId> operands, const Name& name = {},
                            std::uint64_t bits = 0) {
  return Value<T, InKernel>(
      InKernel::Cell<T>{Trace::current().record(opcode, scalar_type_of<T>(), operands, name, bits)});
}

template <class T>
ValueId id_of(const Value<T, InKernel>& value) {
  return InKernel::id_of(value.cell());
}

/// Records an instruction that concerns a whole T.
template <class T>
ValueId record_whole(Opcode opcode, std::initializer_list<ValueId> operands, const Name& name = {}) {
  return Trace::current().record(opcode, ScalarType{}, operands, name,
                                 reinterpret_cast<std::uintptr_t>(layout_of<T>()));
}

/// x as one whole T, and back again.
template <class T, class X>
ValueId packed(const X& x) {
  const KernelValue<T> value = lift<T, InKernel>(x);
  const ValueId whole = record_whole<T>(Opcode::aggregate, {});
  std::uint64_t leaf = 0;
  rebuild<KernelValue<T>>(
      [&](auto /*type*/, const auto& scalar) {
        Trace::current().record(Opcode::set_leaf, ScalarType{}, {whole, id_of(scalar)}, {}, leaf++);
        return scalar;
      },
      value);
  return whole;
}

template <class T>
KernelValue<T> unpacked(ValueId whole) {
  std::uint64_t leaf = 0;
  return rebuild<KernelValue<T>>([&]<class V>(std::type_identity<V>) {
    return recorded<typename V::value_type>(Opcode::get_leaf, {whole}, {}, leaf++);
  });
}

template <bool Writable, bool SameType>
void require_storable() {
  static_assert(Writable, "sweep: this view is const; declare it as View<T, Rank> in params to write through it");
  static_assert(!Writable || SameType,
                "sweep: this value's type differs from the place's; write sweep::cast<T>(value)");
}

template <class T, class X>
void store(ValueId pointer, const X& x) {
  using Item = std::remove_const_t<T>;
  constexpr bool converts = same_structure<Item, ElementOf<X>>();
  require_storable<!std::is_const_v<T>, converts && (!Lazy<X> || same_items<Item, ElementOf<X>>())>();
  if constexpr (converts) record_whole<Item>(Opcode::store, {pointer, packed<Item>(x)});
}

}  // namespace detail

/// An item in memory: `v(row, column)`. It is the value that was there when it was named, and can be assigned to.
template <class T>
class Place : public detail::KernelValue<std::remove_const_t<T>> {
  using Item = std::remove_const_t<T>;
  using Loaded = detail::KernelValue<Item>;

 public:
  using place_type = T;

  explicit Place(detail::ValueId pointer)
      : Loaded(detail::unpacked<Item>(detail::record_whole<Item>(detail::Opcode::load, {pointer}))),
        pointer_(pointer) {}
  Place(const Place&) = default;

  // NOLINTBEGIN(misc-unconventional-assign-operator, bugprone-unhandled-self-assignment): these record a store
  void operator=(const Place& other) && { detail::store<T>(pointer_, other); }

  template <detail::Operand X>
  void operator=(const X& x) && {
    detail::store<T>(pointer_, x);
  }

  template <class X>
  void operator=(const X& /*x*/) const& {
    detail::refuse_assignment<sizeof(X) == 0>();
  }
  // NOLINTEND(misc-unconventional-assign-operator, bugprone-unhandled-self-assignment)

  [[nodiscard]] Loaded load() const { return static_cast<const Loaded&>(*this); }
  [[nodiscard]] detail::ValueId pointer() const { return pointer_; }

  template <std::size_t I>
  [[nodiscard]] auto get() const {
    if constexpr (detail::is_std_array<Item>) return load()[I];
    else return detail::field<I>(load());
  }

 private:
  detail::ValueId pointer_;
};

/// One item that is read anew at each use: a shared field that is not an array, or a view of rank 0.
template <class T>
class Cell {
 public:
  using place_type = T;

  explicit Cell(detail::ValueId pointer) : pointer_(pointer) {}
  Cell(const Cell&) = default;

  // NOLINTBEGIN(misc-unconventional-assign-operator, bugprone-unhandled-self-assignment): these record a store
  void operator=(const Cell& other) const {
    detail::store<T>(pointer_, other);
  }  // NOLINT(modernize-use-equals-default)

  template <detail::Operand X>
  void operator=(const X& x) const {
    detail::store<T>(pointer_, x);
  }
  // NOLINTEND(misc-unconventional-assign-operator, bugprone-unhandled-self-assignment)

  Place<T> operator()() const { return Place<T>(pointer_); }
  [[nodiscard]] auto load() const { return (*this)().load(); }
  [[nodiscard]] detail::ValueId pointer() const { return pointer_; }

 private:
  detail::ValueId pointer_;
};

/// A thread's own variable. It converts what it is assigned as C++ would, and a copy is a new variable.
template <class T>
class Variable {
 public:
  using place_type = T;

  template <detail::Operand X>
  explicit Variable(const X& x) : id_(detail::record_whole<T>(detail::Opcode::variable, {detail::packed<T>(x)})) {}
  Variable(const Variable& other) : Variable(other.load()) {}

  Variable& operator=(const Variable& other) {  // NOLINT(bugprone-unhandled-self-assignment): it records a copy
    *this = other.load();
    return *this;
  }

  template <detail::Operand X>
  Variable& operator=(const X& x) {
    detail::record_whole<T>(detail::Opcode::assign, {id_, detail::packed<T>(x)});
    return *this;
  }

  Variable& operator++() { return *this = *this + c<1>; }
  Variable& operator--() { return *this = *this - c<1>; }

  explicit operator bool() const { return static_cast<bool>(load()); }

  /// Its value now. A struct's fields are read from this.
  [[nodiscard]] detail::KernelValue<T> load() const {
    return detail::unpacked<T>(detail::record_whole<T>(detail::Opcode::read, {id_}));
  }

 private:
  detail::ValueId id_;
};

template <detail::Operand X>
Variable<detail::ElementOf<X>> var(const X& x) {
  return Variable<detail::ElementOf<X>>(x);
}

/// A view inside a body. An index outside its extent is an error, unless `where`, `&&` or `||` discards the item.
template <class T, int Rank>
class KernelView {
  using Numbers = std::array<detail::KernelIndex, Rank>;

 public:
  KernelView(detail::ValueId pointer, const Numbers& extents, const Numbers& strides)
      : pointer_(pointer), extents_(extents), strides_(strides) {}

  template <class... Indices>
  Place<T> operator()(const Indices&... indices) const {
    constexpr bool fits = sizeof...(Indices) == Rank && (Integer<detail::ElementOf<Indices>> && ...);
    require_indices<fits>();
    detail::ValueId pointer = pointer_;
    [[maybe_unused]] std::size_t axis = 0;
    if constexpr (fits) ((pointer = advanced(pointer, axis++, indices)), ...);
    return Place<T>(pointer);
  }

  template <class Index>
  Place<T> operator[](const Index& index) const {
    return (*this)(index);
  }

  [[nodiscard]] detail::KernelIndex extent(int axis) const { return extents_[checked(axis)]; }
  [[nodiscard]] detail::KernelIndex stride(int axis) const { return strides_[checked(axis)]; }

  [[nodiscard]] detail::KernelIndex size() const {
    return std::apply([](const auto&... extents) { return (... * extents); }, extents_);
  }

 private:
  template <bool Fits>
  static void require_indices() {
    static_assert(Fits, "sweep: a view takes one integer index for each axis; write v(row, column) at rank 2");
  }

  static std::size_t checked(int axis) {
    if (axis < 0 || axis >= Rank)
      throw ShapeError("a view of rank " + std::to_string(Rank) + " has no axis " + std::to_string(axis));
    return static_cast<std::size_t>(axis);
  }

  [[nodiscard]] detail::ValueId advanced(detail::ValueId pointer, std::size_t axis,
                                         const detail::KernelIndex& index) const {
    using namespace detail;
    const KernelIndex step =
        recorded<std::int64_t>(Opcode::bounded, {id_of(index), id_of(extents_[axis])}) * strides_[axis];
    return Trace::current().record(Opcode::offset, ScalarType{}, {pointer, id_of(step)});
  }

  detail::ValueId pointer_;
  Numbers extents_;
  Numbers strides_;
};

namespace detail {

template <class T>
struct Lower<Place<T>> : Lower<KernelValue<std::remove_const_t<T>>> {};
template <class T>
struct Lower<Cell<T>> : Lower<Place<T>> {};
template <class T>
struct Lower<Variable<T>> : Lower<Place<T>> {};

template <class T>
constexpr std::size_t part_count() {
  if constexpr (is_std_array<T>) return std::tuple_size_v<T>;
  else return boost::pfr::tuple_size_v<T>;
}

}  // namespace detail
}  // namespace sweep

template <class T>
  requires(!sweep::Scalar<std::remove_const_t<T>>)
struct std::tuple_size<sweep::Place<T>>
    : std::integral_constant<std::size_t, sweep::detail::part_count<std::remove_const_t<T>>()> {};

template <std::size_t I, class T>
struct std::tuple_element<I, sweep::Place<T>>
    : std::type_identity<decltype(std::declval<sweep::Place<T>>().template get<I>())> {};
