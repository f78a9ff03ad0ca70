// Pipelines drawn from a seed, against loops over vectors: the planner's splits in combinations that nobody wrote.
#include "support/support.hpp"

namespace test {
namespace {

SWEEP_TEST_ON_EACH_DEVICE(RandomPipelines);

using Word = std::uint32_t;

struct Drawn {
  sw::Expression<Word> expression;
  std::vector<Word> wanted;
};

class Drawer {
 public:
  explicit Drawer(unsigned seed) : engine_(seed) {
    const std::size_t size = std::array{7, 300, 5000, 40'000}[below(4)];
    for (unsigned input = 0; input < 2; ++input) {
      const std::vector<Word> words = random_words(size, seed + input);
      arrays_.push_back(upload(words));
      pool_.push_back({arrays_.back(), words});
    }
    for (int stage = 0; stage < 10; ++stage) pool_.push_back(next_stage());
  }

  void check() {
    const Drawn& first = pool_.back();
    const Drawn& second = pick();
    const sw::Array<Word> fresh = sw::allocate<Word>(arrays_[0].size());
    const sw::Array<Word>& destination = below(2) == 0 ? fresh : arrays_[below(2)];
    std::vector<Word> other(second.wanted.size());
    const auto [count, other_count] =
        sw::into(std::tie(destination, other), sw::zip(first.expression, second.expression)).sync();
    EXPECT_SAME(sw::to_vector(destination.slice(0, count)).sync(), first.wanted);
    EXPECT_SAME(other, second.wanted);
    EXPECT_EQ(other_count, other.size());
  }

 private:
  std::size_t below(std::size_t bound) { return engine_() % bound; }

  // Mostly a recent one, so that chains grow.
  const Drawn& pick() { return pool_[pool_.size() - 1 - below(1 + below(pool_.size()))]; }

  const Drawn& partner_of(const Drawn& x) {
    for (;;)
      if (const Drawn& y = pool_[below(pool_.size())]; y.wanted.size() == x.wanted.size()) return y;
  }

  Drawn next_stage() {
    const Drawn& x = pick();
    if (x.wanted.size() < 2) return pool_[below(2)];
    switch (below(8)) {
      case 0: return {sw::scan(x.expression, compose_words), inclusive<Word>(x.wanted, compose_words)};
      case 1:
        return {sw::scan(x.expression, compose_words, sw::reverse),
                reversed(inclusive<Word>(reversed(x.wanted), compose_words))};
      case 2: return from_last(x, pick());
      case 3: return sliced(x);
      case 4:
      case 5: return filtered(x);
      default: return combined(x, partner_of(x));
    }
  }

  static Drawn combined(const Drawn& x, const Drawn& y) {
    std::vector<Word> wanted(x.wanted.size());
    std::ranges::transform(x.wanted, y.wanted, wanted.begin(), [](Word a, Word b) { return a * 3 + b; });
    return {x.expression * 3U + y.expression, wanted};
  }

  static Drawn from_last(const Drawn& x, const Drawn& y) {
    if (y.wanted.empty()) return x;
    return {sw::exclusive_scan<Word>(x.expression, sw::plus, sw::init(sw::last(y.expression))),
            exclusive<Word>(x.wanted, std::plus{}, y.wanted.back())};
  }

  Drawn sliced(const Drawn& x) {
    const auto first = static_cast<std::int64_t>(below(2));
    const std::int64_t count = std::ssize(x.wanted) - 1;
    if (count < 2) return x;
    return {x.expression.slice(first, count), std::vector(x.wanted.begin() + first, x.wanted.begin() + first + count)};
  }

  // Often by a mask that an earlier filter has used.
  Drawn filtered(const Drawn& x) {
    if (mask_.wanted.size() != x.wanted.size() || below(3) == 0) {
      const Drawn& y = partner_of(x);
      mask_ = {y.expression & 6U, transformed(y.wanted, [](Word w) { return w & 6U; })};
      keeps_ = mask_.expression != 0U;
    }
    std::vector<Word> wanted;
    for (std::size_t i = 0; i < x.wanted.size(); ++i)
      if (mask_.wanted[i] != 0) wanted.push_back(x.wanted[i]);
    return {sw::filter(x.expression, keeps_), wanted};
  }

  std::mt19937 engine_;
  std::vector<sw::Array<Word>> arrays_;
  std::vector<Drawn> pool_;
  Drawn mask_;
  sw::Expression<bool> keeps_;
};

// Each pipeline is several kernels, so a GPU gets fewer. With --gtest_shuffle, --gtest_random_seed draws others.
TEST_P(RandomPipelines, MatchTheLoops) {
  const unsigned first = GTEST_FLAG_GET(shuffle) ? 10'000U * testing::UnitTest::GetInstance()->random_seed() : 0;
  for (unsigned seed = first; seed < first + (on_gpu() ? 25 : 3000) && !HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Drawer(seed).check();
  }
}

}  // namespace
}  // namespace test
