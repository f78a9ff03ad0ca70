// Inputs and outputs that pass a GPU's tile by, threads that own whole rows, and the look-back's tree.
#include <numeric>

#include "support/mechanisms.hpp"
#include "support/memory_limit.hpp"

namespace test {
namespace {

SWEEP_TEST_ON_EACH_DEVICE(Skims);

constexpr auto long_threads = sw::tile<32, 256>;

Words composed(const Words& words) { return inclusive<Word>(words, compose_words); }

Words composed_back(const Words& words) { return reversed(composed(reversed(words))); }

Words sums_of(const Words& a, const Words& b) {
  return tabulated(a.size(), [&](std::size_t i) { return a[i] + b[i]; });
}

void check_condensed(auto tile) {
  for (const std::size_t size : sizes_for(tile)) {
    const Words a = random_words(size);
    const Words b = random_words(size, 2);
    const auto sum = upload(a) + upload(b);
    ASSERT_SAME(run_by({way::condenses}, sw::to_vector(sw::scan(sum, compose_words), tile)), composed(sums_of(a, b)));
    ASSERT_SAME(run_by({way::condenses}, sw::to_vector(sw::scan(sum, compose_words, sw::reverse), tile)),
                composed_back(sums_of(a, b)));
  }
}

TEST_P(Skims, CondenseTwoInputsIntoOne) {
  check_condensed(tiny);
  check_condensed(usual);
  check_condensed(long_threads);
}

// A lane takes 16 bytes, and so from 2 to 16 flags at once.
template <class T>
void check_skimmed_flags(auto tile) {
  for (const std::size_t size : sizes_for(tile)) {
    const auto values = random_items<T>(size, 0, 2);
    const auto counts = sw::scan<Word>(sw::cast<Word>(upload(values) == 1), sw::plus);
    ASSERT_SAME(run_by({way::skims_flags}, sw::to_vector(counts, tile)),
                inclusive<Word>(transformed(values, [](T value) { return value == 1; }), std::plus{}));
  }
}

TEST_P(Skims, CondenseInputsOfAnyWidthIntoFlags) {
  check_skimmed_flags<Byte>(tiny);
  check_skimmed_flags<Byte>(long_threads);
  check_skimmed_flags<std::int16_t>(usual);
  check_skimmed_flags<Word>(usual);
  check_skimmed_flags<std::int64_t>(usual);
}

void check_finished(auto tile) {
  for (const std::size_t size : sizes_for(tile)) {
    const Words a = random_words(size);
    const Words b = random_words(size, 2);
    const auto x = upload(a);
    const auto y = upload(b);
    const auto chain = sw::scan(x, compose_words);
    const auto both = sw::zip(sw::cast<std::int64_t>(chain) + sw::iota(size), sw::cast<Byte>(chain + y));
    const auto [wide, narrow] = run_by({way::finishes}, sw::to_vector(both, tile));
    const Words wanted = composed(a);
    ASSERT_SAME(wide, tabulated(size, [&](std::size_t i) { return static_cast<std::int64_t>(wanted[i] + i); }));
    ASSERT_SAME(narrow, transformed(sums_of(wanted, b), [](Word word) { return static_cast<Byte>(word); }));
    ASSERT_SAME(run_by({way::finishes}, sw::to_vector(sw::scan(x, compose_words, sw::reverse) + y, tile)),
                sums_of(composed_back(a), b));
  }
}

TEST_P(Skims, FinishOutputsOfAnyWidth) {
  check_finished(tiny);
  check_finished(usual);
  check_finished(long_threads);
}

void check_neighbours(auto tile) {
  for (const std::size_t size : sizes_for(tile)) {
    const Words a = random_words(size);
    const Words b = random_words(size, 2);
    const auto x = upload(a);
    const auto y = upload(b);
    const auto on_both_sides = [](const auto& z) { return sw::shift(z, 1, 7U) * 3U + sw::shift(z, -1, 9U); };
    const auto wanted = [&](const Words& z) {
      return tabulated(size, [&](std::size_t i) { return (i > 0 ? z[i - 1] : 7) * 3 + (i + 1 < size ? z[i + 1] : 9); });
    };
    const auto result = sw::scan(on_both_sides(x) + x + y, compose_words) + on_both_sides(y);
    ASSERT_SAME(run_by({way::condenses, way::finishes, way::skims_neighbours}, sw::to_vector(result, tile)),
                sums_of(composed(sums_of(wanted(a), sums_of(a, b))), wanted(b)));
  }
}

TEST_P(Skims, ReadTheNeighboursOnBothSides) {
  check_neighbours(tiny);
  check_neighbours(usual);
}

TEST_P(Skims, WriteNothingOutsideAnUnalignedDestination) {
  for (const std::size_t size : sizes_for(usual)) {
    const Words words = random_words(size + 3);
    const auto x = upload(words);
    const auto destination = upload(Words(size + 2, 5));
    const auto result = sw::scan(x.slice(1, size) + x.slice(2, size), compose_words) + x.slice(3, size);
    run_by({way::condenses, way::finishes}, sw::into(destination.slice(1, size), result, usual));
    const auto from = [&](std::size_t first) {
      return tabulated(size, [&](std::size_t i) { return words[first + i]; });
    };
    Words wanted = sums_of(composed(sums_of(from(1), from(2))), from(3));
    wanted.insert(wanted.begin(), 5);
    wanted.push_back(5);
    ASSERT_SAME(sw::to_vector(destination).sync(), wanted);
  }
}

TEST_P(Skims, FinishAWiderResultThatIsNotAligned) {
  for (const std::size_t size : sizes_for(usual)) {
    const Words words = random_words(size);
    std::vector<std::int64_t> wanted(size + 2, 5);
    const auto destination = upload(wanted);
    const auto result = sw::into(destination.slice(1, size), sw::scan(upload(words), sw::plus), usual);
    if (sw::default_device().is_host()) run(result);  // a GPU would write host memory through an aligned copy
    else run_by({way::finishes}, result);
    std::inclusive_scan(words.begin(), words.end(), wanted.begin() + 1, std::plus{}, std::int64_t{0});
    ASSERT_SAME(sw::to_vector(destination).sync(), wanted);
  }
}

TEST_P(Skims, TakeBroadcastInputs) {
  constexpr std::size_t height = 37;
  for (const std::size_t width : {5U, 64U, 301U}) {
    const Words cells = random_words(height * width);
    const Words row = random_words(width, 2);
    const Words column = random_words(height, 3);
    const auto sum = sw::reshape(upload(cells), height, width) + sw::reshape(upload(row), 1, width);
    const auto result = sw::scan(sum, compose_words, sw::axis<sw::all>) + sw::reshape(upload(column), height, 1);
    const Words chain = composed(tabulated(cells.size(), [&](std::size_t i) { return cells[i] + row[i % width]; }));
    ASSERT_SAME(run_by({way::condenses}, sw::to_vector(result, usual)),
                tabulated(cells.size(), [&](std::size_t i) { return chain[i] + column[i / width]; }));
  }
}

TEST_P(Skims, MayOverwriteAnInputOfEither) {
  for (const std::size_t size : sizes_for(usual)) {
    const Words a = random_words(size);
    const Words b = random_words(size, 2);
    const auto x = upload(a);
    const auto y = upload(b);
    const auto chain = sw::scan(x + y, compose_words);
    const auto z = upload(a);
    run_by({way::condenses, way::finishes}, sw::into(std::tie(z, y), sw::zip(chain, chain + z), usual));
    ASSERT_SAME(sw::to_vector(z).sync(), composed(sums_of(a, b)));
    ASSERT_SAME(sw::to_vector(y).sync(), sums_of(composed(sums_of(a, b)), a));
  }
}

TEST_P(Skims, FindAFaultInAnyRealItemAndInNoOther) {
  constexpr std::size_t size = 2 * 1024 + 7;
  const Words words = random_words(size);
  const Words chain = composed(words);
  const auto quotients = [&](const Words& divisors) {
    return sw::to_vector(sw::scan(upload(words), compose_words) / upload(divisors), usual);
  };
  EXPECT_SAME(run_by({way::finishes}, quotients(Words(size, 3))),
              transformed(chain, [](Word word) { return word / 3; }));
  for (const std::size_t place : around({1, 1024, size - 4, size - 2})) {
    Words divisors(size, 3);
    divisors[place] = 0;
    EXPECT_THAT([&] { quotients(divisors).sync(); }, throws<sw::Error>("by zero")) << place;
  }
}

TEST_P(Skims, EndAtALengthOnTheDevice) {
  const Words words = random_words(5000);
  const auto x = upload(words);
  for (const std::size_t length : around({1, 512, 1024, 4999})) {
    const auto mask = sw::iota(words.size()) < static_cast<std::int64_t>(length);
    const auto result = sw::scan(sw::filter(x, mask), compose_words, sw::reverse) + sw::filter(x * 3U, mask);
    const Words wanted(words.begin(), words.begin() + static_cast<std::ptrdiff_t>(length));
    ASSERT_SAME(run_by({way::finishes}, sw::to_vector(result, usual)),
                sums_of(composed_back(wanted), transformed(wanted, [](Word word) { return word * 3; })));
  }
}

TEST_P(Skims, CrossChunks) {
  const MemoryLimit limit(1 << 17);
  const Words a = random_words(many);
  const Words b = random_words(many, 2);
  const Words c = random_words(many, 3);
  const auto sum = sw::from(a) + sw::from(b);
  const auto forwards = sw::to_vector(sw::scan(sum, compose_words) + sw::from(c), tiny);
  const auto backwards = sw::to_vector(sw::scan(sum, compose_words, sw::reverse) + sw::from(c), tiny);
  EXPECT_THAT(sw::explain(forwards), testing::HasSubstr("in chunks"));
  EXPECT_THAT(sw::explain(backwards), testing::HasSubstr("in chunks"));
  EXPECT_SAME(run_by({way::condenses, way::finishes}, forwards), sums_of(composed(sums_of(a, b)), c));
  EXPECT_SAME(run_by({way::condenses, way::finishes}, backwards), sums_of(composed_back(sums_of(a, b)), c));
}

TEST_P(Skims, AThreadWithWholeRowsNeedsNoCarry) {
  for (const std::size_t width : {2U, 16U}) {
    for (const std::size_t height : around({3, 256, 1024})) {
      const Words a = random_words(height * width);
      const Words b = random_words(height * width, 2);
      const auto x = sw::reshape(upload(a), height, width);
      const auto y = sw::reshape(upload(b), height, width);
      Words forwards = a;
      Words backwards = a;
      for (std::size_t i = 0; i < a.size(); ++i) {
        if (i % width == 0) continue;
        const std::size_t mirrored = a.size() - 1 - i;
        forwards[i] = compose_words(forwards[i - 1], a[i]);
        backwards[mirrored] = compose_words(backwards[mirrored + 1], a[mirrored]);
      }
      const auto result = sw::to_vector(sw::scan(x, compose_words) + y, usual);
      ASSERT_FALSE(takes(result, "total0"));
      ASSERT_SAME(run_by({way::whole_rows, way::finishes}, result), sums_of(forwards, b));
      ASSERT_SAME(run_by({way::whole_rows}, sw::to_vector(sw::scan(x, compose_words, sw::reverse), usual)), backwards);
    }
  }
}

// A tile first reads a node of level k when 32^k tiles lie before the 64 or more whose leaves it reads itself.
TEST_P(Skims, TheLookBackJoinsEveryLevelOfItsTreeInOrder) {
  constexpr std::size_t tile_items = 64;
  for (const std::size_t tiles : around({32, 64, 96, 1024, 1024 + 64, 32'768, 32'768 + 64, 34'000})) {
    const Words words = random_words(tiles * tile_items + 1);
    ASSERT_SAME(run_by({way::looks_back}, sw::to_vector(sw::scan(upload(words), compose_words), tiny)),
                composed(words));
  }
}

}  // namespace
}  // namespace test
