// An element type as data: its scalars, however deeply nested, and where each lies.
#pragma once

#include <cstdint>
#include <vector>

#include "sweep/element.hpp"

namespace sweep::detail {

enum class ScalarType : std::uint8_t { boolean, i8, i16, i32, i64, u8, u16, u32, u64, f16, bf16, f32, f64 };

template <Scalar T>
constexpr ScalarType scalar_type_of() {
  using enum ScalarType;
  if constexpr (std::same_as<T, bool>) return boolean;
  else if constexpr (std::same_as<T, half>) return f16;
  else if constexpr (std::same_as<T, bfloat16>) return bf16;
  else if constexpr (Floating<T>) return sizeof(T) == 4 ? f32 : f64;
  else if constexpr (sizeof(T) == 1) return std::is_signed_v<T> ? i8 : u8;
  else if constexpr (sizeof(T) == 2) return std::is_signed_v<T> ? i16 : u16;
  else if constexpr (sizeof(T) == 4) return std::is_signed_v<T> ? i32 : u32;
  else return std::is_signed_v<T> ? i64 : u64;
}

constexpr int size_of(ScalarType type) {
  constexpr std::array sizes{1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8};
  return sizes[static_cast<std::size_t>(type)];
}

/// Whether memory of A can take items of B as they are. A void takes any.
template <class A, class B>
constexpr bool same_items() {
  if constexpr (Scalar<A> && Scalar<B>) return scalar_type_of<A>() == scalar_type_of<B>();  // long and long long
  else return std::same_as<A, B> || std::is_void_v<A>;
}

struct Leaf {
  ScalarType type;
  int offset;

  bool operator==(const Leaf&) const = default;
};

struct Layout {
  int size;
  int alignment;
  bool is_scalar;
  std::vector<Leaf> leaves;

  bool operator==(const Layout&) const = default;
};

/// Equal layouts share one address, which stays valid for the life of the process.
const Layout* intern(const Layout& layout);

template <class T>
void collect_leaves(const T& part, const void* whole, std::vector<Leaf>& leaves) {
  if constexpr (Scalar<T>) {
    const auto offset = reinterpret_cast<const char*>(&part) - static_cast<const char*>(whole);
    leaves.push_back({scalar_type_of<T>(), static_cast<int>(offset)});
  } else if constexpr (is_std_array<T>) {
    for (const auto& entry : part) collect_leaves(entry, whole, leaves);
  } else {
    boost::pfr::for_each_field(part, [&](const auto& field) { collect_leaves(field, whole, leaves); });
  }
}

template <Element T>
const Layout* layout_of() {
  static const Layout* const layout = [] {
    const T sample{};
    Layout found{sizeof(T), alignof(T), Scalar<T>, {}};
    collect_leaves(sample, &sample, found.leaves);
    return intern(found);
  }();
  return layout;
}

}  // namespace sweep::detail
