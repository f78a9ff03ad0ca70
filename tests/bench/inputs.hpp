// The workloads' inputs. Every run sees the same data.
#pragma once

#include <algorithm>
#include <cmath>
#include <sweep/sweep.hpp>
#include <vector>

namespace bench {

namespace sw = sweep;

/// The number of items in most workloads.
inline constexpr std::int64_t large = 1 << 28;

/// `index` is a plain or a traced integer.
auto noise_at(const auto& index, std::uint64_t seed) {
  const auto z = (index + seed * 0x1234567fULL) * 0x9e3779b97f4a7c15ULL;
  const auto mixed = (z ^ (z >> 31)) * 0xd6e8feb86659fd93ULL;
  return sw::cast<std::uint32_t>((mixed ^ (mixed >> 29)) >> 16);
}

inline sw::Expression<std::uint32_t> noise(std::int64_t size, std::uint64_t seed) {
  return sw::iota(size) | sw::map([seed](auto i) { return noise_at(i, seed); });
}

/// From 32 random bits to a float in [0, 1).
auto fraction_of(const auto& bits) { return (bits >> 8) * 0x1p-24F; }

inline auto uniform(std::int64_t size, std::uint64_t seed) { return fraction_of(noise(size, seed)); }

template <class T>
auto stored(const auto& x) {
  return sw::to_array(sw::cast<T>(x)).sync();
}

inline sw::Array<float> centred(std::int64_t size) { return stored<float>(uniform(size, 1) - 0.5); }

template <class T>
sw::Array<T> steps(std::int64_t size) {
  return stored<T>(sw::cast<int>(noise(size, 1) % 7) - 3);
}

/// One byte in 8 is a comma, one in 64 a quote, and the rest are letters.
inline sw::Array<std::uint8_t> csv_text(std::int64_t size) {
  const auto draw = noise(size, 9) & 63;
  return stored<std::uint8_t>(sw::where(draw < 8, ',', sw::where(draw == 8, '"', 'a' + draw % 26)));
}

inline constexpr int mean_run = 100;

/// Rising keys, in runs of about `mean_run`.
inline sw::Array<int> run_keys(std::int64_t size) {
  return stored<int>(sw::scan<int>(noise(size, 3) % mean_run == 0, sw::plus));
}

inline sw::Array<int> sequential_indices(std::int64_t size) { return stored<int>(sw::iota(size)); }

inline sw::Array<int> random_indices(std::int64_t size, std::int64_t places) {
  return stored<int>(noise(size, 4) % places);
}

/// Each index once. `size` is a power of two, so that each step of the hash can be undone.
inline sw::Array<int> shuffled_indices(std::int64_t size) {
  const auto mix = [size](const auto& i) { return (i ^ (i >> 13)) * 0x2c1b3c6d & (size - 1); };
  return stored<int>(mix(mix(mix(sw::iota(size)))));
}

/// The lengths of segments.
struct Lengths {
  std::int64_t (*of)(std::int64_t segment);
  double mean;  // over `large` items
};

/// From 0 to 128.
inline constexpr Lengths short_lengths{[](std::int64_t segment) -> std::int64_t { return noise_at(segment, 5) % 129; },
                                       64};

inline std::int64_t pareto_length(std::int64_t segment) {
  const double draw = fraction_of(noise_at(segment, 5)) + 0x1p-24;
  return static_cast<std::int64_t>(std::min(8 / std::pow(draw, 1 / 1.1), 0x1p24));
}

/// From 8 to 2^24.
inline constexpr Lengths skewed_lengths{pareto_length, 71.5};

/// The last segment is cut short at `size`.
inline sw::Array<int> ragged_offsets(std::int64_t size, Lengths lengths) {
  std::vector<int> offsets{0};
  for (std::int64_t segment = 0; offsets.back() < size; ++segment)
    offsets.push_back(static_cast<int>(std::min(size, offsets.back() + lengths.of(segment))));
  return sw::to_array(sw::from(offsets)).sync();
}

}  // namespace bench
