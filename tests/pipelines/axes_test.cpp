// Scans and recurrences along each axis of each rank.
#include <bit>

#include "support/lines.hpp"

namespace test {
namespace {

SWEEP_TEST_ON_EACH_DEVICE(Axes);

using testing::ElementsAre;
using testing::IsEmpty;
using Word = std::uint32_t;
using Words = std::vector<Word>;

TEST_P(Axes, GivePublishedResults) {
  const auto x = sw::from({1, 2, 3, 4, 5, 6}, 2, 3);
  EXPECT_THAT(items(sw::scan(x, sw::plus, sw::axis<0>)), ElementsAre(1, 2, 3, 5, 7, 9));
  EXPECT_THAT(items(sw::scan(x, sw::plus, sw::axis<1>)), ElementsAre(1, 3, 6, 4, 9, 15));
}

TEST_P(Axes, CountFromEitherEndAndDefaultToTheLast) {
  const auto x = sw::from({1, 2, 3, 4, 5, 6}, 2, 3);
  EXPECT_THAT(items(x | sw::scan(sw::plus, sw::axis<-2>)), ElementsAre(1, 2, 3, 5, 7, 9));
  EXPECT_THAT(items(x | sw::scan(sw::plus, sw::axis<-1>)), ElementsAre(1, 3, 6, 4, 9, 15));
  EXPECT_THAT(items(x | sw::scan(sw::plus)), ElementsAre(1, 3, 6, 4, 9, 15));
  EXPECT_THAT(items(x | sw::exclusive_scan(sw::plus, sw::axis<0>)), ElementsAre(0, 0, 0, 1, 2, 3));
}

template <int Rank, int Axis>
void check_forward(const Shape& shape, const Words& words) {
  const auto result = sw::scan(shaped<Rank>(words, shape), compose_words, sw::axis<Axis>);
  EXPECT_EQ(shape_of(result), shape);
  EXPECT_IN_ONE_PASS(result, scanned(words, compose_words, {.shape = shape, .axis = Axis}));
}

template <int Rank, int Axis>
void check_exclusive_reverse(const Shape& shape, const Words& words) {
  EXPECT_IN_ONE_PASS(
      sw::exclusive_scan(shaped<Rank>(words, shape), compose_words, sw::axis<Axis>, sw::reverse, sw::init(7)),
      scanned(words, compose_words, {.shape = shape, .axis = Axis, .reverse = true, .exclusive = true, .init = {7}}));
}

TEST_P(Axes, RowsOfAnyLength) {
  for_each_shape(many_planes(), check_forward<2, 1>);
  for_each_shape(few_planes, check_exclusive_reverse<2, 1>);
}

TEST_P(Axes, ColumnsOfAnyWidthAndHeight) {
  for_each_shape(many_planes(), check_forward<2, 0>);
  for_each_shape(few_planes, check_exclusive_reverse<2, 0>);
}

TEST_P(Axes, MillionsOfItems) {
  const std::vector<Shape> shapes{{40, 262'144}, {2049, 2051}, {1'000'003, 3}};
  for_each_shape(shapes, check_forward<2, 0>);
  for_each_shape(shapes, check_forward<2, 1>);
}

TEST_P(Axes, LongRowsEndAnywhereInABatch) {
  const std::vector<Shape> shapes{{37, 20'001}, {3, 300'007}};
  for_each_shape(shapes, check_forward<2, 1>);
  for_each_shape(shapes, check_exclusive_reverse<2, 1>);
}

TEST_P(Axes, LowMatricesOfTransposedViews) {
  for_each_shape({{8, 200'002}, {33, 70'001}}, [](const Shape& shape, const Words& words) {
    const Words stored = items(sw::transpose(shaped(words, shape)));
    const auto view = sw::transpose(shaped(stored, {shape[1], shape[0]}));
    EXPECT_IN_ONE_PASS(sw::scan(view, compose_words, sw::axis<0>),
                       scanned(words, compose_words, {.shape = shape, .axis = 0}));
  });
}

TEST_P(Axes, BothAxesOfARibbonTakeAPassEach) {
  for_each_shape({{3, 70'001}}, [](const Shape& shape, const Words& words) {
    const auto both = shaped(words, shape) | sw::scan(compose_words) | sw::scan(compose_words, sw::axis<0>);
    EXPECT_THAT(sw::explain(both), testing::StartsWith("2 passes"));
    const Words rows = scanned(words, compose_words, {.shape = shape, .axis = 1});
    EXPECT_SAME(items(both), scanned(rows, compose_words, {.shape = shape, .axis = 0}));
  });
}

// Each kernel may start before the last has ended, and reads what that one writes.
TEST_P(Axes, LaunchesInARowWaitForEachOther) {
  constexpr int turns = 40;
  Words words = random_words(300'000, 1);
  const auto x = sw::to_array(sw::from(words)).sync();
  const auto there = sw::into(x, sw::scan<Word>(x, sw::bit_xor));
  const auto back = sw::into(x, sw::scan<Word>(x, sw::plus, sw::reverse));
  const sw::Stream stream;
  for (int turn = 0; turn < turns; ++turn) {
    sw::zip(there, back).async_on(stream);
    words = scanned(scanned(words, std::bit_xor<Word>{}, {}), std::plus<Word>{}, {.reverse = true});
  }
  EXPECT_SAME(items(x), words);
}

TEST_P(Axes, EachOfThree) {
  const std::vector<Shape> batches{{3, 301, 70}, {41, 257, 7}, {700, 5, 20}, {2, 1, 5000}};
  for_each_shape(batches, check_forward<3, 0>);
  for_each_shape(batches, check_forward<3, 1>);
  for_each_shape(batches, check_forward<3, 2>);
}

TEST_P(Axes, EachOfFour) {
  const std::vector<Shape> shapes{{3, 70, 41, 7}, {37, 2, 1, 250}};
  for_each_shape(shapes, check_forward<4, 0>);
  for_each_shape(shapes, check_forward<4, 1>);
  for_each_shape(shapes, check_exclusive_reverse<4, 2>);
  for_each_shape(shapes, check_exclusive_reverse<4, 3>);
}

TEST_P(Axes, AllOfThemFormOneLine) {
  for_each_shape({{41, 257, 7}}, [](const Shape& shape, const Words& words) {
    const auto x = shaped<3>(words, shape);
    const auto forward = sw::scan(x, compose_words, sw::axis<sw::all>);
    EXPECT_EQ(shape_of(forward), shape);
    EXPECT_IN_ONE_PASS(forward, scanned(words, compose_words, {}));
    EXPECT_IN_ONE_PASS(sw::exclusive_scan(x, compose_words, sw::axis<sw::all>, sw::reverse, sw::init(7)),
                       scanned(words, compose_words, {.reverse = true, .exclusive = true, .init = {7}}));
    const Words gains = random_gains(words.size());
    EXPECT_IN_ONE_PASS(sw::recurrence<Word>(shaped<3>(gains, shape), x, sw::axis<sw::all>), recurred(gains, words, {}));
  });
}

// With 64 or 256 items in a tile, these columns cross hundreds or thousands of bands.
TEST_P(Axes, TinyTilesJoinInOrder) {
  for_each_shape({{20'011, 3}, {4201, 65}}, [](const Shape& shape, const Words& words) {
    const auto x = shaped(words, shape);
    EXPECT_SAME(run(sw::to_vector(sw::scan(x, compose_words, sw::axis<0>), sw::tile<32, 2>)),
                scanned(words, compose_words, {.shape = shape, .axis = 0}));
    EXPECT_SAME(run(sw::to_vector(sw::scan(x, compose_words, sw::axis<0>, sw::reverse), sw::tile<64, 4>)),
                scanned(words, compose_words, {.shape = shape, .axis = 0, .reverse = true}));
  });
  for_each_shape({{999, 3}, {99, 63}, {99, 64}, {99, 65}, {3, 70'001}}, [](const Shape& shape, const Words& words) {
    EXPECT_SAME(run(sw::to_vector(sw::scan(shaped(words, shape), compose_words), sw::tile<32, 2>)),
                scanned(words, compose_words, {.shape = shape, .axis = 1}));
  });
  for_each_shape({{3, 1001, 65}, {29, 131, 3}}, [](const Shape& shape, const Words& words) {
    EXPECT_SAME(run(sw::to_vector(sw::scan(shaped<3>(words, shape), compose_words, sw::axis<1>), sw::tile<32, 2>)),
                scanned(words, compose_words, {.shape = shape, .axis = 1}));
  });
}

template <int Axis>
void check_first_states(const Shape& shape, const Words& words) {
  const Shape one_each = with_extent(shape, Axis, 1);
  const Words firsts = random_words(size_of(one_each), 2);
  EXPECT_SAME(items(sw::exclusive_scan(shaped<3>(words, shape), compose_words, sw::axis<Axis>,
                                       sw::init(shaped<3>(firsts, one_each)))),
              scanned(words, compose_words, {.shape = shape, .axis = Axis, .exclusive = true, .init = firsts}));
}

TEST_P(Axes, EachLineMayHaveItsOwnInit) {
  const std::vector<Shape> batches{{3, 301, 70}, {2, 5, 9001}};
  for_each_shape(batches, check_first_states<1>);
  for_each_shape(batches, check_first_states<2>);
}

TEST_P(Axes, CarryContinuesEachColumn) {
  for_each_shape(few_planes, [](const Shape& shape, const Words& words) {
    const std::int64_t cut = shape[0] / 2;
    const std::int64_t rest = shape[0] - cut;
    const Words wanted = scanned(words, compose_words, {.shape = shape, .axis = 0});
    const auto x = shaped(words, shape);
    const auto earlier = run(sw::to_array(sw::scan(x.slice(0, cut), compose_words, sw::axis<0>)));
    EXPECT_SAME(items(sw::scan(x.slice(cut, rest), compose_words, sw::axis<0>, sw::carry(earlier.slice(cut - 1, 1)))),
                Words(wanted.begin() + cut * shape[1], wanted.end()));
  });
}

TEST_P(Axes, CarryTakesThePlaceOfInitInEachRow) {
  const auto x = sw::from({1, 2, 3, 4, 5, 6}, 2, 3);
  EXPECT_THAT(items(sw::scan(x, sw::plus, sw::reverse, sw::init(1000), sw::carry(sw::from({10, 20}, 2, 1)))),
              ElementsAre(16, 15, 13, 35, 31, 26));
}

TEST_P(Axes, AFirstStateHasOneItemForEachLine) {
  const auto x = sw::full(1, 4, 5);
  EXPECT_THAT([&] { items(sw::scan(x, sw::plus, sw::init(sw::full(1, 1, 5)))); }, throws<sw::ShapeError>("(1, 5)"));
  EXPECT_THAT([&] { items(sw::scan(x, sw::plus, sw::carry(sw::full(1, 3, 1)))); },
              throws_naming<sw::ShapeError>("(4, 5)", "(3, 1)"));
}

TEST_P(Axes, Recurrences) {
  for_each_shape(few_planes, [](const Shape& shape, const Words& words) {
    const Words gains = random_gains(words.size());
    const Words firsts = random_words(shape[1], 3);
    const auto a = shaped(gains, shape);
    const auto b = shaped(words, shape);
    EXPECT_IN_ONE_PASS(b | sw::recurrence<Word>(a), recurred(gains, words, {.shape = shape, .axis = 1}));
    EXPECT_IN_ONE_PASS(sw::recurrence<Word>(a, b, sw::axis<0>, sw::reverse, sw::init(shaped(firsts, {1, shape[1]}))),
                       recurred(gains, words, {.shape = shape, .axis = 0, .reverse = true, .init = firsts}));
  });
}

TEST_P(Axes, AZeroStateSurvivesAGainThatOverflowsDownAColumn) {
  std::vector<float> b(std::size_t{9001} * 7);
  std::fill(b.end() - 7, b.end(), 1.F);
  EXPECT_SAME(items(sw::recurrence(1e30, sw::from(b, 9001, 7), sw::axis<0>)), b);
}

TEST_P(Axes, MapsShareTheScansPass) {
  for_each_shape({{301, 250}}, [](const Shape& shape, const Words& words) {
    const auto x = shaped(words, shape);
    Words wanted = scanned(transformed(words, [](Word w) { return w * 3; }), compose_words, {.shape = shape});
    std::ranges::transform(wanted, words, wanted.begin(), std::bit_xor{});
    EXPECT_IN_ONE_PASS(sw::scan(x * 3U, compose_words, sw::axis<0>) ^ x, wanted);
  });
}

template <int Rank, int First, int Second, class... Direction>
auto chained(const Shape& shape, const Words& words) {
  return shaped<Rank>(words, shape) | sw::scan(compose_words, sw::axis<First>, Direction{}...) |
         sw::scan(compose_words, sw::axis<Second>, Direction{}...);
}

Words scanned_twice(const Shape& shape, const Words& words, int first, int second, bool reverse = false) {
  return scanned(scanned(words, compose_words, {.shape = shape, .axis = first, .reverse = reverse}), compose_words,
                 {.shape = shape, .axis = second, .reverse = reverse});
}

template <int Rank, int First, int Second, class... Direction>
void check_chain(const Shape& shape, const Words& words) {
  EXPECT_IN_ONE_PASS((chained<Rank, First, Second, Direction...>(shape, words)),
                     scanned_twice(shape, words, First, Second, sizeof...(Direction) > 0));
}

TEST_P(Axes, RowsThenColumnsShareAPass) {
  std::vector<Shape> shapes = many_planes();
  std::erase_if(shapes, [](const Shape& shape) { return shape[0] > 1 && shape[1] > 65'536; });  // ribbons
  for_each_shape(shapes, check_chain<2, 1, 0>);
  for_each_shape({{2049, 2051}}, check_chain<2, 1, 0>);
  for_each_shape({{301, 250}}, check_chain<2, 1, 0, sw::Reverse>);
}

TEST_P(Axes, ColumnsThenRowsShareAPass) {
  for_each_shape(few_planes, check_chain<2, 0, 1>);
  for_each_shape({{9001, 7}}, check_chain<2, 0, 1, sw::Reverse>);
}

TEST_P(Axes, TwoOfThreeShareAPass) {
  for_each_shape({{3, 301, 70}}, check_chain<3, 2, 1>);
  for_each_shape({{301, 3, 70}}, check_chain<3, 0, 2>);
}

TEST_P(Axes, TwoInTinyTiles) {
  for_each_shape({{301, 250}, {5, 9001}}, [](const Shape& shape, const Words& words) {
    EXPECT_SAME(run(sw::to_vector(chained<2, 1, 0>(shape, words), sw::tile<32, 2>)), scanned_twice(shape, words, 1, 0));
    EXPECT_SAME(run(sw::to_vector(chained<2, 0, 1>(shape, words), sw::tile<64, 4>)), scanned_twice(shape, words, 0, 1));
  });
}

TEST_P(Axes, AnyOthersChainToo) {
  for_each_shape({{41, 257, 7}}, [](const Shape& shape, const Words& words) {
    const auto two = chained<3, 0, 1>(shape, words);
    EXPECT_SAME(
        items(sw::scan(two, compose_words, sw::reverse)),
        scanned(scanned_twice(shape, words, 0, 1), compose_words, {.shape = shape, .axis = 2, .reverse = true}));
  });
}

TEST_P(Axes, AReductionOfTheLastSharesTheScansPass) {
  const std::vector<Shape> batches{{3, 2049, 16}, {41, 257, 7}, {3, 301, 250}, {700, 5, 16}};
  for_each_shape(batches, [](const Shape& shape, const Words& words) {
    const auto totals = shaped<3>(words, shape) | sw::scan(compose_words, sw::axis<1>) | sw::reduce(compose_words);
    const Words states = scanned(words, compose_words, {.shape = shape, .axis = 1});
    EXPECT_EQ(shape_of(totals), with_extent(shape, 2, 1));
    EXPECT_IN_ONE_PASS(totals, reduced(states, compose_words, {.shape = shape, .axis = 2}));
  });
}

/// Scans each axis of the items that `item_of` makes from random words.
template <class T, class Op>
void check_element(const std::vector<Shape>& shapes, T (*item_of)(Word), const Op& op, const Join<T>& join) {
  for_each_shape(shapes, [&](const Shape& shape, const Words& words) {
    const std::vector<T> values = transformed(words, item_of);
    const auto x = shaped(values, shape);
    EXPECT_SAME(items(sw::scan<T>(x, op, sw::axis<0>)), scanned(values, join, {.shape = shape, .axis = 0}));
    EXPECT_SAME(items(sw::scan<T>(x, op, sw::axis<1>)), scanned(values, join, {.shape = shape, .axis = 1}));
  });
}

TEST_P(Axes, OfBytes) {
  check_element<std::uint8_t>(few_planes, [](Word w) { return std::uint8_t(w); }, sw::plus, std::plus{});
}

TEST_P(Axes, OfBytesThatWiden) {
  const Shape shape{2001, 33};
  const std::vector<std::uint8_t> bytes = random_items<std::uint8_t>(size_of(shape), 0, 255);
  EXPECT_SAME(items(sw::scan(shaped(bytes, shape), sw::plus, sw::axis<0>)),
              scanned(std::vector<std::int64_t>(bytes.begin(), bytes.end()), std::plus{}, {.shape = shape}));
}

TEST_P(Axes, OfDoubles) {
  check_element<double>({{2001, 33}}, [](Word w) { return w / 4.0; }, sw::plus, std::plus{});
}

struct Padded {
  std::uint8_t tag;
  double sum;
  Word map;
  bool operator==(const Padded&) const = default;
};

TEST_P(Axes, OfStructsWithPadding) {
  const auto op = [](auto l, auto r) {
    const auto [l_tag, l_sum, l_map] = l;
    const auto [r_tag, r_sum, r_map] = r;
    return sw::make<Padded>(l_tag + r_tag, l_sum + r_sum, compose_words(l_map, r_map));
  };
  const auto join = [](Padded l, Padded r) {
    return Padded{std::uint8_t(l.tag + r.tag), l.sum + r.sum, compose_words(l.map, r.map)};
  };
  check_element<Padded>(
      {{2001, 33}, {5, 9001}}, [](Word w) { return Padded{std::uint8_t(w), double(w), w}; }, op, join);
}

template <class T>
struct Wide {
  std::array<T, 64> maps;
  bool operator==(const Wide&) const = default;
};

TEST_P(Axes, OfStructsOf256Bytes) {
  static_assert(sizeof(Wide<Word>) == 256);
  const auto op = [](const auto& l, const auto& r) {
    std::remove_cvref_t<decltype(l)> joined{};
    for (std::size_t i = 0; i < 64; ++i) joined.maps[i] = compose_words(l.maps[i], r.maps[i]);
    return joined;
  };
  const auto item_of = [](Word w) {
    Wide<Word> item{};
    for (Word& map : item.maps) map = w = w * 69'069 + 1;
    return item;
  };
  check_element<Wide<Word>>({{301, 65}}, item_of, op, op);
}

TEST_P(Axes, TheOperatorSeesOnlyRealItems) {
  // An operator that met padding, which is zero, would divide by it.
  const auto careful_max = [](auto a, auto b) { return sw::max(a * b / b, b * a / a); };
  check_element<int>({{301, 65}}, [](Word w) { return int(w % 9999 + 1); }, careful_max, std::ranges::max);
}

TEST_P(Axes, GiveTheSameBitsOnEveryRun) {
  const auto x = sw::reshape(
      upload(transformed(random_words(std::size_t{4001} * 250), [](Word w) { return float(w) * 1e-9F - 2; })), -1, 250);
  const auto bits = [&] {
    return transformed(items(x | sw::scan(sw::plus) | sw::scan(sw::plus, sw::axis<0>)),
                       [](float v) { return std::bit_cast<Word>(v); });
  };
  const Words first = bits();
  for (int repeat = 0; repeat < 10; ++repeat) ASSERT_SAME(bits(), first);
}

TEST_P(Axes, InPlace) {
  for_each_shape(few_planes, [](const Shape& shape, const Words& words) {
    const sw::Array<Word, 2> x = run(sw::to_array(shaped(words, shape)));
    const auto down = sw::into(x, sw::scan(x, compose_words, sw::axis<0>));
    EXPECT_EQ(passes(down), 1);
    run(down);
    run(sw::into(x, sw::scan(x, compose_words, sw::axis<1>)));
    EXPECT_SAME(items(x), scanned_twice(shape, words, 0, 1));
  });
}

TEST_P(Axes, OfExtentOneOverflowNoGrid) {
  const std::vector<Shape> shapes{{65'536, 1}, {1, 65'536}};
  for_each_shape(shapes, check_forward<2, 0>);
  for_each_shape(shapes, check_forward<2, 1>);
}

TEST_P(Axes, OfEmptyShapesNeedNoKernel) {
  const auto compilations = kernels_built();
  const auto plane = sw::allocate<short>(0, 5);
  const auto batch = sw::allocate<short>(3, 0, 4);
  EXPECT_THAT(sw::to_vector(sw::scan(sw::allocate<short>(0), sw::times, sw::axis<0>)).sync(), IsEmpty());
  EXPECT_THAT(sw::to_vector(sw::scan(plane, sw::times, sw::axis<0>)).sync(), IsEmpty());
  EXPECT_THAT(sw::to_vector(sw::scan(plane, sw::times, sw::axis<1>)).sync(), IsEmpty());
  EXPECT_THAT(sw::to_vector(sw::scan(batch, sw::times, sw::axis<0>)).sync(), IsEmpty());
  EXPECT_THAT(sw::to_vector(sw::scan(batch, sw::times, sw::axis<2>)).sync(), IsEmpty());
  EXPECT_THAT(shape_of(sw::to_array(sw::scan(batch, sw::times, sw::axis<1>)).sync()), ElementsAre(3, 0, 4));
  EXPECT_EQ(kernels_built(), compilations);
}

TEST_P(Axes, CountPastTwoToThe32) {
  if (!on_gpu()) GTEST_SKIP() << "needs a GPU's memory";
  using Byte = std::uint8_t;
  constexpr std::int64_t rows = 309'504;
  constexpr std::int64_t size = rows * 16'384;
  const auto x = sw::reshape(run(sw::to_array(sw::cast<Byte>(sw::iota(size) % 251))), rows, 1, -1);
  const auto how_many = [](const auto& mask) {
    return run(sw::to_value(sw::reduce(mask, sw::plus, sw::axis<sw::all>)));
  };

  const auto sums = run(sw::to_array(sw::scan<Byte>(x, sw::plus, sw::axis<1>)));
  EXPECT_EQ(how_many(sums == x), size);
  EXPECT_THAT(items(sw::reshape(sums, -1).slice(size - 2, 2)), ElementsAre((size - 2) % 251, (size - 1) % 251));

  run(sw::into(sums, sw::scan<Byte>(x, sw::plus, sw::axis<0>)));
  EXPECT_EQ(how_many(sw::cast<Byte>(sums.slice(1, rows - 1) - sums.slice(0, rows - 1)) == x.slice(1, rows - 1)),
            size - 16'384);
}

}  // namespace
}  // namespace test
