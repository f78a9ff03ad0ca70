#include <boost/hana/all_of.hpp>
#include <boost/hana/back.hpp>
#include <boost/hana/length.hpp>

#include "support/support.hpp"

namespace test {
namespace {

SWEEP_TEST_ON_EACH_DEVICE(Tiles);

namespace hana = boost::hana;
using Word = std::uint32_t;

template <class T, class... Named>
using ResultOf = decltype(sw::to_vector(sw::Array<T>(), Named{}...));

template <class Result>
using LargestTile = std::remove_cvref_t<decltype(hana::back(Result::tiles))>;

static_assert(std::same_as<LargestTile<ResultOf<float>>, sw::Tile<256, 128, 131072>>);
static_assert(std::same_as<LargestTile<ResultOf<std::array<double, 32>>>, sw::Tile<256, 2, 131072>>);
static_assert(std::same_as<LargestTile<ResultOf<double, sw::Tile<64, 4>>>, sw::Tile<64, 4, 2048>>);
static_assert(decltype(hana::length(ResultOf<double, sw::Tile<64, 4>>::tiles))::value == 1);

// Results of the input's width, wider, narrower and filtered, from two carries in turn, in both directions.
template <int Threads, int Items>
void check_tile() {
  SCOPED_TRACE(testing::Message() << "tile " << Threads << " x " << Items);
  constexpr std::size_t size = std::size_t{Threads} * Items;
  const auto is_odd = [](auto w) { return (w & 1) == 1; };
  for (const std::size_t count : around({Items, std::size_t{32} * Items, size, 33 * size})) {
    const std::vector<Word> words = random_words(count);
    const std::vector<Word> wanted = inclusive<Word>(words, compose_words);
    const sw::Expression<Word> x = upload(words);
    const auto chain = sw::scan(x, compose_words);
    const auto [sums, odd, selected] = run(sw::to_vector(
        sw::zip(sw::scan(chain, sw::plus), is_odd(chain), sw::filter(chain, is_odd)), sw::tile<Threads, Items>));
    ASSERT_SAME(sums, inclusive<std::int64_t>(wanted, std::plus{}));
    ASSERT_SAME(odd, transformed(wanted, is_odd));
    ASSERT_SAME(selected, kept(wanted, is_odd));

    const auto back = sw::scan(x, compose_words, sw::reverse);
    const auto [narrow, wide] = run(sw::to_vector(sw::zip(back, sw::cast<double>(back)), sw::tile<Threads, Items>));
    ASSERT_SAME(narrow, reversed(inclusive<Word>(reversed(words), compose_words)));
    ASSERT_SAME(wide, std::vector<double>(narrow.begin(), narrow.end()));
  }
}

TEST_P(Tiles, OfFewThreads) {
  check_tile<32, 2>();
  check_tile<32, 512>();
  check_tile<64, 4>();
  check_tile<128, 64>();
}

TEST_P(Tiles, OfManyThreads) {
  check_tile<256, 8>();
  check_tile<512, 16>();
  check_tile<1024, 2>();
  check_tile<1024, 32>();
}

TEST_P(Tiles, SmallerThanOneVector) {
  const std::vector<std::uint8_t> bytes = random_items<std::uint8_t>(many, 0, 255);
  const auto sums = sw::scan<std::uint8_t>(sw::from(bytes), sw::plus);
  EXPECT_SAME(run(sums | sw::to_vector(sw::tile<32, 2>)), inclusive<std::uint8_t>(bytes, std::plus{}));
}

TEST_P(Tiles, ThatTheDeviceCannotHoldAreRefusedBeforeTheLaunch) {
  if (!on_gpu()) GTEST_SKIP() << "the host has no shared memory";
  const auto a = upload(std::vector<float>(10, 1));
  const auto b = upload(std::vector<float>(10, 2));
  const auto compilations = kernels_built();
  EXPECT_THAT([&] { sw::to_vector(a + b, sw::tile<1024, 32>).sync(); },
              throws<sw::LaunchError>("262144 bytes of shared memory"));
  EXPECT_EQ(kernels_built(), compilations);
  EXPECT_SAME(items(a + b), std::vector<float>(10, 3));
}

}  // namespace
}  // namespace test
