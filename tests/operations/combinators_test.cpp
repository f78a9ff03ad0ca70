#include "support/gate.hpp"
#include "support/support.hpp"

namespace test {
namespace {

SWEEP_TEST_ON_EACH_DEVICE(Combinators);

using testing::ElementsAre;
using Long = std::int64_t;

auto total_of(Long count) { return sw::to_value(sw::last(sw::scan(sw::iota(count), sw::plus))); }
auto failing() { return sw::to_array(1 / sw::iota(2)); }

auto throwing() {
  return sw::defer([]() -> int { throw std::logic_error("mine"); });
}

TEST_P(Combinators, RunNothingUntilScheduledAndAgainOnEachRun) {
  int calls = 0;
  const auto out = upload(std::vector<Long>{7, 7});
  const auto operation = sw::into(out, out + 1).and_then([&](Long count) { return count + ++calls; });
  EXPECT_THAT(items(out), ElementsAre(7, 7));
  EXPECT_EQ(operation.sync(), 3);
  EXPECT_EQ(operation.sync(), 4);
  EXPECT_THAT(items(out), ElementsAre(9, 9));
}

TEST_P(Combinators, ResultsMayBeMoveOnlyOrVoid) {
  const auto doubled = sw::value(std::make_unique<int>(4)).and_then([](std::unique_ptr<int> n) {
    *n *= 2;
    return sw::value(std::move(n));
  });
  int seen = 0;
  auto [pointer, nothing] =
      sw::zip(doubled, sw::value(1).and_then([&](int n) { seen = n; }).and_then([&] { ++seen; })).sync();
  static_assert(std::same_as<decltype(nothing), std::monostate>);
  EXPECT_EQ(*pointer, 8);
  EXPECT_EQ(seen, 2);
  EXPECT_THAT([&] { doubled.sync(); }, throws<sw::Error>("already been taken"));
  EXPECT_EQ(**sw::value(std::make_unique<int>(3)).share().sync(), 3);
  EXPECT_THAT(*sw::to_vector(sw::iota(2)).share().sync(), ElementsAre(0, 1));
}

TEST_P(Combinators, ZipRunsInOrderOnOneStream) {
  const sw::Stream stream;
  const auto x = sw::allocate<Long>(3);
  const auto on_stream = sw::with_context(
      [&](sw::Context& context) { return context.stream() == stream && context.device() == x.device(); });
  const auto all = sw::zip(sw::into(x, sw::iota(3)), sw::to_vector(x), sw::into(x, x * 2), sw::to_vector(x), on_stream);
  const auto [count, before, again, after, same_stream] = all.async_on(stream).wait();
  EXPECT_THAT(before, ElementsAre(0, 1, 2));
  EXPECT_THAT(after, ElementsAre(0, 2, 4));
  EXPECT_TRUE(same_stream);
  EXPECT_EQ(sw::zip(total_of(4), sw::value(1)).and_then([](Long a, int b) { return a + b; }).sync(), 7);
}

TEST_P(Combinators, AndThenWaitsOnlyForAValueOnTheHost) {
  const sw::Stream stream;
  std::atomic<int> stage = 0;
  const auto chain = sw::to_array(sw::iota(5))
                         .and_then([&](const sw::Array<Long>& x) { return stage = 1, sw::to_value(sw::last(x)); })
                         .and_then_with_context([&](sw::Context& context, Long last) {
                           stage = context.stream() == stream ? 2 : -1;
                           return sw::to_vector(sw::iota(last));
                         });
  chain.sync_on(stream);

  Gate gate(stream);
  const auto future = chain.async_on(stream);
  EXPECT_EQ(stage, 1);
  EXPECT_FALSE(future.ready());
  gate.open();
  stream.synchronize();
  EXPECT_TRUE(future.ready());
  EXPECT_EQ(stage, 2);
  EXPECT_THAT(future.wait(), ElementsAre(0, 1, 2, 3));
}

TEST_P(Combinators, ParallelForksAndJoins) {
  const auto x = sw::allocate<Long>(many);
  const auto y = sw::allocate<Long>(many);
  const auto stream_of = sw::with_context([](sw::Context& context) { return context.stream(); });
  const auto branches = sw::parallel(sw::into(y, x * 2), total_of(3).and_then(total_of), stream_of, stream_of);
  const auto all = sw::zip(sw::into(x, sw::iota(many)), branches, sw::to_value(sw::last(y)));
  for (const auto& [count, results, last] : {all.sync(), all.async_on(sw::Stream()).wait()}) {
    EXPECT_EQ(std::get<1>(results), 3);
    EXPECT_NE(std::get<2>(results), std::get<3>(results));
    EXPECT_EQ(last, 2 * (many - 1));
  }
}

TEST(Parallel, KernelsOverlap) {
  // Each waits for the other's flag, for a bounded time.
  constexpr auto meet = sw::kernel<"meet">(sw::block<1>, sw::params<int*, int>, sw::cuda_source(R"(
    __global__ void meet(volatile int* flags, int own) {
      flags[own] = 1;
      for (int turn = 0; turn < 2000000 && flags[1 - own] == 0; ++turn) __nanosleep(1000);
      flags[2 + own] = flags[1 - own];
    })"));
  SWEEP_NEEDS_GPU_FOR(meet);
  const auto flags = upload(std::vector<int>(4));
  sw::parallel(sw::launch(meet, sw::grid(1), flags.data(), 0), sw::launch(meet, sw::grid(1), flags.data(), 1)).sync();
  EXPECT_THAT(items(flags), testing::Each(1));
}

TEST_P(Combinators, UnzipRunsItsSourceOnceFromAnyThread) {
  const sw::Device device = sw::default_device();
  for (int round = 0; round < 20; ++round) {
    std::atomic<int> runs = 0;
    const auto parts = sw::unzip(sw::zip(total_of(4).and_then([&](Long total) { return ++runs, total; }),
                                         sw::to_array(sw::iota(3)), sw::value(std::make_unique<int>(5))));
    EXPECT_EQ(runs, 0);
    {
      const std::jthread first([&] { EXPECT_EQ(std::get<0>(parts).sync_on(sw::Stream(device)), 6); });
      const std::jthread second(
          [&] { EXPECT_THAT(items(std::get<1>(parts).async_on(sw::Stream(device)).wait()), ElementsAre(0, 1, 2)); });
      EXPECT_EQ(*std::get<2>(parts).sync(), 5);
    }
    EXPECT_EQ(std::get<0>(parts).sync(), 6);
    EXPECT_EQ(runs, 1);
  }
}

template <class Exception>
void expect_through_every_combinator(const auto& bad) {
  const auto expect = [](const auto& operation) {
    const sw::Stream stream;
    EXPECT_THROW(operation.sync_on(stream), Exception);
    const auto future = operation.async_on(stream);
    EXPECT_THROW(future.wait(), Exception);
    EXPECT_THROW(future.wait(), Exception);
    EXPECT_NO_THROW(stream.synchronize());
    EXPECT_EQ(total_of(4).sync_on(stream), 6);
  };
  expect(bad);
  expect(bad.share());
  expect(bad.and_then([](auto) { return total_of(3); }));
  expect(total_of(3).and_then([=](Long) { return bad; }));
  expect(sw::zip(total_of(3), bad, total_of(3)));
  expect(sw::parallel(total_of(3), bad, total_of(3)));
  expect(std::get<0>(sw::unzip(sw::zip(total_of(3), bad))));
}

TEST_P(Combinators, PassOnAKernelsError) { expect_through_every_combinator<sw::DataError>(failing()); }
TEST_P(Combinators, PassOnAUsersException) { expect_through_every_combinator<std::logic_error>(throwing()); }

TEST_P(Combinators, TheOperationsOwnErrorWinsAndNoStepSeesABadValue) {
  EXPECT_THROW(sw::zip(failing(), throwing()).sync(), std::logic_error);
  EXPECT_THROW(sw::to_vector(1 / sw::iota(2)).and_then([](const auto&) { ADD_FAILURE(); }).sync(), sw::DataError);
}

struct Countdown : sw::Runnable<Countdown> {
  std::unique_ptr<int> left = std::make_unique<int>(3);

  auto enqueue(sw::Context& /*context*/) {
    return sw::once_done([now = --*left] { return now; });
  }
};

struct Bare {
  static int enqueue(sw::Context& /*context*/) { return 5; }
};

static_assert(sw::Operation<Countdown> && sw::Operation<Bare> && !sw::Operation<int> && !sw::Operation<sw::Array<int>>);

TEST_P(Combinators, TakeUsersOwnOperations) {
  const Countdown countdown;
  EXPECT_EQ(countdown.sync(), 2);
  EXPECT_EQ(countdown.and_then([](int left) { return sw::zip(sw::value(left), Bare()); }).sync(), std::tuple(1, 5));
}

TEST_P(Combinators, RunWhereTheirPolicySays) {
  const auto stream_of = sw::with_context([](sw::Context& context) { return context.stream(); });
  const sw::StreamPool pool(2);
  const sw::Stream first = stream_of.schedule(pool).wait();
  EXPECT_NE(stream_of.schedule(pool).wait(), first);
  EXPECT_EQ(stream_of.schedule(pool).wait(), first);
  EXPECT_EQ(stream_of.schedule(sw::SingleStream(first)).wait(), first);

  struct Counting {
    sw::Stream stream;
    int calls = 0;
    sw::Stream next_stream() { return ++calls, stream; }
  } own;
  {
    const sw::PolicyScope scope(own);
    EXPECT_EQ(stream_of.sync(), own.stream);
  }
  EXPECT_EQ(stream_of.sync(), sw::default_stream());
  EXPECT_EQ(own.calls, 1);
}

}  // namespace
}  // namespace test
