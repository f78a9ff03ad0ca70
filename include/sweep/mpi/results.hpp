#pragma once

#include "sweep/mpi/on_each_rank.hpp"
#include "sweep/mpi/run.hpp"
#include "sweep/results/into.hpp"
#include "sweep/results/to_array.hpp"
#include "sweep/results/to_value.hpp"

namespace sweep {
namespace mpi {

/// One rank's share of a result. `offset` and `total` count along axis 0.
template <std::movable Local>
struct Piece {
  Local local;  // a vector, an array, or the count that `into` wrote
  std::int64_t offset;
  std::int64_t total;
};

/// A result of shards. `LocalResult` makes the operation that computes this rank's share.
template <detail::AnySharded X, std::invocable<detail::shards::Local<X>> LocalResult, bool InPieces>
class [[nodiscard("sweep: nothing runs until you call .sync()")]] Collective {
 public:
  Collective(X x, LocalResult local_result) : x_(std::move(x)), local_result_(std::move(local_result)) {}

  /// Runs and waits. All ranks of the communicator must call it, and if it throws on one it throws on all.
  auto sync() const {
    return run(std::make_index_sequence<std::tuple_size_v<decltype(detail::shards::parts_of(x_))>>{});
  }

 private:
  static constexpr bool is_zip = detail::shards::AnyShardedZip<X>;

  template <std::size_t... I>
  [[nodiscard]] auto run(std::index_sequence<I...> /*parts*/) const {
    using namespace detail::shards;
    const std::array recipes{std::get<I>(parts_of(x_)).recipe()...};
    const auto compute = [&](const Built& built) {
      if constexpr (is_zip) return local_result_(localized(x_, built)).sync();
      else return std::tuple(local_result_(localized(x_, built)).sync());
    };
    decltype(compute(Built())) shares;
    const Received rows = Run(recipes).complete([&](const Built& built) {
      shares = compute(built);
      return Message{bytes_of(rows_of(*built[recipes[I]], std::get<I>(shares)))...};
    });
    if constexpr (is_zip) return std::tuple(placed(std::move(std::get<I>(shares)), *recipes[I], rows, I)...);
    else return placed(std::move(std::get<0>(shares)), *recipes[0], rows, 0);
  }

  template <class Share>
  static std::int64_t rows_of(const detail::Node& node, [[maybe_unused]] const Share& share) {
    if constexpr (InPieces && std::integral<Share>) {
      if (node.data_dependent) return share;
    } else if constexpr (InPieces) {
      if (node.data_dependent) return static_cast<std::int64_t>(share.size());
    }
    return node.shape.rank() == 0 ? 1 : node.shape.extent(0);
  }

  template <class Share>
  static auto placed(Share share, const detail::shards::Recipe& recipe, const detail::shards::Received& rows,
                     std::size_t part) {
    if constexpr (InPieces) {
      Piece<Share> piece{std::move(share), 0, 0};
      for (std::size_t rank = 0; rank < rows.messages.size(); ++rank) {
        if (rank == rows.own) piece.offset = piece.total;
        if (rank == rows.own || recipe.is_split)
          piece.total += detail::shards::value_of<std::int64_t>(rows.messages[rank][part]);
      }
      return piece;
    } else {
      return share;
    }
  }

  X x_;
  LocalResult local_result_;
};

}  // namespace mpi

namespace detail {

template <bool InPieces, AnySharded X, class LocalResult>
auto collective(const X& x, LocalResult local_result) {
  return mpi::Collective<X, LocalResult, InPieces>(x, std::move(local_result));
}

// `to_vector`, `to_array` and `into` find these two by their arguments.
template <template <class, int> class SinkOf, class... Named, AnySharded X>
auto fresh_result(const X& x) {
  return collective<true>(x, [](const auto& local) { return fresh_result<SinkOf, Named...>(local); });
}

template <class... Named, class... Sinks, AnySharded X>
auto write_to(const std::tuple<Sinks...>& sinks, const X& x) {
  return collective<true>(x, [sinks](const auto& local) { return write_to<Named...>(sinks, local); });
}

}  // namespace detail

/// The same value on every rank.
template <detail::AnySharded X>
auto to_value(const X& x) {
  return detail::collective<false>(x, [](const auto& local) { return to_value(local); });
}

}  // namespace sweep
