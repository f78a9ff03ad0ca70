// A sequential scan of any rank, axis and segments that shares no code with the library, and the shapes to try it on.
#pragma once

#include "support/support.hpp"

namespace test {

using Shape = std::vector<std::int64_t>;
using Offsets = std::vector<std::int64_t>;

/// The product of the extents from one axis on.
inline std::int64_t size_of(const Shape& shape, int first_axis = 0) {
  return std::accumulate(shape.begin() + first_axis, shape.end(), std::int64_t{1}, std::multiplies{});
}

inline Shape with_extent(Shape shape, int axis, std::int64_t extent) {
  shape[axis] = extent;
  return shape;
}

/// How row-major items are scanned. Lines are numbered in the row-major order of the other axes.
template <class T>
struct Lines {
  Shape shape = {};  // without one, all items form one line
  int axis = 0;
  bool reverse = false;
  bool exclusive = false;
  std::vector<bool> heads = {};  // one for each item
  Offsets offsets = {};
  std::vector<T> init = {};                  // one in all, or one for each line
  std::vector<std::optional<T>> carry = {};  // one for each line
};

template <class T>
struct Scanned {
  std::vector<T> items;
  std::vector<T> totals;  // one for each segment, or for each line that has none
};

template <class T>
using Join = std::type_identity_t<std::function<T(const T&, const T&)>>;

template <class T>
Scanned<T> scan_lines(const std::vector<T>& items, const Join<T>& join, const Lines<T>& how) {
  const Shape shape = how.shape.empty() ? Shape{std::ssize(items)} : how.shape;
  const std::int64_t length = shape[how.axis];
  const std::int64_t stride = size_of(shape, how.axis + 1);
  const std::int64_t lines = size_of(with_extent(shape, how.axis, 1));
  std::vector<T> results(items.size());
  std::vector<std::pair<std::int64_t, T>> placed_totals;

  for (std::int64_t line = 0; line < lines; ++line) {
    const auto place = [&](std::int64_t index, std::int64_t extent) {
      return (line / stride * extent + index) * stride + line % stride;
    };
    Offsets cuts = how.offsets.empty() ? Offsets{0, length} : how.offsets;
    for (std::int64_t i = 1; !how.heads.empty() && i < length; ++i)
      if (how.heads[place(i, length)]) cuts.insert(cuts.end() - 1, i);

    const std::int64_t segments = std::ssize(cuts) - 1;
    for (std::int64_t turn = 0; turn < segments; ++turn) {
      const std::int64_t segment = how.reverse ? segments - 1 - turn : turn;
      std::optional<T> state = turn == 0 && !how.carry.empty() ? how.carry[line] : std::nullopt;
      if (!state && !how.init.empty()) state = how.init[line % how.init.size()];
      std::int64_t at = 0;
      for (std::int64_t step = 0; step < cuts[segment + 1] - cuts[segment]; ++step) {
        at = place(how.reverse ? cuts[segment + 1] - 1 - step : cuts[segment] + step, length);
        const T next = state ? join(*state, items[at]) : items[at];
        results[at] = how.exclusive ? state.value_or(T{}) : next;
        state = next;
      }
      placed_totals.emplace_back(how.heads.empty() ? place(segment, segments) : at, state.value_or(T{}));
    }
  }
  std::ranges::sort(placed_totals, {}, &std::pair<std::int64_t, T>::first);
  return {results, transformed(placed_totals, [](const auto& total) { return total.second; })};
}

template <class T>
std::vector<T> scanned(const std::vector<T>& items, const Join<T>& join, const Lines<T>& how) {
  return scan_lines(items, join, how).items;
}

template <class T>
std::vector<T> reduced(const std::vector<T>& items, const Join<T>& join, const Lines<T>& how) {
  return scan_lines(items, join, how).totals;
}

/// `h = a * h + b` modulo 2^32.
inline std::vector<std::uint32_t> recurred(const std::vector<std::uint32_t>& a, const std::vector<std::uint32_t>& b,
                                           Lines<std::uint32_t> how) {
  std::vector<std::uint32_t> places(b.size());
  std::iota(places.begin(), places.end(), 0);
  if (how.init.empty()) how.init = {0};
  return scanned(places, [&](std::uint32_t h, std::uint32_t i) { return a[i] * h + b[i]; }, how);
}

/// Which keys differ from the one before them along an axis whose items lie `stride` apart.
template <class Key>
std::vector<bool> changes(const std::vector<Key>& keys, std::size_t stride = 1) {
  std::vector<bool> heads(keys.size());
  for (std::size_t i = stride; i < keys.size(); ++i) heads[i] = keys[i] != keys[i - stride];
  return heads;
}

/// Where the items of a strided view lie, in its row-major order.
inline Offsets places_of(const Shape& shape, const Offsets& strides, std::int64_t first = 0) {
  Offsets places{first};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const Offsets outer = std::exchange(places, {});
    for (const std::int64_t place : outer)
      for (std::int64_t i = 0; i < shape[axis]; ++i) places.push_back(place + i * strides[axis]);
  }
  return places;
}

