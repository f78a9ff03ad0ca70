#include <bit>

#include "support/support.hpp"

namespace test {
namespace {

SWEEP_TEST_ON_EACH_DEVICE(Scan);

using testing::ElementsAre;
using Word = std::uint32_t;

TEST_P(Scan, GivesPublishedResults) {
  const auto x = sw::from({1, 2, 3, 4, 5});
  EXPECT_THAT(items(sw::scan(x, sw::plus)), ElementsAre(1, 3, 6, 10, 15));
  EXPECT_THAT(items(sw::exclusive_scan(x, sw::plus)), ElementsAre(0, 1, 3, 6, 10));
  EXPECT_THAT(items(sw::scan(x, sw::plus, sw::reverse)), ElementsAre(15, 14, 12, 9, 5));
  EXPECT_THAT(items(x | sw::exclusive_scan(sw::plus, sw::reverse)), ElementsAre(14, 12, 9, 5, 0));
  EXPECT_THAT(items(sw::from({1, 0, 2, 2, 1, 3}) | sw::exclusive_scan(sw::plus, sw::init(4))),
              ElementsAre(4, 5, 5, 7, 9, 10));
  EXPECT_THAT(items(sw::from({-5, 0, 2, -3, 2, 4, 0, -1, 2, 8}) | sw::scan(sw::maximum, sw::init(1))),
              ElementsAre(1, 1, 2, 2, 2, 4, 4, 4, 4, 8));
}

TEST_P(Scan, KeepsTheOrderOfOperandsAtEveryLength) {
  std::vector<std::size_t> sizes(301);
  std::iota(sizes.begin(), sizes.end(), 0);
  sizes.insert(sizes.end(), boundary_sizes().begin(), boundary_sizes().end());
  for (const std::size_t size : sizes) {
    const std::vector<Word> words = random_words(size);
    const auto x = sw::from(words);
    ASSERT_SAME(items(sw::scan(x, compose_words)), inclusive<Word>(words, compose_words));
    ASSERT_SAME(items(sw::scan(x, compose_words, sw::reverse)),
                reversed(inclusive<Word>(reversed(words), compose_words)));
    ASSERT_SAME(items(sw::exclusive_scan(x, compose_words, sw::init(7), sw::reverse)),
                reversed(exclusive<Word>(reversed(words), compose_words, 7)));
  }
}

// With 64 items in a tile, the tree's first five levels end at these sizes.
TEST_P(Scan, JoinsEachLevelOfTheTreeInOrder) {
  const std::vector<std::size_t> sizes =
      around({64, 64 << 5, 64 << 6, 64 << 10, 64 << 11, 64 << 15, 64 << 16, 64 << 20});
  const std::vector<Word> words = random_words(sizes.back() + 100);
  const std::vector<Word> wanted = inclusive<Word>(words, compose_words);
  const sw::Array<Word> x = upload(words);
  for (const std::size_t size : sizes)
    ASSERT_SAME(run(sw::to_vector(sw::scan(x.slice(0, size), compose_words), sw::tile<32, 2>)),
                std::vector(wanted.begin(), wanted.begin() + size));
  ASSERT_SAME(run(sw::to_vector(sw::scan(x, compose_words), sw::tile<32, 2>)), wanted);
}

TEST_P(Scan, AMonoidStartsFromItsIdentity) {
  const std::vector<Word> words = transformed(random_words(many), [](Word word) { return word | 1U << 16; });
  const auto compose = sw::monoid(compose_words, Word{1} << 16);
  EXPECT_SAME(items(sw::scan(sw::from(words), compose)), inclusive<Word>(words, compose_words));
  EXPECT_SAME(items(sw::exclusive_scan(sw::from(words), compose)), exclusive<Word>(words, compose_words, 1U << 16));
}

TEST_P(Scan, InitMayLiveOnTheDevice) {
  const std::vector<Word> words = random_words(many);
  const std::vector<Word> wanted = inclusive<Word>(words, compose_words);
  const sw::Array<Word> x = upload(words);
  const sw::Array<Word, 0> so_far = run(x.slice(0, 1000) | sw::scan(compose_words) | sw::last() | sw::to_array());
  EXPECT_SAME(items(sw::scan(x.slice(1000, many - 1000), compose_words, sw::init(so_far))),
              std::vector(wanted.begin() + 1000, wanted.end()));
}

TEST_P(Scan, RefusesAFirstValueThatTheAccumulatorWouldChange) {
  const auto x = sw::from({1, 2});
  EXPECT_THAT(items(sw::scan(x, sw::plus, sw::init(2.0))), ElementsAre(3, 5));
  EXPECT_THAT([&] { sw::scan(x, sw::plus, sw::init(0.5)); }, throws<sw::Error>("scan<double>"));
  const auto widest =
      sw::monoid([](auto a, auto b) { return sw::max(a, b); }, std::numeric_limits<std::int64_t>::min());
  EXPECT_THAT([&] { sw::scan(x, widest); }, throws<sw::Error>("identity"));
}

TEST_P(Scan, TheOperatorSeesOnlyRealItems) {
  // An operator that met padding or a dropped item, both zero, would divide by it.
  const auto careful_max = [](auto a, auto b) { return sw::max(a * b / b, b * a / a); };
  for (const std::size_t size : {std::size_t{1}, std::size_t{33}, many}) {
    const std::vector<int> values = random_items<int>(size, 0, 9999);
    const std::vector<int> positive = kept(values, [](int v) { return v % 4 != 0; });
    const auto x = sw::from(values);
    EXPECT_SAME(items(sw::scan(x + 1, careful_max) - 1), inclusive<int>(values, std::ranges::max));
    EXPECT_SAME(items(sw::where(x % 4 == 0, 0, x) | sw::filter(x % 4 != 0) | sw::scan(careful_max)),
                inclusive<int>(positive, std::ranges::max));
  }
}

TEST_P(Scan, GivesTheSameBitsOnEveryRun) {
  const sw::Array<float> x = upload(transformed(random_words(3'000'017), [](Word w) { return float(w) * 1e-9F - 2; }));
  const auto bits = [&] {
    return transformed(items(sw::scan(x, sw::plus)), [](float v) { return std::bit_cast<Word>(v); });
  };
  const std::vector<Word> first = bits();
  for (int repeat = 0; repeat < 20; ++repeat) ASSERT_SAME(bits(), first);
}

TEST_P(Scan, CountsPastTwoToThe32) {
  if (!on_gpu()) GTEST_SKIP() << "needs a GPU's memory";
  constexpr std::int64_t size = (std::int64_t{1} << 32) + 1;
  const auto index = sw::iota(size);
  const auto bytes = run(sw::to_array(sw::cast<std::uint8_t>(index == 1 || index == size - 1)));
  run(sw::into(bytes, sw::scan<std::uint8_t>(bytes, sw::plus)));
  EXPECT_THAT(items(bytes.slice(0, 3)), ElementsAre(0, 1, 1));
  EXPECT_THAT(items(bytes.slice(size - 2, 2)), ElementsAre(1, 2));

  std::vector<std::int64_t> others(4, -1);
  EXPECT_EQ(run(sw::into(others, sw::filter(index, bytes != 1))), 2);
  EXPECT_THAT(others, ElementsAre(0, size - 1, -1, -1));
  const auto all = sw::allocate<std::uint8_t>(size);
  EXPECT_EQ(run(sw::into(all, sw::filter(bytes, index >= 0))), size);
  EXPECT_THAT(items(all.slice(size - 2, 2)), ElementsAre(1, 2));
}

TEST_P(Scan, ReadsNothingPastTheEndOfAnAllocation) {
  if (!on_gpu()) GTEST_SKIP() << "needs a GPU's memory";
  constexpr std::int64_t size = (1 << 30) + 1;
  constexpr std::int64_t whole_pages = (1 << 30) + (1 << 23);
  const auto x = sw::allocate<float>(whole_pages).slice(whole_pages - size, size);
  run(sw::into(x, sw::cast<float>(sw::iota(size) % 1024 == 0)));
  EXPECT_EQ(run(sw::to_value(sw::last(sw::scan(x, sw::plus)))), (1 << 20) + 1);
}

}  // namespace
}  // namespace test
