// The flat pipelines that the benchmark times, written as a user would write them.
#include "contest.hpp"

namespace bench {
namespace {

enum class Keeps { all, some };

/// `peer` gets the pipeline's first and second input.
template <Keeps Kept = Keeps::all, class In, class X>
Contest flat_contest(const sw::Stream& stream, Call (*peer)(const Buffers&), const sw::Array<In>& first,
                     const X& pipeline, const void* second = nullptr) {
  using T = typename X::value_type;
  const std::int64_t size = first.size();
  const auto theirs = sw::allocate<T>(size);
  const auto middle = sw::allocate<T>(size);
  const Call call_peer =
      holding(peer({stream.native_handle(), size, first.data(), second, middle.data(), theirs.data()}), middle);
  if constexpr (Kept == Keeps::all) return contest(stream, pipeline, call_peer, theirs);
  else return selection_contest(stream, pipeline, call_peer, theirs);
}

/// A pipeline of one input.
template <Keeps Kept = Keeps::all, class In>
Workload over(std::string name, double bytes_per_item, Call (*peer)(const Buffers&),
              sw::Array<In> (*input)(std::int64_t), auto pipeline) {
  return {std::move(name), bytes_per_item * large, [=](const sw::Stream& stream) {
            const sw::Array<In> x = input(large);
            return flat_contest<Kept>(stream, peer, x, pipeline(x));
          }};
}

Workload small_sum(int log) {
  return {"sum_i32 2^" + std::to_string(log), 8.0 * (1 << log), [log](const sw::Stream& stream) {
            const auto sum = [](auto out, auto x) { return sw::into(out, sw::scan<int>(x, sw::plus)); };
            const auto x = steps<int>(1 << log);
            const auto out = sw::allocate<int>(x.size());
            Contest both = flat_contest(stream, peer::sum_i32, x, sw::scan<int>(x, sw::plus));
            both.sweep = [=] { sum(out, x).async_on(stream); };
            both.prepared = [=, step = sw::prepare(sum, out, x)] { step(out, x).async_on(stream); };
            both.prepared();
            const auto plain = sw::to_array(sw::scan<int>(x, sw::plus)).sync_on(stream);
            if (both.mismatch.empty()) both.mismatch = mismatch(out, plain, x.size());
            return both;
          }};
}

Contest recurrence(const sw::Stream& stream) {
  const auto x = centred(large);
  const auto decay = stored<float>(0.9 + 0.1 * uniform(large, 2));
  return flat_contest(stream, peer::recurrence, x, sw::recurrence(decay, x), decay.data());
}

}  // namespace

std::vector<Workload> workloads() {
  const auto sum = sw::scan(sw::plus);
  const auto positive = sw::filter([](auto x) { return x > 0; });
  const auto wide_noise = +[](std::int64_t size) { return stored<std::int64_t>(noise(size, 1)); };
  const auto drawdown = [=](const auto& x) {
    const auto level = x | sum;
    return sw::scan(level, sw::maximum) - level;
  };
  const auto csv_fields = [](const auto& text) {
    return sw::cast<std::uint32_t>(sw::iota(text.size())) |
           sw::filter(text == ',' && !sw::scan(text == '"', sw::bit_xor));
  };

  std::vector<Workload> list{
      over("sum_i32", 8, peer::sum_i32, steps<int>, sw::scan<int>(sw::plus)),
      over("sum_f32", 8, peer::sum_f32, centred, sum),
      over("sum_i64", 16, peer::sum_i64, wide_noise, sum),
      over("sum_u8_u32", 5, peer::sum_u8_u32, csv_text, sw::scan<std::uint32_t>(sw::plus)),
      over("running_norm", 8, peer::running_norm, centred, [=](const auto& x) { return sw::sqrt(x * x | sum); }),
      over<Keeps::some>("select", 6, peer::select, centred, positive),
      over("logcumsumexp", 8, peer::logcumsumexp, centred, sw::scan(sw::log_add_exp)),
      {"recurrence", 12.0 * large, recurrence},
      over("drawdown", 8, peer::drawdown, centred, drawdown),
      over("clamped_motion", 8, peer::clamped_motion, centred,
           [=](const auto& x) { return sw::clamp(x | sum, -64, 64) | sum; }),
      over("delta_of_delta", 10, peer::delta_of_delta, steps<std::int16_t>, sum | sum),
      over<Keeps::some>("csv_fields", 1.25, peer::csv_fields, csv_text, csv_fields),
      over<Keeps::some>("select_sum", 6, peer::select_sum, centred, positive | sum),
  };
  for (const int log : {10, 13, 16, 20, 22, 24}) list.push_back(small_sum(log));
  return list;
}

}  // namespace bench