/// The items of such a view. A stride of 0 broadcasts.
template <class T>
std::vector<T> picked(const std::vector<T>& items, const Shape& shape, const Offsets& strides, std::int64_t first = 0) {
  return transformed(places_of(shape, strides, first), [&](std::int64_t place) -> T { return items.at(place); });
}

/// Odd gains forget no state.
inline std::vector<std::uint32_t> random_gains(std::size_t count) {
  return transformed(random_words(count, 2), [](std::uint32_t word) { return word | 1U; });
}

/// One in `mean_length` is set.
inline std::vector<bool> random_heads(std::size_t count, std::int64_t mean_length) {
  return transformed(random_items<int>(count, 1, mean_length, 3), [](int draw) { return draw == 1; });
}

/// Runs of about that length. Equal keys come back in later runs.
inline std::vector<std::uint32_t> random_keys(std::size_t count, std::int64_t mean_length) {
  std::uint32_t runs = 0;
  return transformed(random_heads(count, mean_length), [&](bool head) { return (runs += head ? 1 : 0) % 3; });
}

inline Offsets random_offsets(std::int64_t length, std::size_t segments) {
  Offsets offsets = random_items<std::int64_t>(segments - 1, 0, length, 4);
  offsets.insert(offsets.end(), {0, length});
  std::ranges::sort(offsets);
  return offsets;
}

/// Ways to cut 100,000 items: one segment, long ones, short ones, mostly empty ones, runs of empty ones at the start,
/// in the middle and at the end, and one long segment among single items.
inline std::vector<Offsets> awkward_offsets() {
  constexpr std::int64_t length = 100'000;
  Offsets gaps;
  for (const std::int64_t cut : Offsets{0, 1, 4096, 65'537, length}) gaps.insert(gaps.end(), 20'000, cut);
  Offsets skewed(10'000);
  std::iota(skewed.begin(), skewed.begin() + 5000, 0);
  std::iota(skewed.begin() + 5000, skewed.end(), length - 4999);
  return {{0, length}, random_offsets(length, 7), random_offsets(length, 9001), random_offsets(length, 250'000), gaps,
          skewed};
}

/// Along axis 0: a narrow tile, a wide tile, and a thread for each column. Along axis 1: short rows and long ones.
inline const std::vector<Shape> few_planes{{9001, 7}, {301, 250}, {5, 20'011}};

/// Narrow, wide and odd widths, each of them short and tall.
inline std::vector<Shape> many_planes() {
  std::vector<Shape> shapes{{1, 1}, {1, 70'001}, {3, 70'001}, {33, 4097}, {40, 2048}};
  for (const std::int64_t width : {1, 2, 3, 16, 32, 33, 64, 65, 250, 1000})
    for (const std::int64_t height : Shape{2, 32, 33, 100'000 / width + 1}) shapes.push_back({height, width});
  return shapes;
}

/// Calls `check` with each shape and random words that fill it, up to the first failure.
inline void for_each_shape(const std::vector<Shape>& shapes,
                           const std::function<void(const Shape&, const std::vector<std::uint32_t>&)>& check) {
  for (const Shape& shape : shapes) {
    SCOPED_TRACE("shape " + testing::PrintToString(shape));
    check(shape, random_words(size_of(shape)));
    if (testing::Test::HasFailure()) return;
  }
}

/// An expression that owns the values.
template <std::size_t Rank = 2, class T>
auto shaped(std::vector<T> values, const Shape& shape) {
  return [&]<std::size_t... K>(std::index_sequence<K...>) {
    return sw::from(std::move(values), shape.at(K)...);
  }(std::make_index_sequence<Rank>{});
}

template <class X>
Shape shape_of(const X& x) {
  Shape shape(X::rank);
  for (int axis = 0; axis < X::rank; ++axis) shape[axis] = x.extent(axis);
  return shape;
}

/// Expects an expression to take one pass, and to give these items.
#define EXPECT_IN_ONE_PASS(x, ...)             \
  do {                                         \
    const auto& one_pass = x;                  \
    EXPECT_EQ(passes(one_pass), 1);            \
    EXPECT_SAME(items(one_pass), __VA_ARGS__); \
  } while (false)

template <class Exception>
auto throws_naming(const std::string& one, const std::string& other) {
  return testing::ThrowsMessage<Exception>(testing::AllOf(testing::HasSubstr(one), testing::HasSubstr(other)));
}

}  // namespace test
