// The kernels of examples/transpose.hpp and examples/histogram.hpp, line for line in CUDA C++.
#pragma once

#include "peers.hpp"

namespace bench::peer {

/// Both matrices are row-major.
Call transpose(CUstream_st* stream, const float* in, float* out, std::int64_t rows, std::int64_t columns);

/// Adds to the 256 `totals`.
Call histogram(CUstream_st* stream, int blocks, const std::uint8_t* bytes, std::int64_t size, std::uint32_t* totals);

/// One thread adds one to `*count`.
Call increment(CUstream_st* stream, std::uint32_t* count);

/// One thread does nothing: the least that a launch can cost.
Call empty_kernel(CUstream_st* stream);

}  // namespace bench::peer
