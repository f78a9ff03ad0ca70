#include "support/support.hpp"

namespace test {
namespace {

SWEEP_TEST_ON_EACH_DEVICE(Shift);

using testing::ElementsAre;
using Word = std::uint32_t;
using Long = std::int64_t;

constexpr Word fill = 77;
constexpr auto tiny_tile = sw::tile<32, 2>;

/// Where the lines along one axis lie among row-major items.
struct Lines {
  Long extent;
  Long stride = 1;
};

/// `heads` is empty, or flags the first item of each segment.
template <class T>
std::vector<T> shifted(const std::vector<T>& list, Long k, T outside, Lines lines,
                       const std::vector<std::uint8_t>& heads = {}) {
  std::vector<T> results(list.size(), outside);
  for (Long i = 0; i < std::ssize(list); ++i) {
    const Long place = i / lines.stride % lines.extent;
    if (k > place || k <= place - lines.extent) continue;
    const Long source = i - k * lines.stride;
    bool is_cut_off = false;
    if (!heads.empty())
      for (Long j = std::max(i, source); j > std::min(i, source); j -= lines.stride) is_cut_off |= heads[j] != 0;
    if (!is_cut_off) results[i] = list[source];
  }
  return results;
}

template <class T>
std::vector<T> shifted(const std::vector<T>& list, Long k, T outside) {
  return shifted(list, k, outside, {std::ssize(list)});
}

std::vector<std::uint8_t> random_heads(std::size_t count) {
  return transformed(random_words(count, 2), [](Word w) -> std::uint8_t { return w % 6 == 0; });
}

/// Keys that change at each head. There are only two, so that equal keys need not share a segment.
std::vector<std::uint8_t> keys_of(std::vector<std::uint8_t> heads, Long stride) {
  for (Long i = stride; i < std::ssize(heads); ++i) heads[i] ^= heads[i - stride];
  return heads;
}

void check_shifts(const sw::Expression<Word>& x, const std::vector<Word>& wanted, std::initializer_list<Long> ks) {
  for (const Long k : ks)
    ASSERT_SAME(run(sw::to_vector(sw::shift(x, k, fill), tiny_tile)), shifted(wanted, k, fill)) << "k = " << k;
}

TEST_P(Shift, APositiveKMovesItemsTowardsTheEnd) {
  const auto x = sw::from(std::vector<Word>{1, 2, 3, 4});
  EXPECT_THAT(items(x | sw::shift(1, 9)), ElementsAre(9, 1, 2, 3));
  EXPECT_THAT(items(x | sw::shift(-2, 9)), ElementsAre(3, 4, 9, 9));
  EXPECT_THAT(items(x | sw::shift(2, 9, sw::reverse)), ElementsAre(3, 4, 9, 9));
  EXPECT_THAT(items(x | sw::shift(-1, 9, sw::reverse)), ElementsAre(9, 1, 2, 3));
}

TEST_P(Shift, ByAnyDistanceAtEveryBoundary) {
  for (const std::size_t size : around({1, 32, 64, 2048})) {
    const std::vector<Word> words = random_words(size);
    const Long n = std::ssize(words);
    check_shifts(sw::from(words), words,
                 {0, 1, -1, 2, -2, 64, -65, n - 1, 1 - n, n, -n, n + 1, -n - 1, std::numeric_limits<Long>::max(),
                  std::numeric_limits<Long>::min()});
  }
}

TEST_P(Shift, OfInputsFusesIntoOnePass) {
  const std::vector<Word> words = random_words(1'000'003);
  const sw::Array<Word> x = upload(words);
  const auto mixed = sw::scan(sw::shift(x, 1, fill) - x + (sw::shift(x, -40'001, fill) ^ x), compose_words);
  EXPECT_EQ(passes(mixed), 1);

  std::vector<Word> wanted = shifted(words, 1, fill);
  const std::vector<Word> ahead = shifted(words, -40'001, fill);
  for (std::size_t i = 0; i < words.size(); ++i) wanted[i] += (ahead[i] ^ words[i]) - words[i];
  EXPECT_SAME(items(mixed), inclusive<Word>(wanted, compose_words));
}

TEST_P(Shift, OfAMapOrAStridedView) {
  const std::vector<Word> words = random_words(many);
  const sw::Array<Word> x = upload(words);
  const auto map = sw::cast<Word>(sw::iota(many)) + 3 * x;
  EXPECT_EQ(passes(sw::shift(map, -70, fill)), 1);
  check_shifts(map, transformed(words, [i = Word{0}](Word w) mutable { return i++ + 3 * w; }), {1, -70});
  check_shifts(sw::View<Word>(x.data() + many - 1, {many}, {-1}), reversed(words), {-1});
}

TEST_P(Shift, OfAScan) {
  const std::vector<Word> words = random_words(many);
  const auto forwards = sw::scan(sw::from(words), compose_words);
  const auto backwards = sw::scan(sw::from(words), compose_words, sw::reverse);
  EXPECT_EQ(passes(sw::shift(forwards, 1, fill)), 1);
  EXPECT_EQ(passes(sw::shift(backwards, 1, fill, sw::reverse)), 1);
  check_shifts(forwards, inclusive<Word>(words, compose_words), {1, -1, 70});
  check_shifts(backwards, reversed(inclusive<Word>(reversed(words), compose_words)), {1, -1});
}

TEST_P(Shift, OfAFilterCountsOnlyWhatItKeeps) {
  const std::vector<Word> words = random_words(many);
  const auto x = sw::from(words);
  for (const Word limit : {0U, 1U << 22, 1U << 31}) {
    const auto small = sw::filter(x, x < limit);
    EXPECT_EQ(passes(sw::shift(small, 1, fill)), 1);
    check_shifts(small, kept(words, [&](Word w) { return w < limit; }), {0, 1, -1, 70, -70, many - 1});
  }
}

TEST_P(Shift, OfAShiftKeepsTheFirstFill) {
  const std::vector<Word> words = random_words(many);
  const auto x = sw::from(words);
  EXPECT_EQ(passes(x | sw::shift(3, 5) | sw::shift(-1, fill)), 1);
  check_shifts(sw::shift(x, 3, 5), shifted<Word>(words, 3, 5), {-1, -3, 4});
}

TEST_P(Shift, AlongEachAxis) {
  const std::vector<Word> words = random_words(std::size_t{5} * 37 * 67);
  const auto x = sw::from(words, 5, 37, 67);
  const auto check = [&](auto axis, Lines lines, std::initializer_list<Long> ks) {
    for (const Long k : ks)
      EXPECT_SAME(items(sw::shift(x, k, fill, axis)), shifted(words, k, fill, lines))
          << "k = " << k << " in lines of " << lines.extent;
  };
  check(sw::axis<0>, {5, Long{37} * 67}, {-1, 2, 5});
  check(sw::axis<1>, {37, 67}, {1, -2, -36, -37});
  check(sw::axis<-1>, {67}, {1, -2, -66, -67});
  check(sw::axis<sw::all>, {std::ssize(words)}, {100});
}

TEST_P(Shift, OfAScanAlongTheSameAxisOrAnother) {
  constexpr Long rows = 300;
  constexpr Long columns = 70;
  const std::vector<Word> words = random_words(rows * columns);
  std::vector<Word> wanted = words;
  for (Long i = columns; i < rows * columns; ++i) wanted[i] = compose_words(wanted[i - columns], wanted[i]);

  const auto down = sw::scan(sw::from(words, rows, columns), compose_words, sw::axis<0>);
  EXPECT_EQ(passes(sw::shift(down, 1, fill, sw::axis<0>)), 1);
  EXPECT_SAME(items(sw::shift(down, 1, fill, sw::axis<0>)), shifted(wanted, 1, fill, {rows, columns}));
  EXPECT_SAME(items(sw::shift(down, 1, fill)), shifted(wanted, 1, fill, {columns}));
}

TEST_P(Shift, TheFillMayComeFromTheDevice) {
  const auto x = sw::from({1, 2, 3, 4, 5, 6}, 2, 3);
  EXPECT_THAT(items(sw::shift(x, 1, sw::last(x))), ElementsAre(6, 1, 2, 6, 4, 5));
  EXPECT_THAT(items(sw::shift(x, -2, sw::from({7, 8}, 2, 1))), ElementsAre(3, 7, 7, 6, 8, 8));
}

TEST_P(Shift, StaysInsideEachSegment) {
  const std::vector<Word> words = random_words(many);
  const std::vector<std::uint8_t> heads = random_heads(many);
  std::vector<int> offsets{0, 0};
  for (int i = 1; i < std::ssize(heads); ++i)
    if (heads[i] != 0) offsets.insert(offsets.end(), 1 + i % 2, i);  // half of them follow an empty segment
  offsets.push_back(many);

  const auto check = [&](const auto& segments, std::initializer_list<Long> ks) {
    for (const Long k : ks) {
      const std::vector<Word> wanted = shifted(words, k, fill, {many}, heads);
      EXPECT_SAME(items(sw::shift(sw::from(words), k, fill, segments)), wanted) << "k = " << k;
      EXPECT_SAME(items(sw::shift(sw::from(words), -k, fill, segments, sw::reverse)), wanted) << "k = " << k;
    }
  };
  check(sw::by_key(sw::from(keys_of(heads, 1))), {0, 1, -1, 3});
  check(sw::by_flags(sw::from(heads)), {-1, -3, -20});
  check(sw::by_offsets(sw::from(offsets)), {1, -3});
}

TEST_P(Shift, StaysInsideEachSegmentOfAColumn) {
  constexpr Long rows = 300;
  constexpr Long columns = 70;
  const std::vector<Word> words = random_words(rows * columns);
  const std::vector<std::uint8_t> heads = random_heads(rows * columns);
  const auto by_key = sw::by_key(sw::from(keys_of(heads, columns), rows, columns));
  for (const Long k : {-1, 3})
    EXPECT_SAME(items(sw::shift(sw::from(words, rows, columns), k, fill, sw::axis<0>, by_key)),
                shifted(words, k, fill, {rows, columns}, heads));
}

struct Padded {
  std::uint8_t tag;
  double weight;
  bool operator==(const Padded&) const = default;
};

TEST_P(Shift, MovesBytesAndStructs) {
  const auto bytes = random_items<std::uint8_t>(many, 0, 255);
  for (const Long k : {1, -3, -16, -17})
    EXPECT_SAME(items(sw::shift(sw::from(bytes), k, 200)), shifted<std::uint8_t>(bytes, k, 200)) << "k = " << k;

  const auto structs = transformed(bytes, [](std::uint8_t byte) { return Padded{byte, byte / 4.0}; });
  EXPECT_SAME(items(sw::shift(sw::from(structs), -3, Padded{1, 2})), shifted(structs, -3, Padded{1, 2}));
}

TEST_P(Shift, AnItemThatIsShiftedOutCannotFault) {
  constexpr Long columns = 1001;
  for (const Long k : {1, -2}) {
    std::vector<int> divisors = random_items<int>(50 * columns, 1, 9);
    const std::vector<int> quotients = transformed(divisors, [](int divisor) { return 900 / divisor; });
    for (Long i = k > 0 ? columns - 1 : 1; i < std::ssize(divisors); i += columns) divisors[i] = 0;
    const auto moved = sw::shift(900 / sw::from(divisors, 50, columns), k, -1);
    EXPECT_SAME(items(moved), shifted(quotients, k, -1, {columns}));

    divisors[2] = 0;
    EXPECT_THAT([&] { items(moved); }, throws<sw::DataError>("division by zero"));
  }
}

TEST_P(Shift, InPlace) {
  std::vector<Word> words = random_words(1'000'003);
  const sw::Array<Word> x = upload(words);
  for (const Long k : {1, -1, 40'001}) {
    run(sw::into(x, sw::shift(x, k, fill)));
    words = shifted(words, k, fill);
    ASSERT_SAME(items(x), words) << "k = " << k;
  }
}

TEST_P(Shift, OfEmptyLinesIsEmpty) {
  for (const Long k : {0, 1, -2}) {
    EXPECT_THAT(items(sw::shift(sw::allocate<Word>(0, 5), k, fill)), testing::IsEmpty());
    EXPECT_THAT(items(sw::shift(sw::allocate<Word>(3, 0, 4), k, fill, sw::axis<1>)), testing::IsEmpty());
  }
}

}  // namespace
}  // namespace test
