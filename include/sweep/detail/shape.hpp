#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <span>
#include <string>

namespace sweep {
inline constexpr int max_rank = 8;
}

namespace sweep::detail {

using Strides = std::array<std::int64_t, max_rank>;  // in items

template <int Rank>
void require_rank() {
  static_assert(Rank <= max_rank, "sweep: a rank is at most 8; merge neighbouring axes");
}

/// Extents of any rank, none negative, whose product fits in 63 bits.
class Shape {
 public:
  Shape() = default;
  explicit Shape(std::span<const std::int64_t> extents);

  template <std::integral... Extents>
  static Shape of(Extents... extents) {
    require_rank<sizeof...(Extents)>();
    return Shape(std::array<std::int64_t, sizeof...(Extents)>{static_cast<std::int64_t>(extents)...});
  }

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] std::int64_t extent(int axis) const;
  [[nodiscard]] const std::array<std::int64_t, max_rank>& extents() const { return extents_; }
  [[nodiscard]] Strides row_major_strides() const;
  [[nodiscard]] std::string to_string() const;  // "(3, 4)"

  [[nodiscard]] Shape with_extent(int axis, std::int64_t extent) const;

  /// A shape of the same size. One of the extents may be -1, which stands for the rest.
  [[nodiscard]] Shape reshaped(std::span<const std::int64_t> extents) const;

  /// The shape of rows `first` to `first + count`. Throws if they are not all there.
  [[nodiscard]] Shape sliced(std::int64_t first, std::int64_t count) const;

  bool operator==(const Shape&) const = default;

 private:
  int rank_ = 0;
  std::int64_t size_ = 1;
  std::array<std::int64_t, max_rank> extents_{};
};

}  // namespace sweep::detail
