#include <bit>

#include "support/support.hpp"

namespace test {
namespace {

SWEEP_TEST_ON_EACH_DEVICE(Scatter);

using testing::ElementsAre;
using Word = std::uint32_t;
using Long = std::int64_t;

constexpr auto last_wins = [](auto /*place*/, auto item) { return item; };
constexpr auto wrapping_sum = [](std::uint64_t a, std::uint64_t b) { return a + b; };
constexpr auto wrapping_product = [](std::uint64_t a, std::uint64_t b) { return a * b; };
constexpr auto smaller = [](auto a, auto b) { return std::min(a, b); };
constexpr auto larger = [](auto a, auto b) { return std::max(a, b); };

template <class T, class Op>
std::vector<T> scattered(const std::vector<T>& list, const std::vector<int>& places, std::vector<T> base, Op op) {
  for (std::size_t i = 0; i < list.size(); ++i) base.at(places[i]) = static_cast<T>(op(base[places[i]], list[i]));
  return base;
}

std::vector<int> random_places(std::size_t count, Long extent) { return random_items<int>(count, 0, extent - 1, 3); }

/// Calls `check(reference, op...)` for each way to scatter: with no operator, a built-in one, and one whose order
/// matters.
template <class Check>
void for_each_way(const Check& check) {
  {
    SCOPED_TRACE("the last wins");
    check(last_wins);
  }
  {
    SCOPED_TRACE("plus");
    check(wrapping_sum, sw::plus);
  }
  SCOPED_TRACE("compose_words");
  check(compose_words, compose_words);
}

void check_each_way(const std::vector<int>& places, std::size_t extent) {
  SCOPED_TRACE(std::to_string(places.size()) + " items into " + std::to_string(extent));
  const std::vector<Word> words = random_words(places.size());
  const std::vector<Word> base = random_words(extent, 2);
  for_each_way([&](auto reference, auto... op) {
    EXPECT_SAME(items(sw::from(words) | sw::scatter(sw::from(places), sw::from(base), op...)),
                scattered(words, places, base, reference));
  });
}

TEST_P(Scatter, TheLastWinsOrAnOperatorCombines) {
  const auto x = sw::from(std::vector<Word>{1, 2, 3});
  const auto indices = sw::from({2, 0, 2});
  const auto base = upload(std::vector<Word>{10, 20, 30, 40});
  EXPECT_THAT(items(sw::scatter(x, indices, base)), ElementsAre(2, 20, 3, 40));
  EXPECT_THAT(items(sw::scatter(x, indices, base, sw::plus)), ElementsAre(12, 20, 34, 40));
  EXPECT_THAT(items(base), ElementsAre(10, 20, 30, 40));
}

TEST_P(Scatter, IntoABaseOfAnySize) {
  for (const Long extent : {1, 200, 70'000, 5'000'011}) {
    std::vector<int> places = random_places(many, extent);
    places[7] = static_cast<int>(extent - 1);
    places[8] = 0;
    check_each_way(places, extent);
  }
}

TEST_P(Scatter, AnyNumberOfItems) {
  for (const std::size_t count : around({1, 32, 4096})) check_each_way(random_places(count, 200), 200);
}

TEST_P(Scatter, KeepsOrderUnderHeavyCollisions) {
  check_each_way(std::vector<int>(many, 65'536), 70'000);
  check_each_way(transformed(random_places(1'000'003, 70'000), [](int place) { return place % 50 == 0 ? place : 256; }),
                 70'000);
}

/// About three items for each place, so that a result seldom saturates.
template <class T, class Op, class Reference>
void check_operator(const char* name, Op op, Reference reference) {
  const auto spread = [](Word w) { return static_cast<T>(w * std::uint64_t{0x9e3779b97f4a7c15}); };
  const std::vector<T> list = transformed(random_words(many), spread);
  const std::vector<T> base = transformed(random_words(30'001), spread);
  const std::vector<int> places = random_places(many, std::ssize(base));
  EXPECT_SAME(items(sw::scatter(sw::from(list), sw::from(places), sw::from(base), op)),
              scattered(list, places, base, reference))
      << name << " of " << sizeof(T) << " bytes";
}

template <class T>
void check_each_operator() {
  check_operator<T>("plus", sw::plus, wrapping_sum);
  check_operator<T>("times", sw::times, wrapping_product);
  check_operator<T>("minimum", sw::minimum, smaller);
  check_operator<T>("maximum", sw::maximum, larger);
  check_operator<T>("bit_and", sw::bit_and, std::bit_and{});
  check_operator<T>("bit_or", sw::bit_or, std::bit_or{});
  check_operator<T>("bit_xor", sw::bit_xor, std::bit_xor{});
}

TEST_P(Scatter, EachIntegerOperatorOn8Bits) { check_each_operator<std::int8_t>(); }
TEST_P(Scatter, EachIntegerOperatorOn32Bits) { check_each_operator<std::int32_t>(); }

TEST_P(Scatter, IntegerOperatorsOn16And64Bits) {
  check_operator<std::uint16_t>("maximum", sw::maximum, larger);
  check_operator<std::int64_t>("plus", sw::plus, wrapping_sum);
  check_operator<std::int64_t>("minimum", sw::minimum, smaller);
  check_operator<std::uint64_t>("times", sw::times, wrapping_product);
}

TEST_P(Scatter, FloatSumsRepeatBitForBit) {
  const auto to_fraction = [](Word w) { return 1 / static_cast<float>(1 + w % 1000); };
  const auto to_double = [](float x) { return double{x}; };
  const auto to_bits = [](float x) { return std::bit_cast<Word>(x); };
  const std::vector<float> list = transformed(random_words(many), to_fraction);
  const std::vector<float> base = transformed(random_words(200), to_fraction);
  const std::vector<int> places = random_places(many, 200);
  const auto sums = sw::to_vector(sw::scatter(upload(list), upload(places), upload(base), sw::plus));

  const std::vector<float> first = run(sums);
  EXPECT_THAT(transformed(first, to_double),
              testing::Pointwise(testing::DoubleNear(2e-4), scattered(transformed(list, to_double), places,
                                                                      transformed(base, to_double), std::plus{})));
  for (int repeat = 0; repeat < 20; ++repeat)
    ASSERT_SAME(transformed(sums.sync(), to_bits), transformed(first, to_bits));
}

template <class T>
struct Affine {
  T a, b;
  bool operator==(const Affine&) const = default;
};

TEST_P(Scatter, Structs) {
  const auto compose = [](auto l, auto r) { return Affine{l.a * r.a, l.b * r.a + r.b}; };
  const auto to_map = [](Word w) { return Affine<std::uint64_t>{w | 1, w >> 7}; };
  const auto maps = transformed(random_words(many), to_map);
  const auto base = transformed(random_words(70'000), to_map);
  const std::vector<int> places = random_places(many, 70'000);
  EXPECT_SAME(items(sw::scatter(sw::from(maps), sw::from(places), sw::from(base))),
              scattered(maps, places, base, last_wins));
  EXPECT_SAME(items(sw::scatter(sw::from(maps), sw::from(places), sw::from(base), compose)),
              scattered(maps, places, base, compose));
}

/// Scatters items of shape (5, 37, 67) into a base whose extent along the axis is 11.
template <int Axis, class Reference, class... Op>
void check_axis(Reference reference, Op... op) {
  const std::array<int, 3> from{5, 37, 67};
  std::array<int, 3> to = from;
  to[Axis] = 11;
  const std::vector<Word> words = random_words(std::size_t{5} * 37 * 67);
  const std::vector<Word> base = random_words(words.size() / from[Axis] * 11, 2);
  const std::vector<int> indices = random_places(words.size(), 11);

  std::vector<int> places(words.size());
  for (int i = 0; i < std::ssize(words); ++i) {
    std::array place{i / 67 / 37, i / 67 % 37, i % 67};
    place[Axis] = indices[i];
    places[i] = (place[0] * to[1] + place[1]) * to[2] + place[2];
  }
  const auto result = sw::scatter(sw::from(words, 5, 37, 67), sw::from(indices, 5, 37, 67),
                                  sw::from(base, to[0], to[1], to[2]), op..., sw::axis<Axis>);
  EXPECT_EQ(result.extent(Axis), 11);
  EXPECT_SAME(items(result), scattered(words, places, base, reference)) << "along axis " << Axis;
}

TEST_P(Scatter, AlongEachAxis) {
  check_axis<0>(wrapping_sum, sw::plus);
  check_axis<1>(compose_words, compose_words);
  check_axis<2>(last_wins);
}

TEST_P(Scatter, IndicesBroadcastOrCountAllItems) {
  const auto x = sw::from({1, 2, 3, 4, 5, 6}, 3, 2);
  EXPECT_THAT(items(sw::scatter(x, sw::from({1, 0, 1}, 3, 1), sw::full(10, 2, 2), sw::plus, sw::axis<0>)),
              ElementsAre(13, 14, 16, 18));
  EXPECT_THAT(items(sw::scatter(x, sw::from({2, 0}, 1, 2), sw::full(0, 3, 3))), ElementsAre(2, 0, 1, 4, 0, 3, 6, 0, 5));
  EXPECT_THAT(items(sw::scatter(x, sw::from({3, 0, 3, 1, 0, 3}, 3, 2), sw::full(0, 2, 2), sw::plus, sw::axis<sw::all>)),
              ElementsAre(7, 4, 0, 10));
}

TEST_P(Scatter, OfAFilterTakesOnlyWhatItKeeps) {
  const std::vector<Word> words = random_words(many);
  const std::vector<Word> base = random_words(200, 2);
  const auto x = sw::from(words);
  for (const Word limit : {0U, 200U}) {
    const std::vector<Word> list = kept(words, [&](Word w) { return w % 1000 < limit; });
    const std::vector<int> places = transformed(list, [](Word w) { return static_cast<int>(w % 1000); });
    const auto small = sw::filter(x, x % 1000 < limit);
    for_each_way([&](auto reference, auto... op) {
      EXPECT_SAME(items(sw::scatter(small, small % 1000, sw::from(base), op...)),
                  scattered(list, places, base, reference));
    });
  }
}

TEST_P(Scatter, OnePlainValueGoesToEveryIndex) {
  const std::vector<int> places = random_places(many, 70'000);
  for_each_way([&](auto reference, auto... op) {
    EXPECT_SAME(items(sw::scatter(0x30001, sw::from(places), sw::full(Word{5}, 70'000), op...)),
                scattered(std::vector<Word>(many, 0x30001), places, std::vector<Word>(70'000, 5), reference));
  });
}

TEST_P(Scatter, FeedsLaterStages) {
  const std::vector<int> places = random_places(many, 200);
  const auto histogram = sw::scatter(1, sw::from(places), sw::full(0, 200), sw::plus);
  const std::vector<int> counts = scattered(std::vector(many, 1), places, std::vector(200, 0), std::plus{});
  EXPECT_SAME(items(sw::scan(histogram, sw::plus)), inclusive<Long>(counts, std::plus{}));
}

TEST_P(Scatter, IntoItsBaseWhichMayBeItsItemsToo) {
  const std::vector<Word> words = random_words(many);
  const std::vector<Word> base = random_words(many, 2);
  const std::vector<int> places = random_places(many, many);
  for_each_way([&](auto reference, auto... op) {
    const sw::Array<Word> target = upload(base);
    EXPECT_EQ(run(sw::into(target, sw::scatter(sw::from(words), sw::from(places), target, op...))), many);
    EXPECT_SAME(items(target), scattered(words, places, base, reference));

    const sw::Array<Word> x = upload(words);
    run(sw::into(x, sw::scatter(x, sw::from(places), x, op...)));
    EXPECT_SAME(items(x), scattered(words, places, words, reference));
  });
}

TEST_P(Scatter, AnIndexOutOfRangeIsNamedAndLeavesTheBaseAlone) {
  const std::vector<Word> words = random_words(many);
  const std::vector<Word> base = random_words(200, 2);
  for_each_way([&](auto reference, auto... op) {
    std::vector<int> places = random_places(many, 200);
    const sw::Array<Word> target = upload(base);
    const auto in_place = sw::into(target, sw::scatter(sw::from(words), sw::from(places), target, op...));
    for (const int index : {200, -1}) {
      places[54'321] = index;
      EXPECT_THAT([&] { run(in_place); },
                  throws<sw::DataError>("item 54321: index " + std::to_string(index) + " is outside an extent of 200"));
      EXPECT_SAME(items(target), base);
    }
    places[54'321] = 0;
    run(in_place);
    EXPECT_SAME(items(target), scattered(words, places, base, reference));
  });
}

TEST_P(Scatter, AnIndexCannotReachIntoTheNextRow) {
  EXPECT_THAT([] { items(sw::scatter(1, sw::from({0, 3, 1, 2}, 2, 2), sw::full(0, 2, 3), sw::plus)); },
              throws<sw::DataError>("item 1: index 3 is outside an extent of 3"));
}

TEST_P(Scatter, NeedsShapesThatMatchAndABaseOfKnownLength) {
  const auto x = sw::iota(3);
  const auto mismatched = [&] { items(sw::scatter(x, sw::iota(2), x)); };
  EXPECT_THAT(mismatched, throws<sw::ShapeError>("(3)"));
  EXPECT_THAT(mismatched, throws<sw::ShapeError>("(2)"));
  EXPECT_THAT([&] { items(sw::scatter(x, x, sw::filter(x, x >= 0))); }, throws<sw::ShapeError>("count"));
}

TEST_P(Scatter, AnEmptyBaseTakesOnlyEmptyIndices) {
  check_each_way({}, 0);
  for_each_way([](auto /*reference*/, auto... op) {
    const auto one_item = [&] { items(sw::scatter(sw::from({7U}), sw::from({0}), sw::allocate<Word>(0), op...)); };
    EXPECT_THAT(one_item, throws<sw::DataError>("item 0: index 0 is outside an extent of 0"));
  });
}

TEST_P(Scatter, TheLastWinsWhereALengthDependsOnTheData) {
  const auto x = sw::from({1, 2, 3, 4});
  const auto base = sw::full(0, 4);
  EXPECT_THAT(items(sw::scatter(sw::filter(x, x > 1), sw::from({2}), base)), testing::ElementsAre(0, 0, 4, 0));
  EXPECT_THAT(items(sw::scatter(sw::filter(x, x > 9), sw::from({2}), base)), testing::ElementsAre(0, 0, 0, 0));
  EXPECT_THAT([&] { items(sw::scatter(x, sw::filter(x, x < 3), base)); }, throws<sw::ShapeError>("(4) and (2)"));
  EXPECT_THAT([&] { items(sw::scatter(sw::filter(x, x > 0), sw::from({0, 1}), base)); },
              throws<sw::ShapeError>("(2) and (4)"));
}

TEST_P(Scatter, KeepsItsOrderAfterAReverseScan) {
  const auto remaining = sw::scan(sw::full(1, many), sw::plus, sw::reverse);
  EXPECT_THAT(items(sw::scatter(remaining, sw::full(0, many), sw::full(std::int64_t{0}, 1))), testing::ElementsAre(1));
}

}  // namespace
}  // namespace test
