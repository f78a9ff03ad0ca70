#include "support/support.hpp"

namespace test {
namespace {

SWEEP_TEST_ON_EACH_DEVICE(Recurrence);

using testing::ElementsAre;

template <class T>
std::vector<T> loop(const std::vector<T>& a, const std::vector<T>& b, T h) {
  std::vector<T> states(b.size());
  for (std::size_t i = 0; i < b.size(); ++i) states[i] = h = a[i] * h + b[i];
  return states;
}

TEST_P(Recurrence, TakesANumberForEitherOperand) {
  const auto x = sw::from({1.F, 2.F, 3.F, 4.F});
  static_assert(std::same_as<decltype(sw::recurrence(0.5, x))::value_type, float>);
  EXPECT_THAT(items(sw::recurrence(0.5, x)), ElementsAre(1, 2.5, 4.25, 6.125));
  EXPECT_THAT(items(x | sw::recurrence(0.5, sw::init(2))), ElementsAre(2, 3, 4.5, 6.25));
  EXPECT_THAT(items(sw::recurrence(x, 1)), ElementsAre(1, 3, 10, 41));
  EXPECT_THAT(items(sw::recurrence(0.5, sw::from({1, 2}))), ElementsAre(1.0, 2.5));
}

TEST_P(Recurrence, IsExactOnIntegers) {
  for (const std::size_t size : boundary_sizes()) {
    const auto a = transformed(random_words(size, 2), [](std::uint32_t word) { return word | 1; });
    const auto b = random_words(size, 3);
    ASSERT_SAME(items(sw::from(b) | sw::recurrence<std::uint32_t>(sw::from(a))), loop(a, b, 0U));
    ASSERT_SAME(items(sw::recurrence<std::uint32_t>(sw::from(a), sw::from(b), sw::reverse, sw::init(5))),
                reversed(loop(reversed(a), reversed(b), 5U)));
  }
}

TEST_P(Recurrence, FollowsTheLoopOnFloats) {
  const auto a = transformed(random_items<double>(many, 900, 1000), [](double v) { return v / 1000; });
  const auto b = random_items<double>(many, -9, 9, 2);
  EXPECT_THAT(items(sw::recurrence(sw::from(a), sw::from(b))),
              testing::Pointwise(testing::DoubleNear(1e-10), loop(a, b, 0.0)));
}

TEST_P(Recurrence, AZeroStateSurvivesAGainThatOverflows) {
  for (const std::size_t zeros : {std::size_t{1000}, many}) {
    std::vector<float> b(zeros + 1);
    b.back() = 1;
    EXPECT_SAME(items(sw::recurrence(1e30, sw::from(b))), b);
  }
}

TEST_P(Recurrence, AZeroGainResetsAfterAGainThatOverflows) {
  std::vector<float> a(many, 1e30F);
  std::vector<float> b(many);
  std::fill(a.begin() + 5000, a.end(), 1.F);
  a[5000] = 0;
  b[5000] = 3;
  EXPECT_SAME(items(sw::recurrence(sw::from(a), sw::from(b))), loop(a, b, 0.F));
}

TEST_P(Recurrence, AnInfiniteStateSurvivesAGainThatUnderflows) {
  std::vector<float> b(many);
  b[3] = std::numeric_limits<float>::infinity();
  EXPECT_SAME(items(sw::recurrence(-0.5, sw::from(b))), loop(std::vector(many, -0.5F), b, 0.F));
}

}  // namespace
}  // namespace test
