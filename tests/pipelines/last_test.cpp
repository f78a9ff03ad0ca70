#include "support/support.hpp"

namespace test {
namespace {

SWEEP_TEST_ON_EACH_DEVICE(Last);

using Word = std::uint32_t;

TEST_P(Last, IsTheLastItemInEitherDirection) {
  for (const std::size_t size : around({2, 2048, 65536})) {
    const std::vector<Word> words = random_words(size);
    const sw::Array<Word> x = upload(words);
    ASSERT_EQ(run(sw::to_value(sw::last(x))), words.back());
    ASSERT_EQ(run(x | sw::scan(compose_words) | sw::last() | sw::to_value()),
              inclusive<Word>(words, compose_words).back());
    ASSERT_EQ(run(x | sw::scan(compose_words, sw::reverse) | sw::last() | sw::to_value()), words.back());
  }
}

TEST_P(Last, OfAFilterSharesItsPass) {
  const auto index = sw::iota(many);
  for (const std::int64_t limit : {std::int64_t{1}, std::int64_t{5000}, std::int64_t{many}}) {
    const auto total = index | sw::filter(index < limit) | sw::scan(sw::plus) | sw::last();
    EXPECT_EQ(passes(total), 1);
    EXPECT_EQ(run(sw::to_value(total)), limit * (limit - 1) / 2);
  }
}

TEST_P(Last, BroadcastsIntoTheSameExpression) {
  const auto sums = sw::scan(sw::from({1.0, 1.0, 2.0, 4.0}), sw::plus);
  EXPECT_THAT(items(sums / sw::last(sums)), testing::ElementsAre(0.125, 0.25, 0.5, 1));
  EXPECT_EQ(run(sw::to_value(sw::zip(sw::last(sums) * 2, sw::last(sums)))), std::tuple(16.0, 8.0));
}

TEST_P(Last, OfNothingIsAnError) {
  const auto index = sw::iota(100);
  const auto none = sw::filter(index, index < 0);
  EXPECT_THAT([] { sw::last(sw::iota(0)); }, throws<sw::ShapeError>("empty"));
  EXPECT_THAT([&] { run(sw::to_value(sw::last(none))); }, throws<sw::ShapeError>("kept none"));
  EXPECT_THAT([&] { run(sw::to_value(sw::last(sw::scan(none, sw::plus, sw::reverse)))); },
              throws<sw::ShapeError>("kept none"));
}

}  // namespace
}  // namespace test
