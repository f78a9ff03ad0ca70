#include "support/support.hpp"

namespace test {
namespace {

SWEEP_TEST_ON_EACH_DEVICE(Filter);

using testing::ElementsAre;
using Word = std::uint32_t;

constexpr auto is_odd = [](auto x) { return (x & 1) == 1; };

TEST_P(Filter, KeepsOrderAtEveryBoundary) {
  for (const std::size_t size : boundary_sizes()) {
    const std::vector<Word> words = random_words(size);
    ASSERT_SAME(items(sw::from(words) | sw::filter(is_odd)), kept(words, is_odd));
  }
}

template <class In, class Out>
void check_every_share() {
  const std::vector<In> values = random_items<In>(3'000'017, 0, 99);
  const auto x = upload(values);
  for (const int percent : {0, 1, 10, 50, 99, 100})
    ASSERT_SAME(items(sw::filter(sw::cast<Out>(sw::iota(x.size())), x < percent)), [&] {
      std::vector<Out> places;
      for (std::size_t i = 0; i < values.size(); ++i)
        if (values[i] < percent) places.push_back(static_cast<Out>(i));
      return places;
    }());
}

TEST_P(Filter, KeepsAnyShareOfAnyWidth) {
  check_every_share<std::uint8_t, std::uint8_t>();
  check_every_share<std::uint8_t, std::int64_t>();
  check_every_share<std::int32_t, std::int32_t>();
  check_every_share<std::int64_t, std::int16_t>();
}

TEST_P(Filter, SharesAPassWithScansBeforeAndAfter) {
  const std::vector<Word> words = random_words(many);
  const auto chain = sw::scan(compose_words) | sw::filter(is_odd) | sw::scan<Word>(sw::plus) | sw::filter(is_odd) |
                     sw::exclusive_scan(sw::bit_xor);
  const auto result = sw::from(words) | chain;
  const auto sums = inclusive<Word>(kept(inclusive<Word>(words, compose_words), is_odd), std::plus{});
  EXPECT_EQ(passes(result), 1);
  EXPECT_SAME(items(result), exclusive<Word>(kept(sums, is_odd), std::bit_xor{}, 0));
}

TEST_P(Filter, FindsUnquotedCommas) {
  const std::string line = R"(a,"b,c",d,"""",)";
  const auto text = sw::from(line);
  const auto quoted = sw::scan(text == '"', sw::bit_xor);
  const auto commas = sw::iota(line.size()) | sw::filter(text == ',' && !quoted);
  EXPECT_EQ(passes(commas), 1);
  EXPECT_THAT(items(commas), ElementsAre(1, 7, 9, 14));
}

TEST_P(Filter, ByOneMaskCombinesInOnePass) {
  const std::vector<Word> words = random_words(many);
  const auto x = sw::from(words);
  const auto mask = sw::map(x, is_odd);
  const auto sum = sw::filter(x, mask) + sw::filter(x * 2, mask);
  EXPECT_EQ(passes(sum), 1);
  EXPECT_SAME(items(sum), transformed(kept(words, is_odd), [](Word w) { return 3 * w; }));

  const auto [values, places] =
      items(sw::zip(x, sw::iota(many)) | sw::filter([](auto v, auto i) { return is_odd(v) && i < 1000; }));
  EXPECT_SAME(values, kept(std::vector(words.begin(), words.begin() + 1000), is_odd));
  EXPECT_SAME(transformed(places, [&](std::int64_t i) { return words[i]; }), values);
}

TEST_P(Filter, MeetsOtherLengthsWhenTheyTurnOutEqual) {
  const auto index = sw::iota(2 * many);
  const auto odd = sw::filter(index, is_odd);
  const auto even = sw::filter(index, index % 2 == 0);
  EXPECT_SAME(items(odd - even), std::vector<std::int64_t>(many, 1));
  EXPECT_SAME(items(odd - 2 * sw::iota(many)), std::vector<std::int64_t>(many, 1));
  EXPECT_EQ(items(sw::scan(odd - even, sw::plus, sw::reverse)).front(), many);
}

TEST_P(Filter, ALengthFromTheDataIsCheckedAndNeverBroadcasts) {
  const auto x = sw::from({1, 2, 4});
  const auto one = sw::filter(x, is_odd);
  EXPECT_THAT([&] { items(x + one); }, throws<sw::ShapeError>("(3) and (1)"));
  EXPECT_THAT([&] { items(sw::iota(0) + one); }, throws<sw::ShapeError>("(0) and (1)"));
  EXPECT_THAT([&] { items(sw::scan(one + sw::filter(x, x > 1), sw::plus)); }, throws<sw::ShapeError>("(1) and (2)"));
  EXPECT_THAT([&] { static_cast<void>(one.size()); }, throws<sw::ShapeError>("count"));
  EXPECT_THAT(items(one + sw::from({10})), ElementsAre(11));
}

TEST_P(Filter, PrecedesAndFollowsAReverseScan) {
  const std::vector<Word> words = random_words(many);
  const auto backwards = [](const std::vector<Word>& list) {
    return reversed(inclusive<Word>(reversed(list), compose_words));
  };
  const auto back = sw::scan(compose_words, sw::reverse);
  EXPECT_SAME(items(sw::from(words) | sw::filter(is_odd) | back), backwards(kept(words, is_odd)));
  EXPECT_SAME(items(sw::from(words) | back | sw::filter(is_odd)), kept(backwards(words), is_odd));
  EXPECT_THAT(items(sw::from(words) | sw::filter([](auto w) { return w != w; }) | back), testing::IsEmpty());
}

TEST_P(Filter, ByOneMaskInTwoPasses) {
  const auto x = sw::iota(many) + 1;
  const auto mask = x % 1000 == 0;
  const auto kept_items = sw::filter(x, mask);
  const auto remainders = sw::filter(sw::last(kept_items) - x, mask);
  EXPECT_SAME(items(kept_items + remainders), std::vector<std::int64_t>(100, 100'000));
}

TEST_P(Filter, CanBeSliced) {
  const auto odd = sw::filter(sw::iota(100), is_odd);
  EXPECT_THAT(items(odd.slice(47, 3)), ElementsAre(95, 97, 99));
  EXPECT_THAT([&] { items(odd.slice(48, 3)); }, throws<sw::ShapeError>("ends at 51 is outside shape (50)"));
}

TEST_P(Filter, OfNothingIsEmpty) {
  const auto none = sw::iota(0) | sw::filter(is_odd);
  EXPECT_THAT(items(none | sw::scan(sw::plus, sw::reverse)), testing::IsEmpty());
  EXPECT_EQ(run(sw::to_array(none)).size(), 0);
}

}  // namespace
}  // namespace test
