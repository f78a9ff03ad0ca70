// The same items under another shape: broadcasting, reshape, transpose, strides and slices.
#include "support/lines.hpp"

namespace test {
namespace {

SWEEP_TEST_ON_EACH_DEVICE(Views);

using testing::ElementsAre;
using Word = std::uint32_t;
using Words = std::vector<Word>;

Words sum_of(Words left, const Words& right) {
  std::ranges::transform(left, right, left.begin(), std::plus{});
  return left;
}

Words transposed(const Words& words, const Shape& shape) { return picked(words, {shape[1], shape[0]}, {1, shape[1]}); }

TEST_P(Views, AnExtentOfOneBroadcasts) {
  const auto column = sw::from({10, 20}, 2, 1);
  const auto row = sw::from({1, 2, 3}, 1, 3);
  EXPECT_THAT(shape_of(column + row), ElementsAre(2, 3));
  EXPECT_THAT(items(column + row + sw::from({100}, 1, 1)), ElementsAre(111, 112, 113, 121, 122, 123));
  EXPECT_THAT(shape_of(sw::allocate<int>(0, 1) + row), ElementsAre(0, 3));
}

TEST_P(Views, BroadcastsFeedAScanInItsPass) {
  for_each_shape({{3, 301, 70}, {41, 5, 250}}, [](const Shape& shape, const Words& words) {
    const Words planes = picked(words, with_extent(shape, 0, 1), {0, shape[2], 1});
    const Words columns = random_words(shape[0] * shape[1], 2);
    const auto x = shaped<3>(planes, with_extent(shape, 0, 1)) + shaped<3>(columns, with_extent(shape, 2, 1));
    const Words sums = sum_of(picked(planes, shape, {0, shape[2], 1}), picked(columns, shape, {shape[1], 1, 0}));
    EXPECT_IN_ONE_PASS(sw::scan(x, compose_words, sw::axis<1>),
                       scanned(sums, compose_words, {.shape = shape, .axis = 1}));
    EXPECT_IN_ONE_PASS(sw::scan(x, compose_words), scanned(sums, compose_words, {.shape = shape, .axis = 2}));
  });
}

TEST_P(Views, AScanIsTakenBeforeItBroadcasts) {
  const auto row = sw::from({1, 2, 3}, 1, 3);
  const auto zeros = sw::full(0, 2, 3);
  EXPECT_THAT(items(sw::scan(row, sw::plus) + zeros), ElementsAre(1, 3, 6, 1, 3, 6));
  EXPECT_THAT(items(sw::scan(row, sw::plus, sw::axis<0>) + zeros), ElementsAre(1, 2, 3, 1, 2, 3));
  EXPECT_THAT(items(sw::scan(row + zeros, sw::plus, sw::axis<0>)), ElementsAre(1, 2, 3, 2, 4, 6));
}

TEST_P(Views, ARecurrencesGainsBroadcast) {
  for_each_shape({{301, 250}}, [](const Shape& shape, const Words& words) {
    const Words gains = random_gains(shape[1]);
    EXPECT_IN_ONE_PASS(sw::recurrence<Word>(shaped(gains, {1, shape[1]}), shaped(words, shape), sw::axis<0>),
                       recurred(picked(gains, shape, {0, 1}), words, {.shape = shape}));
  });
}

TEST_P(Views, FullRepeatsANumberAStructOrAnExpression) {
  using Pair = std::array<int, 2>;
  EXPECT_THAT(shape_of(sw::full(1.F, 2, 0, 3)), ElementsAre(2, 0, 3));
  EXPECT_THAT(items(sw::scan(sw::full(2, 3, 2), sw::times, sw::axis<0>)), ElementsAre(2, 2, 4, 4, 8, 8));
  EXPECT_THAT(items(sw::full(Pair{1, 2}, 2)), ElementsAre(Pair{1, 2}, Pair{1, 2}));
  EXPECT_THAT(items(sw::full(sw::reduce(sw::iota(5), sw::plus), 1, 3)), ElementsAre(10, 10, 10));
}

TEST_P(Views, AReshapedArraySharesItsMemory) {
  const sw::Array<int> flat = upload(std::vector{1, 2, 3, 4, 5, 6});
  const sw::Array<int, 3> batch = sw::reshape(flat, 2, -1, 1);
  EXPECT_EQ(batch.data(), flat.data());
  EXPECT_THAT(shape_of(batch), ElementsAre(2, 3, 1));
  EXPECT_THAT(items(batch.slice(1, 1)), ElementsAre(4, 5, 6));
}

TEST_P(Views, ReshapeKeepsTheRowMajorOrderOfAnyExpression) {
  for_each_shape({{300, 250}}, [](const Shape& shape, const Words& words) {
    const auto x = shaped(words, shape);
    const Words down = scanned(words, compose_words, {.shape = shape});
    EXPECT_SAME(items(x | sw::scan(compose_words, sw::axis<0>) | sw::reshape(-1, 75) | sw::scan(compose_words)),
                scanned(down, compose_words, {.shape = {1000, 75}, .axis = 1}));
    EXPECT_SAME(items(x | sw::transpose() | sw::reshape(-1) | sw::scan(compose_words)),
                scanned(transposed(words, shape), compose_words, {}));
    EXPECT_SAME(items(sw::reshape(x + x.slice(0, 1), 75, -1) | sw::scan(compose_words, sw::axis<0>)),
                scanned(sum_of(words, picked(words, shape, {0, 1})), compose_words, {.shape = {75, 1000}}));
  });
  EXPECT_THAT(items(sw::iota(6) | sw::reshape(3, 2) | sw::transpose()), ElementsAre(0, 2, 4, 1, 3, 5));
}

TEST_P(Views, ATransposedArraySharesItsMemory) {
  const auto batch = sw::allocate<int>(2, 3, 4);
  const sw::View<int, 3> rotated = sw::transpose<1, 2, 0>(batch);
  EXPECT_EQ(rotated.data(), batch.data());
  EXPECT_THAT(shape_of(rotated), ElementsAre(3, 4, 2));
  EXPECT_THAT((Offsets{rotated.stride(0), rotated.stride(1), rotated.stride(2)}), ElementsAre(4, 1, 12));
  EXPECT_THAT(shape_of(sw::transpose(batch)), ElementsAre(4, 3, 2));
}

TEST_P(Views, ATransposedInputIsScannedWithoutACopy) {
  for_each_shape(few_planes, [](const Shape& shape, const Words& words) {
    const auto x = sw::transpose(run(sw::to_array(shaped(words, shape))));
    const Words turned = transposed(words, shape);
    EXPECT_IN_ONE_PASS(sw::scan(x, compose_words, sw::axis<0>),
                       scanned(turned, compose_words, {.shape = reversed(shape), .axis = 0}));
    EXPECT_IN_ONE_PASS(sw::scan(x, compose_words, sw::axis<1>),
                       scanned(turned, compose_words, {.shape = reversed(shape), .axis = 1}));
  });
}

TEST_P(Views, TransposeTakesAnyExpression) {
  for_each_shape({{250, 250}}, [](const Shape& shape, const Words& words) {
    const auto x = shaped(words, shape);
    const auto rows = sw::scan(x, compose_words);
    const Words wanted = scanned(words, compose_words, {.shape = shape, .axis = 1});
    EXPECT_SAME(items(sw::transpose(rows) + rows), sum_of(transposed(wanted, shape), wanted));
    EXPECT_SAME(items(x | sw::scan(compose_words, sw::axis<sw::all>) | sw::transpose()),
                transposed(scanned(words, compose_words, {}), shape));
    EXPECT_SAME(run(sw::to_vector(sw::transpose(x + 1U) + x, sw::tile<32, 2>)),
                sum_of(transposed(transformed(words, [](Word w) { return w + 1; }), shape), words));
  });
  for_each_shape({{41, 33, 70}}, [](const Shape& shape, const Words& words) {
    const Words down = scanned(words, compose_words, {.shape = shape, .axis = 0});
    EXPECT_SAME(items(shaped<3>(words, shape) | sw::scan(compose_words, sw::axis<0>) | sw::transpose<1, 2, 0>()),
                picked(down, {33, 70, 41}, {70, 1, 2310}));
  });
}

/// A view of 301 x 70 items in an array of 100,003.
struct Window {
  Offsets strides;
  std::int64_t first;

