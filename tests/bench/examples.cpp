// The examples' pipelines at realistic sizes. torch_examples.py times PyTorch on the same.
#include <string_view>

#include "contest.hpp"
#include "examples/advantages.hpp"
#include "examples/json_strings.hpp"
#include "examples/moving_average.hpp"
#include "examples/radix_sort.hpp"
#include "examples/ray_weights.hpp"
#include "examples/selective_scan.hpp"
#include "examples/summed_area.hpp"
#include "examples/top_p.hpp"

namespace bench {
namespace {

/// A first run allocates the destinations.
Contest timed(const sw::Stream& stream, const auto& pipeline) {
  const auto destinations = sw::to_array(pipeline).sync_on(stream);
  const auto operation = sw::into(destinations, pipeline);
  return {[=] { operation.async_on(stream); }, {}, "", {.scratch_bytes = one_pass_scratch(operation, stream.device())}};
}

template <class T>
auto between(float low, float high, std::uint64_t seed, auto... extents) {
  return sw::reshape(stored<T>(low + (high - low) * uniform((extents * ...), seed)), extents...);
}

Workload selective_scan() {
  static constexpr std::int64_t batch = 8, channels = 1536, length = 2048, states = 16;
  return {"example selective_scan",
          8.0 * batch * channels * length + 4.0 * batch * length * states + 2.0 * channels * states,
          [](const sw::Stream& stream) {
            const auto u = between<sw::bfloat16>(-1, 1, 1, batch, channels, length);
            const auto dt = between<sw::bfloat16>(0.001F, 0.1F, 2, batch, channels, length);
            const auto a = between<sw::bfloat16>(-16, -0.1F, 3, channels, states);
            const auto b = between<sw::bfloat16>(-1, 1, 4, batch, length, states);
            const auto c = between<sw::bfloat16>(-1, 1, 5, batch, length, states);
            return timed(stream, examples::selective_scan(u, dt, a, b, c));
          }};
}

Workload advantages() {
  static constexpr std::int64_t steps = 24, environments = 4096;
  return {"example advantages", (13.0 * steps + 4) * environments, [](const sw::Stream& stream) {
            const auto rewards = between<float>(-1, 1, 1, steps, environments);
            const auto values = between<float>(-1, 1, 2, steps, environments);
            const auto done = sw::reshape(stored<bool>(uniform(steps * environments, 3) < 0.05), steps, environments);
            const auto final_values = between<float>(-1, 1, 4, 1, environments);
            return timed(stream, examples::advantages(rewards, values, done, final_values, 0.99F, 0.95F));
          }};
}

Workload top_p() {
  static constexpr std::int64_t rows = 256, tokens = 128'000;
  return {"example top_p", (5.0 * tokens + 12) * rows, [](const sw::Stream& stream) {
            const auto ranks = sw::reshape(stored<float>(sw::iota(tokens) + 1), 1, tokens);
            const auto zipf = sw::pow(ranks, between<float>(-2, -1, 1, rows, 1));
            const auto probabilities = sw::to_array(zipf / sw::reduce(zipf, sw::plus)).sync();
            return timed(stream, examples::top_p(probabilities, between<float>(0, 1, 2, rows, 1), 0.9F));
          }};
}

Workload ray_weights() {
  static constexpr std::int64_t rays = 1 << 20, mean_length = 64;
  return {"example ray_weights", (24.0 * mean_length + 20) * rays, [](const sw::Stream& stream) {
            const auto offsets = stored<std::int64_t>(sw::offsets(noise(rays, 1) % (2 * mean_length + 1)));
            const std::int64_t samples = sw::to_value(sw::last(offsets)).sync();
            const auto colours = stored<examples::Colour<float>>(
                sw::make<examples::Colour>(uniform(samples, 2), uniform(samples, 3), uniform(samples, 4)));
            return timed(stream, examples::ray_weights(between<float>(0, 10, 5, samples),
                                                       between<float>(0, 0.02F, 6, samples), colours, offsets));
          }};
}

// One batch, with its carry in and out.
Workload moving_average() {
  static constexpr std::int64_t size = 1 << 26;
  return {"example moving_average", 12.0 * size, [](const sw::Stream& stream) {
            const auto keys = run_keys(size);
            const auto values = stored<float>(sw::where(uniform(size, 2) < 0.1, NAN, uniform(size, 3)));
            const auto [sum, weight, key] = sw::to_array(sw::zip(sw::full(2.F), sw::full(4.F), sw::full(0))).sync();
            return timed(stream, examples::moving_average(keys, values, 0.1F, {sum, weight, key}));
          }};
}

Workload json_strings() {
  static constexpr std::int64_t size = 1 << 28;
  static constexpr std::string_view record =
      R"({"id": 1234567, "user": "ada", "text": "she said \"hello\" and left", "tags": ["a", "b"], "path": "C:\\"},)";
  return {"example json_strings", 2.0 * size, [](const sw::Stream& stream) {
            const auto text = stored<char>(sw::gather(sw::from(record), sw::iota(size) % std::ssize(record)));
            return timed(stream, examples::json_strings(text));
          }};
}

Workload summed_area() {
  static constexpr std::int64_t side = 16384;
  return {"example summed_area", 2.0 * side * side, [](const sw::Stream& stream) {
            return timed(stream, examples::box_blur<std::uint8_t>(between<std::uint8_t>(0, 256, 1, side, side), 15));
          }};
}

Workload radix_sort() {
  static constexpr std::int64_t size = 1 << 22;
  return {"example radix_sort", 2.0 * sizeof(examples::Record) * size, [](const sw::Stream& stream) {
            const auto records = stored<examples::Record>(sw::make<examples::Record>(noise(size, 1), sw::iota(size)));
            return timed(stream, examples::radix_sort(records));
          }};
}

}  // namespace

std::vector<Workload> example_workloads() {
  return {selective_scan(), advantages(),   top_p(),       ray_weights(),
          moving_average(), json_strings(), summed_area(), radix_sort()};
}

}  // namespace bench
