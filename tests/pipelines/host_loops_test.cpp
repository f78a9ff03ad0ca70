// The host's fast loops, and the chunks in which they give way to the general ones.
#include <bit>

#include "support/support.hpp"

namespace test {
namespace {

using Limits = std::numeric_limits<float>;

constexpr std::size_t size = 5003;  // several chunks, and a remainder

class HostLoops : public testing::Test {
  sw::DeviceScope scope_{sw::Device::host()};
};

auto computed(const auto& x) { return sw::to_vector(x).sync(); }

template <class T>
auto bits_of(const std::vector<T>& values) {
  return transformed(values, [](T value) {
    return std::bit_cast<std::uint64_t>(std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : double{value});
  });
}

template <class T>
void check_primitives() {
  constexpr T infinity = std::numeric_limits<T>::infinity();
  const std::array<T, 7> special{0, -T{0}, 2, -3, infinity, -infinity, std::numeric_limits<T>::denorm_min()};
  std::vector<T> a(size);
  std::vector<T> b(size);
  for (std::size_t i = 0; i < size; ++i) {
    a[i] = special[i % 7];
    b[i] = special[i / 7 % 7];
  }
  a[1500] = b[2500] = b.back() = std::numeric_limits<T>::quiet_NaN();
  const auto one_by_one = [&](auto f) {
    std::vector<T> results(size);
    std::ranges::transform(a, b, results.begin(), f);
    return bits_of(results);
  };
  EXPECT_SAME(bits_of(computed(sw::min(sw::from(a), sw::from(b)))), one_by_one([](T x, T y) { return sw::min(x, y); }));
  EXPECT_SAME(bits_of(computed(sw::max(sw::from(a), sw::from(b)))), one_by_one([](T x, T y) { return sw::max(x, y); }));
  EXPECT_SAME(bits_of(computed(sw::sqrt(sw::from(a)))), one_by_one([](T x, T) { return std::sqrt(x); }));
}

TEST_F(HostLoops, PrimitivesKeepZerosInfinitiesAndNan) {
  check_primitives<float>();
  check_primitives<double>();
}

TEST_F(HostLoops, AFloatSumAddsInOrderInADouble) {
  const std::vector<float> values = transformed(random_items<int>(size, -999, 999),
                                                [](int n) { return std::ldexp(static_cast<float>(n) / 7, n % 30); });
  const auto wanted =
      transformed(inclusive<double>(values, std::plus{}), [](double sum) { return static_cast<float>(sum); });
  EXPECT_SAME(bits_of(computed(sw::scan(sw::from(values), sw::plus))), bits_of(wanted));
}

TEST_F(HostLoops, AnOverflowLastsWhereverItHappens) {
  for (const std::size_t place : {1, 1023, 1024, 2500, 2501, 2502, 2503, 5001}) {
    std::vector<float> values(size, 0);
    values[place - 1] = values[place] = 3e38F;
    values[place + 1] = -3e38F;
    const auto infinities = [](const auto& x) { return std::ranges::count(computed(x), Limits::infinity()); };
    EXPECT_EQ(infinities(sw::scan(sw::from(values), sw::plus)), size - place);
    EXPECT_EQ(infinities(sw::exclusive_scan(sw::from(values), sw::plus)), size - place - 1);
    EXPECT_EQ(infinities(sw::scan(sw::from(reversed(values)), sw::plus, sw::reverse)), size - place);
    EXPECT_EQ(infinities(sw::scan(sw::from(values), sw::plus, sw::by_flags(sw::iota(size) == 4000))),
              (place < 4000 ? 4000 : size) - place);
  }
}

TEST_F(HostLoops, AnOperatorsFaultNamesItsItem) {
  std::vector<int> values(size, 1);
  values[3210] = values[3300] = 0;
  const auto divide = sw::monoid([](auto earlier, auto later) { return earlier / later; }, 1);
  EXPECT_THAT([&] { computed(sw::scan(sw::from(values), divide)); }, throws<sw::DataError>("3210"));
}

}  // namespace
}  // namespace test
