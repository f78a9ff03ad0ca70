#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/scan.h>

#include "peer_tools.cuh"
#include "streaming_peers.hpp"

namespace bench {
namespace {

std::shared_ptr<CUstream_st> new_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return {stream, cudaStreamDestroy};
}

}  // namespace

std::shared_ptr<int> pinned_items(i64 size) {
  int* items = nullptr;
  check(cudaMallocHost(&items, size * sizeof(int)));
  return {items, cudaFreeHost};
}

namespace peer {

Call upload_and_download(const int* in, int* out, i64 size) {
  return [=, up = new_stream(), down = new_stream(), arriving = scratch<int>(size), leaving = scratch<int>(size)] {
    check(cudaMemcpyAsync(arriving.get(), in, size * sizeof(int), cudaMemcpyHostToDevice, up.get()));
    check(cudaMemcpyAsync(out, leaving.get(), size * sizeof(int), cudaMemcpyDeviceToHost, down.get()));
    check(cudaStreamSynchronize(up.get()));
    check(cudaStreamSynchronize(down.get()));
  };
}

Call copy_sum_copy(const int* in, int* out, i64 size) {
  return [=, items = std::make_shared<thrust::device_vector<int>>(size)] {
    thrust::copy(in, in + size, items->begin());
    thrust::inclusive_scan(items->begin(), items->end(), items->begin());
    thrust::copy(items->begin(), items->end(), out);
  };
}

}  // namespace peer
}  // namespace bench
