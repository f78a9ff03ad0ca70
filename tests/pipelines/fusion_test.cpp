// What shares a pass, and what is split.
#include <regex>

#include "support/support.hpp"

namespace test {
namespace {

SWEEP_TEST_ON_EACH_DEVICE(Fusion);

using testing::ElementsAre;
using testing::HasSubstr;
using Word = std::uint32_t;

TEST_P(Fusion, DrawdownIsOnePass) {
  const std::vector<float> returns = random_items<float>(3'000'017, -3, 3);
  const auto level = sw::from(returns) | sw::scan(sw::plus);
  const auto drawdown = sw::scan(level, sw::maximum) - level;

  const std::vector<float> levels = inclusive<float>(returns, std::plus{});
  std::vector<float> wanted = inclusive<float>(levels, std::ranges::max);
  std::ranges::transform(wanted, levels, wanted.begin(), std::minus{});
  EXPECT_SAME(items(drawdown), wanted);
  EXPECT_THAT(sw::explain(drawdown), testing::AllOf(testing::StartsWith("1 pass\n"), HasSubstr("2 scans"),
                                                    HasSubstr("reads 12000068 bytes, writes 12000068 bytes")));
}

TEST_P(Fusion, ChainsAnyNumberOfInputsAndScans) {
  sw::Expression<Word> chain = sw::from(std::vector<Word>(many, 1));
  std::vector<Word> wanted(many, 1);
  for (unsigned input = 0; input < 9; ++input) {
    std::vector<Word> words = random_words(many, input);
    std::ranges::transform(wanted, words, wanted.begin(), std::bit_xor{});
    wanted = inclusive<Word>(wanted, compose_words);
    chain = sw::scan(chain ^ sw::from(std::move(words)), compose_words);
  }
  EXPECT_EQ(passes(chain), 1);
  EXPECT_SAME(items(chain), wanted);
}

TEST_P(Fusion, WritesOutputsOfEveryWidthAndShapeAtOnce) {
  for (const std::size_t size : {std::size_t{1}, std::size_t{1001}, std::size_t{5'000'011}}) {
    const std::vector<std::int16_t> values = random_items<std::int16_t>(size, -9, 9);
    const auto x = sw::from(values);
    const auto sum = sw::scan(x, sw::plus);
    const auto all = sw::zip(sum, sum > 0, -x, sw::cast<std::int16_t>(x * 2), sw::filter(x, x > 0),
                             sw::filter(sum, sum < 0), sw::last(sum));
    const auto [sums, signs, negated, doubled, positive, below, total] = items(all);

    const std::vector<std::int64_t> wanted = inclusive<std::int64_t>(values, std::plus{});
    EXPECT_EQ(passes(all), 1);
    EXPECT_SAME(sums, wanted);
    EXPECT_SAME(signs, transformed(wanted, [](std::int64_t s) { return s > 0; }));
    EXPECT_SAME(negated, transformed(values, std::negate{}));
    EXPECT_SAME(doubled, transformed(values, [](int v) { return std::int16_t(2 * v); }));
    EXPECT_SAME(positive, kept(values, [](int v) { return v > 0; }));
    EXPECT_SAME(below, kept(wanted, [](std::int64_t s) { return s < 0; }));
    EXPECT_THAT(total, ElementsAre(wanted.back()));
  }
}

TEST_P(Fusion, ReadsAnInputOnceHoweverOftenItIsNamed) {
  const std::vector<float> values(1000, 2);
  const auto squares = sw::from(values) * sw::from(values);
  EXPECT_THAT(sw::explain(squares), HasSubstr("reads 4000 bytes"));
  EXPECT_SAME(items(squares), std::vector<float>(1000, 4));
}

TEST_P(Fusion, ComputesASharedExpressionOnce) {
  sw::Expression<std::int64_t> doubled = sw::iota(3);
  for (int i = 0; i < 60; ++i) doubled += doubled;
  EXPECT_THAT(items(doubled.slice(1, 2)), ElementsAre(std::int64_t{1} << 60, std::int64_t{1} << 61));
}

TEST_P(Fusion, SplitsOppositeDirections) {
  const std::vector<Word> words = random_words(many);
  const auto forward = sw::scan(sw::from(words), compose_words);
  const auto back = sw::scan(forward, compose_words, sw::reverse);
  const auto again = sw::scan(back + forward, compose_words);

  const std::vector<Word> first = inclusive<Word>(words, compose_words);
  std::vector<Word> second = reversed(inclusive<Word>(reversed(first), compose_words));
  std::ranges::transform(second, first, second.begin(), std::plus{});
  EXPECT_SAME(items(again), inclusive<Word>(second, compose_words));
  EXPECT_THAT(sw::explain(again), testing::AllOf(testing::StartsWith("3 passes"), HasSubstr("other direction")));
}

TEST_P(Fusion, SlicesInputsAndResults) {
  const auto sums = sw::scan(sw::iota(many), sw::plus);
  const auto steps = sums.slice(1, many - 1) - sums.slice(0, many - 1);
  EXPECT_SAME(items(steps), items(sw::iota(many).slice(1, many - 1)));
  EXPECT_THAT(items(steps.slice(5, 2)), ElementsAre(6, 7));

  const auto head = sw::scan((sw::from({1, 2, 3, 4}) * 10).slice(1, 2), sw::plus);
  EXPECT_EQ(passes(head), 1);
  EXPECT_THAT(items(head), ElementsAre(20, 50));
}

TEST_P(Fusion, GivesResultsOfDifferentLengths) {
  const auto [longer, shorter] = items(sw::zip(sw::scan(sw::iota(4), sw::plus), sw::scan(sw::iota(2), sw::plus)));
  EXPECT_THAT(longer, ElementsAre(0, 1, 3, 6));
  EXPECT_THAT(shorter, ElementsAre(0, 1));
}

TEST_P(Fusion, ACumulativeDistributionNeverFalls) {
  const auto weights =
      transformed(random_items<int>(1'000'003, -300, 700), [](int n) { return float(std::max(n, 0)) * 1.1e-6F; });
  const auto p = sw::from(weights);
  const auto cumulative = sw::scan(sw::where(p > 0, sw::scan(p, sw::plus), 0), sw::maximum);
  const std::vector<float> got = items(cumulative);
  EXPECT_EQ(passes(cumulative), 1);
  EXPECT_TRUE(std::ranges::is_sorted(got));
  for (std::size_t i = 1; i < got.size(); ++i) ASSERT_TRUE(weights[i] > 0 || got[i] == got[i - 1]) << i;
  EXPECT_NEAR(got.back(), std::accumulate(weights.begin(), weights.end(), 0.0), 0.5);
}

template <class T>
double scratch_share(const auto& pipeline) {
  constexpr std::int64_t size = 1 << 28;
  const sw::Expression<T> x =
      sw::View<T>(sw::detail::Region::row_major(nullptr, sw::Device::host(), sw::detail::Shape::of(size)));
  std::smatch match;
  const std::string text = sw::explain(x | pipeline, sw::sm(90));
  EXPECT_TRUE(std::regex_search(text, match, std::regex(R"((\d+) scratch bytes)")));
  return std::stod(match[1]) / double(size * sizeof(T));
}

TEST(Scratch, IsUnderTwoPercentOfALargeInput) {
  const auto sum = sw::scan(sw::plus);
  const auto first = sw::scan([](auto earlier, auto) { return earlier; });
  EXPECT_LT(scratch_share<std::uint8_t>(sum | sum | sum | sum), 0.02);
  EXPECT_LT(scratch_share<float>(sum), 0.02);
  EXPECT_LT((scratch_share<std::array<float, 64>>(first)), 0.02);
}

TEST_P(Fusion, PassesWithTheSameCodeShareAKernel) {
  sw::Expression<Word> x = sw::from(std::vector<Word>{1, 0, 0});
  for (int round = 0; round < 3; ++round) x = x | sw::scan<Word>(sw::plus) | sw::scan<Word>(sw::plus, sw::reverse);
  EXPECT_THAT(items(x), testing::ElementsAre(70, 56, 31));
  EXPECT_EQ(passes(x), 6);
  const std::string text = sw::source(x, sw::sm(90));
  EXPECT_THAT(text, testing::AllOf(HasSubstr("sweep_scan_pass2"), testing::Not(HasSubstr("sweep_scan_pass3"))));
}

}  // namespace
}  // namespace test
