#include <cub/device/device_for.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>

#include "kernel_peers.hpp"
#include "peer_tools.cuh"
#include "shape_peers.hpp"

namespace bench {
namespace {

constexpr int columns_in_block = 128;

enum class Sums { running, total };

template <Sums Wanted, class T>
__global__ __launch_bounds__(columns_in_block) void columns_kernel(const T* __restrict__ in, T* __restrict__ out,
                                                                   i64 height, i64 width) {
  const i64 column = i64{blockIdx.x} * columns_in_block + threadIdx.x;
  if (column >= width) return;
  T sum = 0;
#pragma unroll 16
  for (i64 row = 0; row < height; ++row) {
    sum += in[row * width + column];
    if constexpr (Wanted == Sums::running) out[row * width + column] = sum;
  }
  if constexpr (Wanted == Sums::total) out[column] = sum;
}

template <Sums Wanted, class T>
Call walk_columns(cudaStream_t stream, Matrix<T> in, T* out) {
  const auto blocks = u32((in.width + columns_in_block - 1) / columns_in_block);
  return [=] {
    columns_kernel<Wanted><<<blocks, columns_in_block, 0, stream>>>(in.items, out, in.height, in.width);
    check_launch();
  };
}

template <class Keys, class In, class Out>
Call sum_by_key(cudaStream_t stream, Keys keys, In in, Out out, i64 size) {
  return [=] {
    check(Scan::InclusiveSumByKey(workspace().temporary, workspace().bytes, keys, in, out, int(size),
                                  cuda::std::equal_to<>{}, stream));
  };
}

struct RowOf {
  u32 width;

  __device__ u32 operator()(u32 i) const { return i / width; }
};

template <class Offsets>
Call sum_segments(cudaStream_t stream, const float* in, Offsets offsets, i64 segments, float* out) {
  return [=] {
    check(cub::DeviceSegmentedReduce::Sum(workspace().temporary, workspace().bytes, in, out, int(segments), offsets,
                                          offsets + 1, stream));
  };
}

template <class T>
Call one_after_another(const Call& first, const std::shared_ptr<T>& middle, const Call& second) {
  return [first, middle, second] {
    first();
    second();
  };
}

struct AddBoth {
  __device__ Pair operator()(Pair l, Pair r) const { return pack(low(l) + low(r), high(l) + high(r)); }
};

// The low half counts heads, and the high half is the sum since the latest.
struct Restarting {
  __device__ Pair operator()(Pair l, Pair r) const {
    return pack(low(l) + low(r), low(r) != 0 ? high(r) : high(l) + high(r));
  }
};

}  // namespace

namespace peer {

Call scan_rows(cudaStream_t stream, Matrix<float> in, float* out) {
  return sum_by_key(stream, by_index<u32>(RowOf{u32(in.width)}), in.items, out, in.size());
}

// Two threads would take seconds over two columns, which CUB can scan as one column of pairs.
Call scan_columns(cudaStream_t stream, Matrix<float> in, float* out) {
  if (in.width != 2) return walk_columns<Sums::running>(stream, in, out);
  return [=] {
    scan(stream, reinterpret_cast<const Pair*>(in.items), reinterpret_cast<Pair*>(out), in.height, AddBoth{});
  };
}

Call scan_transposed_rows(cudaStream_t stream, Matrix<float> in, float* out) {
  const auto turned = scratch<float>(in.size());
  return one_after_another(transpose(stream, in.items, turned.get(), in.height, in.width), turned,
                           scan_rows(stream, {turned.get(), in.width, in.height}, out));
}

Call summed_area(cudaStream_t stream, Matrix<u8> in, int* out) {
  const auto widened = read_as<int, u8>(in.items, [] __device__(u8 byte) { return int(byte); });
  const auto rows = scratch<int>(in.size());
  return one_after_another(sum_by_key(stream, by_index<u32>(RowOf{u32(in.width)}), widened, rows.get(), in.size()),
                           rows,
                           walk_columns<Sums::running>(stream, Matrix<int>{rows.get(), in.height, in.width}, out));
}

Call scan_by_key(cudaStream_t stream, const int* keys, const float* in, float* out, i64 size) {
  return sum_by_key(stream, keys, in, out, size);
}

Call scan_ragged(cudaStream_t stream, Ragged in, float* out) {
  const auto flags = scratch<u8>(in.size + 1);  // an empty segment may start at the end
  u8* heads = flags.get();
  const float* items = in.items;
  const auto mark = [=] __device__(int offset) { heads[offset] = 1; };
  const auto flagged = by_index<Pair>([=] __device__(u32 i) { return pack(heads[i], items[i]); });
  const auto sums = write_as<float>(out, [] __device__(Pair pair) { return high(pair); });
  return [=] {
    check(cudaMemsetAsync(flags.get(), 0, in.size, stream));
    check(cub::DeviceFor::ForEachN(in.offsets, int(in.segments), mark, stream));
    scan(stream, flagged, sums, in.size, Restarting{});
  };
}

Call offsets(cudaStream_t stream, const int* lengths, int* out, i64 size) {
  return [=] { check(Scan::ExclusiveSum(workspace().temporary, workspace().bytes, lengths, out, int(size), stream)); };
}

Call reduce_all(cudaStream_t stream, const float* in, float* out, i64 size) {
  return [=] { check(cub::DeviceReduce::Sum(workspace().temporary, workspace().bytes, in, out, int(size), stream)); };
}

Call reduce_rows(cudaStream_t stream, Matrix<float> in, float* out) {
  const auto starts = by_index<int>([width = u32(in.width)] __device__(u32 row) { return int(row * width); });
  return sum_segments(stream, in.items, starts, in.height, out);
}

Call reduce_columns(cudaStream_t stream, Matrix<float> in, float* out) {
  return walk_columns<Sums::total>(stream, in, out);
}

Call reduce_ragged(cudaStream_t stream, Ragged in, float* out) {
  return sum_segments(stream, in.items, in.offsets, in.segments, out);
}

Call reduce_by_key(cudaStream_t stream, const int* keys, const float* in, int* run_keys, float* sums, i64 size) {
  return [=] {
    check(cub::DeviceReduce::ReduceByKey(workspace().temporary, workspace().bytes, keys, run_keys, in, sums,
                                         workspace().kept, cuda::std::plus<>{}, int(size), stream));
  };
}

}  // namespace peer
}  // namespace bench
