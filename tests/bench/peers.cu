// CUB is fused by hand through iterators, or through a derived monoid where that is faster.
#include <thrust/equal.h>
#include <thrust/transform_reduce.h>

#include <cub/device/device_select.cuh>

#include "peer_tools.cuh"

namespace bench {
namespace {

using Select = cub::DeviceSelect;

template <class In, class Out, class Op = cuda::std::plus<>>
void scan_all(const Buffers& b, In in, Out out, Op op = {}) {
  scan(b.stream, in, out, b.size, op);
}

void select_positive(const Buffers& b, void* out) {
  check(Select::If(workspace().temporary, workspace().bytes, static_cast<const float*>(b.first),
                   static_cast<float*>(out), workspace().kept, int(b.size), Positive{}, b.stream));
}

template <class T, class Op = cuda::std::plus<>>
Call plain_scan(const Buffers& b, Op op = {}) {
  return [=] { scan_all(b, static_cast<const T*>(b.first), static_cast<T*>(b.result), op); };
}

struct LogAddExp {
  __device__ float operator()(float l, float r) const { return fmaxf(l, r) + log1pf(expf(-fabsf(l - r))); }
};

struct Compose {
  __device__ Pair operator()(Pair l, Pair r) const { return pack(low(l) * low(r), high(l) * low(r) + high(r)); }
};

struct SumAndPeak {
  __device__ Pair operator()(Pair l, Pair r) const { return pack(low(l) + low(r), fmaxf(high(l), low(l) + high(r))); }
};

/// Calls `f` with the Thrust policy that can read the memory.
template <class F>
auto with_policy(Memory memory, F f) {
  return memory == Memory::host ? f(thrust::host) : f(thrust::device);
}

/// |a[i] - b[i]|, or |a[i]| if there is no `b`.
struct Distance {
  const float* a;
  const float* b;

  __host__ __device__ float operator()(i64 i) const {
    const float difference = b ? a[i] - b[i] : a[i];
    return isnan(difference) ? INFINITY : fabsf(difference);
  }
};

}  // namespace

namespace peer {

Call copy(cudaStream_t stream, const void* from, void* to, i64 bytes) {
  return [=] { check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream)); };
}

Call sum_i32(const Buffers& b) { return plain_scan<int>(b); }
Call sum_f32(const Buffers& b) { return plain_scan<float>(b); }
Call sum_i64(const Buffers& b) { return plain_scan<i64>(b); }
Call logcumsumexp(const Buffers& b) { return plain_scan<float>(b, LogAddExp{}); }

Call sum_u8_u32(const Buffers& b) {
  const auto widened = read_as<u32, u8>(b.first, [] __device__(u8 byte) { return u32(byte); });
  return [=] { scan_all(b, widened, static_cast<u32*>(b.result)); };
}

Call running_norm(const Buffers& b) {
  const auto squares = read_as<float, float>(b.first, [] __device__(float x) { return x * x; });
  const auto roots = write_as<float>(b.result, [] __device__(float sum) { return sqrtf(sum); });
  return [=] { scan_all(b, squares, roots); };
}

Call select(const Buffers& b) {
  return [=] { select_positive(b, b.result); };
}

Call recurrence(const Buffers& b) {
  const auto* x = static_cast<const float*>(b.first);
  const auto* decay = static_cast<const float*>(b.second);
  const auto steps = by_index<Pair>([=] __device__(u32 i) { return pack(decay[i], x[i]); });
  const auto states = write_as<float>(b.result, [] __device__(Pair map) { return high(map); });
  return [=] { scan_all(b, steps, states, Compose{}); };
}

Call drawdown(const Buffers& b) {
  const auto pairs = read_as<Pair, float>(b.first, [] __device__(float x) { return pack(x, x); });
  const auto falls = write_as<float>(b.result, [] __device__(Pair pair) { return high(pair) - low(pair); });
  return [=] { scan_all(b, pairs, falls, SumAndPeak{}); };
}

Call clamped_motion(const Buffers& b) {
  const auto clamped =
      read_as<float, float>(b.middle, [] __device__(float speed) { return fminf(fmaxf(speed, -64.f), 64.f); });
  return [=] {
    scan_all(b, static_cast<const float*>(b.first), static_cast<float*>(b.middle));
    scan_all(b, clamped, static_cast<float*>(b.result));
  };
}

Call delta_of_delta(const Buffers& b) {
  const auto widened = read_as<i64, short>(b.first, [] __device__(short delta) { return i64(delta); });
  return [=] {
    scan_all(b, widened, static_cast<i64*>(b.middle));
    scan_all(b, static_cast<const i64*>(b.middle), static_cast<i64*>(b.result));
  };
}

Call csv_fields(const Buffers& b) {
  const auto* text = static_cast<const u8*>(b.first);
  auto* quoted = static_cast<u8*>(b.middle);
  const auto quotes = read_as<u8, u8>(text, [] __device__(u8 byte) { return u8(byte == '"'); });
  const auto separates = by_index<bool>([=] __device__(u32 i) { return bool((text[i] == ',') & !quoted[i]); });
  return [=] {
    scan_all(b, quotes, quoted, cuda::std::bit_xor<u8>{});
    check(Select::Flagged(workspace().temporary, workspace().bytes, thrust::counting_iterator<u32>(0), separates,
                          static_cast<u32*>(b.result), workspace().kept, int(b.size), b.stream));
  };
}

// The count is found beforehand, which spares CUB a read-back between its two calls.
Call select_sum(const Buffers& b) {
  select_positive(b, b.middle);
  return [b, count = kept()] {
    select_positive(b, b.middle);
    scan(b.stream, static_cast<const float*>(b.middle), static_cast<float*>(b.result), count);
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

bool same_bytes(Memory memory, const void* a, const void* b, i64 bytes) {
  const auto* first = static_cast<const u8*>(a);
  return with_policy(
      memory, [&](auto policy) { return thrust::equal(policy, first, first + bytes, static_cast<const u8*>(b)); });
}

double relative_difference(Memory memory, const float* a, const float* b, i64 count) {
  const thrust::counting_iterator<i64> index(0);
  const auto largest = [&](Distance distance) -> double {
    return with_policy(memory, [&](auto policy) {
      return thrust::transform_reduce(policy, index, index + count, distance, 0.f, cuda::maximum<>{});
    });
  };
  return largest({a, b}) / largest({b, nullptr});
}

}  // namespace bench
