// Running sums of floats are kept in a double, as on the host device: over 2^24 items a float would stop growing.
#include "loops.hpp"

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>

namespace bench::loop {
namespace {

using Int64 = std::int64_t;

/// Writes what `step` makes of each item. The compiler inlines it, and keeps its state in registers.
template <class In, class Out, std::invocable<In> Step>
Int64 for_each_item(const Buffers& buffers, Step step) {
  const auto* in = static_cast<const In*>(buffers.first);
  auto* out = static_cast<Out*>(buffers.result);
  const Int64 size = buffers.size;
  for (Int64 i = 0; i < size; ++i) out[i] = static_cast<Out>(step(in[i]));
  return size;
}

/// The same for the positive items alone.
template <std::invocable<float> Step>
Int64 for_each_positive(const Buffers& buffers, Step step) {
  const auto* in = static_cast<const float*>(buffers.first);
  auto* out = static_cast<float*>(buffers.result);
  const Int64 size = buffers.size;
  Int64 kept = 0;
  for (Int64 i = 0; i < size; ++i)
    if (in[i] > 0) out[kept++] = static_cast<float>(step(in[i]));
  return kept;
}

template <class Sum>
auto running_sum() {
  return [sum = Sum{}](Sum x) mutable { return sum += x; };
}

}  // namespace

Int64 sum_i32(const Buffers& buffers) { return for_each_item<int, int>(buffers, running_sum<int>()); }
Int64 sum_f32(const Buffers& buffers) { return for_each_item<float, float>(buffers, running_sum<double>()); }
Int64 sum_i64(const Buffers& buffers) { return for_each_item<Int64, Int64>(buffers, running_sum<Int64>()); }
Int64 select(const Buffers& buffers) { return for_each_positive(buffers, std::identity()); }
Int64 select_sum(const Buffers& buffers) { return for_each_positive(buffers, running_sum<double>()); }

Int64 sum_u8_u32(const Buffers& buffers) {
  return for_each_item<std::uint8_t, std::uint32_t>(buffers, running_sum<std::uint32_t>());
}

Int64 running_norm(const Buffers& buffers) {
  return for_each_item<float, float>(buffers, [sum = 0.0](float x) mutable {
    sum += x * x;
    return std::sqrt(static_cast<float>(sum));
  });
}

Int64 logcumsumexp(const Buffers& buffers) {
  return for_each_item<float, float>(buffers, [sum = -std::numeric_limits<double>::infinity()](double x) mutable {
    return sum = std::max(sum, x) + std::log1p(std::exp(-std::abs(sum - x)));
  });
}

Int64 recurrence(const Buffers& buffers) {
  return for_each_item<float, float>(buffers, [decay = static_cast<const float*>(buffers.second),
                                               state = 0.F](float x) mutable { return state = *decay++ * state + x; });
}

Int64 drawdown(const Buffers& buffers) {
  return for_each_item<float, float>(buffers,
                                     [level = 0.0, peak = -std::numeric_limits<double>::infinity()](float x) mutable {
                                       level += x;
                                       peak = std::max(peak, level);
                                       return peak - level;
                                     });
}

Int64 clamped_motion(const Buffers& buffers) {
  return for_each_item<float, float>(buffers, [speed = 0.0, place = 0.0](float x) mutable {
    speed += x;
    return place += std::clamp(speed, -64.0, 64.0);
  });
}

Int64 delta_of_delta(const Buffers& buffers) {
  return for_each_item<std::int16_t, Int64>(buffers, [delta = Int64{}, value = Int64{}](Int64 x) mutable {
    delta += x;
    return value += delta;
  });
}

Int64 csv_fields(const Buffers& buffers) {
  const auto* text = static_cast<const std::uint8_t*>(buffers.first);
  auto* out = static_cast<std::uint32_t*>(buffers.result);
  const Int64 size = buffers.size;
  Int64 kept = 0;
  bool quoted = false;
  for (Int64 i = 0; i < size; ++i) {
    quoted ^= text[i] == '"';
    if (text[i] == ',' && !quoted) out[kept++] = static_cast<std::uint32_t>(i);
  }
  return kept;
}

}  // namespace bench::loop
