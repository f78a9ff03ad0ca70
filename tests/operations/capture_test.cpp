#include "jit/gpu.hpp"
#include "support/support.hpp"

namespace test {
namespace {

SWEEP_TEST_ON_EACH_DEVICE(Capture);

class GpuCapture : public OnGpu {};

using testing::ElementsAre;
using Word = std::uint32_t;

TEST_P(Capture, RunsNothingAndReplaysWithChangingData) {
  const int replays = on_gpu() ? 10'000 : 100;
  constexpr std::size_t size = 20'011;
  std::vector<Word> wanted = random_words(size);
  const auto x = upload(wanted);
  const auto graph = sw::capture(sw::into(x, sw::scan(sw::scan(x, compose_words) + 1U, compose_words, sw::reverse)));
  EXPECT_SAME(items(x), wanted);

  const sw::StreamPool pool(2);
  for (int replay = 0; replay < replays; ++replay) {
    graph.schedule(pool);
    wanted = transformed(inclusive<Word>(wanted, compose_words), [](Word w) { return w + 1; });
    wanted = reversed(inclusive<Word>(reversed(wanted), compose_words));
    if (replay % 1000 == 0) {
      ASSERT_SAME(items(x), wanted);
    }
  }
  EXPECT_SAME(items(x), wanted);
}

TEST_P(Capture, HoldsBranchesHostRangesAndLengthsFromTheData) {
  std::vector<int> in{1, -2, 3};
  std::vector<int> out(3);
  const auto x = sw::from(in);
  const auto graph = sw::capture(
      sw::parallel(sw::into(out, sw::filter(x, x > 0)),
                   sw::to_array(x * 2).and_then([](const auto& doubled) { return sw::to_value(sw::last(doubled)); })));
  EXPECT_EQ(graph.sync(), std::tuple(2, 6));
  EXPECT_THAT(out, ElementsAre(1, 3, 0));
  in = {4, 5, 6};
  EXPECT_EQ(graph.async_on(sw::Stream()).wait(), std::tuple(3, 12));
  EXPECT_EQ(out, in);
}

TEST_P(Capture, AReplaysErrorIsNeverLost) {
  const sw::Stream stream;
  const auto divisors = upload(std::vector{0});
  const auto graph = sw::capture(sw::to_array(6 / divisors));
  graph.async_on(stream);
  sw::into(divisors, divisors + 2).async_on(stream);
  graph.async_on(stream);
  EXPECT_THROW(stream.synchronize(), sw::DataError);
  EXPECT_THAT(items(graph.sync_on(stream)), ElementsAre(3));
}

TEST_P(Capture, NestsAndFreesWhatItHeld) {
  auto resource = std::make_shared<int>(1);
  const std::weak_ptr<int> watch = resource;
  {
    const auto held = sw::defer([kept = std::move(resource)] { return sw::to_array(sw::iota(2) + *kept); });
    const auto graph = sw::capture(std::get<0>(sw::unzip(sw::zip(sw::capture(held)))));
    EXPECT_THAT(items(graph.sync()), ElementsAre(1, 2));
  }
  EXPECT_TRUE(watch.expired());
}

TEST_F(GpuCapture, WhatCannotBeCapturedIsAnError) {
  EXPECT_THAT([] { static_cast<void>(sw::capture(sw::to_vector(sw::iota(3)))); },
              throws<sw::CaptureError>("to_vector"));
  const auto needs_host = sw::to_value(sw::last(sw::iota(3))).and_then([](std::int64_t n) { return n; });
  EXPECT_THAT([&] { static_cast<void>(sw::capture(sw::parallel(needs_host, sw::value(1)))); },
              throws<sw::CaptureError>("on the host"));
  EXPECT_EQ(needs_host.sync(), 2);
}

TEST_F(GpuCapture, WorksInsideACallersCapture) {
  const sw::jit::Driver& driver = sw::jit::driver();
  const sw::jit::ContextScope scope(sw::default_device());
  const auto divisors = upload(std::vector<int>(many, 1));
  const auto out = sw::allocate<std::int64_t>(many);
  constexpr auto bump =
      sw::kernel<"bump">(sw::block<1>, sw::params<sw::View<std::int64_t>>, [](auto, auto items) { items(0) += 1; });
  CUstream raw = nullptr;
  CUgraph graph = nullptr;
  CUgraphExec instance = nullptr;
  driver.create_stream(&raw, CU_STREAM_NON_BLOCKING);

  driver.begin_capture(raw, CU_STREAM_CAPTURE_MODE_GLOBAL);
  const auto work = sw::into(out, sw::scan(sw::scan(sw::c<7> / divisors, sw::plus), sw::maximum, sw::reverse));
  const auto future = sw::zip(work, sw::launch(bump, sw::grid(1), out)).async_on(raw);
  EXPECT_THAT([&] { work.sync_on(raw); }, throws<sw::CaptureError>("async_on"));
  EXPECT_THAT([&] { future.wait(); }, throws<sw::CaptureError>("launch the graph"));
  driver.end_capture(raw, &graph);
  driver.instantiate_graph(&instance, graph, 0);
  driver.destroy_graph(graph);

  for (const int divisor : {1, 0, 7}) {
    run(sw::into(divisors, sw::cast<int>(sw::iota(many)) * 0 + divisor));
    driver.launch_graph(instance, raw);
    if (divisor == 0) {
      EXPECT_THROW(sw::Stream(raw).synchronize(), sw::DataError);
      continue;
    }
    sw::Stream(raw).synchronize();
    EXPECT_THAT(items(out.slice(0, 2)), ElementsAre(7 / divisor * many + 1, 7 / divisor * many));
  }
  driver.destroy_instance(instance);
  driver.destroy_stream(raw);
}

}  // namespace
}  // namespace test
