// Runs each test on the host and on a GPU.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <optional>
#include <string>
#include <sweep/sweep.hpp>

namespace sw = sweep;

namespace test {

enum class On : std::uint8_t { host, gpu };

inline void PrintTo(On on, std::ostream* out) { *out << (on == On::host ? "host" : "gpu"); }

inline bool has_gpu() { return sw::Device::cuda_count() > 0; }

inline bool has_clusters() {
  const char* forced = std::getenv("SWEEP_PTX");
  return sw::Device::cuda(0).limits().cluster_blocks > 0 && !(forced && *forced);
}

/// Makes its device the default one. The GPU's tests are skipped where there is none.
class OnEachDevice : public testing::TestWithParam<On> {
 protected:
  void SetUp() override {
    if (on_gpu() && !has_gpu()) GTEST_SKIP() << "this machine has no GPU";
    scope_.emplace(on_gpu() ? sw::Device::cuda(0) : sw::Device::host());
  }

  static bool on_gpu() { return GetParam() == On::gpu; }

 private:
  std::optional<sw::DeviceScope> scope_;
};

class OnGpu : public testing::Test {
 protected:
  void SetUp() override {
    if (!has_gpu()) GTEST_SKIP() << "this machine has no GPU";
    scope_.emplace(sw::Device::cuda(0));
  }

 private:
  std::optional<sw::DeviceScope> scope_;
};

#define SWEEP_TEST_ON_EACH_DEVICE(Suite)      \
  class Suite : public test::OnEachDevice {}; \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(test::On::host, test::On::gpu), testing::PrintToStringParamName())

/// Runs a result. Where no GPU can run its kernels, NVRTC at least compiles them.
template <class Result>
auto run(const Result& result) {
  if (!has_gpu()) {
    EXPECT_FALSE(sw::compile(result, sw::sm(90)).empty());
  }
  return result.sync();
}

template <class X>
auto items(const X& x) {
  return run(sw::to_vector(x));
}

template <class T>
sw::Array<T> upload(const std::vector<T>& values) {
  return sw::to_array(sw::from(values)).sync();
}

template <class X>
int passes(const X& x) {
  return std::stoi(sw::explain(x));
}

/// The kernels that this process has had to get, from NVRTC or from an earlier process.
inline std::int64_t kernels_built() { return sw::cache_stats().compilations + sw::cache_stats().disk_hits; }

/// Where no GPU can run a kernel, NVRTC at least compiles it, and the rest of the test is skipped.
#define SWEEP_NEEDS_GPU_FOR(kernel)                                                        \
  ASSERT_FALSE(sw::compile(kernel, sw::sm(90)).empty());                                   \
  if (!test::has_gpu()) GTEST_SKIP() << "compiled, but this machine has no GPU to run it"; \
  const sw::DeviceScope on_gpu(sw::Device::cuda(0))

inline auto is_refused(sw::Violation::Kind kind, const std::string& part) {
  return testing::Throws<sw::LaunchError>(
      testing::AllOf(testing::Property(&sw::LaunchError::kind, kind),
                     testing::Property(&sw::LaunchError::what, testing::HasSubstr(part))));
}

template <class Exception>
auto throws(const std::string& part) {
  return testing::ThrowsMessage<Exception>(testing::HasSubstr(part));
}

}  // namespace test
