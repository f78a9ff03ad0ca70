// Splits the same input on every rank, and compares a sharded pipeline with the unsplit one.
#pragma once

#include <sweep/mpi.hpp>

#include "support/support.hpp"

namespace test {

inline int own_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

inline int rank_count() {
  int count = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &count);
  return count;
}

inline bool is_last_rank() { return own_rank() == rank_count() - 1; }

template <class X>
auto shard(const X& local) {
  return sw::mpi::shard(MPI_COMM_WORLD, local);
}

/// Rank r has the rows from `cuts[r]` up to `cuts[r + 1]`.
struct Split {
  std::vector<std::int64_t> cuts;

  template <sw::AnyExpression X>
  auto operator()(const X& whole) const {
    return shard(whole.slice(cuts[own_rank()], cuts[own_rank() + 1] - cuts[own_rank()]));
  }
};

/// Uneven splits, the same on every rank. Many have a shard of no rows, or of one or two.
inline std::vector<Split> splits_of(std::int64_t rows) {
  std::mt19937_64 engine(rows);
  std::vector<Split> splits(rank_count() == 1 ? 1 : 24);
  for (Split& split : splits) {
    split.cuts = {0, rows};
    for (int rank = 1; rank < rank_count(); ++rank) {
      const auto anywhere = static_cast<std::int64_t>(engine() % (rows + 1));
      const auto near_another = split.cuts[engine() % split.cuts.size()] + static_cast<std::int64_t>(engine() % 5) / 2;
      split.cuts.push_back(engine() % 2 == 0 ? anywhere : std::min(near_another, rows));
    }
    std::ranges::sort(split.cuts);
  }
  return splits;
}

/// `pipeline` of the shards must give this rank's part of what it gives for the whole inputs on the host.
///
/// It uses no ASSERT, since a rank that left early would leave the others waiting.
template <class Pipeline, sw::AnyExpression First, sw::AnyExpression... Rest>
void expect_as_unsplit(const Pipeline& pipeline, const First& first, const Rest&... rest) {
  const auto whole = pipeline(sw::Expression(first), sw::Expression(rest)...);
  const auto wanted = sw::to_vector(whole).sync_on(sw::default_stream(sw::Device::host()));
  std::int64_t row = 1;
  for (int axis = 1; axis < whole.rank; ++axis) row *= whole.extent(axis);

  for (const Split& split : splits_of(first.extent(0))) {
    SCOPED_TRACE("rank " + std::to_string(own_rank()) + " of cuts " + testing::PrintToString(split.cuts));
    const auto sharded = pipeline(split(first), split(rest)...);
    const auto [local, offset, total] = sw::to_vector(sharded).sync();
    std::int64_t before = 0;
    std::int64_t together = std::ssize(local);
    if (sharded.recipe()->is_split) {
      MPI_Scan(&together, &before, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
      before -= together;
      MPI_Allreduce(MPI_IN_PLACE, &together, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    }
    EXPECT_EQ(offset * row, before);
    EXPECT_EQ(total * row, together);
    EXPECT_EQ(together, std::ssize(wanted));
    if (together == std::ssize(wanted)) {
      EXPECT_SAME(local, decltype(wanted)(wanted.begin() + before, wanted.begin() + before + std::ssize(local)));
    }
  }
}

}  // namespace test
