// Bools that a GPU keeps as bits, and the filters that pick their items by those.
#include <bit>

#include "support/mechanisms.hpp"
#include "support/memory_limit.hpp"

namespace test {
namespace {

SWEEP_TEST_ON_EACH_DEVICE(Flags);

using Bools = std::vector<bool>;

constexpr auto two_words = sw::tile<64, 64>;  // of flags for each thread
constexpr auto many_words = sw::tile<32, 256>;

// A warp lists a few kept items, and goes through all its items if there are more.
constexpr std::array percents{0U, 1U, 6U, 50U, 99U, 100U};

Words random_percents(std::size_t count, unsigned seed = 1) { return random_items<Word>(count, 0, 99, seed); }

Bools below(const Words& words, Word bound) {
  return transformed(words, [&](Word word) { return word < bound; });
}

Bools parities(const Bools& bools) { return inclusive<bool>(bools, std::not_equal_to{}); }

template <class T>
std::vector<T> where_set(const std::vector<T>& values, const Bools& mask) {
  return tabulated(
      values.size(), [&](std::size_t i) -> T { return values[i]; }, [&](std::size_t i) { return mask[i]; });
}

std::vector<std::int64_t> places_set(const Bools& mask) {
  return where_set(tabulated(mask.size(), [](std::size_t i) { return static_cast<std::int64_t>(i); }), mask);
}

void check_unquoted_commas(auto tile) {
  for (const std::size_t size : sizes_for(tile)) {
    const auto bytes = random_items<Byte>(size, 0, 5);
    const auto text = upload(bytes);
    const auto commas = sw::filter(sw::iota(size), text == 1 && !sw::scan(text == 0, sw::bit_xor));
    const Bools quoted = parities(transformed(bytes, [](Byte byte) { return byte == 0; }));
    ASSERT_SAME(run_by({way::logic, way::flag_scan, way::computes_picks}, sw::to_vector(commas, tile)),
                places_set(tabulated(size, [&](std::size_t i) { return bytes[i] == 1 && !quoted[i]; })));
  }
}

TEST_P(Flags, LogicAndAScanDecideAFilterInAnyTile) {
  check_unquoted_commas(tiny);
  check_unquoted_commas(usual);
  check_unquoted_commas(two_words);
  check_unquoted_commas(many_words);
  check_unquoted_commas(sw::tile<32, 4096>);  // whose list needs entries of more than 16 bits
}

void check_reverse_scans(auto tile) {
  for (const std::size_t size : sizes_for(tile)) {
    const Words words = random_percents(size);
    const auto x = upload(words);
    const auto first = sw::exclusive_scan(x < 30U, sw::bit_xor, sw::reverse, sw::init(true));
    const auto both = sw::zip(first, sw::scan(first && x < 60U, sw::bit_xor, sw::reverse));
    const auto [firsts, seconds] = run_by({way::flag_scan, way::logic}, sw::to_vector(both, tile));
    const Bools wanted = reversed(exclusive<bool>(reversed(below(words, 30)), std::not_equal_to{}, true));
    ASSERT_SAME(firsts, wanted);
    ASSERT_SAME(
        seconds,
        reversed(parities(reversed(tabulated(size, [&](std::size_t i) { return wanted[i] && words[i] < 60; })))));
  }
}

TEST_P(Flags, ScansChainInReverse) {
  check_reverse_scans(tiny);
  check_reverse_scans(two_words);
  check_reverse_scans(many_words);
}

TEST_P(Flags, AScanRemembersOneItemWhereverItLies) {
  constexpr std::size_t size = 3 * 4096 + 5;
  for (const std::size_t place : around({1, 32, 64, 2048, 4096, size - 2})) {
    const auto x = upload(tabulated(size, [&](std::size_t i) { return Word{i == place}; }));
    const auto scans = sw::zip(sw::scan(x == 1U, sw::bit_or), sw::exclusive_scan(x == 0U, sw::bit_and));
    const auto [any, all] = run_by({way::flag_scan}, sw::to_vector(scans, two_words));
    ASSERT_SAME(any, tabulated(size, [&](std::size_t i) { return i >= place; }));
    ASSERT_SAME(all, tabulated(size, [&](std::size_t i) { return i <= place; }));
  }
}

void check_picks(auto tile) {
  for (const std::size_t size : sizes_for(tile)) {
    const Words words = random_words(size);
    const Words draws = random_percents(size, 2);
    const auto x = upload(words);
    const auto draw = upload(draws);
    for (const Word percent : percents) {
      const auto mask = draw < percent;
      const auto all = sw::zip(sw::filter(x, mask), sw::filter(draw, mask), sw::filter(x + draw, mask) * 3U);
      const auto [from_memory, from_stage, computed] =
          run_by({way::copies_picks, way::computes_picks}, sw::to_vector(all, tile));
      const Bools wanted = below(draws, percent);
      ASSERT_SAME(from_memory, where_set(words, wanted));
      ASSERT_SAME(from_stage, where_set(draws, wanted));
      ASSERT_SAME(computed,
                  where_set(tabulated(size, [&](std::size_t i) { return (words[i] + draws[i]) * 3; }), wanted));
    }
  }
}

TEST_P(Flags, PicksCopyAndComputeAnyShare) {
  check_picks(tiny);
  check_picks(usual);
  check_picks(two_words);
  check_picks(many_words);
}

TEST_P(Flags, PicksMoveAnItemInPieces) {
  using Triple = std::array<Word, 3>;
  for (const std::size_t size : sizes_for(usual)) {
    const Words draws = random_percents(size);
    const auto triples =
        tabulated(size, [&](std::size_t i) { return Triple{static_cast<Word>(i), draws[i], ~draws[i]}; });
    for (const Word percent : percents)
      ASSERT_EQ(run_by({way::copies_picks}, sw::to_vector(sw::filter(upload(triples), upload(draws) < percent), usual)),
                where_set(triples, below(draws, percent)));
  }
}

TEST_P(Flags, PicksReadUnalignedStridedAndShiftedItems) {
  for (const std::size_t size : sizes_for(usual)) {
    const Words words = random_words(2 * size);
    const Words draws = random_percents(size);
    const auto x = upload(words);
    const auto unaligned = x.slice(1, size);
    auto region = unaligned.region();
    region.strides[0] = 2;
    for (const Word percent : percents) {
      const auto mask = upload(draws) < percent;
      const auto all = sw::zip(sw::filter(unaligned, mask), sw::filter(sw::View<Word, 1>(region), mask),
                               sw::filter(sw::shift(unaligned, 1, 9U), mask));
      const auto [next, odd, shifted] = run_by({way::copies_picks}, sw::to_vector(all, usual));
      const Bools wanted = below(draws, percent);
      ASSERT_SAME(next, where_set(tabulated(size, [&](std::size_t i) { return words[i + 1]; }), wanted));
      ASSERT_SAME(odd, where_set(tabulated(size, [&](std::size_t i) { return words[2 * i + 1]; }), wanted));
      ASSERT_SAME(shifted, where_set(tabulated(size, [&](std::size_t i) { return i > 0 ? words[i] : 9; }), wanted));
    }
  }
}

void check_sifted(auto tile) {
  for (const std::size_t size : sizes_for(tile)) {
    const Words draws = random_percents(size);
    const Words sums = inclusive<Word>(draws, std::plus{});
    const auto x = upload(draws);
    const auto sum = sw::scan<Word>(x, sw::plus);
    for (const Word percent : percents) {
      ASSERT_SAME(run_by({way::sifts}, sw::to_vector(sw::filter(sum, x < percent), tile)),
                  where_set(sums, below(draws, percent)));
      ASSERT_SAME(run_by({way::sifts}, sw::to_vector(sw::filter(x, sum % 100U < percent), tile)),
                  where_set(draws, transformed(sums, [&](Word each) { return each % 100 < percent; })));
    }
  }
}

TEST_P(Flags, AFilterAfterAScanSiftsItsItemsInTheStage) {
  check_sifted(tiny);
  check_sifted(two_words);
}

TEST_P(Flags, OneMaskServesANestedFilterACountAndAReduction) {
  for (const std::size_t size : sizes_for(usual)) {
    const Words draws = random_percents(size);
    const auto x = upload(draws);
    for (const Word percent : percents) {
      const auto outer = sw::filter(x, x < percent);
      const auto all = sw::zip(outer, sw::filter(outer, outer % 3U == 0U), sw::count(sw::filter(x, x >= percent)),
                               sw::reduce(outer, sw::plus));
      const auto [outers, inners, dropped, sum] = run_by({way::copies_picks}, sw::to_vector(all, usual));
      const Words wanted = where_set(draws, below(draws, percent));
      ASSERT_SAME(outers, wanted);
      ASSERT_SAME(inners, kept(wanted, [](Word word) { return word % 3 == 0; }));
      ASSERT_EQ(dropped.at(0), size - wanted.size());
      ASSERT_EQ(sum.at(0), std::accumulate(wanted.begin(), wanted.end(), std::int64_t{0}));
    }
  }
}

TEST_P(Flags, GiveTheLastOfAScanAndOfAFilter) {
  for (const std::size_t size : sizes_for(usual)) {
    Words draws = random_percents(size);
    draws[0] = 0;
    const auto x = upload(draws);
    const auto odd = sw::scan(x < 50U, sw::bit_xor);
    const auto [parity, item] =
        run_by({way::flag_scan}, sw::to_vector(sw::zip(sw::last(odd), sw::last(sw::filter(x, odd))), usual));
    const Bools wanted = parities(below(draws, 50));
    ASSERT_EQ(parity.at(0), wanted.back());
    ASSERT_EQ(item.at(0), where_set(draws, wanted).back());
  }
}

TEST_P(Flags, AreForEightTestsAtMost) {
  const Words draws = random_percents(many);
  const auto x = upload(draws);
  for (const Word tests : {8U, 9U}) {
    sw::Expression<bool> mask = x == 0U;
    for (Word value = 1; value < tests; ++value) mask = mask || x == value;
    const auto result = sw::to_vector(sw::filter(x, mask), usual);
    EXPECT_EQ(takes(result, way::logic), tests == 8);
    EXPECT_SAME(run(result), where_set(draws, below(draws, tests)));
  }
}

TEST_P(Flags, EndAtALengthOnTheDevice) {
  const Words draws = random_percents(many);
  const auto x = upload(draws);
  for (const Word percent : percents) {
    const auto some = sw::filter(x, x < percent);
    const auto odd = sw::scan((some & 1U) == 1U, sw::bit_xor, sw::reverse);
    const Words wanted = where_set(draws, below(draws, percent));
    const Bools mask = reversed(parities(reversed(transformed(wanted, [](Word word) { return word % 2 == 1; }))));
    ASSERT_SAME(run_by({way::flag_scan, way::copies_picks}, sw::to_vector(sw::filter(some, odd), usual)),
                where_set(wanted, mask));
  }
}

TEST_P(Flags, OnlyAPickedItemFaults) {
  Words draws = random_items<Word>(many, 1, 99);
  draws[many - 2] = 0;
  const auto x = upload(draws);
  const auto quotients = [&](Word low, Word high) {
    return sw::to_vector(sw::filter(1000U / x, x >= low && x < high), usual);
  };
  for (const Word high : {2U, 100U}) {
    EXPECT_SAME(run_by({way::computes_picks}, quotients(1, high)),
                transformed(kept(draws, [&](Word word) { return word >= 1 && word < high; }),
                            [](Word word) { return 1000 / word; }));
    EXPECT_THAT([&] { quotients(0, high).sync(); }, throws<sw::Error>("by zero"));
  }
}

TEST_P(Flags, CrossChunks) {
  const MemoryLimit limit(1 << 16);
  const Words draws = random_percents(many);
  const auto x = sw::from(draws);
  const Bools odd = parities(below(draws, 1));
  for (const Word percent : percents) {
    const auto mask = sw::scan(x < 1U, sw::bit_xor) && x < percent;
    const auto result = sw::to_vector(sw::zip(sw::filter(x, mask), sw::filter(sw::iota(many), mask)), tiny);
    EXPECT_THAT(sw::explain(result), testing::HasSubstr("in chunks"));
    const auto [values, places] = run_by({way::flag_scan, way::copies_picks, way::computes_picks}, result);
    const Bools wanted = tabulated(many, [&](std::size_t i) { return odd[i] && draws[i] < percent; });
    ASSERT_SAME(values, where_set(draws, wanted));
    ASSERT_SAME(places, places_set(wanted));
  }
}

TEST_P(Flags, PicksSeeAnInputAsItWasBeforeAScanOverwroteIt) {
  for (const std::size_t size : sizes_for(usual)) {
    const Words words = random_words(size);
    const Words draws = random_percents(size, 2);
    const auto x = upload(words);
    const auto draw = upload(draws);
    const auto picks = sw::allocate<Word>(size);
    const auto both = sw::zip(sw::scan<Word>(draw, sw::plus), sw::filter(x, draw < 50U));
    const auto [all, some] = run_by({way::copies_picks}, sw::into(std::tie(x, picks), both, usual));
    ASSERT_SAME(sw::to_vector(x.slice(0, all)).sync(), inclusive<Word>(draws, std::plus{}));
    ASSERT_SAME(sw::to_vector(picks.slice(0, some)).sync(), where_set(words, below(draws, 50)));
  }
}

TEST_P(Flags, AMaskMayBePickedByItselfAndOverwritten) {
  const Words draws = random_percents(many);
  const Bools bools = below(draws, 50);
  const sw::Array<bool> mask = upload(bools);
  const auto picks = sw::allocate<bool>(many);
  const auto odd = sw::scan(mask, sw::bit_xor);
  const auto both = sw::zip(odd, sw::filter(mask, odd));
  const auto [all, some] = run_by({way::flag_scan, way::copies_picks}, sw::into(std::tie(mask, picks), both, usual));
  EXPECT_SAME(sw::to_vector(mask.slice(0, all)).sync(), parities(bools));
  EXPECT_SAME(sw::to_vector(picks.slice(0, some)).sync(), where_set(bools, parities(bools)));
}

// Only a plan for a GPU's own memory works in place, so these views claim to lie there. Nothing runs.
TEST(FlagsInPlace, AMaskThatIsPickedByItselfAndOverwrittenCompiles) {
  const auto as_if_on_gpu = [](const sw::Array<bool>& array) {
    auto region = array.view().region();
    region.device = std::bit_cast<sw::Device>(0);
    return sw::View<bool, 1>(region);
  };
  const sw::DeviceScope on_host(sw::Device::host());
  const auto mask = as_if_on_gpu(sw::allocate<bool>(many));
  const auto picks = as_if_on_gpu(sw::allocate<bool>(many));
  const auto odd = sw::scan(mask, sw::bit_xor);
  const auto result = sw::into(std::tie(mask, picks), sw::zip(odd, sw::filter(mask, odd)), usual);
  EXPECT_TRUE(takes(result, "picked_from(tile, stage"));
  EXPECT_FALSE(sw::ptx(result, sw::sm(90)).empty());
}

}  // namespace
}  // namespace test
