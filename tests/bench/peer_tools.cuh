// What the peers' files share: CUB's workspace, and the iterators that fuse work into its calls.
#pragma once

#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>

#include <cub/device/device_scan.cuh>
#include <cuda/functional>
#include <memory>
#include <stdexcept>

#include "peers.hpp"

namespace bench {

using Scan = cub::DeviceScan;
using u8 = std::uint8_t;
using u32 = std::uint32_t;
using i64 = std::int64_t;

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

inline void check_launch() { check(cudaGetLastError()); }

inline auto on(cudaStream_t stream) { return thrust::cuda::par_nosync.on(stream); }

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

inline Workspace& workspace() {
  static Workspace only;
  return only;
}

/// Memory between a peer's calls, allocated before they are timed.
template <class T>
std::shared_ptr<T> scratch(i64 count) {
  T* items = nullptr;
  check(cudaMalloc(&items, count * sizeof(T)));
  return {items, cudaFree};
}

template <class In, class Out, class Op = cuda::std::plus<>>
void scan(cudaStream_t stream, In in, Out out, i64 size, Op op = {}) {
  check(Scan::InclusiveScan(workspace().temporary, workspace().bytes, in, out, op, int(size), stream));
}

struct Positive {
  __device__ bool operator()(float x) const { return x > 0; }
};

template <class T, class In, class F>
auto read_as(const void* in, F f) {
  return thrust::make_transform_iterator(static_cast<const In*>(in), cuda::proclaim_return_type<T>(f));
}

template <class T, class F>
auto by_index(F f) {
  return thrust::make_transform_iterator(thrust::counting_iterator<u32>(0), cuda::proclaim_return_type<T>(f));
}

template <class T, class F>
auto write_as(void* out, F f) {
  return thrust::make_transform_output_iterator(static_cast<T*>(out), cuda::proclaim_return_type<T>(f));
}

// CUB's fastest path takes only built-in types, so a pair of floats travels as one 64-bit word.
using Pair = unsigned long long;

inline __device__ Pair pack(float low, float high) { return Pair(__float_as_uint(high)) << 32 | __float_as_uint(low); }
inline __device__ float low(Pair pair) { return __uint_as_float(u32(pair)); }
inline __device__ float high(Pair pair) { return __uint_as_float(u32(pair >> 32)); }

}  // namespace bench
