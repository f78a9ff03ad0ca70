// The checks against a real driver.
#include <thread>

#include "jit/gpu.hpp"
#include "jit/shared_library.hpp"
#include "support/support.hpp"

namespace test {
namespace {

using Kind = sw::Violation::Kind;

class Launch : public OnGpu {};

template <class... Clauses>
constexpr auto counting(Clauses... clauses) {
  return sw::kernel<"count">(sw::max_threads<1024, 2>, clauses..., sw::params<sw::View<std::int64_t>>,
                             [](auto thread, auto total) {
                               const auto [x, y] = thread.index();
                               const auto threads = thread.block_reduce(1, sw::plus);
                               sw::when(x == 0 && y == 0, [&] { sw::atomic(sw::plus, total(0), threads); });
                             });
}

struct Tally {
  int ran = 0;
  int refused = 0;
};

// Whatever `prepare` accepts must run, with every thread.
template <std::int64_t MostBytes, class... Clauses>
void sweep_geometries(Tally& tally, Clauses... clauses) {
  const auto kernel = counting(sw::dynamic_shared<0, MostBytes>, clauses...);
  const auto total = sw::allocate<std::int64_t>(1);
  for (const std::int64_t bytes :
       {std::int64_t{0}, std::int64_t{49152}, std::int64_t{49153}, std::int64_t{115'000}, MostBytes})
    for (const auto& [x, y] : {std::pair(1, 1), {256, 1}, {33, 31}, {32, 32}, {1025, 1}})
      for (const auto& [across, down] : {std::pair(0, 1),
                                         {1, 1},
                                         {16, 2},
                                         {112, 1},
                                         {128, 1},
                                         {132, 1},
                                         {133, 1},
                                         {66, 4},
                                         {4224, 1},
                                         {4225, 1},
                                         {4, 65536}}) {
        std::optional<sw::PreparedLaunch<std::remove_const_t<decltype(kernel)>>> prepared;
        try {
          prepared.emplace(sw::prepare(kernel, sw::grid(across, down).threads(x, y).shared_bytes(bytes)));
        } catch (const sw::LaunchError&) {
          ++tally.refused;
          continue;
        }
        ++tally.ran;
        const auto [cleared, launched, counted] =
            sw::zip(sw::into(total, sw::iota(1)), (*prepared)(total), sw::to_vector(total)).sync();
        ASSERT_EQ(counted[0], std::int64_t{across} * down * x * y);
      }
}

TEST_F(Launch, WhateverPrepareAcceptsTheDriverRuns) {
  Tally tally;
  sweep_geometries<65'000>(tally);
  sweep_geometries<232'320>(tally);
  sweep_geometries<232'321>(tally);
  sweep_geometries<229'376>(tally, sw::cooperative);
  if (has_clusters()) {
    sweep_geometries<229'376>(tally, sw::cluster<2, 2>);
    sweep_geometries<229'376>(tally, sw::cluster<3>);
    sweep_geometries<229'376>(tally, sw::cluster<16>);
    sweep_geometries<229'376>(tally, sw::cluster<4>, sw::cooperative);
    sweep_geometries<229'376>(tally, sw::cluster<16>, sw::cooperative);
  }
  std::cout << tally.ran << " launches ran, and " << tally.refused << " were refused\n";
  EXPECT_GT(tally.ran, 100);
  EXPECT_GT(tally.refused, 100);
}

TEST_F(Launch, CoveringNothingIsNoWork) {
  const auto total = upload(std::vector<std::int64_t>{0});
  sw::launch(counting(), sw::cover(0, 5).threads(4, 4), total).sync();
  EXPECT_EQ(items(total)[0], 0);
}

TEST_F(Launch, APreparedOneServesAnyThreadAndKeepsItsSharedMemory) {
  const auto kernel = counting(sw::dynamic_shared<0, 60'000>);
  const auto large = sw::prepare(kernel, sw::grid(1, 1).threads(1, 1).shared_bytes(60'000));
  const auto total = upload(std::vector<std::int64_t>{0});
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (int i = 0; i < 8; ++i)
    threads.emplace_back([=] {
      sw::prepare(kernel, sw::grid(1, 1).threads(1, 1).shared_bytes(i), total.device())(total).sync();
      for (int repeat = 0; repeat < 100; ++repeat) large(total).sync();
    });
  threads.clear();
  EXPECT_EQ(items(total)[0], 808);
}

TEST_F(Launch, RefusesAnotherDeviceOrContext) {
  const auto prepared = sw::prepare(counting(), sw::grid(1, 1).threads(1, 1));
  const auto on_gpu = sw::allocate<std::int64_t>(1);
  const auto on_host = sw::to_array(sw::iota(1)).sync_on(sw::Stream(sw::Device::host()));
  EXPECT_THAT([&] { prepared(on_host).sync(); },
              is_refused(Kind::other_device, "argument 1 is on host, and the launch on cuda:0"));
  EXPECT_THAT([&] { prepared(on_gpu).sync_on(sw::Stream(sw::Device::host())); },
              is_refused(Kind::other_device, "prepared for cuda:0"));

  const sw::jit::SharedLibrary library("libcuda.so.1");
  CUcontext context = nullptr;
  CUstream stream = nullptr;
  ASSERT_EQ((library.find<CUresult (*)(CUcontext*, unsigned, CUdevice)>("cuCtxCreate_v2")(&context, 0, 0)),
            CUDA_SUCCESS);
  sw::jit::driver().create_stream(&stream, 0);
  EXPECT_THAT([&] { prepared(on_gpu).sync_on(stream); }, is_refused(Kind::other_context, "another context"));
  std::int64_t* pointer = nullptr;
  ASSERT_EQ((library.find<CUresult (*)(std::int64_t**, std::size_t)>("cuMemAlloc_v2")(&pointer, 8)), CUDA_SUCCESS);
  EXPECT_THAT([&] { sw::view(pointer, 1); }, is_refused(Kind::other_context, "this pointer"));
  EXPECT_EQ(library.find<CUresult (*)(CUcontext)>("cuCtxDestroy_v2")(context), CUDA_SUCCESS);
}

}  // namespace
}  // namespace test
