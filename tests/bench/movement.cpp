// Selection and movement: partition, unique, run_lengths, gather and scatter.
#include "contest.hpp"
#include "movement_peers.hpp"

namespace bench {
namespace {

constexpr int scatter_log = 26;
constexpr std::int64_t scatter_size = 1 << scatter_log;

Contest partition(const sw::Stream& stream) {
  const auto x = centred(large);
  const auto theirs = sw::allocate<float>(large);
  const auto dropped = sw::allocate<float>(large);
  const Call call_peer = peer::partition(stream.native_handle(), x.data(), theirs.data(), large);
  call_peer();
  peer::reverse(stream.native_handle(), theirs.data(), dropped.data(), large)();
  const std::int64_t kept = peer::kept();
  return checked(stream, sw::partition(x, [](auto item) { return item > 0; }), call_peer, Answer{theirs, kept},
                 Answer{dropped, large - kept});
}

Contest unique(const sw::Stream& stream) {
  const auto keys = run_keys(large);
  const auto theirs = sw::allocate<int>(large);
  return selection_contest(stream, sw::unique(keys),
                           peer::unique(stream.native_handle(), keys.data(), theirs.data(), large), theirs);
}

Contest run_lengths(const sw::Stream& stream) {
  const auto keys = run_keys(large);
  const auto values = sw::allocate<int>(large);
  const auto lengths = sw::allocate<std::int64_t>(large);
  return selection_contest(stream, sw::run_lengths(keys),
                           peer::run_lengths(stream.native_handle(), keys.data(), values.data(), lengths.data(), large),
                           values, lengths);
}

using MakeIndices = sw::Array<int> (*)(std::int64_t size);

Workload gather(std::string name, MakeIndices make_indices) {
  return {std::move(name), 12.0 * large, [=](const sw::Stream& stream) {
            const auto x = centred(large);
            const auto indices = make_indices(large);
            const auto theirs = sw::allocate<float>(large);
            return contest(stream, sw::gather(x, indices),
                           peer::gather(stream.native_handle(), x.data(), indices.data(), theirs.data(), large),
                           theirs);
          }};
}

template <class T>
Indexed<T> indexed(const sw::Array<T>& x, const sw::Array<int>& indices) {
  return {x.data(), indices.data(), x.size()};
}

/// The indices must be distinct, or Thrust's result is not defined.
Workload scatter_last(std::string name, MakeIndices make_indices) {
  return {std::move(name), 12.0 * scatter_size, [=](const sw::Stream& stream) {
            const auto x = stored<int>(noise(scatter_size, 1));
            const auto indices = make_indices(scatter_size);
            const auto theirs = sw::allocate<int>(scatter_size);
            return contest(stream, sw::scatter(x, indices, sw::full(0, scatter_size)),
                           peer::scatter(stream.native_handle(), indexed(x, indices), theirs.data()), theirs);
          }};
}

/// Integers are checked against atomics, but timed against Thrust's scatter, which overwrites.
template <class T>
Workload scatter_plus(std::string_view type, int places_log, sw::Array<T> (*input)(std::int64_t)) {
  const std::int64_t places = std::int64_t{1} << places_log;
  return {fmt::format("scatter plus {} into 2^{}", type, places_log), 8.0 * (scatter_size + places),
          [=](const sw::Stream& stream) {
            const auto x = input(scatter_size);
            const auto indices = random_indices(scatter_size, places);
            const auto base = input(places);
            const auto theirs = sw::allocate<T>(places);
            Contest both = contest(
                stream, sw::scatter(x, indices, base, sw::plus),
                peer::scatter_plus(stream.native_handle(), indexed(x, indices), base.data(), theirs.data(), places),
                theirs);
            if constexpr (std::integral<T>)
              both.peer = holding(peer::scatter(stream.native_handle(), indexed(x, indices), theirs.data()), theirs);
            return both;
          }};
}

}  // namespace

std::vector<Workload> movement_workloads() {
  return {
      {"partition", 8.0 * large, partition},
      {"unique", (4 + 4.0 / mean_run) * large, unique},
      {"run_lengths", (4 + 12.0 / mean_run) * large, run_lengths},
      gather("gather random", [](std::int64_t size) { return random_indices(size, size); }),
      gather("gather sequential", sequential_indices),
      scatter_last("scatter last random", shuffled_indices),
      scatter_last("scatter last sequential", sequential_indices),
      scatter_plus("i32", scatter_log, steps<int>),
      scatter_plus("i32", 8, steps<int>),
      scatter_plus("f32", scatter_log, centred),
      scatter_plus("f32", 16, centred),
  };
}

}  // namespace bench
