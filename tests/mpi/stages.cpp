// Each stage across ranks, against the same stage in one process.
#include "mpi/splits.hpp"

namespace {

using test::compose_words;
using test::expect_as_unsplit;

constexpr std::int64_t length = 300;
constexpr std::int64_t columns = 37;  // their carries do not fit in an envelope

auto words(std::int64_t count = length, unsigned seed = 1) { return sw::from(test::random_words(count, seed)); }
auto matrix(std::int64_t rows, unsigned seed = 1) { return sw::reshape(words(rows * columns, seed), rows, columns); }

// Short runs around one that covers the middle half, so that some cross a whole shard. Keys come back.
auto keys(std::int64_t count = length) {
  std::vector<std::uint32_t> items = test::random_items<std::uint32_t>(count, 0, 1);
  std::fill(items.begin() + count / 4, items.end() - count / 4, 0);
  return sw::from(std::move(items));
}

TEST(ShardedItems, MixWithNumbersAndRankZero) {
  const auto bias = sw::last(words(3));
  const auto mix = [](auto a, auto b) { return a ^ (b >> 3); };
  expect_as_unsplit([&](auto x, auto y) { return sw::zip(sw::where(x > y, x * 3U, bias), y) | sw::map(mix); }, words(),
                    words(length, 2));
}

TEST(ShardedScan, NeedsNoIdentityAndKeepsTheOrder) {
  for (const std::int64_t count : {std::int64_t{0}, std::int64_t{1}, length, std::int64_t{test::many}})
    expect_as_unsplit([](auto x) { return x | sw::scan(compose_words); }, words(count));
}

TEST(ShardedScan, ChainsInBothDirections) {
  expect_as_unsplit(
      [](auto x) {
        const auto level = sw::scan<std::uint32_t>(x, sw::plus);
        return (level ^ x) | sw::exclusive_scan(compose_words, sw::reverse, sw::init(7U));
      },
      words());
}

TEST(ShardedScan, KeysCrossRanks) {
  expect_as_unsplit([](auto x, auto key) { return sw::scan(x, compose_words, sw::by_key(key)); }, words(), keys());
}

TEST(ShardedScan, InitStartsEverySegmentInReverse) {
  expect_as_unsplit(
      [](auto x, auto key) {
        return sw::exclusive_scan(x, compose_words, sw::by_flags(key), sw::reverse, sw::init(7U));
      },
      words(), keys());
}

TEST(ShardedScan, CarriesEachColumnAndKeepsRowsLocal) {
  for (const std::int64_t rows : {0, 20})
    expect_as_unsplit([](auto x) { return x | sw::scan(compose_words) | sw::scan(compose_words, sw::axis<0>); },
                      matrix(rows));
}

TEST(ShardedScan, EachColumnHasItsOwnKeysAndInit) {
  const auto first = matrix(1, 3);
  expect_as_unsplit(
      [&](auto x, auto key) { return sw::scan(x, compose_words, sw::axis<0>, sw::by_key(key), sw::init(first)); },
      matrix(20), sw::reshape(keys(20 * columns), 20, columns));
}

TEST(ShardedScan, TakesAllAxesAsOneLine) {
  expect_as_unsplit([](auto x) { return sw::scan(x, compose_words, sw::axis<sw::all>); }, matrix(20));
}

TEST(ShardedRecurrence, RestartsFromInit) {
  expect_as_unsplit([](auto a, auto b,
                       auto key) { return b | sw::recurrence<std::uint32_t>(a | 1U, sw::by_flags(key), sw::init(5U)); },
                    words(), words(length, 2), keys());
}

TEST(ShardedRecurrence, ZeroOutlastsGainsThatOverflow) {
  std::vector<float> terms(length);
  terms.back() = 1;
  expect_as_unsplit([](auto b) { return sw::recurrence(1e30F, b); }, sw::from(terms));
}

TEST(ShardedReduce, IsWholeOnEachRankAndFeedsLaterStages) {
  expect_as_unsplit([](auto x) { return sw::scan(x, compose_words, sw::init(x | sw::reduce(compose_words))); },
                    words());
}

TEST(ShardedReduce, GivesInitForNoItemsInEachColumn) {
  for (const std::int64_t rows : {0, 20})
    expect_as_unsplit([](auto x) { return sw::reduce(x, compose_words, sw::axis<0>, sw::init(7U)); }, matrix(rows));
}

TEST(ShardedReduce, ByKeyStaysSplit) {
  for (const std::int64_t count : {std::int64_t{0}, length})
    expect_as_unsplit([](auto x, auto key) { return sw::reduce(x, compose_words, sw::by_key(key)); }, words(count),
                      keys(count));
}

TEST(ShardedFilter, FeedsScansAndCounts) {
  for (const std::uint32_t limit : {0U, 1U << 26, 1U << 31})
    expect_as_unsplit(
        [&](auto x) {
          const auto kept = x | sw::filter([limit](auto word) { return word < limit; });
          return sw::scan(kept, compose_words) + sw::count(kept);
        },
        words());
}

TEST(ShardedShift, ReachesPastShortAndEmptyNeighbours) {
  constexpr auto far = std::numeric_limits<std::int64_t>::max();
  for (const std::int64_t k : std::array<std::int64_t, 9>{0, 1, -1, 3, 170, -170, length, far, -far - 1})
    expect_as_unsplit([k](auto x) { return x | sw::shift(k, 9U); }, words());
}

TEST(ShardedShift, FindsTheNeighboursOfFilteredItems) {
  for (const std::int64_t k : {1, -1})
    expect_as_unsplit([k](auto x) { return sw::shift(sw::filter(x, x > 1U << 31), k, 9U); }, words());
}

TEST(ShardedShift, MovesRows) {
  expect_as_unsplit([](auto x) { return sw::shift(x, 3, 9U, sw::axis<0>, sw::reverse); }, matrix(20));
}

TEST(ShardedShift, StaysInItsSegmentAfterAFilter) {
  expect_as_unsplit(
      [](auto x, auto key) {
        const auto [items, runs] = sw::filter(sw::zip(x, key), x > 1U << 31);
        return sw::shift(items, 2, 9U, sw::by_key(runs));
      },
      words(), keys());
}

}  // namespace
