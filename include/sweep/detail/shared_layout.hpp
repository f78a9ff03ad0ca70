// The fields of a shared-memory struct, at compile time.
#pragma once

#include "sweep/element.hpp"

namespace sweep::detail {

struct NoSharedMemory {};

/// A scalar or an array is a layout of one field.
template <class Layout>
constexpr auto shared_fields() {
  if constexpr (!Element<Layout>) return TypeList<>{};
  else if constexpr (Scalar<Layout> || is_std_array<Layout>) return TypeList<Layout>{};
  else return FieldTypes<Layout>{};
}

template <class Struct>
union Overlay {
  unsigned char bytes[sizeof(Struct)];  // NOLINT(modernize-avoid-c-arrays): only addresses are taken
  Struct whole;
};

template <class Struct>
inline constexpr Overlay<Struct> overlay{};

// A field lies at the end of the one before, rounded up to some power of two: `alignas` may make it any.
template <class Struct, std::size_t I>
constexpr std::size_t offset_after(std::size_t end) {
  const void* field = &boost::pfr::get<I>(overlay<Struct>.whole);
  for (std::size_t alignment = 1;; alignment *= 2)
    if (const std::size_t offset = (end + alignment - 1) / alignment * alignment;
        field == &overlay<Struct>.bytes[offset])
      return offset;
}

template <class Layout>
constexpr auto shared_offsets() {
  return []<class... Fields>(TypeList<Fields...>) {
    std::array<std::size_t, sizeof...(Fields)> offsets{};
    if constexpr (sizeof...(Fields) > 1) {
      std::size_t end = 0;
      [&]<std::size_t... I>(std::index_sequence<I...>) {
        ((offsets[I] = offset_after<Layout, I>(end), end = offsets[I] + sizeof(Fields)), ...);
      }(std::index_sequence_for<Fields...>{});
    }
    return offsets;
  }(shared_fields<Layout>());
}

}  // namespace sweep::detail
