// Each numeric rule at its limit and one past it. None of this needs a GPU.
#include "support/support.hpp"

namespace test {
namespace {

using Kind = sw::Violation::Kind;

constexpr sw::DeviceLimits hopper = sw::limits_of(sw::sm(90));
constexpr auto idle = [](auto) {};

template <class... Clauses>
constexpr auto kernel_with(Clauses... clauses) {
  return sw::kernel<"blur">(clauses..., idle);
}

constexpr auto free_block = kernel_with(sw::max_threads<1024, 3>);

void accepts(const auto& kernel, const auto& geometry, const sw::DeviceLimits& limits = hopper) {
  EXPECT_NO_THROW(sw::check(kernel, geometry, limits));
}

void refuses(const auto& kernel, const auto& geometry, Kind kind, const std::string& message,
             const sw::DeviceLimits& limits = hopper) {
  EXPECT_THAT([&] { sw::check(kernel, geometry, limits); }, is_refused(kind, "kernel \"blur\": " + message));
}

void says(const sw::Verdict& verdict, Kind kind, const std::string& message) {
  EXPECT_THAT([&] { sw::detail::throw_if_broken("blur", verdict); }, is_refused(kind, message));
}

TEST(Checks, OfAnyDevicesGrid) {
  const auto grid = [](auto x, auto y, auto z) { return sw::grid(x, y, z).threads(1, 1, 1); };
  accepts(free_block, grid(0x7fffffff, 65535, 65535));
  refuses(free_block, grid(0x80000000, 1, 1), Kind::grid_too_large,
          "the grid's x extent of 2147483648 exceeds the device's 2147483647");
  refuses(free_block, grid(1, 65536, 1), Kind::grid_too_large,
          "the grid's y extent of 65536 exceeds the device's 65535");
  refuses(free_block, grid(1, 1, 65536), Kind::grid_too_large, "the grid's z");
  refuses(free_block, grid(1, 0, 1), Kind::zero_extent, "the grid's y extent of 0");
  refuses(free_block, grid(-1, 1, 1), Kind::negative_extent, "the grid's x extent of -1");
  refuses(free_block, grid((1ULL << 32) + 1, 1, 1), Kind::grid_too_large, "the grid's x extent of 4294967297");
  refuses(free_block, grid(~0ULL, 1, 1), Kind::grid_too_large, "the grid's x");
  refuses(free_block, grid(1LL << 40, 1LL << 40, 1), Kind::product_overflow, "the product of a grid");
}

TEST(Checks, OfAnyDevicesBlock) {
  const auto block = [](auto x, auto y, auto z) { return sw::grid(1, 1, 1).threads(x, y, z); };
  for (const auto& geometry : {block(1024, 1, 1), block(1, 1024, 1), block(4, 4, 64)}) accepts(free_block, geometry);
  refuses(free_block, block(1025, 1, 1), Kind::block_too_large,
          "the block's x extent of 1025 exceeds the device's 1024");
  refuses(free_block, block(1, 1025, 1), Kind::block_too_large, "the block's y");
  refuses(free_block, block(1, 1, 65), Kind::block_too_large, "the block's z extent of 65 exceeds the device's 64");
  refuses(free_block, block(41, 25, 1), Kind::too_many_threads,
          "a block of 41 x 25 = 1025 threads exceeds the device's 1024");
  refuses(free_block, block(1, 1, 0), Kind::zero_extent, "the block's z");
  says(sw::check_extents("cluster", {2, 0}), Kind::zero_extent, "the cluster's y");
}

TEST(Checks, OfTheContractsBlock) {
  constexpr auto exact = kernel_with(sw::block<16, 16>);
  constexpr auto budget = kernel_with(sw::max_threads<256, 2>);
  accepts(exact, sw::grid(1, 1).threads(16, 16));
  refuses(exact, sw::grid(1, 1).threads(16, 15), Kind::block_mismatch,
          "the block's y extent of 15 differs from the contract's 16");
  accepts(budget, sw::grid(1, 1).threads(16, 16));
  refuses(budget, sw::grid(1, 1).threads(257, 1), Kind::thread_budget, "a block of 257 threads");
  refuses(budget, sw::grid(1, 1).threads(17, 16), Kind::thread_budget,
          "a block of 17 x 16 = 272 threads exceeds the contract's 256");
}

TEST(Checks, OfTheContractsSharedMemory) {
  constexpr auto ranged = kernel_with(sw::block<32>, sw::dynamic_shared<16, 64>);
  for (const int bytes : {16, 64}) accepts(ranged, sw::grid(1).shared_bytes(bytes));
  for (const int bytes : {-1, 15, 65})
    refuses(ranged, sw::grid(1).shared_bytes(bytes), Kind::dynamic_shared_out_of_range,
            std::to_string(bytes) + " bytes of dynamic shared memory are outside the contract's 16 to 64");
  refuses(kernel_with(sw::block<32>, sw::dynamic_shared<16>), sw::grid(1).shared_bytes(17),
          Kind::dynamic_shared_out_of_range, "17");
  refuses(kernel_with(sw::block<32>), sw::grid(1).shared_bytes(1), Kind::dynamic_shared_out_of_range, "1 bytes");
}

TEST(Checks, OfCoordinatesAndClusters) {
  constexpr auto narrow = kernel_with(sw::block<1024>, sw::u32_coordinates);
  accepts(narrow, sw::grid(1 << 22));
  refuses(narrow, sw::grid((1 << 22) + 1), Kind::coordinates_overflow,
          "4294968320 threads along x exceed the 4294967296");

  constexpr auto clustered = kernel_with(sw::block<8, 8>, sw::cluster<2, 4>);
  accepts(clustered, sw::grid(2, 8));
  refuses(clustered, sw::grid(2, 9), Kind::cluster_does_not_divide_grid,
          "the grid's y extent of 9 is not a multiple of the cluster's 4");
  refuses(clustered, sw::clusters(INT64_MAX, 1), Kind::product_overflow, "");
  EXPECT_EQ(sw::shape_of(sw::contract_of<decltype(clustered)>, sw::cover(17, 33)).grid, (sw::Extents{4, 8}));
  EXPECT_TRUE(sw::shape_of(sw::contract_of<decltype(clustered)>, sw::cover(17, 0)).is_empty);
  accepts(kernel_with(sw::max_threads<256, 2>), sw::cover(sw::c<100>, sw::c<100'000>).threads(16, 16));
  refuses(clustered, sw::cover(-1, 0), Kind::negative_extent, "the cover's x");
}

TEST(Checks, OfThisDevice) {
  sw::DeviceLimits small = hopper;
  small.grid.x = small.block.y = 8;
  small.threads_per_block = 512;
  small.cooperative_launch = false;
  accepts(free_block, sw::grid(8, 1, 1).threads(64, 8, 1), small);
  refuses(free_block, sw::grid(9, 1, 1).threads(1, 1, 1), Kind::grid_too_large,
          "the grid's x extent of 9 exceeds the device's 8", small);
  refuses(free_block, sw::grid(1, 1, 1).threads(1, 9, 1), Kind::block_too_large, "the block's y", small);
  refuses(free_block, sw::grid(1, 1, 1).threads(513, 1, 1), Kind::too_many_threads, "a block of 513", small);
  refuses(kernel_with(sw::block<1>, sw::cooperative), sw::grid(1), Kind::no_cooperative_launch, "the device has no",
          small);

  const sw::DeviceLimits ada = sw::limits_of(sw::sm(89));
  accepts(kernel_with(sw::block<1>, sw::min_sm<8, 9>), sw::grid(1), ada);
  refuses(kernel_with(sw::block<1>, sw::min_sm<9, 0>), sw::grid(1), Kind::compute_capability,
          "it needs sm_90, and the device is sm_89", ada);
  refuses(kernel_with(sw::block<1>, sw::cluster<2>), sw::grid(2), Kind::no_cluster_launch, "the device, sm_89", ada);
  accepts(kernel_with(sw::block<1>, sw::cluster<16>), sw::clusters(1));
  refuses(kernel_with(sw::block<1>, sw::cluster<17>), sw::clusters(1), Kind::cluster_too_large,
          "a cluster of 17 blocks exceeds the device's 16");
  EXPECT_THAT([] { sw::compile(kernel_with(sw::block<1>, sw::cluster<2>), sw::sm(80)); },
              is_refused(Kind::no_cluster_launch, "sm_80"));
}

TEST(Checks, OfSharedMemoryAreOnTheContractsMaximum) {
  const sw::DeviceLimits turing = sw::limits_of(sw::sm(75));
  accepts(kernel_with(sw::block<1>, sw::shared<int>, sw::dynamic_shared<0, 65532>), sw::grid(1), turing);
  refuses(kernel_with(sw::block<1>, sw::shared<int>, sw::dynamic_shared<0, 65533>), sw::grid(1).shared_bytes(0),
          Kind::shared_over_opt_in_limit, "65537 bytes of shared memory exceed the device's opt-in limit of 65536",
          turing);

  sw::DeviceLimits without_opt_in = turing;
  without_opt_in.shared_bytes_opt_in = 0;
  EXPECT_FALSE(sw::check_shared_bytes(1, 49151, without_opt_in));
  says(sw::check_shared_bytes(1, 49152, without_opt_in), Kind::shared_over_portable_limit,
       "49153 bytes of shared memory exceed the device's portable limit of 49152");
  says(sw::check_shared_bytes(49153, 0, hopper), Kind::shared_over_portable_limit, "49153");
  says(sw::check_shared_bytes(1, INT64_MAX, hopper), Kind::shared_overflow, "overflow");
}

TEST(Checks, OfTheCompiledFunction) {
  constexpr sw::Contract contract =
      sw::contract_of<decltype(kernel_with(sw::block<64>, sw::cluster<2>, sw::dynamic_shared<0, 232'000>))>;
  const auto verdict = [&](const sw::FunctionFacts& facts) {
    return sw::check_function(contract, sw::shape_of(contract, sw::grid(2)), hopper, facts);
  };
  EXPECT_FALSE(verdict({64, 400, 48, sw::Extents{2}}));
  says(verdict({63, 0, 0, sw::Extents{2}}), Kind::function_thread_limit,
       "64 threads exceeds the compiled function's 63");
  says(verdict({64, 400, 49, sw::Extents{2}}), Kind::shared_over_opt_in_limit, "232449");
  says(verdict({64, 0, 0, sw::Extents{2, 2}}), Kind::cluster_mismatch,
       "the cluster's y extent of 1 differs from the 2");
  says(verdict({64, 0, 0, std::nullopt}), Kind::cluster_not_compiled_in, "has none");
}

TEST(Checks, OfResidencyCountBlocks) {
  constexpr sw::Contract contract =
      sw::contract_of<decltype(kernel_with(sw::block<8, 8>, sw::cluster<2, 2>, sw::cooperative))>;
  const auto verdict = [&](std::optional<std::int64_t> clusters) {
    return sw::check_residency(contract, sw::shape_of(contract, sw::clusters(2, 3)), hopper, {32, clusters});
  };
  EXPECT_FALSE(verdict(6));
  says(verdict(5), Kind::cooperative_too_large, "a grid of 4 x 6 = 24 blocks exceeds the 20 that");
  says(verdict(0), Kind::cluster_not_resident, "a cluster of 2 x 2 = 4 blocks cannot be resident");
  says(verdict(std::nullopt), Kind::cluster_rejected, "the driver rejects");

  constexpr auto cooperative = kernel_with(sw::block<1024>, sw::cooperative);
  accepts(cooperative, sw::grid(2 * 132));
  refuses(cooperative, sw::grid(2 * 132 + 1), Kind::cooperative_too_large, "a grid of 265 blocks exceeds the 264");
}

TEST(Checks, OfRequirementsPrintBothSides) {
  constexpr auto kernel =
      sw::kernel<"blur">(sw::block<1>, sw::params<sw::View<const float, 2>, std::int64_t, double>,
                         sw::require([](auto in, auto n, auto) { return n == 0 || in.extent(0) * n <= in.size(); }),
                         sw::require([](auto in, auto, auto gain) { return gain > 0.5 && !(in.stride(1) != 1); }),
                         [](auto, auto, auto, auto) {});
  const sw::DeviceScope scope(sw::Device::host());
  const auto in = sw::allocate<float>(3, 4);
  const auto run_with = [&](std::int64_t n, double gain) {
    return [&, n, gain] { sw::launch(kernel, sw::grid(1), in, n, gain).sync(); };
  };
  EXPECT_THAT(run_with(4, 0.6), is_refused(Kind::needs_gpu, "needs a GPU"));
  EXPECT_THAT(run_with(5, 1),
              is_refused(Kind::requirement_false,
                         "(argument1.extent(0) * argument2) <= argument1.size(), whose sides are 15 and 12"));
  EXPECT_THAT(run_with(0, 0.5), is_refused(Kind::requirement_false, "argument3 > 0.5, whose sides are 0.5 and 0.5"));
  EXPECT_THAT(run_with(INT64_MIN / 3, 1), is_refused(Kind::needs_gpu, ""));
  EXPECT_THAT(run_with(INT64_MIN / 3 - 1, 1), is_refused(Kind::requirement_overflow, "an overflow and 12"));
  EXPECT_THAT([&] { sw::prepare(kernel, sw::grid(1)); }, is_refused(Kind::needs_gpu, "on the host"));
}

}  // namespace
}  // namespace test
