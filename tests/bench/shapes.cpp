// Scans and reductions along axes and segments.
#include "contest.hpp"
#include "shape_peers.hpp"

namespace bench {
namespace {

constexpr std::int64_t side = 16384;

template <class T>
Matrix<T> matrix_of(const sw::Array<T, 2>& x) {
  return {x.data(), x.extent(0), x.extent(1)};
}

/// A pipeline over as many whole rows as `large` items hold.
Workload over_matrix(std::string name, std::int64_t width, std::array<std::int64_t, 2> result,
                     Call (*peer)(CUstream_st*, Matrix<float>, float*), auto pipeline, Group group = Group::other) {
  const std::int64_t size = large / width * width;
  return {std::move(name), 4.0 * (size + result[0] * result[1]),
          [=](const sw::Stream& stream) {
            const auto x = sw::reshape(centred(size), -1, width);
            const auto theirs = sw::allocate<float>(result[0], result[1]);
            return contest(stream, pipeline(x), peer(stream.native_handle(), matrix_of(x), theirs.data()), theirs);
          },
          group};
}

Workload rows(std::int64_t width) {
  return over_matrix(fmt::format("rows width {}", width), width, {large / width, width}, peer::scan_rows,
                     sw::scan(sw::plus), Group::single_call);
}

Workload columns(std::string name, std::int64_t width, Group group = Group::other) {
  return over_matrix(std::move(name), width, {large / width, width}, peer::scan_columns,
                     sw::scan(sw::plus, sw::axis<0>), group);
}

Contest summed_area(const sw::Stream& stream) {
  const auto image = sw::reshape(stored<std::uint8_t>(noise(side * side, 2) % 8), side, side);
  const auto theirs = sw::allocate<int>(side, side);
  return contest(stream, image | sw::scan<int>(sw::plus) | sw::scan<int>(sw::plus, sw::axis<0>),
                 peer::summed_area(stream.native_handle(), matrix_of(image), theirs.data()), theirs);
}

Contest sum_by_key(const sw::Stream& stream) {
  const auto x = centred(large);
  const auto keys = run_keys(large);
  const auto theirs = sw::allocate<float>(large);
  return contest(stream, sw::scan(x, sw::plus, sw::by_key(keys)),
                 peer::scan_by_key(stream.native_handle(), keys.data(), x.data(), theirs.data(), large), theirs);
}

Contest reduce_by_key(const sw::Stream& stream) {
  const auto x = centred(large);
  const auto keys = run_keys(large);
  const auto their_keys = sw::allocate<int>(large);
  const auto their_sums = sw::allocate<float>(large);
  return selection_contest(
      stream, sw::zip(sw::unique(keys), sw::reduce(x, sw::plus, sw::by_key(keys))),
      peer::reduce_by_key(stream.native_handle(), keys.data(), x.data(), their_keys.data(), their_sums.data(), large),
      their_keys, their_sums);
}

Ragged ragged_of(const sw::Array<float>& x, const sw::Array<int>& offsets) {
  return {x.data(), x.size(), offsets.data(), offsets.size() - 1};
}

Workload ragged(std::string name, Lengths lengths, Group group = Group::other) {
  return {std::move(name), (8 + 4 / lengths.mean) * large,
          [=](const sw::Stream& stream) {
            const auto x = centred(large);
            const auto offsets = ragged_offsets(large, lengths);
            const auto theirs = sw::allocate<float>(large);
            return contest(stream, sw::scan(x, sw::plus, sw::by_offsets(offsets)),
                           peer::scan_ragged(stream.native_handle(), ragged_of(x, offsets), theirs.data()), theirs);
          },
          group};
}

Contest reduce_by_offsets(const sw::Stream& stream) {
  const auto x = centred(large);
  const auto offsets = ragged_offsets(large, short_lengths);
  const auto theirs = sw::allocate<float>(offsets.size() - 1);
  return contest(stream, sw::reduce(x, sw::plus, sw::by_offsets(offsets)),
                 peer::reduce_ragged(stream.native_handle(), ragged_of(x, offsets), theirs.data()), theirs);
}

Contest reduce_all(const sw::Stream& stream) {
  const auto x = centred(large);
  const auto theirs = sw::allocate<float>(1);
  return contest(stream, sw::reduce(x, sw::plus),
                 peer::reduce_all(stream.native_handle(), x.data(), theirs.data(), large), theirs);
}

// One spare length lets CUB write the total in the same call.
Contest offsets_of_lengths(const sw::Stream& stream) {
  const auto lengths = stored<int>(noise(large + 1, 5) % 8);
  const auto theirs = sw::allocate<int>(large + 1);
  return contest(stream, sw::offsets<int>(lengths.slice(0, large)),
                 peer::offsets(stream.native_handle(), lengths.data(), theirs.data(), large + 1), theirs);
}

}  // namespace

std::vector<Workload> shape_workloads() {
  std::vector<Workload> list;
  for (const int width : {16, 250, 4096, 131072, 4194304}) list.push_back(rows(width));
  for (const auto& [width, group] : {std::pair{2, Group::other},
                                     {64, Group::pipeline},
                                     {65, Group::other},
                                     {4096, Group::pipeline},
                                     {262144, Group::single_call}})
    list.push_back(columns(fmt::format("columns width {}", width), width, group));

  constexpr std::int64_t width = 4096;
  list.insert(list.end(), {
                              columns("columns height 16", large / 16),
                              over_matrix("rows transposed", side, {side, side}, peer::scan_transposed_rows,
                                          sw::transpose() | sw::scan(sw::plus)),
                              {"summed_area", 5.0 * side * side, summed_area, Group::pipeline},
                              {"sum_by_key", 12.0 * large, sum_by_key, Group::single_call},
                              ragged("ragged_short", short_lengths, Group::pipeline),
                              ragged("ragged_skewed", skewed_lengths, Group::pipeline),
                              ragged("ragged segments of 4", {[](std::int64_t) { return std::int64_t{4}; }, 4}),
                              {"offsets", 8.0 * large, offsets_of_lengths},
                              {"reduce all", 4.0 * large, reduce_all},
                              over_matrix(fmt::format("reduce rows width {}", width), width, {large / width, 1},
                                          peer::reduce_rows, sw::reduce(sw::plus)),
                              over_matrix(fmt::format("reduce columns width {}", width), width, {1, width},
                                          peer::reduce_columns, sw::reduce(sw::plus, sw::axis<0>)),
                              {"reduce_by_key", (8 + 8.0 / mean_run) * large, reduce_by_key, Group::single_call},
                              {"reduce by offsets", (4 + 8 / short_lengths.mean) * large, reduce_by_offsets},
                          });
  return list;
}

}  // namespace bench
