// The flat pipelines as plain loops: the host device's peers. Each returns the number of items that it wrote.
#pragma once

#include "peers.hpp"

namespace bench::loop {

std::int64_t sum_i32(const Buffers& buffers);
std::int64_t sum_f32(const Buffers& buffers);
std::int64_t sum_i64(const Buffers& buffers);
std::int64_t sum_u8_u32(const Buffers& buffers);
std::int64_t running_norm(const Buffers& buffers);
std::int64_t select(const Buffers& buffers);
std::int64_t logcumsumexp(const Buffers& buffers);
std::int64_t recurrence(const Buffers& buffers);
std::int64_t drawdown(const Buffers& buffers);
std::int64_t clamped_motion(const Buffers& buffers);
std::int64_t delta_of_delta(const Buffers& buffers);
std::int64_t csv_fields(const Buffers& buffers);
std::int64_t select_sum(const Buffers& buffers);

}  // namespace bench::loop
