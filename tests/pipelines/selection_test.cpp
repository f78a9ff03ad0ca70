// partition, unique and run_lengths.
#include "support/support.hpp"

namespace test {
namespace {

SWEEP_TEST_ON_EACH_DEVICE(Selection);

using testing::ElementsAre;
using testing::IsEmpty;
using Word = std::uint32_t;
using Long = std::int64_t;

constexpr auto is_odd = [](auto x) { return (x & 1) == 1; };
constexpr auto is_even = [](auto x) { return (x & 1) == 0; };
constexpr auto tiny_tile = sw::tile<32, 2>;

struct Key {
  std::uint8_t kind;
  Word number;
  bool operator==(const Key&) const = default;
};

template <class T>
struct Runs {
  std::vector<T> values;
  std::vector<Long> lengths;
};

template <class T>
Runs<T> runs_of(const std::vector<T>& list) {
  Runs<T> runs;
  for (const T& item : list) {
    if (runs.values.empty() || runs.values.back() != item) {
      runs.values.push_back(item);
      runs.lengths.push_back(0);
    }
    ++runs.lengths.back();
  }
  return runs;
}

/// Runs of about `typical` items. There are only four values, so each comes back in later runs.
std::vector<Word> words_in_runs(std::size_t count, Long typical, unsigned seed = 1) {
  Word value = 0;
  return transformed(random_words(count, seed),
                     [&](Word w) { return value = w % typical == 0 ? (value + 1 + (w >> 31)) % 4 : value; });
}

template <class T>
testing::AssertionResult same_parts(const std::tuple<std::vector<T>, std::vector<T>>& got, const std::vector<T>& list) {
  auto odd = same(std::get<0>(got), kept(list, is_odd));
  return odd ? same(std::get<1>(got), kept(list, is_even)) << " in the second part" : odd << " in the first part";
}

template <class T>
testing::AssertionResult same_runs(const std::tuple<std::vector<T>, std::vector<Long>>& got,
                                   const std::vector<T>& list) {
  const Runs<T> wanted = runs_of(list);
  auto values = same(std::get<0>(got), wanted.values);
  return values ? same(std::get<1>(got), wanted.lengths) << " in the lengths" : values << " in the values";
}

TEST_P(Selection, PartitionKeepsOrderAtEveryBoundary) {
  for (const std::size_t size : around({1, 32, 64, 2048, 65536})) {
    const std::vector<Word> words = random_words(size);
    ASSERT_TRUE(same_parts(run(sw::to_vector(sw::from(words) | sw::partition(is_odd), tiny_tile)), words));
  }
}

TEST_P(Selection, PartitionTakesAnyShareInOnePass) {
  for (const Word percent : {0, 1, 50, 99, 100}) {
    const auto words = transformed(random_words(1'000'003), [&](Word w) { return 2 * w + (w % 100 < percent); });
    const auto parts = sw::partition(sw::from(words), is_odd);
    EXPECT_EQ(passes(parts), 1);
    ASSERT_TRUE(same_parts(items(parts), words));
  }
}

TEST_P(Selection, PartitionOfAZipGivesAllThatIsKeptAndThenTheRest) {
  const std::vector<Word> words = random_words(many);
  const auto to_key = [](Word w) { return Key{static_cast<std::uint8_t>(w >> 8), w}; };
  const auto x = sw::from(words);
  const auto parts = sw::partition(sw::zip(sw::from(transformed(words, to_key)), x), x & 1);
  EXPECT_EQ(passes(parts), 1);
  const auto [odd_keys, odd, even_keys, even] = items(parts);
  EXPECT_TRUE(same_parts({odd, even}, words));
  EXPECT_SAME(odd_keys, transformed(odd, to_key));
  EXPECT_SAME(even_keys, transformed(even, to_key));
}

TEST_P(Selection, PartitionSharesAPassWithScansAndFiltersAroundIt) {
  const std::vector<Word> words = random_words(many);
  const auto is_large = [](auto w) { return w > 1'000'000'000U; };
  const auto [odd, even] = sw::from(words) | sw::scan(compose_words) | sw::filter(is_large) | sw::partition(is_odd);
  const auto both = sw::zip(sw::scan(odd, compose_words), sw::count(even));
  EXPECT_EQ(passes(both), 1);

  const std::vector<Word> large = kept(inclusive<Word>(words, compose_words), is_large);
  const auto [composed, count] = items(both);
  EXPECT_SAME(composed, inclusive<Word>(kept(large, is_odd), compose_words));
  EXPECT_THAT(count, ElementsAre(std::ranges::count_if(large, is_even)));
}

TEST_P(Selection, PartitionWritesBothPartsOverItsInput) {
  std::vector<Word> words = random_words(1'000'003);
  const sw::Array<Word> x = upload(words);
  const std::vector<Word> others = kept(words, is_even);
  words = kept(words, is_odd);
  const Long odd = std::ssize(words);
  words.insert(words.end(), others.begin(), others.end());
  const Long even = x.size() - odd;
  EXPECT_EQ(run(sw::into(sw::zip(x.slice(0, odd), x.slice(odd, even)), sw::partition(x, is_odd))),
            std::tuple(odd, even));
  EXPECT_SAME(items(x), words);
}

TEST_P(Selection, RunLengthsOfTheCubManual) {
  const auto x = sw::from(std::vector<Word>{0, 2, 2, 9, 5, 5, 5, 8});
  const auto [values, lengths] = items(x | sw::run_lengths());
  EXPECT_THAT(values, ElementsAre(0, 2, 9, 5, 8));
  EXPECT_THAT(lengths, ElementsAre(1, 2, 1, 3, 1));
  EXPECT_THAT(items(x | sw::unique()), ElementsAre(0, 2, 9, 5, 8));
}

TEST_P(Selection, RunsCrossEveryBoundary) {
  for (const std::size_t size : around({1, 32, 64, 2048, 65536}))
    for (const Long typical : {1, 3, 100, 1 << 30}) {
      const std::vector<Word> words = words_in_runs(size, typical);
      const auto x = sw::from(words);
      ASSERT_SAME(run(sw::to_vector(sw::unique(x), tiny_tile)), runs_of(words).values);
      ASSERT_TRUE(same_runs(run(sw::to_vector(sw::run_lengths(x), tiny_tile)), words));
    }
}

TEST_P(Selection, RunsOfAnyLengthTakeOnePass) {
  for (const Long typical : {1, 7, 50'000, 1 << 30}) {
    const std::vector<Word> words = words_in_runs(1'000'003, typical);
    const sw::Array<Word> x = upload(words);
    EXPECT_EQ(passes(sw::unique(x)), 1);
    EXPECT_EQ(passes(sw::run_lengths(x)), 1);
    ASSERT_SAME(items(sw::unique(x)), runs_of(words).values);
    ASSERT_TRUE(same_runs(items(sw::run_lengths(x)), words));
  }
}

TEST_P(Selection, ARunEndsWhereAnyFieldOrPartChanges) {
  const auto kinds = transformed(words_in_runs(many, 5, 2), [](Word w) { return static_cast<std::uint8_t>(w); });
  const std::vector<Word> numbers = words_in_runs(many, 5);
  std::vector<Key> keys(many);
  for (std::size_t i = 0; i < many; ++i) keys[i] = {kinds[i], numbers[i]};
  EXPECT_TRUE(same_runs(items(sw::run_lengths(sw::from(keys))), keys));

  const Runs<Key> wanted = runs_of(keys);
  const auto columns = sw::zip(sw::from(kinds), sw::from(numbers));
  const auto [run_kinds, run_numbers, lengths] = items(sw::run_lengths(columns));
  EXPECT_SAME(run_kinds, transformed(wanted.values, [](Key key) { return key.kind; }));
  EXPECT_SAME(run_numbers, transformed(wanted.values, [](Key key) { return key.number; }));
  EXPECT_SAME(lengths, wanted.lengths);
  EXPECT_TRUE(items(sw::unique(columns)) == std::tuple(run_kinds, run_numbers));
}

TEST_P(Selection, EachNanIsARunAndBothZerosAreOne) {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const auto x = sw::from({nan, 1.F, 1.F, nan, nan, -0.F, 0.F, nan});
  const auto is_nan = testing::IsNan();
  const auto [values, lengths] = items(sw::run_lengths(x));
  EXPECT_THAT(values, ElementsAre(is_nan, 1, is_nan, is_nan, 0, is_nan));
  EXPECT_THAT(lengths, ElementsAre(1, 2, 1, 1, 2, 1));

  const std::vector<float> firsts = items(sw::unique(x));
  ASSERT_THAT(firsts, ElementsAre(is_nan, 1, is_nan, is_nan, 0, is_nan));
  EXPECT_TRUE(std::signbit(firsts[4]));
}

TEST_P(Selection, RunsFollowAScanInEitherDirection) {
  const std::vector<Word> steps = transformed(random_words(many), [](Word w) { return w % 5 == 0 ? w : 0; });
  const auto sums = sw::scan<Word>(sw::from(steps), sw::plus);
  const std::vector<Word> wanted = inclusive<Word>(steps, std::plus{});
  EXPECT_EQ(passes(sw::unique(sums)), 1);
  EXPECT_SAME(items(sw::unique(sums)), runs_of(wanted).values);
  EXPECT_TRUE(same_runs(items(sw::run_lengths(sums)), wanted));
  EXPECT_SAME(items(sw::scan<Word>(sw::from(steps), sw::plus, sw::reverse) | sw::unique()),
              runs_of(reversed(inclusive<Word>(reversed(steps), std::plus{}))).values);
}

TEST_P(Selection, RunsJoinAcrossWhatAFilterDropped) {
  for (const Long typical : {2, 20'000}) {
    const std::vector<Word> words = words_in_runs(many, typical);
    const auto odd = sw::from(words) | sw::filter(is_odd);
    EXPECT_EQ(passes(sw::unique(odd)), 1);
    EXPECT_SAME(run(sw::to_vector(sw::unique(odd), tiny_tile)), runs_of(kept(words, is_odd)).values);
    EXPECT_TRUE(same_runs(run(sw::to_vector(sw::run_lengths(odd), tiny_tile)), kept(words, is_odd)));
  }
}

TEST_P(Selection, TheNumberOfRunsStaysOnTheDevice) {
  const std::vector<Word> words = words_in_runs(many, 4);
  const Runs<Word> wanted = runs_of(words);
  const auto [values, lengths] = sw::run_lengths(sw::from(words));
  EXPECT_THAT([x = values] { static_cast<void>(x.size()); }, throws<sw::ShapeError>("count"));

  const auto [ends, total] = items(sw::zip(sw::scan(lengths, sw::plus), sw::reduce(values * lengths, sw::plus)));
  EXPECT_SAME(ends, inclusive<Long>(wanted.lengths, std::plus{}));
  EXPECT_THAT(total, ElementsAre(std::accumulate(words.begin(), words.end(), Long{0})));
  EXPECT_SAME(items(lengths - sw::count(values)),
              transformed(wanted.lengths, [&](Long length) { return length - std::ssize(wanted.values); }));
  EXPECT_TRUE(same_runs(items(sw::run_lengths(lengths)), wanted.lengths));
}

TEST_P(Selection, RunsAreWrittenOverTheirInput) {
  const std::vector<Word> words = words_in_runs(1'000'003, 3);
  const Runs<Word> wanted = runs_of(words);
  const Long count = std::ssize(wanted.values);

  const sw::Array<Word> x = upload(words);
  ASSERT_EQ(run(sw::into(x, sw::unique(x))), count);
  EXPECT_SAME(items(x.slice(0, count)), wanted.values);

  const sw::Array<Word> y = upload(words);
  const auto lengths = sw::allocate<Long>(count);
  ASSERT_EQ(run(sw::into(sw::zip(y, lengths), sw::run_lengths(y))), std::tuple(count, count));
  EXPECT_TRUE(same_runs({items(y.slice(0, count)), items(lengths)}, words));
}

TEST_P(Selection, OfNothingIsEmpty) {
  const std::vector<Word> evens(many, 2);
  const auto two_empties = testing::FieldsAre(IsEmpty(), IsEmpty());
  for (const auto& none :
       std::vector<sw::Expression<Word>>{sw::allocate<Word>(0), sw::filter(sw::from(evens), is_odd)}) {
    EXPECT_THAT(run(sw::to_vector(sw::partition(none, is_odd), tiny_tile)), two_empties);
    EXPECT_THAT(run(sw::to_vector(sw::unique(none), tiny_tile)), IsEmpty());
    EXPECT_THAT(run(sw::to_vector(sw::run_lengths(none), tiny_tile)), two_empties);
  }
}

}  // namespace
}  // namespace test
