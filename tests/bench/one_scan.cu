// The scan of one_scan.cpp in CUB, with only the header that it needs.
#include <cub/device/device_scan.cuh>

cudaError_t running_sum(void* temporary, std::size_t& temporary_bytes, const int* in, int* out, int size) {
  return cub::DeviceScan::InclusiveSum(temporary, temporary_bytes, in, out, size);
}
