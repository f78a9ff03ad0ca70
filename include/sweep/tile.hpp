// A tile is the items that one block scans. Its shape is a fact of a result's type.
#pragma once

#include <array>
#include <bit>
#include <boost/hana/bool.hpp>
#include <boost/hana/filter.hpp>
#include <boost/hana/transform.hpp>
#include <boost/hana/tuple.hpp>
#include <boost/hana/unpack.hpp>

#include "sweep/kernels/checks.hpp"

namespace sweep {

/// A block of `Threads` threads, each with `Items` consecutive items. It needs at least `LeastSharedBytes`.
template <std::int64_t Threads, std::int64_t Items, std::int64_t LeastSharedBytes = 0>
struct Tile {
  static constexpr std::int64_t threads = Threads;
  static constexpr std::int64_t items = Items;
  static constexpr std::int64_t least_shared_bytes = LeastSharedBytes;
};

/// Names the tile of a result, in place of the planner's choice.
template <std::int64_t Threads, std::int64_t Items>
inline constexpr Tile<Threads, Items> tile{};

namespace detail {

template <class X>
inline constexpr bool is_tile = false;
template <std::int64_t Threads, std::int64_t Items>
inline constexpr bool is_tile<Tile<Threads, Items>> = true;

template <class X>
concept AnyTile = is_tile<X>;

struct TileShape {
  int threads;
  int items;

  [[nodiscard]] constexpr std::int64_t size() const { return std::int64_t{threads} * items; }
};

// A warp's share of a tile is addressed with 32 bits.
inline constexpr std::int64_t most_items_per_thread = 1 << 16;

constexpr bool is_power_of_two_between(std::int64_t n, std::int64_t low, std::int64_t high) {
  return n >= low && n <= high && std::has_single_bit(static_cast<std::uint64_t>(n));
}

template <bool Threads, bool Items, bool Fits, bool Named>
void require_tile() {
  static_assert(Threads, "sweep: a tile's threads must be a power of two from 32 to 1024, as in sweep::tile<256, 16>");
  static_assert(!Threads || Items,
                "sweep: a tile's items must be a power of two from 2 to 65536, as in sweep::tile<256, 16>");
  static_assert(!Threads || !Items || Fits || !Named,
                "sweep: this tile needs more shared memory than any GPU has; name fewer threads or items");
  static_assert(Fits || Named, "sweep: no tile of this element fits in any GPU's shared memory; split the struct");
}

/// What the planner may choose from.
inline constexpr auto standard_tiles =
    boost::hana::make_tuple(tile<32, 2>, tile<64, 2>, tile<128, 2>, tile<256, 2>, tile<256, 4>, tile<256, 8>,
                            tile<256, 16>, tile<256, 32>, tile<256, 64>, tile<256, 128>);

/// The tiles that can hold a widest input of that many bytes. A tile keeps each input in shared memory.
template <std::size_t WidestInput>
constexpr auto tiles_that_fit(auto tiles) {
  const auto sized = boost::hana::transform(tiles, []<class T>(T) {
    return Tile<T::threads, T::items, T::threads * T::items* static_cast<std::int64_t>(WidestInput)>{};
  });
  return boost::hana::filter(sized, []<class T>(T) {
    return boost::hana::bool_c<!check_shared_bytes(0, T::least_shared_bytes, roomiest_device)>;
  });
}

template <std::size_t WidestInput, AnyTile... Named>
auto candidate_tiles() {
  static_assert(sizeof...(Named) <= 1, "sweep: a result takes one tile; remove the others");
  constexpr bool threads = (is_power_of_two_between(Named::threads, 32, 1024) && ...);
  constexpr bool items = (is_power_of_two_between(Named::items, 2, most_items_per_thread) && ...);
  constexpr auto fitting = [] {
    if constexpr (sizeof...(Named) == 1 && threads && items)
      return tiles_that_fit<WidestInput>(boost::hana::tuple<Named...>{});
    else return tiles_that_fit<WidestInput>(standard_tiles);
  }();
  constexpr bool fits = !std::is_same_v<decltype(fitting), const boost::hana::tuple<>>;
  require_tile<threads, items, fits, sizeof...(Named) == 1>();
  return fitting;
}

template <class Tiles>
inline constexpr auto tile_shapes = boost::hana::unpack(Tiles{}, []<class... Ts>(Ts...) {
  return std::array<TileShape, sizeof...(Ts)>{TileShape{Ts::threads, Ts::items}...};
});

}  // namespace detail
}  // namespace sweep
