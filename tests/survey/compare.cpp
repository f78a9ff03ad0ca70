#include "compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>
#include <stdexcept>
#include <sweep/items/cast.hpp>

namespace survey {
namespace {

namespace sw = sweep;

using Bytes = std::span<const std::uint8_t>;

// An overflow counts as the largest finite value, since rounding decides between the two.
template <sw::Element T>
std::vector<double> numbers_in(Bytes bytes, double largest) {
  std::vector<double> numbers(bytes.size() / sizeof(T));
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    T item{};
    std::memcpy(static_cast<void*>(&item), &bytes[i * sizeof(T)], sizeof(T));
    numbers[i] = std::clamp(sw::cast<double>(item), -largest, largest);
  }
  return numbers;
}

template <sw::Element T>
std::string float_difference(Bytes found_bytes, Bytes wanted_bytes, double tolerance, double largest) {
  const std::vector found = numbers_in<T>(found_bytes, largest);
  const std::vector wanted = numbers_in<T>(wanted_bytes, largest);
  double scale = 1;
  for (const double number : wanted) scale = std::max(scale, std::abs(number));
  const auto [ours, theirs] =
      std::ranges::mismatch(found, wanted, [&](double a, double b) { return std::abs(a - b) <= tolerance * scale; });
  if (ours == found.end()) return "";
  return fmt::format("item {} is {}, and {} on the host", ours - found.begin(), *ours, *theirs);
}

std::string difference(Type type, Bytes found, Bytes wanted) {
  const std::int64_t width = facts_of(type).bytes;
  if (found.size() != wanted.size())
    return fmt::format("it has {} items, and {} on the host", std::ssize(found) / width, std::ssize(wanted) / width);
  if (type == Type::f16) return float_difference<sw::half>(found, wanted, 2e-3, 65504);
  if (type == Type::f32) return float_difference<float>(found, wanted, 1e-3, std::numeric_limits<float>::max());
  if (type == Type::f64) return float_difference<double>(found, wanted, 1e-10, std::numeric_limits<double>::max());
  const auto place = std::ranges::mismatch(found, wanted).in1;
  return place == found.end() ? "" : fmt::format("item {} differs from the host's", (place - found.begin()) / width);
}

}  // namespace

void require_same(Type type, const Outputs& found, const Outputs& wanted) {
  for (std::size_t i = 0; i < wanted.size(); ++i)
    if (const std::string text = difference(type, found[i], wanted[i]); !text.empty())
      throw std::runtime_error(fmt::format("output {}: {}", i, text));
}

}  // namespace survey
