// Each built-in operator on each element type.
#include "support/support.hpp"

namespace test {
namespace {

SWEEP_TEST_ON_EACH_DEVICE(Operators);

using Limits = std::numeric_limits<float>;

template <class T>
T wrapped(T a, T b, auto op) {
  if constexpr (std::is_integral_v<T>)
    return static_cast<T>(op(static_cast<std::uint64_t>(a), static_cast<std::uint64_t>(b)));
  else return op(a, b);
}

// Inclusive and exclusive, on each side of every boundary.
template <class T>
void check_scans(const auto& op, const auto& reference, T empty, const std::vector<T>& all) {
  const std::vector<T> through = inclusive<T>(all, reference);
  const std::vector<T> before = exclusive<T>(all, reference, empty);
  const sw::Array<T> input = upload(all);
  for (const std::size_t size : boundary_sizes()) {
    const auto x = input.slice(0, std::int64_t(size));
    ASSERT_SAME(items(sw::scan<T>(x, op)), std::vector(through.begin(), through.begin() + size));
    ASSERT_SAME(items(sw::exclusive_scan<T>(x, op)), std::vector(before.begin(), before.begin() + size));
  }
}

template <class T>
void check_arithmetic_operators() {
  using Range = std::numeric_limits<T>;
  const std::size_t size = boundary_sizes().back();
  check_scans<T>(sw::plus, [](T a, T b) { return wrapped(a, b, std::plus{}); }, 0, random_items<T>(size, -5, 5));

  // Odd integers never multiply to zero, and floats of 1 and -1 multiply exactly.
  const auto factor = [](int n) { return static_cast<T>(std::is_integral_v<T> ? 2 * n + 1 : (n < 0 ? -1 : 1)); };
  check_scans<T>(
      sw::times, [](T a, T b) { return wrapped(a, b, std::multiplies{}); }, 1,
      transformed(random_items<int>(size, -5, 5), factor));

  // Drifting, so that the extreme keeps changing.
  std::vector<T> rising = random_items<T>(size, 0, 5000);
  for (std::size_t i = 0; i < size; ++i)
    rising[i] += static_cast<T>(i) - static_cast<T>(std::is_signed_v<T> ? 9000 : 0);
  const T lowest = Range::has_infinity ? -Range::infinity() : Range::lowest();
  const T highest = Range::has_infinity ? Range::infinity() : Range::max();
  check_scans<T>(sw::maximum, [](T a, T b) { return std::max(a, b); }, lowest, rising);
  check_scans<T>(sw::minimum, [](T a, T b) { return std::min(a, b); }, highest, reversed(rising));
}

TEST_P(Operators, OnFloat) { check_arithmetic_operators<float>(); }
TEST_P(Operators, OnDouble) { check_arithmetic_operators<double>(); }
TEST_P(Operators, OnInt32) { check_arithmetic_operators<std::int32_t>(); }
TEST_P(Operators, OnInt64) { check_arithmetic_operators<std::int64_t>(); }
TEST_P(Operators, OnUint32) { check_arithmetic_operators<std::uint32_t>(); }
TEST_P(Operators, OnUint64) { check_arithmetic_operators<std::uint64_t>(); }

template <class T>
void check_narrow_integer(std::int64_t low, std::int64_t high) {
  const std::vector<T> values = random_items<T>(many, low, high);
  const auto x = sw::from(values);
  const auto [sum, wrapping, least, most, all, any, odd] = items(sw::zip(
      sw::scan(x, sw::plus), sw::scan<T>(x, sw::times), sw::exclusive_scan(x, sw::minimum), sw::scan(x, sw::maximum),
      sw::exclusive_scan(x, sw::bit_and), sw::scan(x, sw::bit_or), sw::scan(x, sw::bit_xor)));
  EXPECT_SAME(sum, inclusive<std::int64_t>(values, std::plus{}));
  EXPECT_SAME(wrapping, inclusive<T>(values, [](T a, T b) { return std::int64_t{a} * b; }));
  EXPECT_SAME(least, exclusive<T>(values, std::ranges::min, std::numeric_limits<T>::max()));
  EXPECT_SAME(most, inclusive<T>(values, std::ranges::max));
  EXPECT_SAME(all, exclusive<T>(values, std::bit_and{}, static_cast<T>(-1)));
  EXPECT_SAME(any, inclusive<T>(values, std::bit_or{}));
  EXPECT_SAME(odd, inclusive<T>(values, std::bit_xor{}));
}

TEST_P(Operators, OnNarrowIntegers) {
  check_narrow_integer<bool>(0, 1);
  check_narrow_integer<std::int8_t>(-128, 127);
  check_narrow_integer<std::uint8_t>(0, 255);
  check_narrow_integer<std::int16_t>(-32768, 32767);
  check_narrow_integer<std::uint16_t>(0, 65535);
}

template <class T>
void check_short_float() {
  const std::vector<T> values = random_items<T>(many, -100, 100);
  const auto x = sw::from(values);
  const auto [sum, most] = items(sw::zip(sw::scan(x, sw::plus), sw::exclusive_scan(x, sw::maximum)));
  static_assert(std::same_as<decltype(most), const std::vector<T>>);
  EXPECT_SAME(sum, inclusive<float>(values, std::plus{}));
  EXPECT_SAME(transformed(most, [](T item) { return float(item); }),
              exclusive<float>(values, std::ranges::max, -Limits::infinity()));
}

TEST_P(Operators, OnShortFloats) {
  check_short_float<sw::half>();
  check_short_float<sw::bfloat16>();
}

TEST_P(Operators, SumsWiden) {
  EXPECT_EQ(items(sw::from(std::vector<std::uint8_t>(260, 1)) | sw::scan(sw::plus)).back(), 260);
  EXPECT_EQ(items(sw::from(std::vector<sw::half>(100'000, 1.F)) | sw::scan(sw::plus)).back(), 100'000.F);
  EXPECT_EQ(items(sw::from(std::vector<std::uint8_t>(260, 1)) | sw::scan<std::uint8_t>(sw::plus)).back(), 4);
}

TEST_P(Operators, FloatSumsKeepGrowingPastTwoToThe24) {
  const auto ones = sw::cast<float>(sw::iota(1 << 25) >= 0);
  EXPECT_NEAR(run(sw::to_value(sw::last(sw::scan(ones, sw::plus)))), 1 << 25, 1024);
  EXPECT_NEAR(run(sw::to_value(sw::last(sw::scan(ones, sw::log_add_exp)))), 1 + 25 * std::log(2), 1e-4);
  EXPECT_THAT(items(sw::scan(sw::from({3e38F, 3e38F, -3e38F}), sw::plus)),
              testing::ElementsAre(3e38F, Limits::infinity(), Limits::infinity()));
}

template <class T, class Op>
using AccumulatorOf = typename decltype(sw::scan(sw::Array<T>(), Op{}, sw::init(1.0)))::value_type;

static_assert(std::same_as<AccumulatorOf<bool, sw::Plus>, std::int64_t>);
static_assert(std::same_as<AccumulatorOf<std::uint32_t, sw::Times>, std::int64_t>);
static_assert(std::same_as<AccumulatorOf<std::uint64_t, sw::Plus>, std::uint64_t>);
static_assert(std::same_as<AccumulatorOf<sw::bfloat16, sw::Plus>, float>);
static_assert(std::same_as<AccumulatorOf<float, sw::Plus>, float>);
static_assert(std::same_as<AccumulatorOf<bool, sw::BitXor>, bool>);

TEST_P(Operators, ExtremesPropagateNan) {
  using testing::IsNan;
  const auto x = sw::from({1.F, 3.F, Limits::quiet_NaN(), 5.F, 4.F});
  EXPECT_THAT(items(sw::scan(x, sw::maximum)), testing::ElementsAre(1, 3, IsNan(), IsNan(), IsNan()));
  EXPECT_THAT(items(sw::scan<double>(x, sw::minimum)), testing::ElementsAre(1, 1, IsNan(), IsNan(), IsNan()));

  std::vector<float> late(many, 1);
  late[777] = Limits::quiet_NaN();
  EXPECT_EQ(std::ranges::count(items(sw::scan(sw::from(late), sw::maximum)), 1.F), 777);
}

TEST_P(Operators, IdentitiesChangeNoValue) {
  const std::vector<float> lowest(many, -Limits::infinity());
  EXPECT_SAME(items(sw::scan(sw::from(lowest), sw::maximum)), lowest);
  EXPECT_SAME(items(sw::scan(sw::from(lowest), sw::log_add_exp)), lowest);

  const std::vector<float> zeros(many, -0.F);
  EXPECT_TRUE(std::ranges::all_of(items(sw::scan(sw::from(zeros), sw::plus)),
                                  [](float z) { return z == 0 && std::signbit(z); }));
  EXPECT_FALSE(std::signbit(items(sw::exclusive_scan(sw::from(zeros), sw::plus)).front()));
}

TEST_P(Operators, NegativeZeroIsBelowZero) {
  const auto x = sw::from({-0.F, 0.F, -0.F});
  EXPECT_THAT(items(sw::signbit(sw::scan(x, sw::maximum))), testing::ElementsAre(true, false, false));
  EXPECT_THAT(items(sw::signbit(sw::scan<double>(-x, sw::minimum))), testing::ElementsAre(false, true, true));
}

TEST_P(Operators, LogAddExpDoesNotOverflow) {
  const std::vector<double> values =
      transformed(random_items<double>(many, -50, 50), [](double v) { return 1000 + v / 10; });
  const std::vector<double> sums =
      inclusive<double>(transformed(values, [](double v) { return std::exp(v - 1000); }), std::plus{});
  const std::vector<double> wanted = transformed(sums, [](double sum) { return 1000 + std::log(sum); });
  EXPECT_THAT(items(sw::scan(sw::from(values), sw::log_add_exp)),
              testing::Pointwise(testing::DoubleNear(1e-9), wanted));

  const std::vector<float> got = items(sw::scan<float>(sw::from(values) - 1000, sw::log_add_exp));
  for (std::size_t i = 0; i < many; ++i) ASSERT_NEAR(got[i], wanted[i] - 1000, 2e-3) << i;
}

TEST_P(Operators, LogAddExpKeepsInfinitiesAndNan) {
  std::vector<float> values(many, 0);
  values[100] = values[50'000] = Limits::infinity();
  values[70'000] = Limits::quiet_NaN();
  const std::vector<float> got = items(sw::scan(sw::from(values), sw::log_add_exp));
  EXPECT_EQ(std::ranges::count(got, Limits::infinity()), 70'000 - 100);
  EXPECT_EQ(std::ranges::count_if(got, [](float v) { return std::isnan(v); }), many - 70'000);
}

}  // namespace
}  // namespace test
