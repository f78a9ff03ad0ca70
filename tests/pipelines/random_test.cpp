// Pipelines drawn from a seed, against loops over vectors: the planner's splits in combinations that nobody wrote.
#include <numeric>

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
    switch (below(16)) {
      case 0: return {sw::scan(x.expression, compose_words), inclusive<Word>(x.wanted, compose_words)};
      case 1:
        return {sw::scan(x.expression, compose_words, sw::reverse),
                reversed(inclusive<Word>(reversed(x.wanted), compose_words))};
      case 2: return from_last(x, pick());
      case 3: return sliced(x);
      case 4:
      case 5: return filtered(x);
      case 6: return along_an_axis(x);
      case 7: return transposed(x);
      case 8: return by_key(x, partner_of(x));
      case 9: return shifted(x);
      case 10: return gathered(x, pick());
      case 11: return scattered(x, partner_of(x), pick());
      case 12: return plus_total(x, pick());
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

  static bool has_known_size(const Drawn& x) { return !x.expression.node()->data_dependent; }

  // A width that divides the length.
  std::int64_t width_for(const Drawn& x) {
    std::int64_t width = 1 + static_cast<std::int64_t>(below(130));
    while (std::ssize(x.wanted) % width != 0) --width;
    return width;
  }

  Drawn along_an_axis(const Drawn& x) {
    if (!has_known_size(x)) return x;
    const std::int64_t width = width_for(x);
    const auto matrix = sw::reshape(x.expression, -1, width);
    const bool down = below(2) == 0;
    std::vector<Word> wanted = x.wanted;
    for (std::int64_t i = 0; i < std::ssize(wanted); ++i)
      if (down ? i >= width : i % width > 0) wanted[i] = compose_words(wanted[i - (down ? width : 1)], wanted[i]);
    return {sw::reshape(down ? sw::scan(matrix, compose_words, sw::axis<0>) : sw::scan(matrix, compose_words), -1),
            wanted};
  }

  Drawn transposed(const Drawn& x) {
    if (!has_known_size(x)) return x;
    const std::int64_t width = width_for(x);
    const std::int64_t height = std::ssize(x.wanted) / width;
    std::vector<Word> wanted(x.wanted.size());
    for (std::int64_t i = 0; i < std::ssize(wanted); ++i) wanted[i % width * height + i / width] = x.wanted[i];
    return {x.expression | sw::reshape(-1, width) | sw::transpose() | sw::reshape(-1), wanted};
  }

  Drawn by_key(const Drawn& x, const Drawn& y) {
    const auto segments = sw::by_key(y.expression % 8U == 0U);
    const auto continues = [&](std::size_t i) {
      return i > 0 && i < y.wanted.size() && (y.wanted[i] % 8 == 0) == (y.wanted[i - 1] % 8 == 0);
    };
    std::vector<Word> scanned = x.wanted;
    std::vector<Word> totals;
    for (std::size_t i = 0; i < scanned.size(); ++i) {
      if (continues(i)) scanned[i] = compose_words(scanned[i - 1], scanned[i]);
      if (!continues(i + 1)) totals.push_back(scanned[i]);
    }
    if (below(2) == 0) return {sw::scan(x.expression, compose_words, segments), scanned};
    return {sw::reduce(x.expression, compose_words, segments), totals};
  }

  Drawn shifted(const Drawn& x) {
    const auto k = static_cast<std::int64_t>(below(5)) - 2;
    std::vector<Word> wanted(x.wanted.size(), 9);
    for (std::int64_t i = 0; i < std::ssize(wanted); ++i)
      if (i - k >= 0 && i - k < std::ssize(wanted)) wanted[i] = x.wanted[i - k];
    return {sw::shift(x.expression, k, 9), wanted};
  }

  static Drawn gathered(const Drawn& x, const Drawn& table) {
    if (table.wanted.empty()) return x;
    return {sw::gather(table.expression, x.expression % sw::count(table.expression)),
            transformed(x.wanted, [&](Word w) { return table.wanted[w % table.wanted.size()]; })};
  }

  Drawn scattered(const Drawn& x, const Drawn& y, const Drawn& base) {
    if (!has_known_size(base)) return x;
    const auto indices = y.expression % base.expression.size();
    const std::size_t kind = below(3);
    std::vector<Word> wanted = base.wanted;
    for (std::size_t i = 0; i < x.wanted.size(); ++i) {
      Word& place = wanted[y.wanted[i] % wanted.size()];
      place = kind == 0 ? x.wanted[i] : kind == 1 ? place + x.wanted[i] : compose_words(place, x.wanted[i]);
    }
    if (kind == 0) return {sw::scatter(x.expression, indices, base.expression), wanted};
    if (kind == 1) return {sw::scatter(x.expression, indices, base.expression, sw::plus), wanted};
    return {sw::scatter(x.expression, indices, base.expression, compose_words), wanted};
  }

  static Drawn plus_total(const Drawn& x, const Drawn& y) {
    const Word total = std::accumulate(y.wanted.begin(), y.wanted.end(), Word{0});
    return {x.expression + (sw::reduce<Word>(y.expression, sw::plus) ^ 5U),
            transformed(x.wanted, [&](Word w) { return w + (total ^ 5U); })};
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
