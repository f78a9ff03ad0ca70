#include "support/support.hpp"

namespace test {
namespace {

SWEEP_TEST_ON_EACH_DEVICE(Prepare);

using testing::ElementsAre;
using Long = std::int64_t;

TEST_P(Prepare, TracesOnceForNewArraysAndScalars) {
  int traces = 0;
  const auto step =
      sw::prepare([&](auto out, auto x,
                      auto gain) { return ++traces, sw::into(out, sw::scan(x * gain, sw::plus, sw::init(gain))); },
                  sw::allocate<float>(3), sw::allocate<float>(3), 1.0);
  const std::int64_t built = kernels_built();
  const sw::Stream stream;
  for (const float gain : {0.5F, 2.F}) {
    const auto out = sw::allocate<float>(3);
    const auto operation = step(out, upload(std::vector{1.F, 2.F, 3.F}), gain);
    const auto overwrites_freed_memory = upload(std::vector<float>(3));
    EXPECT_EQ(operation.async_on(stream).wait(), 3);
    EXPECT_THAT(sw::to_vector(out).sync(), ElementsAre(2 * gain, 4 * gain, 7 * gain));
  }
  EXPECT_EQ(traces, 1);
  EXPECT_EQ(kernels_built(), built);
}

TEST_P(Prepare, IsRightForOtherSizesAlignmentsAndOverlaps) {
  const auto differences = [](auto out, auto a, auto b) {
    return sw::into(out, sw::scan(a.slice(1, a.size() - 1) - b.slice(0, b.size() - 1), sw::plus));
  };
  const auto example = sw::allocate<Long>(1000);
  const auto step = sw::prepare(differences, sw::allocate<Long>(1000), example, example);
  for (const Long size : {1000, 1000, 2, 100'000, 1000})
    for (const auto& [out_at, a_at, b_at] : {std::tuple(0, 2, 2), {0, 2, 4}, {2, 2, 4}, {4, 2, 4}}) {
      for (const Long shift : {0, 1}) {
        const auto memory = run(sw::to_array(sw::iota(6 * size) * sw::iota(6 * size)));
        const auto part = [&](Long at) { return memory.slice(at * size + shift, size); };
        const std::vector<Long> wanted =
            items(sw::scan(part(a_at).slice(1, size - 1) - part(b_at).slice(0, size - 1), sw::plus));
        ASSERT_EQ(step(part(out_at), part(a_at), part(b_at)).sync(), size - 1);
        ASSERT_SAME(items(part(out_at).slice(0, size - 1)), wanted);
      }
    }
  EXPECT_THROW(step(example, example, example.slice(0, 5)).sync(), sw::ShapeError);
}

TEST_P(Prepare, NeverReusesAScalarThatTheFunctionLookedAt) {
  const auto step = sw::prepare(
      [](auto count, auto shift) {
        return sw::to_vector(sw::iota(count) | sw::map([shift](auto i) { return i + shift; }));
      },
      2, 10);
  EXPECT_THAT(step(2, 10).sync(), ElementsAre(10, 11));
  EXPECT_THAT(step(2, 20).sync(), ElementsAre(20, 21));
  EXPECT_THAT(step(1, 20).sync(), ElementsAre(20));
  EXPECT_THAT(step(2, 10).sync(), ElementsAre(10, 11));
}

TEST_P(Prepare, TellsACapturedArrayFromAnArgument) {
  const auto table = upload(std::vector{1, 2});
  const auto step = sw::prepare([&](auto x) { return sw::to_array(sw::filter(x * 10 + table, x > 1)); }, table);
  const auto through_pointer = sw::prepare([](auto x) { return sw::to_vector(sw::view(x.data(), 2) + 0); }, table);
  const auto other = upload(std::vector{3, 4});
  EXPECT_THAT(items(step(other).sync()), ElementsAre(31, 42));
  EXPECT_THAT(items(step(table).sync()), ElementsAre(22));
  EXPECT_THAT(through_pointer(other).sync(), ElementsAre(3, 4));
}

TEST_P(Prepare, TakesAnyOperationAndHostRanges) {
  std::vector<int> values{1, 2};
  const auto step = sw::prepare(
      [](const auto& range, int gain) { return sw::zip(sw::to_vector(sw::from(range) * gain), sw::value(gain)); },
      values, 1);
  const std::int64_t built = kernels_built();
  EXPECT_EQ(step(values, 3).sync(), std::tuple(std::vector{3, 6}, 3));
  EXPECT_EQ(kernels_built(), built);
}

}  // namespace
}  // namespace test
