// Where items come from and go to: arrays, views, host ranges, and destinations that overlap inputs.
#include <deque>
#include <list>
#include <ranges>
#include <span>

#include "support/support.hpp"

namespace test {
namespace {

SWEEP_TEST_ON_EACH_DEVICE(Memory);

using testing::ElementsAre;
using Word = std::uint32_t;

TEST_P(Memory, FromBorrowsAnLvalueAndOwnsAnRvalue) {
  std::vector<int> borrowed{1, 2};
  const auto sum = sw::to_vector(sw::from(borrowed) + sw::from(std::vector{10, 20}));
  borrowed[0] = 5;
  EXPECT_THAT(run(sum), ElementsAre(15, 22));
  borrowed[1] = 7;
  EXPECT_THAT(run(sum), ElementsAre(15, 27));
}

TEST_P(Memory, AnyHostRangeIsAnInputOrADestination) {
  const auto sums = sw::scan<int>(sw::from(std::list{1, 2, 3}) * sw::from(std::views::iota(1, 4)), sw::plus);
  std::deque<int> deque(4);
  std::vector<bool> flags(3);
  std::array<int, 3> array{};
  EXPECT_EQ(run(sw::into(std::tie(deque, flags), sw::zip(sums, sums == 5))), std::tuple(3, 3));
  EXPECT_EQ(run(sums | sw::into(std::span(array))), 3);
  EXPECT_THAT(deque, ElementsAre(1, 5, 14, 0));
  EXPECT_THAT(items(!sw::from(flags)), ElementsAre(true, false, true));
  EXPECT_THAT(array, ElementsAre(1, 5, 14));
}

TEST_P(Memory, ASliceKeepsItsArrayAlive) {
  const sw::View<const int> part = upload(std::vector{1, 2, 3, 4}).slice(1, 2);
  const auto reuses_freed_memory = upload(std::vector{9, 9, 9, 9});
  EXPECT_THAT(items(part), ElementsAre(2, 3));
  EXPECT_EQ(part.device(), sw::default_device());
  EXPECT_THAT([&] { static_cast<void>(part.slice(1, 2)); },
              throws<sw::ShapeError>("2 items from 1 is outside shape (2)"));
}

TEST_P(Memory, RowMajorArraysOfAnyRankAreCopied) {
  const std::vector<int> values{1, 2, 3, 4, 5, 6};
  const sw::Array<int, 2> matrix = run(sw::to_array(sw::from(values, 3, 2)));
  EXPECT_EQ(matrix.extent(1), 2);
  EXPECT_THAT(items(matrix.slice(1, 2)), ElementsAre(3, 4, 5, 6));
  EXPECT_THAT([&] { sw::from(values, 4, 2); }, throws<sw::ShapeError>("6 items does not have shape (4, 2)"));
}

TEST_P(Memory, StridedViewsOfAnyRankAreCopiedInRowMajorOrder) {
  const sw::Array<std::int64_t> numbers = run(sw::to_array(sw::iota(7 * 300 * 50)));
  const sw::View<std::int64_t, 3> permuted(numbers.data() + 49, {25, 7, 299}, {-2, 15'000, 50});
  std::vector<std::int64_t> wanted;
  for (int i = 0; i < 25; ++i)
    for (int j = 0; j < 7; ++j)
      for (int k = 0; k < 299; ++k) wanted.push_back(49 - 2 * i + 15'000 * j + 50 * k);
  EXPECT_SAME(items(permuted), wanted);

  const auto square = run(sw::to_array(sw::from({1, 2, 3, 4}, 2, 2)));
  run(sw::into(sw::View<int, 2>(square.data(), {2, 2}, {1, 2}), square));
  EXPECT_THAT(items(square), ElementsAre(1, 3, 2, 4));
  EXPECT_THAT([&] { run(sw::into(square, sw::from({1, 2, 3, 4}, 1, 4))); },
              throws<sw::ShapeError>("(2, 2) cannot take shape (1, 4)"));
  EXPECT_THAT(items(sw::allocate<int>(3, 0, 4)), testing::IsEmpty());
}

template <class T>
void check_alignments() {
  const std::vector<T> values = random_items<T>(many + 20, 0, 100);
  const sw::Array<T> input = upload(values);
  for (const auto& [from, to] : {std::pair(0, 1), std::pair(1, 0), std::pair(3, 5)}) {
    const sw::Array<T> output = upload(std::vector<T>(many + 20, 111));
    const auto x = sw::view(input.data() + from, many);
    ASSERT_EQ(run(sw::into(sw::view(output.data() + to, many), sw::scan<T>(x, sw::plus))), many);

    std::vector<T> wanted(many + 20, 111);
    std::ranges::copy(inclusive<T>(std::vector(values.begin() + from, values.begin() + from + many), std::plus{}),
                      wanted.begin() + to);
    ASSERT_SAME(items(output), wanted);
  }
}

TEST_P(Memory, AnyAlignedPointerWorksAndNothingBesideItIsWritten) {
  check_alignments<std::uint8_t>();
  check_alignments<std::uint16_t>();
  check_alignments<float>();
  check_alignments<double>();
}

TEST_P(Memory, ViewsMayHaveStrides) {
  const sw::Array<std::int64_t> numbers = run(sw::to_array(sw::iota(3 * many)));
  const sw::View<std::int64_t> thirds(numbers.data(), {many}, {3});
  const sw::View<std::int64_t> backwards(numbers.data() + 3 * many - 1, {many}, {-3});
  const sw::View<std::int64_t> between(numbers.data() + 1, {many}, {3});
  EXPECT_SAME(items(thirds + backwards), std::vector<std::int64_t>(many, 3 * many - 1));

  run(sw::into(sw::zip(between, backwards), sw::zip(sw::scan(thirds, sw::maximum), sw::filter(thirds, thirds < 6))));
  EXPECT_THAT(items(numbers.slice(0, 6)), ElementsAre(0, 0, 2, 3, 3, 5));
  EXPECT_THAT(items(backwards.slice(0, 3)), ElementsAre(0, 3, 3 * many - 7));
}

TEST_P(Memory, ADestinationMayBeItsInput) {
  const std::vector<Word> words = random_words(3'000'017);
  const sw::Array<Word> x = upload(words);
  const auto in_place = sw::into(x, sw::scan(x, compose_words));
  EXPECT_EQ(passes(in_place), 1);
  run(in_place);
  EXPECT_SAME(items(x), inclusive<Word>(words, compose_words));

  std::vector<Word> host = words;
  run(sw::into(host, sw::scan(sw::from(host), compose_words)));
  EXPECT_SAME(host, items(x));
}

TEST_P(Memory, ADestinationMayOverlapItsInputInAnyWay) {
  const std::vector<Word> words = random_words(1'000'003);
  const std::int64_t count = std::ssize(words) - 1;
  const auto part = [&](std::int64_t first) {
    return std::vector(words.begin() + first, words.begin() + first + count);
  };
  for (const std::int64_t from : {0, 1}) {
    const sw::Array<Word> x = upload(words);
    run(sw::into(x.slice(1 - from, count), sw::scan(x.slice(from, count), compose_words)));
    EXPECT_SAME(items(x.slice(1 - from, count)), inclusive<Word>(part(from), compose_words));

    const sw::Array<Word> moved = upload(words);
    run(sw::into(moved.slice(1 - from, count), moved.slice(from, count)));
    EXPECT_SAME(items(moved.slice(1 - from, count)), part(from));
  }

  const sw::Array<Word> x = upload(words);
  const auto is_odd = [](auto w) { return (w & 1) == 1; };
  const std::int64_t written = run(sw::into(x, sw::filter(x, is_odd)));
  EXPECT_SAME(items(x.slice(0, written)), kept(words, is_odd));
}

TEST_P(Memory, EveryInputIsReadBeforeAnyIsWritten) {
  const auto a = upload(std::vector<int>(many, 1));
  const auto b = upload(std::vector<int>(many, 2));
  run(sw::into(sw::zip(a, b), sw::zip(b, a)));
  EXPECT_SAME(items(a * 10 + b), std::vector<int>(many, 21));

  run(sw::into(a, a + a.slice(0, 1)));
  EXPECT_SAME(items(a), std::vector<int>(many, 4));

  run(sw::into(sw::zip(a, b), sw::zip(sw::scan<int>(a, sw::plus), sw::scan(a, sw::maximum, sw::reverse))));
  EXPECT_SAME(items(b), std::vector<int>(many, 4));
  EXPECT_THAT([&] { run(sw::into(sw::zip(a, a), sw::zip(b, b))); }, throws<sw::ShapeError>("overlap"));
}

TEST_P(Memory, AFailedRunLeavesItsInputAlone) {
  const std::vector<int> values = random_items<int>(many, 0, 9);
  const sw::Array<int> x = upload(values);
  EXPECT_THROW(run(sw::into(x, 90 / x)), sw::DataError);
  EXPECT_THROW(run(sw::into(x.slice(0, 10), sw::filter(x, x > 4))), sw::ShapeError);
  EXPECT_SAME(items(x), values);
}

TEST_P(Memory, TooSmallADestinationIsAnError) {
  const auto index = sw::iota(many);
  const auto room = upload(std::vector<std::int64_t>(many, -1));
  const auto first = room.slice(0, 1000);
  const auto even = sw::filter(index, index % 2 == 0);
  EXPECT_THAT([&] { run(sw::into(first, index)); },
              throws<sw::ShapeError>("room for 1000 items, and the result has 100003"));
  EXPECT_THAT([&] { run(sw::into(first, even)); },
              throws<sw::ShapeError>("room for 1000 items, and the result has 50002"));
  EXPECT_THAT([&] { run(sw::into(first, sw::scan(even, sw::plus, sw::reverse))); },
              throws<sw::ShapeError>("has 50002"));
  EXPECT_SAME(items(room.slice(1000, many - 1000)), std::vector<std::int64_t>(many - 1000, -1));
  EXPECT_EQ(run(sw::into(first, sw::filter(index, index < 1000))), 1000);
}

TEST_P(Memory, RunningOutIsAnErrorAndTheNextCallWorks) {
  const auto huge = sw::iota(std::int64_t{1} << 42);
  const auto fails = throws<sw::OutOfMemory>("out of memory");
  EXPECT_THAT([] { sw::allocate<float>(std::int64_t{1} << 45); }, fails);
  EXPECT_THAT([] { sw::allocate<double>(std::int64_t{1} << 62); }, fails);
  EXPECT_THAT([&] { sw::to_array(huge).sync(); }, fails);
  EXPECT_THAT([&] { sw::to_vector(sw::iota(std::int64_t{1} << 61)).sync(); }, fails);
  EXPECT_THAT([&] { sw::to_vector(sw::scan(huge, sw::plus).slice(0, 1)).sync(); }, fails);
  EXPECT_THAT(items(sw::scan(sw::iota(3), sw::plus)), ElementsAre(0, 1, 3));
}

TEST_P(Memory, BadExtentsAndPointersAreErrors) {
  const auto words = sw::allocate<Word>(4);
  EXPECT_THAT([] { sw::allocate<int>(-1); }, throws<sw::ShapeError>("(-1)"));
  EXPECT_THAT([] { sw::allocate<int>(std::int64_t{1} << 40, std::int64_t{1} << 40); },
              throws<sw::ShapeError>("more than"));
  EXPECT_THAT([] { sw::view(static_cast<int*>(nullptr), 3); }, throws<sw::Error>("null"));
  EXPECT_THAT([&] { sw::view(reinterpret_cast<Word*>(reinterpret_cast<char*>(words.data()) + 1), 1); },
              throws<sw::Error>("aligned"));
  EXPECT_THAT([] { sw::Expression<int>() + 1; }, throws<sw::Error>("holds nothing"));
}

TEST_P(Memory, EmptyInputNeedsNoKernel) {
  const auto compilations = kernels_built();
  EXPECT_THAT(sw::to_vector(sw::scan(sw::allocate<float>(0), sw::times) * 3).sync(), testing::IsEmpty());
  EXPECT_EQ(sw::to_array(sw::from(std::vector<short>()) | sw::filter([](auto v) { return v > 0; })).sync().size(), 0);
  EXPECT_EQ(kernels_built(), compilations);
}

}  // namespace
}  // namespace test
