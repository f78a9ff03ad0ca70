// The examples' kernels, each beside the same kernel in CUDA C++.
#include "contest.hpp"
#include "examples/histogram.hpp"
#include "examples/transpose.hpp"
#include "kernel_peers.hpp"

namespace bench {
namespace {

constexpr std::int64_t side = 8192;
constexpr std::int64_t byte_count = 1 << 28;

/// Runs each side once, and compares what they wrote.
template <class Result>
Contest compared(const sw::Stream& stream, const Call& sweep, const Call& peer, const Result& ours,
                 const Result& theirs) {
  peer();
  sweep();
  stream.synchronize();
  const bool same =
      same_bytes(Memory::gpu, ours.data(), theirs.data(), ours.size() * std::int64_t{sizeof(*ours.data())});
  return {sweep, holding(peer, theirs), same ? "" : "differs"};
}

Contest set_up_transpose(const sw::Stream& stream) {
  const auto in = sw::reshape(centred(side * side), side, side);
  const auto ours = sw::allocate<float>(side, side);
  const auto theirs = sw::allocate<float>(side, side);
  const auto transpose = sw::prepare(examples::transpose, examples::transpose_grid(side, side));
  return compared(
      stream, [=] { static_cast<void>(transpose(in, ours).async_on(stream)); },
      peer::transpose(stream.native_handle(), in.data(), theirs.data(), side, side), ours, theirs);
}

// Neither side clears its totals between runs. They wrap, which takes no longer.
Contest set_up_histogram(const sw::Stream& stream) {
  const auto bytes = stored<std::uint8_t>(noise(byte_count, 1));
  const auto zeros = sw::to_array(sw::from(std::vector<std::uint32_t>(examples::bin_count)));
  const auto ours = zeros.sync();
  const auto theirs = zeros.sync();
  const auto grid = examples::histogram_grid(stream.device().limits());
  const auto blocks = static_cast<int>(sw::LaunchRequest(grid).counts.x);
  const auto histogram = sw::prepare(examples::histogram, grid);
  const auto chunks = examples::chunks_of(bytes);
  const auto tail = examples::tail_of(bytes);
  return compared(
      stream, [=, owner = bytes] { static_cast<void>(histogram(chunks, tail, ours).async_on(stream)); },
      peer::histogram(stream.native_handle(), blocks, bytes.data(), byte_count, theirs.data()), ours, theirs);
}

// The cost of launches alone, `Launches` of them in each operation.
template <int Launches>
Contest set_up_increments(const sw::Stream& stream) {
  constexpr auto increment = sw::kernel<"increment">(sw::block<1>, sw::params<sw::View<std::uint32_t>>,
                                                     [](auto, auto count) { count(0) += 1; });
  const auto zero = sw::to_array(sw::from({0U}));
  const auto ours = zero.sync();
  const auto theirs = zero.sync();
  const auto start_all = [=](auto launch) -> Call {
    if constexpr (Launches == 1) return [=] { launch(ours).async_on(stream); };
    return [=] {
      sw::with_context([&](sw::Context& context) {
        for (int i = 0; i < Launches; ++i) launch(ours).enqueue(context);
      }).async_on(stream);
    };
  };
  const Call peer = [once = peer::increment(stream.native_handle(), theirs.data())] {
    for (int i = 0; i < Launches; ++i) once();
  };
  Contest both =
      compared(stream, start_all([=](const auto& count) { return sw::launch(increment, sw::grid(1), count); }), peer,
               ours, theirs);
  both.prepared = start_all(sw::prepare(increment, sw::grid(1)));
  return both;
}

}  // namespace

std::vector<Workload> kernel_workloads() {
  return {{"kernel_transpose", 2.0 * side * side * sizeof(float), set_up_transpose},
          {"kernel_histogram", byte_count, set_up_histogram},
          {"kernel_launch", 2.0 * sizeof(std::uint32_t), set_up_increments<1>},
          {"kernel_launch x 50", 2.0 * sizeof(std::uint32_t), set_up_increments<50>}};
}

}  // namespace bench
