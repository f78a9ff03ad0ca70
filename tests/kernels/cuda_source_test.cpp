#include "support/support.hpp"

namespace test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Kind = sw::Violation::Kind;

constexpr const char* saxpy_text = R"(
namespace blas {
template <class T>
__global__ void axpy(int n, T a, const T* __restrict__ x, T* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}
}
extern "C" __global__ void saxpy(int n, float a, const float* x, float* y) {
  if (threadIdx.x < n) y[threadIdx.x] += a * x[threadIdx.x];
}  // no final line break)";

template <class... Ts>
constexpr auto saxpy = sw::kernel<"saxpy">(sw::block<128>, sw::params<Ts...>, sw::cuda_source(saxpy_text));

TEST(CudaSource, RunsWithViewsAndPointers) {
  constexpr auto plain = saxpy<int, float, sw::View<const float>, float*>;
  constexpr auto templated = sw::kernel<"axpy">(sw::block<128>, sw::params<int, float, const float*, sw::View<float>>,
                                                sw::cuda_source(saxpy_text, "blas::axpy<float>"));
  EXPECT_THAT(sw::ptx(templated, sw::sm(80)), HasSubstr(".maxntid 128"));
  SWEEP_NEEDS_GPU_FOR(plain);
  const auto x = upload(std::vector{1.F, 2.F, 3.F});
  const auto y = upload(std::vector{10.F, 20.F, 30.F});
  sw::launch(plain, sw::grid(1), 3, 2.F, x, y).sync();
  sw::launch(templated, sw::cover(2), 2, 100.F, x.data(), y).sync();
  EXPECT_THAT(items(y), ElementsAre(112, 224, 36));
  EXPECT_THAT([&] { sw::launch(plain, sw::grid(1), 2, 2.F, sw::View<float>(x.data(), {2}, {2}), y).sync(); },
              is_refused(Kind::strided_pointer, "argument 3"));
}

TEST(CudaSource, ParametersAreHeldAgainstTheKernels) {
  const auto compile = [](const auto& kernel) { return [&] { sw::compile(kernel, sw::sm(90)); }; };
  EXPECT_THAT(compile(saxpy<int, float, const float*>), throws<sw::CompileError>("params lists 3 parameters"));
  EXPECT_THAT(compile(saxpy<std::int64_t, float, const float*, float*>),
              throws<sw::CompileError>("parameter 1 of saxpy is i64"));
  EXPECT_THAT(compile(saxpy<int, int, const float*, float*>), throws<sw::CompileError>("parameter 2 of saxpy is i32"));
  EXPECT_THAT(compile(saxpy<int, float, const double*, float*>), throws<sw::CompileError>("parameter 3"));
  EXPECT_THAT(compile(saxpy<int, float, const float*, const float*>),
              throws<sw::CompileError>("parameter 4 of saxpy is a pointer to const float"));
}

TEST(CudaSource, ErrorsHaveTheUsersLineNumbers) {
  const auto broken = sw::kernel<"broken">(
      sw::block<1>,
      sw::cuda_source(std::string("\xEF\xBB\xBF// one\r\n__global__ void broken() {\r\n  missing();\r\n}\r\n")));
  EXPECT_THAT([&] { sw::compile(broken, sw::sm(90)); },
              throws<sw::CompileError>("broken.cu(3): error: identifier \"missing\" is undefined"));
  EXPECT_THAT([] { sw::compile(sw::kernel<"a\"b">(sw::block<1>, sw::cuda_source("")), sw::sm(90)); },
              throws<sw::CompileError>("not the name of a C++ function"));
}

TEST(CudaSource, MayIncludeTheToolkitsHeaders) {
  constexpr auto halve = sw::kernel<"halve">(
      sw::block<1>, sw::params<sw::View<sw::half>>,
      sw::cuda_source("#include <cuda_fp16.h>\n__global__ void halve(__half* x) { *x = __hmul(*x, 0.5f); }"));
  SWEEP_NEEDS_GPU_FOR(halve);
  const auto x = upload(std::vector<sw::half>{3.F});
  sw::launch(halve, sw::grid(1), x).sync();
  EXPECT_THAT(items(x), ElementsAre(1.5F));
}

TEST(CudaSource, ItsOwnAttributesAreHeldAgainstTheContract) {
  constexpr auto narrow =
      sw::kernel<"narrow">(sw::max_threads<256>, sw::cuda_source("__global__ void __launch_bounds__(64) narrow() {}"));
  constexpr auto given =
      sw::kernel<"given">(sw::block<32>, sw::cluster<2>, sw::cuda_source("__global__ void given() {}"));
  EXPECT_THAT(sw::ptx(given, sw::sm(90)), HasSubstr(".reqnctapercluster 2, 1, 1"));
  SWEEP_NEEDS_GPU_FOR(narrow);
  sw::launch(narrow, sw::grid(1).threads(64)).sync();
  EXPECT_THAT([&] { sw::launch(narrow, sw::grid(1).threads(65)).sync(); },
              is_refused(Kind::function_thread_limit, "65 threads exceeds the compiled function's 64"));

  if (!has_clusters()) GTEST_SKIP() << "the cluster's half needs sm_90";
  constexpr auto own = sw::kernel<"own">(sw::block<32>, sw::cluster<2>,
                                         sw::cuda_source("__global__ void __cluster_dims__(4, 1, 1) own() {}"));
  sw::launch(given, sw::grid(4)).sync();
  EXPECT_THAT([&] { sw::prepare(own, sw::grid(4)); },
              is_refused(Kind::cluster_mismatch, "2 differs from the 4 that is compiled in"));
}

}  // namespace
}  // namespace test
