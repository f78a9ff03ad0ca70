#pragma once

#include <cstdint>
#include <optional>

namespace sweep {

/// A grid, a block or a cluster. The numbers are 64-bit and signed, so that a wrong one is seen and not cut to fit.
struct Extents {
  std::int64_t x = 1;
  std::int64_t y = 1;
  std::int64_t z = 1;

  constexpr std::int64_t& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  constexpr std::int64_t operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }

  /// Empty if it overflows.
  [[nodiscard]] constexpr std::optional<std::int64_t> checked_product() const {
    std::int64_t result = 0;
    if (__builtin_mul_overflow(x, y, &result) || __builtin_mul_overflow(result, z, &result)) return std::nullopt;
    return result;
  }

  [[nodiscard]] constexpr std::int64_t product() const { return x * y * z; }

  constexpr bool operator==(const Extents&) const = default;
};

}  // namespace sweep
