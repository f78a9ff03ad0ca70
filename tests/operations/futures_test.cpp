// Work that nobody waits for: lifetimes, order across streams, errors, and coroutines.
#include <deque>

#include "jit/gpu.hpp"
#include "jit/shared_library.hpp"
#include "support/gate.hpp"
#include "support/support.hpp"

namespace test {
namespace {

SWEEP_TEST_ON_EACH_DEVICE(Futures);

class GpuFutures : public OnGpu {};

using testing::ElementsAre;
using Long = std::int64_t;

auto sums_of(const auto& x) { return sw::scan(x, sw::plus); }

TEST_P(Futures, StartingAndDroppingNeverBlockOrFreeEarly) {
  constexpr std::size_t size = 5'000'011;  // several pieces of a transfer
  const sw::Stream stream;
  const auto kept_sums = sw::allocate<Long>(size);
  std::vector<Long> odd(size, -1);
  std::deque<Long> listed(3);
  const auto start = [&] {
    const auto ones = sw::to_array(sw::from(std::vector<int>(size, 1)));
    ones.and_then([&](const sw::Array<int>& x) { return sw::into(kept_sums, sums_of(x)); }).async_on(stream);
    sw::into(odd, sw::filter(kept_sums, kept_sums % 2 == 1)).async_on(stream);
    sw::into(listed, kept_sums.slice(0, 3)).async_on(stream);
    sw::to_vector(sums_of(sw::from(std::vector<int>(size, 2)))).async_on(stream);
  };
  start();
  stream.synchronize();
  std::ranges::fill(odd, -1);
  std::ranges::fill(listed, -1);

  Gate gate(stream);
  start();
  EXPECT_EQ(odd[0], -1);
  gate.open();
  stream.synchronize();
  EXPECT_EQ(odd[size / 2], size);
  EXPECT_EQ(odd[size / 2 + 1], -1);
  EXPECT_THAT(listed, ElementsAre(1, 2, 3));
}

TEST_P(Futures, WhatTheWorkHeldIsReleasedWithoutBeingAsked) {
  const sw::Stream stream;
  auto resource = std::make_shared<int>();
  const std::weak_ptr<int> watch = resource;
  Gate gate(stream);
  sw::with_context([&](sw::Context& context) {
    context.retain(std::move(resource));
  }).and_then([] {
      throw std::logic_error("later");
    }).async_on(stream);
  EXPECT_FALSE(watch.expired());
  gate.open();
  EXPECT_TRUE(eventually([&] { return watch.expired(); }));
  EXPECT_THROW(stream.synchronize(), std::logic_error);
}

TEST_P(Futures, AnArrayIsOrderedAcrossStreams) {
  const sw::Stream writer;
  const sw::Stream reader;
  const sw::Stream overwriter;
  std::optional x = sw::allocate<Long>(many);
  const auto write = [&](Long shift) { return sw::into(*x, sw::iota(many) + shift); };
  const auto read = [&] { return sw::to_array(x->slice(many - 2, 2) * 1); };
  sw::zip(write(0), read()).sync();

  Gate gate(writer);
  write(100).async_on(writer);
  const auto between = read().async_on(reader);
  write(200).async_on(overwriter);
  const auto after = read().async_on(reader);
  x.reset();
  const auto other = sw::allocate<Long>(many);
  sw::into(other, sw::iota(many) + 300).sync_on(sw::Stream());
  EXPECT_FALSE(between.ready());
  gate.open();
  EXPECT_THAT(items(between.wait()), ElementsAre(many + 98, many + 99));
  EXPECT_THAT(items(after.wait()), ElementsAre(many + 198, many + 199));
  EXPECT_EQ(items(other)[0], 300);
}

TEST_P(Futures, AKernelsErrorIsNeverLost) {
  const sw::Stream stream;
  const auto x = sw::allocate<Long>(4);
  const auto derived = sw::allocate<Long>(2);
  const auto spoil = sw::into(x.slice(0, 2), 1 / sw::iota(2));
  sw::into(x, sw::iota(4)).sync();

  spoil.async_on(stream);
  EXPECT_THROW(stream.synchronize(), sw::DataError);
  EXPECT_NO_THROW(stream.synchronize());

  const auto future = spoil.async_on(stream);
  sw::into(derived, x.slice(0, 2) + 1).async_on(sw::Stream());
  EXPECT_THROW(items(derived), sw::DataError);
  EXPECT_THROW(future.wait(), sw::DataError);
  EXPECT_THROW(items(x), sw::DataError);
  EXPECT_THAT(items(x.slice(2, 2)), ElementsAre(2, 3));
  sw::into(x, sw::iota(4)).sync();
  EXPECT_THAT(items(x), ElementsAre(0, 1, 2, 3));
}

TEST_P(Futures, EachSynchronizeThrowsTheNextDistinctError) {
  const sw::Stream stream;
  for (int i = 0; i < 3; ++i) sw::to_array(1 / sw::iota(2)).async_on(stream);
  sw::to_array(sw::last(sw::filter(sw::iota(2), sw::iota(2) < 0))).async_on(stream);
  stream.device().synchronize();
  EXPECT_THROW(stream.synchronize(), sw::DataError);
  EXPECT_THROW(stream.synchronize(), sw::ShapeError);
  EXPECT_NO_THROW(stream.synchronize());
}

TEST_P(Futures, ASyncComesAfterEverythingStartedOnItsStream) {
  const sw::Stream stream;
  std::vector<Long> host(many);
  for (const Long shift : {1, 2, 3}) {
    sw::to_value(sw::last(sw::iota(shift + 1)))
        .and_then([&](Long last) { return sw::into(host, sw::iota(many) + last); })
        .async_on(stream);
    EXPECT_EQ(sw::to_vector(sw::from(host) + 10).sync_on(stream)[0], shift + 10);
  }
}

TEST_P(Futures, EightThreadsRunPipelinesAtOnce) {
  const sw::StreamPool pool(3);
  const sw::Array<Long> shared = run(sw::to_array(sw::iota(many)));
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (Long id = 0; id < 8; ++id)
    threads.emplace_back([&, id] {
      for (Long size = 1 + id; size < Long{many}; size += 4999) {
        const auto total = sw::to_value(sw::last(sums_of(shared.slice(0, size) + id)));
        const auto future = total.schedule(pool);
        EXPECT_EQ(total.sync(), size * (size - 1) / 2 + size * id);
        EXPECT_EQ(future.wait(), size * (size - 1) / 2 + size * id);
      }
    });
}

TEST_F(GpuFutures, ARepeatedCallAllocatesNothingFromTheDriver) {
  const auto attribute =
      sw::jit::SharedLibrary("libcuda.so.1").find<PFN_cuMemPoolGetAttribute_v11020>("cuMemPoolGetAttribute");
  const auto reserved = [&] {
    cuuint64_t bytes = 0;
    EXPECT_EQ(attribute(sw::jit::gpu_of(sw::default_device()).pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, &bytes),
              CUDA_SUCCESS);
    return bytes;
  };
  const sw::Stream stream;
  const auto call = sw::to_array(sw::scan(sums_of(sw::iota(1 << 24)), sw::maximum, sw::reverse));
  for (int i = 0; i < 2; ++i) call.sync_on(stream);
  const cuuint64_t before = reserved();
  for (int i = 0; i < 200; ++i) call.async_on(stream);
  call.sync_on(stream);
  EXPECT_GT(before, 0);
  EXPECT_LE(reserved(),
            before + (std::size_t{8} << 24));  // at most the one result that was last freed on another stream
}

sw::Task<Long> total_below(Long count) { co_return co_await sw::to_value(sw::last(sums_of(sw::iota(count)))); }

sw::Task<Long> several_steps(sw::Device device) {
  Long total = co_await total_below(4);
  total += co_await sw::value(10).async_on(sw::Stream());
  EXPECT_EQ(sw::default_device(), device);
  try {
    co_await sw::to_array(1 / sw::iota(2));
  } catch (const sw::DataError&) {
    total += 100;
  }
  co_return total + sw::value(1000).and_then([](int n) { return n; }).sync();
}

TEST_P(Futures, CanBeAwaitedFromATask) {
  EXPECT_EQ(sw::sync_wait(several_steps(sw::default_device())), 1116);
  EXPECT_THROW(sw::sync_wait(total_below(0)), sw::ShapeError);
}

sw::Task<bool> keeps_its_policy() {
  const sw::SingleStream policy;
  const sw::PolicyScope scope(policy);
  const auto stream_of = sw::with_context([](sw::Context& context) { return context.stream(); });
  co_await total_below(many);
  co_return stream_of.sync() == policy.next_stream();
}

TEST_P(Futures, APolicyScopeMayEndOnAnotherThread) {
  EXPECT_TRUE(sw::sync_wait(keeps_its_policy()));
  EXPECT_EQ(sw::with_context([](sw::Context& context) { return context.stream(); }).sync(), sw::default_stream());
}

/// Another library's coroutine: it starts at once, and its owner destroys it.
struct Eager {
  struct promise_type {  // NOLINT(readability-identifier-naming)
    Eager get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    static std::suspend_never initial_suspend() { return {}; }
    static std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    static void unhandled_exception() { std::terminate(); }
  };

