// Sums along axes and segments, running or total: CUB where it has a call, and kernels of our own down columns.
#pragma once

#include "peers.hpp"

namespace bench {

/// Row-major items on the GPU.
template <class T>
struct Matrix {
  const T* items;
  std::int64_t height;
  std::int64_t width;

  [[nodiscard]] std::int64_t size() const { return height * width; }
};

/// Segment k is the items from `offsets[k]` up to `offsets[k + 1]`.
struct Ragged {
  const float* items;
  std::int64_t size;
  const int* offsets;
  std::int64_t segments;
};

namespace peer {

Call scan_rows(CUstream_st* stream, Matrix<float> in, float* out);
Call scan_columns(CUstream_st* stream, Matrix<float> in, float* out);
Call scan_transposed_rows(CUstream_st* stream, Matrix<float> in, float* out);
Call summed_area(CUstream_st* stream, Matrix<std::uint8_t> in, int* out);
Call scan_by_key(CUstream_st* stream, const int* keys, const float* in, float* out, std::int64_t size);
Call scan_ragged(CUstream_st* stream, Ragged in, float* out);

/// An exclusive sum, so the last of the `size` lengths does not count.
Call offsets(CUstream_st* stream, const int* lengths, int* out, std::int64_t size);

Call reduce_all(CUstream_st* stream, const float* in, float* out, std::int64_t size);
Call reduce_rows(CUstream_st* stream, Matrix<float> in, float* out);
Call reduce_columns(CUstream_st* stream, Matrix<float> in, float* out);
Call reduce_ragged(CUstream_st* stream, Ragged in, float* out);

/// Writes `kept()` keys and sums.
Call reduce_by_key(CUstream_st* stream, const int* keys, const float* in, int* run_keys, float* sums,
                   std::int64_t size);

}  // namespace peer
}  // namespace bench
