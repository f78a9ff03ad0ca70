// Operators and functions on items: their types, and the cases that C++ leaves open.
#include "support/support.hpp"

namespace test {
namespace {

SWEEP_TEST_ON_EACH_DEVICE(Items);

using testing::ElementsAre;
using Int = std::numeric_limits<int>;

template <class T>
const sw::Array<T> array_of;

template <class Wanted, class X>
constexpr bool gives = std::same_as<typename X::value_type, Wanted>;

static_assert(gives<float, decltype(array_of<float> * 0.5)>);
static_assert(gives<sw::half, decltype(2 * array_of<sw::half> * 0.5)>);
static_assert(gives<float, decltype(array_of<sw::half> + array_of<sw::bfloat16>)>);
static_assert(gives<double, decltype(array_of<float> + array_of<double>)>);
static_assert(gives<double, decltype(array_of<int> * 0.5)>);
static_assert(gives<int, decltype(array_of<std::uint8_t> + array_of<std::uint8_t>)>);
static_assert(gives<std::uint8_t, decltype(sw::max(array_of<std::uint8_t>, array_of<std::uint8_t>))>);
static_assert(gives<float, decltype(sw::where(array_of<double> > 0, array_of<float>, 0.5))>);
static_assert(gives<double, decltype(sw::sqrt(array_of<int>))>);
static_assert(gives<int, decltype(array_of<int> << array_of<std::int64_t>)>);

// Runs the same generic code on expressions, inside a lambda, and on plain numbers in C++ itself.
template <class T>
void check_like_cpp(const std::vector<T>& a, const std::vector<T>& b, auto f) {
  std::vector<decltype(f(a[0], b[0]))> wanted(a.size());
  std::ranges::transform(a, b, wanted.begin(), f);
  const auto [direct, mapped] =
      items(sw::zip(f(sw::from(a), sw::from(b)), sw::zip(sw::from(a), sw::from(b)) | sw::map(f)));
  EXPECT_SAME(direct, wanted);
  EXPECT_SAME(mapped, wanted);
}

TEST_P(Items, OperatorsFollowCpp) {
  const auto a = random_items<int>(1000, -9, 9);
  const auto b = random_items<int>(1000, 1, 7, 2);
  check_like_cpp(a, b, [](auto x, auto y) { return (x + y) * 1000 + (x - y) * (x / y) - x % y + -x + +y; });
  check_like_cpp(a, b, [](auto x, auto y) { return ((x & y) ^ (x | 5) ^ ~y) + (y << 3) + (x >> y); });
  check_like_cpp(a, b, [](auto x, auto y) {
    return (x < y) + 2 * (x <= y) + 4 * (x > y) + 8 * (x >= y) + 16 * (x == y) + 32 * (x != y) + 64 * !x +
           128 * (x && y > 3) + 256 * (x > 0 || y > 5);
  });
}

TEST_P(Items, ALambdaMayAssignItsLocals) {
  const auto cube_plus = [](auto x) {
    auto result = x;
    for (int i = 0; i < 2; ++i) result *= x;
    result += 1;
    return result;
  };
  EXPECT_THAT(items(sw::map(sw::from({2, 3}), cube_plus)), ElementsAre(9, 28));
}

TEST_P(Items, IntegersWrapAndShiftAllTheWayOut) {
  const auto x = sw::from({Int::max(), Int::min(), -8});
  EXPECT_THAT(items(x + 1), ElementsAre(Int::min(), Int::min() + 1, -7));
  EXPECT_THAT(items(x / -1), ElementsAre(-Int::max(), Int::min(), 8));
  EXPECT_THAT(items(x % -1), ElementsAre(0, 0, 0));
  EXPECT_THAT(items(sw::abs(x)), ElementsAre(Int::max(), Int::min(), 8));
  for (const std::int64_t count : {std::int64_t{32}, std::int64_t{-1}, std::int64_t{1} << 32}) {
    EXPECT_THAT(items(x << count), ElementsAre(0, 0, 0));
    EXPECT_THAT(items(x >> count), ElementsAre(0, -1, -1));
    EXPECT_THAT(items(sw::cast<unsigned>(x) >> count), ElementsAre(0, 0, 0));
  }
}

TEST_P(Items, CastsFromFloatsSaturate) {
  const auto x = sw::from({-1e30F, -1.9F, 2.9F, 1e30F, std::nanf("")});
  using Long = std::numeric_limits<std::int64_t>;
  EXPECT_THAT(items(sw::cast<int>(x)), ElementsAre(Int::min(), -1, 2, Int::max(), 0));
  EXPECT_THAT(items(x | sw::cast<std::uint8_t>()), ElementsAre(0, 0, 2, 255, 0));
  EXPECT_THAT(items(sw::cast<std::int64_t>(sw::cast<double>(x))), ElementsAre(Long::min(), -1, 2, Long::max(), 0));
  EXPECT_THAT(items(sw::cast<bool>(x * 1e-9)), testing::Each(true));
}

TEST_P(Items, ShortFloatsRoundToNearestEven) {
  const auto round_trip = []<class T>(T, const std::vector<float>& values) {
    return items(sw::cast<float>(sw::cast<T>(sw::from(values))));
  };
  const float infinity = std::numeric_limits<float>::infinity();
  EXPECT_THAT(round_trip(sw::half{}, {2049, 2051, 65520, 0x1p-24F, std::nanf("")}),
              ElementsAre(2048, 2052, infinity, 0x1p-24F, testing::IsNan()));
  EXPECT_THAT(round_trip(sw::bfloat16{}, {257, 259, 3.4e38F, std::nanf("")}),
              ElementsAre(256, 260, infinity, testing::IsNan()));
  EXPECT_THAT(items(sw::from<sw::half>({2048.F}) + sw::c<1>), ElementsAre(2048.F));
}

#define EVERY_FUNCTION(space, x, y)                                                                                    \
  std::array {                                                                                                         \
    space::sqrt(x), space::cbrt(x), space::exp(x), space::exp2(x), space::expm1(x), space::log(x), space::log2(x),     \
        space::log10(x), space::log1p(x), space::sin(x), space::cos(x), space::tan(x), space::asin(x), space::acos(x), \
        space::atan(x), space::sinh(x), space::cosh(x), space::tanh(x), space::asinh(x), space::acosh(y),              \
        space::atanh(x), space::erf(x), space::erfc(x), space::tgamma(x), space::lgamma(x), space::floor(y),           \
        space::ceil(y), space::trunc(-(y)), space::round(y), space::rint(y), space::nearbyint(y), space::fabs(-(x)),   \
        space::abs(-(x)), space::pow(x, y), space::hypot(x, y), space::atan2(x, y), space::fmod(y, x),                 \
        space::remainder(y, x), space::copysign(x, -(y)), space::fmin(x, y), space::fmax(x, y), space::fdim(y, x),     \
        space::fma(x, y, x), space::min(x, y), space::max(x, y), space::clamp(y, x, (x) + (x))                         \
  }

template <class T>
void check_functions(double tolerance) {
  const auto got = items(sw::zip(sw::from<T>({0.375}), sw::from<T>({2.5})) |
                         sw::map([](auto x, auto y) { return EVERY_FUNCTION(sw, x, y); }));
  const std::array wanted = EVERY_FUNCTION(std, 0.375, 2.5);
  for (std::size_t i = 0; i < wanted.size(); ++i) EXPECT_NEAR(got[0][i], wanted[i], tolerance) << "function " << i;
}

TEST_P(Items, FunctionsFollowCmath) {
  check_functions<float>(1e-6);
  check_functions<double>(1e-14);

  const auto x = sw::from({-1.0, std::nan(""), HUGE_VAL});
  EXPECT_THAT(items(sw::isnan(x) + 2 * sw::isinf(x) + 4 * sw::isfinite(x) + 8 * sw::signbit(x)), ElementsAre(12, 1, 2));
}

TEST(PlainNumbers, WorkWithTheSameFunctions) {
  EXPECT_EQ(sw::clamp(7, 0, 5), 5);
  EXPECT_EQ(sw::where(false, 1, 2.5), 2.5);
  EXPECT_EQ(sw::sqrt(9), 3.0);
  EXPECT_EQ(sw::cast<std::uint8_t>(300.0), 255);
  EXPECT_TRUE(std::isnan(sw::max(1.F, std::nanf(""))));
}

TEST_P(Items, DivisionByZeroIsAnError) {
  std::vector<int> divisors(many, 1);
  divisors[77'777] = 0;
  const auto d = sw::from(divisors);
  const auto fails = throws<sw::DataError>("division by zero");
  EXPECT_THAT([&] { items(6 / d); }, fails);
  EXPECT_THAT([&] { items(sw::scan(6 % d, sw::plus, sw::reverse) > 0); }, fails);
  EXPECT_THAT([&] { items(sw::filter(d, 6 / d > 0)); }, fails);
  EXPECT_THAT([&] { items(sw::last(6 / d)); }, fails);
  EXPECT_THAT([&] { items(sw::scan(d, [](auto a, auto b) { return a / b; })); }, fails);
  EXPECT_THAT([&] { items(d / sw::c<0>); }, fails);
  EXPECT_EQ(items(6 / (d + 1)).back(), 3);
}

TEST_P(Items, ADiscardedDivisionByZeroIsNoError) {
  const auto d = sw::from({2, 0, 3});
  EXPECT_THAT(items(sw::where(d != 0, 6 / d + 1, -1)), ElementsAre(4, -1, 3));
  EXPECT_THAT(items(sw::map(d, [](auto v) { return sw::where(v == 0, -1, 6 / v); })), ElementsAre(3, -1, 2));
  EXPECT_THAT(items(d != 0 && 6 / d == 3), ElementsAre(true, false, false));
  EXPECT_THAT(items(d == 0 || 6 / d == 3), ElementsAre(true, true, false));
  EXPECT_THAT(items(6 / sw::filter(d, d != 0)), ElementsAre(3, 2));
  EXPECT_THAT(items(sw::filter(6 / d, d != 0)), ElementsAre(3, 2));
  EXPECT_THAT(items(6 / d.slice(0, 1)), ElementsAre(3));

  // The quotient's pass ends before the condition's begins.
  const auto forward = sw::scan(d, sw::minimum);
  EXPECT_THAT(items(sw::where(sw::scan(forward, sw::maximum, sw::reverse) > 0, 6 / forward, -1)),
              ElementsAre(3, -1, -1));
}

TEST_P(Items, AnExtentOfOneBroadcasts) {
  EXPECT_THAT(items(sw::from({1, 2, 3}) * sw::from({10})), ElementsAre(10, 20, 30));
  EXPECT_THAT(items(sw::scan(sw::from({5}), sw::plus, sw::init(1)) + sw::iota(2) + sw::iota(9).slice(4, 1)),
              ElementsAre(10, 11));
  EXPECT_THAT(items(sw::iota(0) + sw::from({10})), testing::IsEmpty());
  EXPECT_THAT([] { sw::iota(3) + sw::iota(4); }, throws<sw::ShapeError>("(3) and (4)"));
}

}  // namespace
}  // namespace test
