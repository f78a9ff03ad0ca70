#include <thrust/for_each.h>
#include <thrust/gather.h>
#include <thrust/reverse.h>
#include <thrust/scatter.h>

#include <cub/device/device_partition.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_select.cuh>

#include "movement_peers.hpp"
#include "peer_tools.cuh"
#include "shape_peers.hpp"

namespace bench {
namespace {

template <class T, class F>
Call update_copy(cudaStream_t stream, const T* base, T* out, i64 places, i64 updates, F update) {
  const Call copy = peer::copy(stream, base, out, places * sizeof(T));
  return [=] {
    copy();
    thrust::for_each_n(on(stream), thrust::counting_iterator<int>(0), int(updates), update);
  };
}

}  // namespace

namespace peer {

Call partition(cudaStream_t stream, const float* in, float* out, i64 size) {
  return [=] {
    check(cub::DevicePartition::If(workspace().temporary, workspace().bytes, in, out, workspace().kept, int(size),
                                   Positive{}, stream));
  };
}

Call reverse(cudaStream_t stream, const float* in, float* out, i64 size) {
  return [=] { thrust::reverse_copy(on(stream), in, in + size, out); };
}

Call unique(cudaStream_t stream, const int* in, int* out, i64 size) {
  return [=] {
    check(cub::DeviceSelect::Unique(workspace().temporary, workspace().bytes, in, out, workspace().kept, int(size),
                                    stream));
  };
}

// CUB counts in 32 bits, and only the store widens.
Call run_lengths(cudaStream_t stream, const int* in, int* values, i64* lengths, i64 size) {
  const auto widened = write_as<i64>(lengths, [] __device__(int length) { return i64(length); });
  return [=] {
    check(cub::DeviceRunLengthEncode::Encode(workspace().temporary, workspace().bytes, in, values, widened,
                                             workspace().kept, int(size), stream));
  };
}

Call gather(cudaStream_t stream, const float* in, const int* indices, float* out, i64 size) {
  return [=] { thrust::gather(on(stream), indices, indices + size, in, out); };
}

Call scatter(cudaStream_t stream, Indexed<int> in, int* out) {
  return [=] { thrust::scatter(on(stream), in.items, in.items + in.size, in.indices, out); };
}

Call scatter_plus(cudaStream_t stream, Indexed<int> in, const int* base, int* out, i64 places) {
  return update_copy(stream, base, out, places, in.size,
                     [=] __device__(int i) { atomicAdd(&out[in.indices[i]], in.items[i]); });
}

// The number of runs is found beforehand, which spares CUB a read-back between its calls.
Call scatter_plus(cudaStream_t stream, Indexed<float> in, const float* base, float* out, i64 places) {
  const auto keys = scratch<int>(2 * in.size);
  const auto values = scratch<float>(2 * in.size);
  int* run_keys = keys.get() + in.size;
  float* sums = values.get() + in.size;

  constexpr int key_bits = 32;
  const auto sort = [=](void* temporary, std::size_t bytes) {
    check(cub::DeviceRadixSort::SortPairs(temporary, bytes, in.indices, keys.get(), in.items, values.get(),
                                          int(in.size), 0, key_bits, stream));
    return bytes;
  };
  const std::size_t sort_bytes = sort(nullptr, 0);
  const Call sum_runs = [sort, sort_bytes, temporary = scratch<u8>(sort_bytes),
                         reduce = reduce_by_key(stream, keys.get(), values.get(), run_keys, sums, in.size)] {
    sort(temporary.get(), sort_bytes);
    reduce();
  };

  sum_runs();
  const Call add =
      update_copy(stream, base, out, places, kept(), [=] __device__(int run) { out[run_keys[run]] += sums[run]; });
  return [=] {
    sum_runs();
    add();
  };
}

}  // namespace peer
}  // namespace bench
