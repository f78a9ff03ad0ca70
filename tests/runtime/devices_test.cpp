#include <cstdlib>
#include <thread>

#include "jit/gpu.hpp"
#include "support/support.hpp"

namespace test {
namespace {

SWEEP_TEST_ON_EACH_DEVICE(Streams);

using testing::ElementsAre;

class GpuOnly : public OnGpu {};

// The variable is read once, so each value needs a process of its own.
void expect_default_device(const char* variable, const std::string& printed) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto print_device = [&] {
    setenv("SWEEP_DEVICE", variable, 1);
    try {
      std::cerr << sw::default_device().name();
    } catch (const sw::DeviceError& error) {
      std::cerr << error.what();
    }
    std::exit(0);
  };
  EXPECT_EXIT(print_device(), testing::ExitedWithCode(0), printed);
}

TEST(DefaultDevice, IsTheFirstGpuOrElseTheHost) { expect_default_device("", has_gpu() ? "^cuda:0$" : "^host$"); }
TEST(DefaultDevice, CanBeTheHost) { expect_default_device("host", "^host$"); }
TEST(DefaultDevice, CannotBeAMissingGpu) { expect_default_device("cuda:99", "there is no cuda:99"); }
TEST(DefaultDevice, MustBeSpeltRight) { expect_default_device("gpu", "write host or cuda:N"); }

TEST(AtExit, AStaticObjectMayRunAPipelineOnTheHost) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  struct Summing {
    static void print() { std::cerr << sw::to_vector(sw::scan(sw::iota(4), sw::plus)).sync().back(); }
    ~Summing() { print(); }
  };
  const auto run_twice = [] {
    setenv("SWEEP_DEVICE", "host", 1);
    static const Summing at_exit;
    Summing::print();
    std::exit(0);
  };
  EXPECT_EXIT(run_twice(), testing::ExitedWithCode(0), "^66$");
}

TEST_F(GpuOnly, AScopeIsForOneThreadAndEnds) {
  const sw::Device process_default = [] {
    sw::Device found = sw::Device::host();
    std::jthread([&] { found = sw::default_device(); }).join();
    return found;
  }();
  {
    const sw::DeviceScope scope(sw::Device::host());
    EXPECT_TRUE(sw::allocate<int>(1).device().is_host());
    std::jthread([&] { EXPECT_EQ(sw::default_device(), process_default); }).join();
  }
  EXPECT_EQ(sw::default_device(), sw::Device::cuda(0));
}

TEST_P(Streams, WorkRunsOnAGivenStream) {
  const sw::Stream stream;
  EXPECT_EQ(stream.device(), sw::default_device());
  const auto sums = sw::to_array(sw::scan(sw::iota(many), sw::plus)).sync_on(stream);
  stream.synchronize();
  EXPECT_EQ(items(sums).back(), many * (many - 1) / 2);
}

TEST_F(GpuOnly, ACallersStreamWorks) {
  const sw::Stream owner;
  for (CUstream handle : {owner.native_handle(), CUstream{}})
    EXPECT_EQ(sw::to_vector(sw::scan(sw::iota(many), sw::maximum)).sync_on(sw::Stream(handle)).back(), many - 1);
}

TEST_F(GpuOnly, WorkFollowsItsArrays) {
  const sw::Array<int> on_gpu = upload(std::vector{1, 2});
  const sw::DeviceScope scope(sw::Device::host());
  const sw::Array<int> on_host = upload(std::vector{10, 20});
  EXPECT_THAT(items(on_gpu + on_host), ElementsAre(11, 22));
  EXPECT_THAT([&] { sw::to_vector(on_gpu).sync_on(sw::Stream()); }, throws<sw::DeviceError>("an array on cuda:0"));
}

TEST_F(GpuOnly, AHostPointerIsNotADevicePointer) {
  std::vector<int> host(4);
  EXPECT_THAT([&] { sw::view(host.data(), 4); }, throws<sw::DeviceError>("sweep::from"));
}

TEST_F(GpuOnly, ANewThreadNeedsNoContextAndIsLeftWithout) {
  const auto sums = sw::to_vector(sw::scan(upload(std::vector{1, 2}), sw::plus));
  sums.sync();
  std::jthread([&] {
    EXPECT_THAT(sums.sync(), ElementsAre(1, 3));
    CUcontext current = nullptr;
    sw::jit::driver().current_context(&current);
    EXPECT_EQ(current, nullptr);
  }).join();
}

}  // namespace
}  // namespace test
