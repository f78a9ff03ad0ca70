// As one writes them by hand: raw pointers to contiguous items, and no checks but the algorithm's own.
#include "kernel_peers.hpp"
#include "peer_tools.cuh"

namespace bench {
namespace {

constexpr int tile_side = 32;
constexpr int rows_at_once = 8;
constexpr int bin_count = 256;

__global__ __launch_bounds__(tile_side* rows_at_once) void transpose_kernel(const float* in, float* out, i64 rows,
                                                                            i64 columns) {
  __shared__ float cells[tile_side][tile_side + 1];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const i64 left = i64{blockIdx.x} * tile_side;
  const i64 top = i64{blockIdx.y} * tile_side;

#pragma unroll
  for (int step = 0; step < tile_side; step += rows_at_once) {
    const i64 row = top + y + step;
    const i64 column = left + x;
    cells[y + step][x] = row < rows && column < columns ? in[row * columns + column] : 0.F;
  }
  __syncthreads();
#pragma unroll
  for (int step = 0; step < tile_side; step += rows_at_once) {
    const i64 row = left + y + step;
    const i64 column = top + x;
    if (row < columns && column < rows) out[row * rows + column] = cells[x][y + step];
  }
}

__global__ __launch_bounds__(bin_count) void histogram_kernel(const uint4* chunks, i64 chunk_count,
                                                              const std::uint8_t* tail, i64 tail_size,
                                                              unsigned* totals) {
  __shared__ unsigned counts[bin_count];
  const int bin = threadIdx.x;
  counts[bin] = 0;
  __syncthreads();

  const i64 first = i64{blockIdx.x} * bin_count + threadIdx.x;
  const i64 threads = i64{gridDim.x} * bin_count;
  for (i64 i = first; i < chunk_count; i += threads) {
    const uint4 chunk = chunks[i];
    const unsigned words[] = {chunk.x, chunk.y, chunk.z, chunk.w};
    for (const unsigned word : words)
      for (int shift = 0; shift < 32; shift += 8) atomicAdd(&counts[word >> shift & 0xff], 1);
  }
  for (i64 i = first; i < tail_size; i += threads) atomicAdd(&counts[tail[i]], 1);
  __syncthreads();

  atomicAdd(&totals[bin], counts[bin]);
}

__global__ void increment_kernel(std::uint32_t* count) { *count += 1; }

__global__ void idle_kernel() {}

template <class... Arguments>
Call on_one_thread(cudaStream_t stream, void (*kernel)(Arguments...), Arguments... arguments) {
  return [=] {
    kernel<<<1, 1, 0, stream>>>(arguments...);
    check_launch();
  };
}

}  // namespace

Call peer::transpose(CUstream_st* stream, const float* in, float* out, i64 rows, i64 columns) {
  const dim3 grid((columns + tile_side - 1) / tile_side, (rows + tile_side - 1) / tile_side);
  return [=] {
    transpose_kernel<<<grid, dim3(tile_side, rows_at_once), 0, stream>>>(in, out, rows, columns);
    check_launch();
  };
}

Call peer::increment(CUstream_st* stream, std::uint32_t* count) {
  return on_one_thread(stream, increment_kernel, count);
}

Call peer::empty_kernel(CUstream_st* stream) { return on_one_thread(stream, idle_kernel); }

Call peer::histogram(CUstream_st* stream, int blocks, const std::uint8_t* bytes, i64 size, std::uint32_t* totals) {
  const i64 chunks = size / sizeof(uint4);
  const i64 tail = size % sizeof(uint4);
  return [=] {
    histogram_kernel<<<blocks, bin_count, 0, stream>>>(reinterpret_cast<const uint4*>(bytes), chunks,
                                                       bytes + size - tail, tail, totals);
    check_launch();
  };
}

}  // namespace bench
