// What the benchmark needs from nvcc: CUB's best form of each flat workload, a timer, and a comparison that owes sweep
// nothing.
#pragma once

#include <cstdint>
#include <functional>

struct CUstream_st;

namespace bench {

/// A workload's memory, all on the device that runs it.
struct Buffers {
  CUstream_st* stream;
  std::int64_t size;
  const void* first;
  const void* second;
  void* middle;  // for a peer that needs two calls
  void* result;
};

using Call = std::function<void()>;

namespace peer {

Call copy(CUstream_st* stream, const void* from, void* to, std::int64_t bytes);
Call sum_i32(const Buffers& buffers);
Call sum_f32(const Buffers& buffers);
Call sum_i64(const Buffers& buffers);
Call sum_u8_u32(const Buffers& buffers);
Call running_norm(const Buffers& buffers);
Call select(const Buffers& buffers);
Call logcumsumexp(const Buffers& buffers);
Call recurrence(const Buffers& buffers);
Call drawdown(const Buffers& buffers);
Call clamped_motion(const Buffers& buffers);
Call delta_of_delta(const Buffers& buffers);
Call csv_fields(const Buffers& buffers);
Call select_sum(const Buffers& buffers);

/// The number of items that the latest selection kept.
std::int64_t kept();

}  // namespace peer

/// The GPU's time for what `call` enqueues on the stream.
double seconds_of(CUstream_st* stream, const Call& call);

/// Where two results to compare lie.
enum class Memory : std::uint8_t { gpu, host };

bool same_bytes(Memory memory, const void* a, const void* b, std::int64_t bytes);

/// The largest difference, over the largest magnitude in `b`. Not finite if either has a NaN.
double relative_difference(Memory memory, const float* a, const float* b, std::int64_t count);

}  // namespace bench
