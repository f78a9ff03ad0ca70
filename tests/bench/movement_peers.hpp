// Selection and movement, by CUB and Thrust.
#pragma once

#include "peers.hpp"

namespace bench {

/// Items on the GPU, each with the index of the place that it goes to.
template <class T>
struct Indexed {
  const T* items;
  const int* indices;
  std::int64_t size;
};

namespace peer {

/// Writes the `kept()` positive items, and then the others from last to first.
Call partition(CUstream_st* stream, const float* in, float* out, std::int64_t size);

Call reverse(CUstream_st* stream, const float* in, float* out, std::int64_t size);

/// Writes `kept()` items.
Call unique(CUstream_st* stream, const int* in, int* out, std::int64_t size);

/// Writes `kept()` values and lengths.
Call run_lengths(CUstream_st* stream, const int* in, int* values, std::int64_t* lengths, std::int64_t size);

Call gather(CUstream_st* stream, const float* in, const int* indices, float* out, std::int64_t size);

/// Of the items that share an index, any may win.
Call scatter(CUstream_st* stream, Indexed<int> in, int* out);

/// Adds the items to a copy of the base, by atomics.
Call scatter_plus(CUstream_st* stream, Indexed<int> in, const int* base, int* out, std::int64_t places);

/// The same in a repeatable order, by a sort and a reduction by key.
Call scatter_plus(CUstream_st* stream, Indexed<float> in, const float* base, float* out, std::int64_t places);

}  // namespace peer
}  // namespace bench