  std::coroutine_handle<promise_type> handle;
};

Eager store_last(sw::Stream stream, std::shared_ptr<std::atomic<Long>> out) {
  const auto total = sw::to_value(sw::last(sums_of(sw::from(std::vector<int>(1000, 1)))));
  const Long value = co_await total.async_on(stream);
  *out = value;
}

TEST_P(Futures, AwaitingBlocksNoThreadAndMayBeAbandoned) {
  const sw::Stream stream;
  const auto awaited = std::make_shared<std::atomic<Long>>(0);
  const auto abandoned = std::make_shared<std::atomic<Long>>(0);
  store_last(stream, awaited);
  ASSERT_TRUE(eventually([&] { return awaited->exchange(0) == 1000; }));

  Gate gate(stream);
  store_last(stream, abandoned).handle.destroy();
  store_last(stream, awaited);
  EXPECT_EQ(*awaited, 0);
  gate.open();
  EXPECT_TRUE(eventually([&] { return *awaited == 1000; }));
  EXPECT_EQ(*abandoned, 0);
}

sw::Task<> crash() {
  constexpr auto trap =
      sw::kernel<"trap">(sw::block<1>, sw::cuda_source("__global__ void trap() { __nanosleep(1000000); __trap(); }"));
  co_await sw::launch(trap, sw::grid(1));
}

// A fault ruins its process, so this runs in a child.
TEST_F(GpuFutures, AFaultResumesTheWaiterWithTheError) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto await_fault = [] {
    try {
      sw::sync_wait(crash());
    } catch (const sw::DeviceError& error) {
      std::cerr << error.what();
    }
    std::exit(0);
  };
  EXPECT_EXIT(await_fault(), testing::ExitedWithCode(0), "CUDA_ERROR_LAUNCH_FAILED");
}

TEST_P(Futures, AnErrorInALongBurstIsNotLost) {
  const auto divide = sw::prepare([](auto out, auto x, auto by) { return sw::into(out, x / by); }, sw::allocate<int>(2),
                                  sw::allocate<int>(2), 1);
  const auto x = upload(std::vector{4, 6});
  const auto out = sw::allocate<int>(2);
  const sw::Stream stream;
  for (int i = 0; i < 1000; ++i) divide(out, x, i == 10 ? 0 : 2).async_on(stream);
  EXPECT_THROW(stream.synchronize(), sw::DataError);
  stream.synchronize();
  EXPECT_THAT(items(out), testing::ElementsAre(2, 3));
}

}  // namespace
}  // namespace test
