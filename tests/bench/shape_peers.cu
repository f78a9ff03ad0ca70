#include <cub/device/device_for.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>

#include "kernel_peers.hpp"
#include "peer_tools.cuh"
#include "shape_peers.hpp"

namespace bench {
namespace {

constexpr int columns_in_block = 128;
constexpr i64 rows_in_chunk = 128;
constexpr i64 columns_that_fill_a_gpu = 1 << 17;

enum class Sums { running, total };

i64 parts_of(i64 length, i64 part) { return (length + part - 1) / part; }

template <class T>
Call one_after_another(const Call& first, const std::shared_ptr<T>& middle, const Call& second) {
  return [first, middle, second] {
    first();
    second();
  };
}

// A thread walks down one column of one chunk of rows. `carries`, if any, has the sums up to the end of each chunk.
template <Sums Wanted, class In, class T>
__global__ __launch_bounds__(columns_in_block) void columns_kernel(const In* __restrict__ in,
                                                                   const T* __restrict__ carries, T* __restrict__ out,
                                                                   i64 height, i64 width, i64 chunk_height) {
  const u32 thread = blockIdx.x * columns_in_block + threadIdx.x;
  const i64 top = thread / u32(width) * chunk_height;
  if (top >= height) return;
  const i64 first = top * width + thread % u32(width);
  const int rows = int(min(chunk_height, height - top));
  T sum = carries && top > 0 ? carries[thread - width] : T{};
#pragma unroll 16
  for (int row = 0; row < rows; ++row) {
    sum += in[first + row * width];
    if constexpr (Wanted == Sums::running) out[first + row * width] = sum;
  }
  if constexpr (Wanted == Sums::total) out[thread] = sum;
}

template <Sums Wanted, class In, class T>
Call walk_chunks(cudaStream_t stream, Matrix<In> in, i64 chunk_height, T* out, const T* carries = nullptr) {
  const auto blocks = u32(parts_of(parts_of(in.height, chunk_height) * in.width, columns_in_block));
  return [=] {
    columns_kernel<Wanted>
        <<<blocks, columns_in_block, 0, stream>>>(in.items, carries, out, in.height, in.width, chunk_height);
    check_launch();
  };
}

// Where columns are too few to fill the GPU, this sums chunks of rows, and then sums down the chunks' totals in the
// same way. Running sums take one more walk, in which each chunk starts from the total of those above it.
template <Sums Wanted, class In, class T>
Call sum_columns(cudaStream_t stream, Matrix<In> in, T* out) {
  if (in.height <= rows_in_chunk || in.width >= columns_that_fill_a_gpu)
    return walk_chunks<Wanted>(stream, in, in.height, out);
  const i64 chunks = parts_of(in.height, rows_in_chunk);
  const auto totals = scratch<T>(chunks * in.width);
  const auto sum_totals_into = [&](T* sums) {
    return one_after_another(walk_chunks<Sums::total>(stream, in, rows_in_chunk, totals.get()), totals,
                             sum_columns<Wanted>(stream, Matrix<T>{totals.get(), chunks, in.width}, sums));
  };
  if (Wanted == Sums::total) return sum_totals_into(out);
  const auto carries = scratch<T>(chunks * in.width);
  return one_after_another(sum_totals_into(carries.get()), carries,
                           walk_chunks<Sums::running>(stream, in, rows_in_chunk, out, carries.get()));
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

// CUB scans two columns in one pass, as one column of pairs.
Call scan_columns(cudaStream_t stream, Matrix<float> in, float* out) {
  if (in.width != 2) return sum_columns<Sums::running>(stream, in, out);
  return [=] {
    scan(stream, reinterpret_cast<const Pair*>(in.items), reinterpret_cast<Pair*>(out), in.height, AddBoth{});
  };
}

Call scan_transposed_rows(cudaStream_t stream, Matrix<float> in, float* out) {
  const auto turned = scratch<float>(in.size());
  return one_after_another(transpose(stream, in.items, turned.get(), in.height, in.width), turned,
                           scan_rows(stream, {turned.get(), in.width, in.height}, out));
}

// The columns go first, so that the step that reads its input twice reads bytes.
Call summed_area(cudaStream_t stream, Matrix<u8> in, int* out) {
  const auto columns = scratch<int>(in.size());
  return one_after_another(sum_columns<Sums::running>(stream, in, columns.get()), columns,
                           sum_by_key(stream, by_index<u32>(RowOf{u32(in.width)}), columns.get(), out, in.size()));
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
  return sum_columns<Sums::total>(stream, in, out);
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