  [[nodiscard]] sw::View<Word, 2> of(const sw::Array<Word>& array) const {
    return {array.data() + first, {shape[0], shape[1]}, {strides[0], strides[1]}};
  }

  static inline const Shape shape{301, 70};
};

// Rows with gaps, every third item, rows from the bottom up, both axes backwards, and columns from the right.
const std::vector<Window> windows{
    {{77, 1}, 3}, {{250, 3}, 1}, {{-70, 1}, 21'001}, {{-141, -2}, 99'999}, {{1, -310}, 30'000}};

TEST_P(Views, AnInputMayHaveAnyStrides) {
  const Words words = random_words(many);
  const sw::Array<Word> array = upload(words);
  for (const Window& window : windows) {
    SCOPED_TRACE("strides " + testing::PrintToString(window.strides));
    const Words seen = picked(words, Window::shape, window.strides, window.first);
    EXPECT_SAME(items(sw::scan(window.of(array), compose_words, sw::axis<0>)),
                scanned(seen, compose_words, {.shape = Window::shape, .axis = 0}));
    EXPECT_SAME(items(sw::scan(window.of(array), compose_words, sw::reverse)),
                scanned(seen, compose_words, {.shape = Window::shape, .axis = 1, .reverse = true}));
  }
}

template <int Axis>
void check_destinations(const Shape& shape, const Words& words) {
  const Words results = scanned(words, compose_words, {.shape = shape, .axis = Axis});
  for (const Window& window : windows) {
    SCOPED_TRACE("strides " + testing::PrintToString(window.strides));
    Words wanted = random_words(many, 2);
    const sw::Array<Word> array = upload(wanted);
    auto result = results.begin();
    for (const std::int64_t place : places_of(shape, window.strides, window.first)) wanted.at(place) = *result++;
    EXPECT_EQ(run(sw::into(window.of(array), sw::scan(shaped(words, shape), compose_words, sw::axis<Axis>))),
              size_of(shape));
    EXPECT_SAME(items(array), wanted);
  }
}

TEST_P(Views, ADestinationMayHaveAnyStridesAndNothingBetweenIsWritten) {
  for_each_shape({Window::shape}, check_destinations<0>);
  for_each_shape({Window::shape}, check_destinations<1>);
}

TEST_P(Views, ADestinationMayBeItsInputTransposedOrMovedByARow) {
  for_each_shape({{500, 500}}, [](const Shape& shape, const Words& words) {
    const Words wanted = scanned(words, compose_words, {.shape = shape});
    const sw::Array<Word, 2> square = sw::reshape(upload(words), 500, 500);
    run(sw::into(sw::transpose(square), sw::scan(square, compose_words, sw::axis<0>)));
    EXPECT_SAME(items(square), transposed(wanted, shape));

    const sw::Array<Word, 2> moved = sw::reshape(upload(words), 500, 500);
    run(sw::into(moved.slice(1, 499), sw::scan(moved.slice(0, 499), compose_words, sw::axis<0>)));
    EXPECT_SAME(items(moved.slice(1, 499)), Words(wanted.begin(), wanted.end() - 500));
  });
}

TEST_P(Views, AComputedExpressionIsSlicedByRows) {
  for_each_shape({{301, 250}}, [](const Shape& shape, const Words& words) {
    const auto x = shaped(words, shape);
    const auto middle = [](const Words& all) { return picked(all, {100, 250}, {250, 1}, 1750); };
    EXPECT_THAT(shape_of((x + x).slice(7, 100)), ElementsAre(100, 250));
    EXPECT_SAME(items((x + x.slice(0, 1)).slice(7, 100)), middle(sum_of(words, picked(words, shape, {0, 1}))));
    EXPECT_SAME(items(sw::scan(x, compose_words).slice(7, 100)),
                middle(scanned(words, compose_words, {.shape = shape, .axis = 1})));
    EXPECT_SAME(items(sw::scan(x, compose_words, sw::axis<0>).slice(7, 100)),
                middle(scanned(words, compose_words, {.shape = shape, .axis = 0})));
    EXPECT_SAME(items(sw::transpose(x + x).slice(7, 100)), picked(sum_of(words, words), {100, 301}, {1, 250}, 7));
  });
}

TEST_P(Views, ShapesThatDoNotMatchAreBothNamed) {
  const auto x = sw::full(1, 2, 3);
  const auto mismatch = [](const std::string& other) { return throws_naming<sw::ShapeError>("(2, 3)", other); };
  EXPECT_THAT([&] { items(x + sw::transpose(x)); }, mismatch("(3, 2)"));
  EXPECT_THAT([&] { items(x + sw::full(1, 0, 3)); }, mismatch("(0, 3)"));
  EXPECT_THAT([&] { items(sw::recurrence(x, sw::full(1, 2, 4))); }, mismatch("(2, 4)"));
  EXPECT_THAT([&] { run(sw::into(sw::allocate<int>(3, 2), x + 1)); }, mismatch("(3, 2)"));
  EXPECT_THAT([&] { sw::reshape(x, 4, 2); }, mismatch("(4, 2)"));
}

TEST_P(Views, ImpossibleShapesAreErrors) {
  const auto x = sw::full(1, 2, 3);
  const auto index = sw::iota(6);
  EXPECT_THAT([&] { sw::reshape(x, 4, -1); }, throws<sw::ShapeError>("(2, 3)"));
  EXPECT_THROW(sw::reshape(x, -1, -1), sw::ShapeError);
  EXPECT_THROW(sw::reshape(x, -2, -3), sw::ShapeError);
  EXPECT_THROW(sw::reshape(x, 0, -1), sw::ShapeError);
  EXPECT_THAT([&] { sw::reshape(sw::filter(index, index > 1), 2, 2); }, throws<sw::ShapeError>("count"));
  EXPECT_THAT([&] { static_cast<void>((x + 1).slice(1, 2)); }, throws<sw::ShapeError>("outside shape (2, 3)"));
  EXPECT_THAT([] { sw::full(1, 2, -3); }, throws<sw::ShapeError>("(2, -3)"));
}

}  // namespace
}  // namespace test
