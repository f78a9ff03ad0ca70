// A box blur through a summed-area table, which gives any window's sum from its four corners.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <sweep/sweep.hpp>

namespace examples {

namespace sw = sweep;

/// The table may wrap around: a window's sum is still exact if it fits in a Sum.
template <std::unsigned_integral Sum, class Pixel>
sw::Expression<Pixel, 2> box_blur_in(const sw::Expression<Pixel, 2>& image, std::int64_t radius) {
  const auto table = image | sw::scan<Sum>(sw::plus) | sw::scan<Sum>(sw::plus, sw::axis<0>);
  const auto sum_to = [&](const auto& y, const auto& x) {
    return sw::where(y < 0 || x < 0, Sum{0}, sw::at(table, y, x));
  };

  const auto height = image.extent(0), width = image.extent(1);
  const auto row = sw::iota(height) | sw::reshape(height, 1);
  const auto column = sw::iota(width) | sw::reshape(1, width);
  const auto above = sw::max(row - radius, 0) - 1, bottom = sw::min(row + radius, height - 1);
  const auto before = sw::max(column - radius, 0) - 1, right = sw::min(column + radius, width - 1);

  const auto sum = sum_to(bottom, right) - sum_to(above, right) - sum_to(bottom, before) + sum_to(above, before);
  const auto area = sw::cast<Sum>((bottom - above) * (right - before));
  return sw::cast<Pixel>((sum + area / sw::c<2>) / area);
}

/// The rounded mean of the pixels that are within `radius` rows and columns of each.
template <std::unsigned_integral Pixel>
  requires(sizeof(Pixel) <= 2)
sw::Expression<Pixel, 2> box_blur(const sw::Expression<Pixel, 2>& image, int radius) {
  const std::int64_t side = 2 * std::int64_t{radius} + 1;
  const std::int64_t area = std::min(side, image.extent(0)) * std::min(side, image.extent(1));
  const bool fits_32_bits = area <= std::int64_t{1} << (32 - std::numeric_limits<Pixel>::digits);
  return fits_32_bits ? box_blur_in<std::uint32_t>(image, radius) : box_blur_in<std::uint64_t>(image, radius);
}

}  // namespace examples
