// Inputs, and sequential loops that share no code with the library.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <random>
#include <vector>

namespace test {

/// Whole numbers from `low` to `high`, which any element type holds exactly.
template <class T>
std::vector<T> random_items(std::size_t count, std::int64_t low, std::int64_t high, unsigned seed = 1) {
  std::mt19937_64 engine(seed + count);
  std::vector<T> items(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::int64_t number = low + static_cast<std::int64_t>(engine() % static_cast<std::uint64_t>(high - low + 1));
    if constexpr (std::is_arithmetic_v<T>) items[i] = static_cast<T>(number);
    else items[i] = static_cast<float>(number);
  }
  return items;
}

inline std::vector<std::uint32_t> random_words(std::size_t count, unsigned seed = 1) {
  return random_items<std::uint32_t>(count, 0, 0xffffffff, seed);
}

template <class T, class F>
auto transformed(const std::vector<T>& items, F f) {
  std::vector<decltype(f(items[0]))> results;
  results.reserve(items.size());
  for (const T& item : items) results.push_back(f(item));
  return results;
}

template <class T>
std::vector<T> reversed(std::vector<T> items) {
  std::reverse(items.begin(), items.end());  // std::ranges refuses a vector of bools
  return items;
}

template <class T, class Keep>
std::vector<T> kept(std::vector<T> items, Keep keep) {
  std::erase_if(items, [&](const T& item) { return !keep(item); });
  return items;
}

template <class State, class T, class Op>
std::vector<State> inclusive(const std::vector<T>& items, Op op, std::optional<State> state = std::nullopt) {
  std::vector<State> results;
  results.reserve(items.size());
  for (const T& item : items) {
    state = state ? static_cast<State>(op(*state, static_cast<State>(item))) : static_cast<State>(item);
    results.push_back(*state);
  }
  return results;
}

template <class State, class T, class Op>
std::vector<State> exclusive(const std::vector<T>& items, Op op, State first) {
  std::vector<State> results = inclusive<State>(items, op, first);
  results.insert(results.begin(), first);
  results.pop_back();
  return results;
}

/// Composes maps x -> a * x + b modulo 2^16, with a in the high half. It is exact and does not commute, and since a is
/// odd it forgets no item.
inline constexpr auto compose_words = [](auto earlier, auto later) {
  const auto gain = later >> 16 | 1U;
  return ((earlier >> 16 | 1U) * gain) << 16 | ((earlier * gain + later) & 0xffffU);
};

/// Each of these sizes, and its two neighbours.
inline std::vector<std::size_t> around(std::initializer_list<std::size_t> boundaries) {
  std::vector<std::size_t> sizes;
  for (const std::size_t size : boundaries) sizes.insert(sizes.end(), {size - 1, size, size + 1});
  return sizes;
}

/// The boundaries of a thread, a warp, a tile and a node of tiles, for the tiles that the planner picks.
inline const std::vector<std::size_t>& boundary_sizes() {
  static const std::vector<std::size_t> sizes =
      around({1, 4, 8, 32, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768, 65536, 1 << 21});
  return sizes;
}

inline constexpr std::size_t many = 100'003;  // several tiles, and a ragged end

/// Names the first difference, where EXPECT_EQ would print both vectors.
template <class T>
testing::AssertionResult same(const std::vector<T>& got, const std::vector<T>& wanted) {
  if (got.size() != wanted.size()) return testing::AssertionFailure() << got.size() << " items, not " << wanted.size();
  const auto [left, right] = std::mismatch(got.begin(), got.end(), wanted.begin());
  if (left == got.end()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "item " << left - got.begin() << " of " << got.size() << " is "
                                     << testing::PrintToString(static_cast<T>(*left)) << ", not "
                                     << testing::PrintToString(static_cast<T>(*right));
}

#define EXPECT_SAME(...) EXPECT_TRUE(test::same(__VA_ARGS__))
#define ASSERT_SAME(...) ASSERT_TRUE(test::same(__VA_ARGS__))

}  // namespace test
