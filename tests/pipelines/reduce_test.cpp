// One item for each line or segment: reduce, and offsets, count and last beside it.
#include "support/lines.hpp"

namespace test {
namespace {

SWEEP_TEST_ON_EACH_DEVICE(Reduce);

using testing::ElementsAre;
using testing::IsEmpty;
using Word = std::uint32_t;
using Words = std::vector<Word>;

template <class X>
auto value_of(const X& x) {
  return run(sw::to_value(x));
}

TEST_P(Reduce, GivesPublishedResults) {
  EXPECT_THAT(items(sw::reduce(sw::from({9, 8, 7, 6, 5, 4, 3}), sw::plus, sw::by_key(sw::from({1, 3, 3, 3, 2, 2, 1})))),
              ElementsAre(9, 21, 9, 3));
}

TEST_P(Reduce, KeepsTheOrderOfOperands) {
  for (const std::size_t size : around({2, 2048, 65'536, 1 << 21})) {
    const Words words = random_words(size);
    ASSERT_EQ(value_of(sw::from(words) | sw::reduce(compose_words)), reduced(words, compose_words, {})[0]);
  }
  const Words words = random_words(many);
  const auto backwards = sw::reduce(sw::from(words), compose_words, sw::reverse, sw::init(7));
  EXPECT_EQ(run(sw::to_value(backwards, sw::tile<32, 2>)),
            reduced(words, compose_words, {.reverse = true, .init = {7}})[0]);
}

TEST_P(Reduce, WidensUnlessAnAccumulatorIsNamed) {
  const auto ones = sw::from(std::vector<std::uint8_t>(260, 1));
  EXPECT_EQ(value_of(sw::zip(sw::reduce(ones, sw::plus), sw::reduce<std::uint8_t>(ones, sw::plus))),
            std::tuple(260, 4));
}

TEST_P(Reduce, OfAllAxesHasRankZero) {
  for_each_shape({{41, 257, 7}}, [](const Shape& shape, const Words& words) {
    EXPECT_EQ(value_of(sw::reduce(shaped<3>(words, shape), compose_words, sw::axis<sw::all>)),
              reduced(words, compose_words, {})[0]);
  });
}

template <int Rank, int Axis>
void check_axis(const Shape& shape, const Words& words) {
  const auto totals = sw::reduce(shaped<Rank>(words, shape), compose_words, sw::axis<Axis>);
  EXPECT_EQ(shape_of(totals), with_extent(shape, Axis, 1));
  EXPECT_IN_ONE_PASS(totals, reduced(words, compose_words, {.shape = shape, .axis = Axis}));
}

TEST_P(Reduce, OfEachRow) { for_each_shape(few_planes, check_axis<2, 1>); }

TEST_P(Reduce, OfEachColumn) {
  for_each_shape(few_planes, check_axis<2, 0>);
  for_each_shape({{40, 262'144}}, check_axis<2, 0>);
  for_each_shape({{3, 301, 70}, {700, 5, 20}}, check_axis<3, 1>);
}

template <int Axis>
void check_reverse(const Shape& shape, const Words& words) {
  const Words firsts = random_words(shape[1 - Axis], 2);
  const auto totals = sw::reduce(shaped(words, shape), compose_words, sw::axis<Axis>, sw::reverse,
                                 sw::init(shaped(firsts, with_extent(shape, Axis, 1))));
  EXPECT_SAME(run(sw::to_vector(totals, sw::tile<64, 4>)),
              reduced(words, compose_words, {.shape = shape, .axis = Axis, .reverse = true, .init = firsts}));
}

TEST_P(Reduce, InReverseFromAnInitForEachLine) {
  for_each_shape(few_planes, check_reverse<0>);
  for_each_shape(few_planes, check_reverse<1>);
}

TEST_P(Reduce, SharesAPassWithMapsOfItsResult) {
  const auto x = sw::from({1.F, 2.F, 6.F, 4.F, 5.F, 9.F}, 2, 3);
  EXPECT_IN_ONE_PASS(sw::reduce(x * 2, sw::plus) / 3, std::vector{6.F, 12.F});
  EXPECT_IN_ONE_PASS(sw::reduce(x, sw::maximum, sw::axis<0>) - sw::reduce(x, sw::minimum, sw::axis<0>),
                     std::vector{3.F, 3.F, 3.F});
}

TEST_P(Reduce, FeedsTheSameExpression) {
  const std::vector<double> values = random_items<double>(many, 1, 9);
  const double total = std::accumulate(values.begin(), values.end(), 0.0);
  const auto x = sw::from(values);
  const auto shares = x / sw::reduce(x, sw::plus);
  EXPECT_EQ(passes(shares), 2);
  EXPECT_SAME(items(shares), transformed(values, [&](double v) { return v / total; }));
}

TEST_P(Reduce, BroadcastsBackAlongItsAxis) {
  for_each_shape({{301, 250}}, [](const Shape& shape, const Words& words) {
    const auto x = shaped(words, shape);
    const Words rows = picked(reduced(words, compose_words, {.shape = shape, .axis = 1}), shape, {1, 0});
    const Words columns = picked(reduced(words, compose_words, {.shape = shape, .axis = 0}), shape, {0, 1});
    Words wanted = words;
    for (std::size_t i = 0; i < wanted.size(); ++i) wanted[i] += rows[i] ^ columns[i];
    EXPECT_SAME(items(x + (sw::reduce(x, compose_words) ^ sw::reduce(x, compose_words, sw::axis<0>))), wanted);
  });
}

TEST_P(Reduce, FeedsAScanAnInitOrAnotherReduction) {
  const auto x = sw::from({1, 2, 3, 4, 5, 6}, 2, 3);
  const auto rows = sw::reduce(x, sw::plus);
  EXPECT_THAT(items(sw::scan(rows, sw::plus, sw::axis<0>)), ElementsAre(6, 21));
  EXPECT_THAT(items(sw::scan(-x, sw::plus, sw::init(rows))), ElementsAre(5, 3, 0, 11, 6, 0));
  EXPECT_THAT(items(sw::reduce(rows, sw::times, sw::axis<0>)), ElementsAre(90));
}

TEST_P(Reduce, OfNothingIsInitOrTheIdentity) {
  const auto none = sw::allocate<float>(0);
  const float sum = value_of(sw::reduce(none, sw::plus));
  EXPECT_TRUE(sum == 0 && !std::signbit(sum)) << sum;
  EXPECT_EQ(value_of(sw::reduce(none, sw::maximum)), -std::numeric_limits<float>::infinity());
  EXPECT_EQ(value_of(sw::reduce(none, sw::times, sw::init(3))), 3);

  const auto flat = sw::allocate<float>(2, 0);
  EXPECT_THAT(items(sw::reduce(flat, sw::times)), ElementsAre(1, 1));
  EXPECT_THAT(items(sw::reduce(flat, sw::plus, sw::init(sw::from({4.F, 5.F}, 2, 1)))), ElementsAre(4, 5));
  EXPECT_THAT(shape_of(run(sw::to_array(sw::reduce(flat, sw::plus, sw::axis<0>)))), ElementsAre(1, 0));
  EXPECT_THAT(items(sw::reduce(none, sw::plus, sw::by_key(none))), IsEmpty());
  EXPECT_THAT(items(sw::reduce(none, sw::times, sw::by_offsets(sw::from({0, 0, 0})))), ElementsAre(1, 1));
  EXPECT_THAT(items(sw::reduce(none, sw::times, sw::by_offsets(sw::from({0})))), IsEmpty());
}

TEST_P(Reduce, OfAFilterThatMayKeepNothing) {
  const auto index = sw::iota(many);
  for (const std::int64_t limit : Offsets{0, 1, 5000, many}) {
    const auto below = sw::filter(index, index < limit);
    const auto [sum, most, count] =
        value_of(sw::zip(sw::reduce(below, sw::plus), sw::reduce(below, sw::maximum, sw::init(-1)), sw::count(below)));
    EXPECT_EQ(sum, limit * (limit - 1) / 2);
    EXPECT_EQ(most, limit - 1);
    EXPECT_EQ(count, limit);
  }
}

TEST_P(Reduce, OfNothingWithNoFirstValueIsAnError) {
  const auto x = sw::from(Words{1, 2, 3});
  EXPECT_THROW(value_of(sw::reduce(x.slice(0, 0), compose_words)), sw::ShapeError);
  EXPECT_THROW(value_of(sw::reduce(sw::filter(x, x > 3U), compose_words)), sw::ShapeError);
  EXPECT_THROW(items(sw::reduce(sw::allocate<Word>(2, 0), compose_words)), sw::ShapeError);
}

TEST_P(Reduce, ByKeySharesAPassWithTheUniqueKeys) {
  const Words words = random_words(many);
  for (const int mean_length : {1, 3, 100, 30'000}) {
    const Words keys = random_keys(many, mean_length);
    const auto k = sw::from(keys);
    const auto groups = sw::zip(sw::unique(k), sw::reduce(sw::from(words), compose_words, sw::by_key(k)));
    const auto [names, totals] = items(groups);
    EXPECT_EQ(passes(groups), 1);
    EXPECT_SAME(names, reduced(keys, [](Word first, Word) { return first; }, {.heads = changes(keys)}));
    EXPECT_SAME(totals, reduced(words, compose_words, {.heads = changes(keys)}));
  }
}

TEST_P(Reduce, ByFlagsInReverseKeepsTheOrderOfSegments) {
  const Words words = random_words(many);
  const std::vector<bool> heads = random_heads(many, 100);
  EXPECT_SAME(
      items(sw::reduce(sw::from(words), compose_words, sw::by_flags(sw::from(heads)), sw::reverse, sw::init(7))),
      reduced(words, compose_words, {.reverse = true, .heads = heads, .init = {7}}));
}

TEST_P(Reduce, ByKeyAfterAFilterFeedsLaterStages) {
  const auto index = sw::iota(12);
  const auto odd = sw::filter(index, index % 2 == 1);
  const auto totals = sw::reduce(odd, sw::plus, sw::by_key(odd / 5));
  EXPECT_THAT(items(sw::scan(totals, sw::plus)), ElementsAre(4, 25, 36));
  EXPECT_THAT([&] { static_cast<void>(totals.size()); }, throws<sw::ShapeError>("count"));
}

TEST_P(Reduce, ByKeyAlongAnAxisIsInTheOrderOfTheSegmentsEnds) {
  for_each_shape({{301, 250}}, [](const Shape& shape, const Words& words) {
    const Words keys = transformed(words, [](Word w) { return w % 40 / 39; });
    const auto x = shaped(words, shape);
    const auto segments = sw::by_key(shaped(keys, shape));
    EXPECT_SAME(items(sw::reduce(x, compose_words, segments)),
                reduced(words, compose_words, {.shape = shape, .axis = 1, .heads = changes(keys)}));
    EXPECT_SAME(items(sw::reduce(x, compose_words, segments, sw::axis<0>)),
                reduced(words, compose_words, {.shape = shape, .axis = 0, .heads = changes(keys, shape[1])}));
  });
}

TEST_P(Reduce, ByOffsetsGivesAnItemForEachSegmentEvenIfEmpty) {
  for (const Offsets& offsets : awkward_offsets()) {
    SCOPED_TRACE(testing::Message() << offsets.size() << " offsets");
    const Words words = random_words(offsets.back());
    const auto segments = sw::by_offsets(sw::from(offsets));
    const auto totals = sw::reduce(sw::from(words), compose_words, segments, sw::init(7));
    EXPECT_EQ(totals.size(), std::ssize(offsets) - 1);
    EXPECT_SAME(items(totals), reduced(words, compose_words, {.offsets = offsets, .init = {7}}));
    EXPECT_SAME(items(sw::reduce(sw::from(words), compose_words, segments, sw::init(7), sw::reverse, sw::carry(9))),
                reduced(words, compose_words, {.reverse = true, .offsets = offsets, .init = {7}, .carry = {9}}));
  }
}

TEST_P(Reduce, OfAnEmptySegmentIsPositiveZero) {
  const auto sums = items(sw::reduce(sw::from({-1.F, -2.F}), sw::plus, sw::by_offsets(sw::from({0, 0, 2}))));
  ASSERT_THAT(sums, ElementsAre(0, -3));
  EXPECT_FALSE(std::signbit(sums[0]));
}

TEST_P(Reduce, ByOffsetsKeepsTheOtherAxes) {
  for_each_shape({{301, 250}}, [](const Shape& shape, const Words& words) {
    const auto x = shaped(words, shape);
    const Offsets down = random_offsets(shape[0], 100);
    const Offsets across = random_offsets(shape[1], 100);
    const auto bands = sw::reduce(x, compose_words, sw::by_offsets(sw::from(down)), sw::axis<0>, sw::init(7));
    const auto strips = sw::reduce(x, compose_words, sw::by_offsets(sw::from(across)), sw::reverse, sw::init(7));
    EXPECT_THAT(shape_of(bands), ElementsAre(100, 250));
    EXPECT_THAT(shape_of(strips), ElementsAre(301, 100));
    EXPECT_SAME(items(bands), reduced(words, compose_words, {.shape = shape, .offsets = down, .init = {7}}));
    EXPECT_SAME(items(strips), reduced(words, compose_words,
                                       {.shape = shape, .axis = 1, .reverse = true, .offsets = across, .init = {7}}));
  });
}

TEST_P(Reduce, OffsetsAreOneMoreThanTheLengths) {
  for (const std::size_t size : around({1, 2048, 65'536})) {
    const std::vector<std::uint8_t> lengths = random_items<std::uint8_t>(size, 0, 255);
    Offsets wanted = inclusive<std::int64_t>(lengths, std::plus{});
    wanted.insert(wanted.begin(), 0);
    ASSERT_SAME(items(sw::from(lengths) | sw::offsets()), wanted);
  }
}

TEST_P(Reduce, OffsetsTakeAScansOptions) {
  const auto lengths = sw::from({1, 2, 3, 4, 5, 6}, 2, 3);
  const sw::Expression<int, 2> down = sw::offsets<int>(lengths, sw::axis<0>);
  EXPECT_THAT(shape_of(down), ElementsAre(3, 3));
  EXPECT_THAT(items(down), ElementsAre(0, 0, 0, 1, 2, 3, 5, 7, 9));
  EXPECT_THAT(items(sw::offsets(lengths, sw::init(10))), ElementsAre(10, 11, 13, 16, 10, 14, 19, 25));
  EXPECT_THAT(items(sw::offsets(lengths, sw::axis<sw::all>, sw::reverse)), ElementsAre(21, 20, 18, 15, 11, 6, 0));
}

TEST_P(Reduce, OffsetsOfAFilterEndAtItsOwnLength) {
  const auto lengths = sw::from({3, 9, 0, 2, 9});
  EXPECT_THAT(items(sw::offsets(sw::filter(lengths, lengths < 9))), ElementsAre(0, 3, 3, 5));
  EXPECT_THAT(items(sw::offsets(sw::filter(lengths, lengths < 0))), ElementsAre(0));
}

TEST_P(Reduce, CountStaysOnTheDevice) {
  const auto x = sw::from({1.F, -5.F, 2.F, 6.F});
  const auto positive = sw::filter(x, x > 0);
  EXPECT_EQ(value_of(sw::reduce(positive, sw::plus) / sw::count(positive)), 3);
  EXPECT_THAT(items(x * (positive | sw::count())), ElementsAre(3, -15, 6, 18));
  EXPECT_EQ(value_of(sw::count(sw::zip(positive, x))), 3);
  EXPECT_EQ(value_of(sw::count(sw::full(1, 1 << 20, 1 << 20))), std::int64_t{1} << 40);
  EXPECT_EQ(value_of(sw::count(sw::allocate<int>(3, 0))), 0);
}

TEST_P(Reduce, LastOfAPlaneIsItsLastCorner) {
  for_each_shape({{301, 250}}, [](const Shape& shape, const Words& words) {
    const auto x = shaped(words, shape);
    EXPECT_EQ(value_of(sw::last(sw::transpose(x).slice(0, 2))), words[words.size() - shape[1] + 1]);
    EXPECT_EQ(value_of(sw::last(sw::scan(x, compose_words))),
              scanned(words, compose_words, {.shape = shape, .axis = 1}).back());
    EXPECT_EQ(value_of(sw::last(sw::scan(x, compose_words, sw::axis<0>))),
              scanned(words, compose_words, {.shape = shape, .axis = 0}).back());
  });
  EXPECT_THAT([] { sw::last(sw::allocate<int>(3, 0)); }, throws<sw::ShapeError>("empty"));
}

TEST_P(Reduce, ACountHidesNoMismatchOfLengths) {
  const auto x = sw::from({1, 2, 3, 4});
  EXPECT_THAT([&] { items(sw::count(sw::filter(x, x > 1) + sw::filter(x, x > 3))); },
              throws<sw::ShapeError>("(3) and (1)"));
}

}  // namespace
}  // namespace test
