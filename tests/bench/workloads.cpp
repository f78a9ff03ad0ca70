// The flat pipelines that the benchmark times, written as a user would write them.
#include "contest.hpp"
#include "kernel_peers.hpp"
#include "loops.hpp"

namespace bench {
namespace {

constexpr std::int64_t host_size = 1 << 24;

enum class Keeps { all, some };

/// A pipeline's peer on each device.
struct Peers {
  Call (*cub)(const Buffers&);
  std::int64_t (*loop)(const Buffers&);
};

/// A pipeline that can be set up on any device, at any size.
struct Flat {
  std::string name;
  double bytes_per_item;
  std::function<Contest(const sw::Stream&, std::int64_t size)> set_up;

  [[nodiscard]] auto at(std::int64_t size) const {
    return [size, any_size = set_up](const sw::Stream& stream) { return any_size(stream, size); };
  }
};

/// The peer gets the pipeline's first and second input.
template <Keeps Kept = Keeps::all, class In, class X>
Contest flat_contest(const sw::Stream& stream, Peers peers, const sw::Array<In>& first, const X& pipeline,
                     const void* second = nullptr) {
  using T = typename X::value_type;
  const std::int64_t size = first.size();
  const auto theirs = sw::allocate<T>(size);
  const auto middle = sw::allocate<T>(size);
  const Buffers buffers{stream.native_handle(), size, first.data(), second, middle.data(), theirs.data()};
  if (stream.device().is_host())
    return checked(stream, pipeline, [=] { peers.loop(buffers); }, Answer{theirs, peers.loop(buffers)});
  const Call call_peer = holding(peers.cub(buffers), middle);
  if constexpr (Kept == Keeps::all) return contest(stream, pipeline, call_peer, theirs);
  else return selection_contest(stream, pipeline, call_peer, theirs);
}

/// A pipeline of one input.
template <Keeps Kept = Keeps::all, class In>
Flat over(std::string name, double bytes_per_item, Peers peers, sw::Array<In> (*input)(std::int64_t),
          std::invocable<sw::Array<In>> auto pipeline) {
  return {std::move(name), bytes_per_item, [=](const sw::Stream& stream, std::int64_t size) {
            const sw::Array<In> x = input(size);
            return flat_contest<Kept>(stream, peers, x, pipeline(x));
          }};
}

Contest recurrence(const sw::Stream& stream, std::int64_t size) {
  const auto x = centred(size);
  const auto decay = stored<float>(0.9 + 0.1 * uniform(size, 2));
  return flat_contest(stream, {peer::recurrence, loop::recurrence}, x, sw::recurrence(decay, x), decay.data());
}

const auto sum = sw::scan(sw::plus);
const auto positive = sw::filter([](auto x) { return x > 0; });

std::vector<Flat> single_calls() {
  const auto wide_noise = +[](std::int64_t size) { return stored<std::int64_t>(noise(size, 1)); };
  return {
      over("sum_i32", 8, {peer::sum_i32, loop::sum_i32}, steps<int>, sw::scan<int>(sw::plus)),
      over("sum_f32", 8, {peer::sum_f32, loop::sum_f32}, centred, sum),
      over("sum_i64", 16, {peer::sum_i64, loop::sum_i64}, wide_noise, sum),
      over("sum_u8_u32", 5, {peer::sum_u8_u32, loop::sum_u8_u32}, csv_text, sw::scan<std::uint32_t>(sw::plus)),
      over("running_norm", 8, {peer::running_norm, loop::running_norm}, centred,
           [](const auto& x) { return sw::sqrt(x * x | sum); }),
      over<Keeps::some>("select", 6, {peer::select, loop::select}, centred, positive),
  };
}

std::vector<Flat> pipelines() {
  const auto drawdown = [](const auto& x) {
    const auto level = x | sum;
    return sw::scan(level, sw::maximum) - level;
  };
  const auto csv_fields = [](const auto& text) {
    return sw::cast<std::uint32_t>(sw::iota(text.size())) |
           sw::filter(text == ',' && !sw::scan(text == '"', sw::bit_xor));
  };
  return {
      over("logcumsumexp", 8, {peer::logcumsumexp, loop::logcumsumexp}, centred, sw::scan(sw::log_add_exp)),
      {"recurrence", 12, recurrence},
      over("drawdown", 8, {peer::drawdown, loop::drawdown}, centred, drawdown),
      over("clamped_motion", 8, {peer::clamped_motion, loop::clamped_motion}, centred,
           [](const auto& x) { return sw::clamp(x | sum, -64, 64) | sum; }),
      over("delta_of_delta", 10, {peer::delta_of_delta, loop::delta_of_delta}, steps<std::int16_t>, sum | sum),
      over<Keeps::some>("csv_fields", 1.25, {peer::csv_fields, loop::csv_fields}, csv_text, csv_fields),
      over<Keeps::some>("select_sum", 6, {peer::select_sum, loop::select_sum}, centred, positive | sum),
  };
}

Workload small_sum(int log) {
  const auto set_up = [log](const sw::Stream& stream) {
    const auto sum_into = [](auto out, auto x) { return sw::into(out, sw::scan<int>(x, sw::plus)); };
    const auto x = steps<int>(1 << log);
    const auto out = sw::allocate<int>(x.size());
    Contest both = flat_contest(stream, {peer::sum_i32, loop::sum_i32}, x, sw::scan<int>(x, sw::plus));
    both.sweep = [=] { sum_into(out, x).async_on(stream); };
    both.prepared = [=, step = sw::prepare(sum_into, out, x)] { step(out, x).async_on(stream); };
    both.prepared();
    const auto plain = sw::to_array(sw::scan<int>(x, sw::plus)).sync_on(stream);
    if (both.mismatch.empty()) both.mismatch = mismatch(out, plain, x.size());
    return both;
  };
  return {fmt::format("sum_i32 2^{}", log), 8.0 * (1 << log), set_up, Group::small_input};
}

Contest empty_kernel(const sw::Stream& stream) { return {{}, peer::empty_kernel(stream.native_handle()), ""}; }

}  // namespace

Workload copy_workload() {
  static constexpr std::int64_t bytes = large * sizeof(int);
  return {"copy", 2.0 * bytes, [](const sw::Stream& stream) -> Contest {
            const auto from = steps<int>(large);
            const auto to = sw::allocate<int>(large);
            return {{}, holding(peer::copy(stream.native_handle(), from.data(), to.data(), bytes), from, to), ""};
          }};
}

std::vector<Workload> flat_workloads() {
  std::vector<Workload> list;
  const auto add = [&](Group group, const std::vector<Flat>& flats) {
    for (const Flat& flat : flats) {
      list.push_back({flat.name, flat.bytes_per_item * large, flat.at(large), group});
      list.push_back({"host " + flat.name, 0, flat.at(host_size), Group::host, Timing::wall_clock});
    }
  };
  add(Group::single_call, single_calls());
  add(Group::pipeline, pipelines());
  list.push_back({"empty kernel", 0, empty_kernel, Group::small_input});
  for (const int log : {10, 13, 16, 18, 20, 21, 22, 24}) list.push_back(small_sum(log));
  return list;
}

}  // namespace bench
