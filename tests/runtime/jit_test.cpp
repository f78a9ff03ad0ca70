// Compiling, and not compiling again.
#include <barrier>
#include <thread>

#include "support/support.hpp"

namespace test {
namespace {

SWEEP_TEST_ON_EACH_DEVICE(Jit);

using testing::ElementsAre;
using testing::HasSubstr;

auto two_passes() {
  const auto x = sw::from(std::vector<float>(many));
  return sw::scan(x, sw::maximum) | sw::filter(x > 0) | sw::scan(sw::plus, sw::reverse);
}

TEST(Inspect, CompilesForEveryArchitectureWithoutAGpu) {
  const std::vector<sw::Architecture> architectures = sw::supported_architectures();
  ASSERT_THAT(architectures, testing::IsSupersetOf({sw::sm(75), sw::sm(80), sw::sm(90)}));
  for (const sw::Architecture architecture : architectures) {
    const std::vector<std::byte> cubin = sw::compile(two_passes(), architecture);
    EXPECT_EQ(std::string_view(reinterpret_cast<const char*>(cubin.data()), 4), "\177ELF") << architecture.number;
  }
}

TEST(Inspect, UsesNewerInstructionsOnlyWhereTheyExist) {
  const auto sums = sw::scan(sw::from(std::vector<float>(many)), sw::plus);
  EXPECT_THAT(sw::ptx(sums, sw::sm(90)),
              testing::AllOf(HasSubstr(".target sm_90"), HasSubstr("cp.async.bulk.prefetch")));
  EXPECT_THAT(sw::ptx(sums, sw::sm(80)), testing::AllOf(HasSubstr("cp.async.cg"), testing::Not(HasSubstr("bulk"))));
  EXPECT_THAT(sw::ptx(sums, sw::sm(75)), testing::Not(HasSubstr("cp.async")));
}

TEST(Inspect, SourceStandsAloneWithAKernelForEachPass) {
  EXPECT_THAT(sw::source(two_passes(), sw::sm(90)),
              testing::AllOf(HasSubstr("sweep_scan_filter_pass1("), HasSubstr("sweep_scan_pass2("),
                             testing::Not(HasSubstr("#include"))));
  EXPECT_THAT(sw::source(sw::to_array(two_passes(), sw::tile<64, 4>), sw::sm(90)), HasSubstr("__launch_bounds__(64,"));
}

TEST(Inspect, RefusesAnUnknownArchitecture) {
  EXPECT_THAT([] { sw::compile(two_passes(), sw::sm(61)); }, throws<sw::CompileError>("sm_61"));
  EXPECT_THAT([] { sw::compile(two_passes(), sw::sm(91)); }, throws<sw::CompileError>("sm_91"));
}

TEST_P(Jit, ScalarsAreArguments) {
  const auto x = sw::from({1, 2});
  const auto scaled = [&](int gain) {
    const auto op = sw::monoid([gain](auto a, auto b) { return a + b + gain; }, -gain);
    return items(x * gain | sw::map([gain](auto v) { return v - gain; }) | sw::scan(op, sw::init(gain)));
  };
  EXPECT_THAT(scaled(1), ElementsAre(2, 4));
  const std::int64_t before = kernels_built();
  EXPECT_THAT(scaled(10), ElementsAre(20, 40));
  EXPECT_THAT(scaled(0), ElementsAre(0, 0));
  EXPECT_EQ(kernels_built(), before);
}

int global_gain = 1;

TEST_P(Jit, ALambdaReadsItsVariablesOnEachRun) {
  int gain = 1;
  const auto scaled =
      sw::from({1, 2}) | sw::map([&](auto v) { return v * gain; }) | sw::map([](auto v) { return v * global_gain; });
  global_gain = 1;
  EXPECT_THAT(items(scaled), ElementsAre(1, 2));
  gain = 2;
  global_gain = 3;
  EXPECT_THAT(items(scaled), ElementsAre(6, 12));
}

TEST_P(Jit, ConstantsAreCompiledIn) {
  const auto x = sw::from({1});
  const auto text = [](const auto& expression) { return sw::source(expression, sw::sm(90)); };
  EXPECT_THAT(text(x * 12345), testing::Not(HasSubstr("12345")));
  EXPECT_THAT(text(x * sw::c<12345>), HasSubstr("12345"));
  EXPECT_THAT(text(sw::map(x, [](auto v) { return v * 12345; })), HasSubstr("12345"));
  for (const int value : {12345, -7}) EXPECT_THAT(items(x * sw::constant(value)), ElementsAre(value));
  EXPECT_THAT(items(x * sw::constant(0.1) + sw::constant(1e300)), ElementsAre(0.1 + 1e300));
}

TEST_P(Jit, KernelsAreKeyedByStructure) {
  const auto x = sw::from({1.5F});
  items(sw::map(x, [](auto v) { return v * v + 81; }));
  const std::int64_t before = kernels_built();
  EXPECT_THAT(items(sw::map(sw::from({2.F, 3.F}), [](auto w) { return w * w + 82; })), ElementsAre(86, 91));
  const std::int64_t after_first = kernels_built();
  EXPECT_THAT(items(sw::map(sw::from({1.F, 2.F, 0.F}), [](auto u) { return u * u + 82; })), ElementsAre(83, 86, 82));
  EXPECT_EQ(after_first - before, on_gpu() || !has_gpu() ? 1 : 0);
  EXPECT_EQ(kernels_built(), after_first);
}

TEST_P(Jit, CompilesOnceHoweverManyThreadsAsk) {
  constexpr int thread_count = 8;
  const sw::Device device = sw::default_device();
  const std::int64_t before = kernels_built();
  std::barrier start(thread_count);
  std::vector<std::jthread> threads;
  threads.reserve(thread_count);
  for (int i = 0; i < thread_count; ++i)
    threads.emplace_back([&] {
      const sw::DeviceScope scope(device);
      start.arrive_and_wait();
      EXPECT_EQ(items(sw::scan(sw::iota(many) * sw::c<4321>, sw::maximum)).back(), 4321 * (many - 1));
    });
  threads.clear();
  EXPECT_EQ(kernels_built() - before, on_gpu() || !has_gpu() ? 1 : 0);
}

TEST(Tracing, RefusesAValueFromAnotherTrace) {
  sw::Value<int> kept_value;
  const auto x = sw::from({1}) | sw::map([&](auto v) {
                   if constexpr (std::same_as<decltype(v), sw::Value<int>>) kept_value = v;
                   return v;
                 });
  static_cast<void>(sw::explain(x));
  EXPECT_THAT([&] { kept_value + 1; }, throws<sw::Error>("outside the call"));
}

TEST(Tracing, RefusesAnExpressionThatIsTooDeep) {
  const auto deepen = [] {
    sw::Expression<std::int64_t> x = sw::iota(2);
    for (int i = 0; i < 2001; ++i) x = -x;
  };
  EXPECT_THAT(deepen, throws<sw::Error>("2000 stages deep"));
}

}  // namespace
}  // namespace test
