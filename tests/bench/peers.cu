// CUB is fused by hand through iterators, or through a derived monoid where that is faster.
#include <thrust/equal.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/transform_reduce.h>

#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <cuda/functional>
#include <stdexcept>

#include "peers.hpp"

namespace bench {
namespace {

using Scan = cub::DeviceScan;
using Select = cub::DeviceSelect;
using u8 = std::uint8_t;
using u32 = std::uint32_t;
using i64 = std::int64_t;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

// Allocated once, as a careful caller would.
struct Workspace {
  void* temporary = nullptr;
  std::size_t bytes = std::size_t{1} << 26;
  int* kept = nullptr;

  Workspace() {
    check(cudaMalloc(&temporary, bytes));
    check(cudaMalloc(&kept, sizeof(int)));
  }
};

Workspace& workspace() {
  static Workspace only;
  return only;
}

template <class In, class Out, class Op = cuda::std::plus<>>
void scan(const Buffers& b, In in, Out out, Op op = {}, i64 size = -1) {
  check(Scan::InclusiveScan(workspace().temporary, workspace().bytes, in, out, op, int(size < 0 ? b.size : size),
                            b.stream));
}

struct Positive {
  __device__ bool operator()(float x) const { return x > 0; }
};

void select_positive(const Buffers& b, void* out) {
  check(Select::If(workspace().temporary, workspace().bytes, static_cast<const float*>(b.first),
                   static_cast<float*>(out), workspace().kept, int(b.size), Positive{}, b.stream));
}

template <class T, class In, class F>
auto read_as(const void* in, F f) {
  return thrust::make_transform_iterator(static_cast<const In*>(in), cuda::proclaim_return_type<T>(f));
}

template <class T, class F>
auto by_index(F f) {
  return thrust::make_transform_iterator(thrust::counting_iterator<u32>(0), cuda::proclaim_return_type<T>(f));
}

template <class F>
auto write_floats(void* out, F f) {
  return thrust::make_transform_output_iterator(static_cast<float*>(out), cuda::proclaim_return_type<float>(f));
}

template <class T, class Op = cuda::std::plus<>>
Call plain_scan(const Buffers& b, Op op = {}) {
  return [=] { scan(b, static_cast<const T*>(b.first), static_cast<T*>(b.result), op); };
}

struct LogAddExp {
  __device__ float operator()(float l, float r) const { return fmaxf(l, r) + log1pf(expf(-fabsf(l - r))); }
};

// CUB's fastest path takes only built-in types, so a pair of floats travels as one 64-bit word.
using Pair = unsigned long long;

__device__ Pair pack(float low, float high) { return Pair(__float_as_uint(high)) << 32 | __float_as_uint(low); }
__device__ float low(Pair pair) { return __uint_as_float(u32(pair)); }
__device__ float high(Pair pair) { return __uint_as_float(u32(pair >> 32)); }

struct Compose {
  __device__ Pair operator()(Pair l, Pair r) const { return pack(low(l) * low(r), high(l) * low(r) + high(r)); }
};

struct SumAndPeak {
  __device__ Pair operator()(Pair l, Pair r) const { return pack(low(l) + low(r), fmaxf(high(l), low(l) + high(r))); }
};

}  // namespace

namespace peer {

Call copy(const Buffers& b, i64 bytes) {
  return [=] { check(cudaMemcpyAsync(b.result, b.first, bytes, cudaMemcpyDeviceToDevice, b.stream)); };
}

Call sum_i32(const Buffers& b) { return plain_scan<int>(b); }
Call sum_f32(const Buffers& b) { return plain_scan<float>(b); }
Call sum_i64(const Buffers& b) { return plain_scan<i64>(b); }
Call logcumsumexp(const Buffers& b) { return plain_scan<float>(b, LogAddExp{}); }

Call sum_u8_u32(const Buffers& b) {
  const auto widened = read_as<u32, u8>(b.first, [] __device__(u8 byte) { return u32(byte); });
  return [=] { scan(b, widened, static_cast<u32*>(b.result)); };
}

Call running_norm(const Buffers& b) {
  const auto squares = read_as<float, float>(b.first, [] __device__(float x) { return x * x; });
  const auto roots = write_floats(b.result, [] __device__(float sum) { return sqrtf(sum); });
  return [=] { scan(b, squares, roots); };
}

Call select(const Buffers& b) {
  return [=] { select_positive(b, b.result); };
}

Call recurrence(const Buffers& b) {
  const auto* x = static_cast<const float*>(b.first);
  const auto* decay = static_cast<const float*>(b.second);
  const auto steps = by_index<Pair>([=] __device__(u32 i) { return pack(decay[i], x[i]); });
  const auto states = write_floats(b.result, [] __device__(Pair map) { return high(map); });
  return [=] { scan(b, steps, states, Compose{}); };
}

Call drawdown(const Buffers& b) {
  const auto pairs = read_as<Pair, float>(b.first, [] __device__(float x) { return pack(x, x); });
  const auto falls = write_floats(b.result, [] __device__(Pair pair) { return high(pair) - low(pair); });
  return [=] { scan(b, pairs, falls, SumAndPeak{}); };
}

Call clamped_motion(const Buffers& b) {
  const auto clamped =
      read_as<float, float>(b.middle, [] __device__(float speed) { return fminf(fmaxf(speed, -64.f), 64.f); });
  return [=] {
    scan(b, static_cast<const float*>(b.first), static_cast<float*>(b.middle));
    scan(b, clamped, static_cast<float*>(b.result));
  };
}

Call delta_of_delta(const Buffers& b) {
  const auto widened = read_as<i64, short>(b.first, [] __device__(short delta) { return i64(delta); });
  return [=] {
    scan(b, widened, static_cast<i64*>(b.middle));
    scan(b, static_cast<const i64*>(b.middle), static_cast<i64*>(b.result));
  };
}

Call csv_fields(const Buffers& b) {
  const auto* text = static_cast<const u8*>(b.first);
  auto* quoted = static_cast<u8*>(b.middle);
  const auto quotes = read_as<u8, u8>(text, [] __device__(u8 byte) { return u8(byte == '"'); });
  const auto separates = by_index<bool>([=] __device__(u32 i) { return bool((text[i] == ',') & !quoted[i]); });
  return [=] {
    scan(b, quotes, quoted, cuda::std::bit_xor<u8>{});
    check(Select::Flagged(workspace().temporary, workspace().bytes, thrust::counting_iterator<u32>(0), separates,
                          static_cast<u32*>(b.result), workspace().kept, int(b.size), b.stream));
  };
}

// The count is found beforehand, which spares CUB a read-back between its two calls.
Call select_sum(const Buffers& b) {
  select_positive(b, b.middle);
  return [b, count = kept()] {
    select_positive(b, b.middle);
    scan(b, static_cast<const float*>(b.middle), static_cast<float*>(b.result), {}, count);
  };
}

i64 kept() {
  int count = 0;
  check(cudaDeviceSynchronize());
  check(cudaMemcpy(&count, workspace().kept, sizeof(int), cudaMemcpyDeviceToHost));
  return count;
}

}  // namespace peer

double seconds_of(cudaStream_t stream, const Call& call) {
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  check(cudaEventRecord(start, stream));
  call();
  check(cudaEventRecord(stop, stream));
  check(cudaEventSynchronize(stop));
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start, stop));
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(stop));
  return milliseconds / 1000.0;
}

bool same_bytes(const void* a, const void* b, i64 bytes) {
  const auto* first = static_cast<const u8*>(a);
  return thrust::equal(thrust::device, first, first + bytes, static_cast<const u8*>(b));
}

double relative_difference(const float* a, const float* b, i64 count) {
  const auto largest = [&](auto f) {
    const thrust::counting_iterator<i64> index(0);
    return thrust::transform_reduce(thrust::device, index, index + count, cuda::proclaim_return_type<float>(f), 0.f,
                                    cuda::maximum<>{});
  };
  const double difference =
      largest([=] __device__(i64 i) { return isnan(a[i] - b[i]) ? INFINITY : fabsf(a[i] - b[i]); });
  return difference / largest([=] __device__(i64 i) { return fabsf(b[i]); });
}

}  // namespace bench
