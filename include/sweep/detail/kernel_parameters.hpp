// A kernel's parameters: which arguments each takes, how they travel, and what a body and a requirement see of them.
#pragma once

#include <cstring>

#include "sweep/data/view.hpp"
#include "sweep/detail/kernel_code.hpp"
#include "sweep/kernels/places.hpp"
#include "sweep/kernels/relation.hpp"

namespace sweep::detail {

enum class ArgumentMistake : std::uint8_t { no_mistake, count, kind, element, rank, constness, narrows };

template <class X>
concept AnyView = requires(const X& x) {
  { x.region() } -> std::same_as<const Region&>;
  x.data();
};

template <AnyView X>
using ViewItem = std::remove_pointer_t<decltype(std::declval<X>().data())>;

template <class Wanted, class Given>
constexpr ArgumentMistake pointee_mistake() {
  if (!same_items<std::remove_const_t<Wanted>, std::remove_const_t<Given>>()) return ArgumentMistake::element;
  return std::is_const_v<Given> && !std::is_const_v<Wanted> ? ArgumentMistake::constness : ArgumentMistake::no_mistake;
}

template <class T>
Value<T, InKernel> parameter_at(std::size_t place) {
  return recorded<T>(Opcode::parameter, {}, {}, place);
}

/// An element, passed by value.
template <class T>
struct KernelParameter {
  using Held = T;
  static constexpr bool is_valid = Element<T>;
  static constexpr std::size_t bytes = sizeof(T);

  template <class X>
  static constexpr ArgumentMistake mistake() {
    if constexpr (AnyConstant<X> && std::is_empty_v<X>)
      return requires { T{X::value}; } ? ArgumentMistake::no_mistake : ArgumentMistake::narrows;
    else if constexpr (AnyParameter<X>) return mistake<Plain<X>>();
    else if constexpr (!Scalar<T> || !Scalar<X>)
      return std::same_as<T, X> ? ArgumentMistake::no_mistake : ArgumentMistake::kind;
    else if constexpr (arithmetic::is_short_float<T>)
      return std::same_as<T, X> ? ArgumentMistake::no_mistake : ArgumentMistake::narrows;
    else return requires(X x) { T{x}; } ? ArgumentMistake::no_mistake : ArgumentMistake::narrows;
  }

  template <class X>
  static Held hold(const X& x) {
    if constexpr (AnyConstant<X>) return static_cast<T>(X::value);
    else return static_cast<T>(x);
  }

  static void pack(const Held& value, std::byte* place) { std::memcpy(place, &value, bytes); }
  static ParameterType type() { return {layout_of<T>(), false, false, bytes}; }

  static auto traced(std::size_t place) {
    std::size_t leaf = 0;
    return rebuild<KernelValue<T>>([&]<class V>(std::type_identity<V>) {
      return parameter_at<typename V::value_type>(place +
                                                  static_cast<std::size_t>(layout_of<T>()->leaves[leaf++].offset));
    });
  }

  static auto term(const Held& value, [[maybe_unused]] std::string name) {
    if constexpr (Scalar<T>) return Term(value, std::move(name));
    else return value;
  }
};

/// What views and pointers have in common.
template <class T>
struct ArrayParameter {
  using Item = std::remove_const_t<T>;
  using Held = Region;
  static constexpr std::size_t item_bytes = sizeof(std::conditional_t<std::is_void_v<Item>, char, Item>);

  static ParameterType type_of_size(std::size_t bytes) {
    if constexpr (std::is_void_v<Item>) return {nullptr, true, std::is_const_v<T>, bytes};
    else return {layout_of<Item>(), true, std::is_const_v<T>, bytes};
  }

  static ViewTerms term(const Region& region, std::string name) {
    return {region.shape, region.strides, std::move(name)};
  }
};

/// It travels as its pointer, its extents and its strides. CUDA source takes the pointer alone.
template <class T, int Rank>
struct KernelParameter<View<T, Rank>> : ArrayParameter<T> {
  static constexpr bool is_valid = Element<std::remove_const_t<T>>;
  static constexpr std::size_t word = sizeof(std::int64_t);
  static constexpr std::size_t bytes = (1 + 2 * Rank) * word;

  template <class X>
  static constexpr ArgumentMistake mistake() {
    if constexpr (!AnyView<X>) return ArgumentMistake::kind;
    else return X::rank != Rank ? ArgumentMistake::rank : pointee_mistake<T, ViewItem<X>>();
  }

  static Region hold(const AnyView auto& view) { return view.region(); }
  static ParameterType type() { return ArrayParameter<T>::type_of_size(bytes); }

  static void pack(const Region& region, std::byte* place) {
    std::array<std::int64_t, 1 + 2 * Rank> words{reinterpret_cast<std::intptr_t>(region.data)};
    for (int axis = 0; axis < Rank; ++axis) {
      words[1 + axis] = region.shape.extent(axis);
      words[1 + Rank + axis] = region.strides[axis];
    }
    std::memcpy(place, words.data(), bytes);
  }

  static auto traced(std::size_t place) {
    const ValueId pointer = Trace::current().pointer(Opcode::pointer, layout_of<std::remove_const_t<T>>(), place);
    return [&]<std::size_t... Axis>(std::index_sequence<Axis...>) {
      if constexpr (Rank == 0) return Cell<T>(pointer);
      else
        return KernelView<T, Rank>(pointer, {parameter_at<std::int64_t>(place + (1 + Axis) * word)...},
                                   {parameter_at<std::int64_t>(place + (1 + Rank + Axis) * word)...});
    }(std::make_index_sequence<Rank>{});
  }
};

/// For CUDA source: a row-major array or view of any rank, or a device pointer.
template <class T>
struct KernelParameter<T*> : ArrayParameter<T> {
  static constexpr bool is_valid = Element<std::remove_const_t<T>> || std::is_void_v<T>;
  static constexpr std::size_t bytes = sizeof(T*);

  template <class X>
  static constexpr ArgumentMistake mistake() {
    if constexpr (AnyView<X>) return pointee_mistake<T, ViewItem<X>>();
    else if constexpr (std::is_pointer_v<X>) return pointee_mistake<T, std::remove_pointer_t<X>>();
    else return std::is_null_pointer_v<X> ? ArgumentMistake::no_mistake : ArgumentMistake::kind;
  }

  template <class X>
  static Region hold(const X& x) {
    if constexpr (AnyView<X>) return x.region();
    else if constexpr (std::is_null_pointer_v<X>) return Region::row_major(nullptr, Device::host(), Shape::of(0));
    else return x ? Region::row_major(x, device_of_pointer(x, 1), Shape()) : hold(nullptr);
  }

  static ParameterType type() { return ArrayParameter<T>::type_of_size(bytes); }
  static void pack(const Region& region, std::byte* place) {
    std::memcpy(place, static_cast<const void*>(&region.data), bytes);
  }
};

}  // namespace sweep::detail
