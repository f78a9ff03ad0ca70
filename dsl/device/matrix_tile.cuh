// The schedule for a matrix with long columns: tiles that wait for those above them, and for those to their left.
#pragma once

#include "dsl/device/line_carries.cuh"
#include "dsl/device/rows.cuh"

namespace sweep::device {

/// Some rows and columns of a matrix, cut off at its edges. Tiles count in row-major order.
template <int Rows, int Columns, bool Reverse>
struct Patch {
  i64 width;
  u32 bands, strips;  // tiles down and across
  u32 band, strip;    // in scan order
  i64 origin, left;   // the index and the column of its first item
  u32 rows, columns;

  SWEEP_INLINE Patch(u32 index, i64 length, Divisor row) : width(row.value) {
    const i64 height = quotient<u64>(length, row);
    bands = (height + Rows - 1) / Rows;
    strips = (width + Columns - 1) / Columns;
    band = index / strips;
    strip = index - band * strips;
    const i64 top = i64(mirrored_if(Reverse, band, bands)) * Rows;
    left = i64(mirrored_if(Reverse, strip, strips)) * Columns;
    origin = top * width + left;
    rows = band < bands ? min(height - top, i64(Rows)) : 0;
    columns = min(width - left, i64(Columns));
  }

  /// Shares the bytes of its items out among the threads, as `move(row, byte in the row)`.
  template <int Threads, u32 ItemBytes, u32 Piece, class Move>
  SWEEP_INLINE void for_each_piece(Move move) const {
    constexpr u32 row_bytes = Columns * ItemBytes, step = Threads * Piece;
    const auto is_real = [&](u32 offset) { return offset % row_bytes < columns * ItemBytes; };
    if constexpr (step % row_bytes == 0) {
      const u32 byte = threadIdx.x * Piece % row_bytes;
      if (!is_real(byte)) return;
      count_up<step / row_bytes, Piece>(
          threadIdx.x * Piece / row_bytes, rows, true, [](u32) { return true; }, [&](u32 row) { move(row, byte); });
    } else {
      count_up<step, Piece>(threadIdx.x * Piece, rows * row_bytes, columns == Columns, is_real,
                            [&](u32 offset) { move(offset / row_bytes, offset % row_bytes); });
    }
  }

  /// The same for items whose columns are contiguous.
  template <int Threads, u32 ItemBytes, u32 Piece, class Move>
  SWEEP_INLINE void for_each_piece_downwards(Move move) const {
    constexpr u32 column_bytes = Rows * ItemBytes;
    const auto row_of = [](u32 offset) { return offset % column_bytes / ItemBytes; };
    count_up<Threads * Piece, Piece>(
        threadIdx.x * Piece, columns * column_bytes, rows == Rows, [&](u32 offset) { return row_of(offset) < rows; },
        [&](u32 offset) { move(row_of(offset), offset / column_bytes * ItemBytes + offset % ItemBytes); });
  }

 private:
  // Moves that need no test between them are in flight together. Narrow ones wait in registers, and need that most.
  template <u32 Step, u32 Piece, class IsReal, class Move>
  SWEEP_INLINE static void count_up(u32 number, u32 end, bool all_are_real, IsReal is_real, Move move) {
    constexpr u32 at_once = Piece < 4 ? 8 : 4;
#pragma unroll 1
    for (; all_are_real && number + (at_once - 1) * Step < end; number += at_once * Step) {
#pragma unroll
      for (u32 turn = 0; turn < at_once; ++turn) move(number + turn * Step);
    }
#pragma unroll 1
    for (; number < end; number += Step)
      if (is_real(number)) move(number);
  }
};

/// How a tile's items go between global and shared memory.
enum class Copy {
  items,
  vectors,    // of 16 bytes. Where the tile is as wide as the matrix, they may straddle rows
  downwards,  // item by item, down the columns
};

/// A tile's items in shared memory, in rows of `Pitch` bytes. Pieces of `Bytes` are known to be aligned.
template <class Tile, class Memory, Copy How, u32 Pitch, u32 Bytes, bool Writes>
struct Staged {
  using T = typename Memory::Item;
  using Items = Group<T, Tile::columns>;

  const Tile& tile;
  Memory memory;
  u32 start;

  SWEEP_INLINE auto address(const Row& row) const {
    char* const own = shared_at<char>(start + (tile.top + u32(row.number)) * Pitch + tile.line * u32(sizeof(T)));
    return [own](u32 offset) { return own + offset; };
  }

  SWEEP_INLINE Items begin_row(const Row& row) const { return Writes ? Items{} : Items::read(address(row)); }

  SWEEP_INLINE void end_row(const Row& row, const Items& items) const {
    if (Writes && row.is_real) items.write(address(row));
  }

  /// Starts to load an input, or writes an output out. Either needs a barrier between it and the walk.
  SWEEP_INLINE void copy() const {
    constexpr u32 item = Bytes > Memory::item_access ? Bytes : Memory::item_access;
    const auto& patch = tile.patch;
    if constexpr (How == Copy::downwards) {
      patch.template for_each_piece_downwards<Tile::threads, sizeof(T), item>(mover<item>());
    } else {
      if constexpr (How == Copy::vectors)
        if (Tile::tile_columns * sizeof(T) % 16 == 0 || patch.rows == Tile::tile_rows)
          return patch.template for_each_piece<Tile::threads, sizeof(T), 16>(mover<16>());
      patch.template for_each_piece<Tile::threads, sizeof(T), item>(mover<item>());
    }
  }

 private:
  template <u32 Piece>
  SWEEP_INLINE auto mover() const {
    const Onwards<Memory> from_origin(memory, tile.patch.origin);
    const u64 pitch = tile.patch.width * sizeof(T);
    return [this, from_origin, pitch](u32 row, u32 byte) {
      char* const global = Memory::is_packed ? from_origin.start + byte + row * pitch
                                             : memory.at(tile.patch.origin + row * tile.patch.width, byte);
      char* const shared = shared_at<char>(start + row * Pitch + byte);
      if constexpr (Writes) copy_piece<Piece>(global, shared);
      else start_load<Piece>(shared, global);
    };
  }
};

/// `Lanes` threads side by side make a part, and `Parts` of those lie one below the other. In reverse, all count down.
template <int Threads, int Parts, int Lanes, int Rows, int Columns, int Batch, bool Reverse, bool Across, bool Filled>
struct MatrixTile : RowWalk<Columns, Batch, Reverse, Across ? Lanes : 0, Filled> {
  static constexpr int threads = Threads, tile_rows = Parts * Rows, tile_columns = Lanes * Columns;
  using Area = Patch<tile_rows, tile_columns, Reverse>;

  Area patch;
  u32 epoch;
  u32 part;
  u32 top;   // this thread's first row in the tile
  u32 line;  // and its first column

  SWEEP_INLINE MatrixTile(Ticket ticket, i64 length, Divisor width)
      : patch(ticket.index, length, width), epoch(ticket.epoch), part(threadIdx.x / Lanes) {
    top = this->mirrored(part, Parts) * Rows;
    line = this->mirrored(threadIdx.x % Lanes, Lanes) * Columns;
    this->width = patch.width;
    this->column = patch.left + line;
    this->first = patch.origin + top * patch.width + line;
    const bool has_items = part < Parts && top < patch.rows && line < patch.columns;
    this->rows = has_items ? min(patch.rows - top, u32(Rows)) : 0;
    this->turns = Across ? Rows : this->rows;
  }

  SWEEP_INLINE bool is_beyond_end() const { return patch.rows == 0; }

  /// Asking for a later tile shortens the slowest load. In a very wide matrix few tiles wait, and it only costs.
  template <class Source>
  SWEEP_INLINE static void prefetch(Source source, i64 length, Divisor width, u32 tiles_ahead) {
    constexpr u32 most_strips = 64;
    const Area later(blockIdx.x + tiles_ahead, length, width);
    if (later.strips > most_strips) return;
    later.template for_each_piece<Threads, sizeof(typename Source::Item), 128>([&](u32 row, u32 byte) {
      asm volatile("prefetch.global.L2 [%0];" ::"l"(source.at(later.origin + row * later.width, byte)));
    });
  }

  /// For each of this thread's columns, the join of all above its items. `room` has a row of cells for each part, and
  /// one more.
  template <class T, class Join>
  SWEEP_INLINE Several<T, Columns> above(Several<T, Columns> totals, const T& neutral, Join join, u64* slots,
                                         u32* room) const {
    const Cells<T> cells{room};
    if (part < Parts) this->each_column([&](u32 i) { cells.set(part * tile_columns + line + i, totals[i]); });
    find_carries<Threads, Parts, tile_columns>(cells, patch.columns, neutral, join,
                                               link<T, tile_columns>(patch.band, patch.bands, patch.strip, slots));
    if (this->rows > 0)
      this->each_column([&](u32 i) {
        totals[i] = join(cells.get(Parts * tile_columns + line + i), cells.get(part * tile_columns + line + i));
      });
    return totals;
  }

  /// Notes a row's total, from that of each thread. `room` has two cells for each row.
  template <class T, class Join>
  SWEEP_INLINE void total_row(const Row& row, const T& total, Join join, u32* room) const {
    const T through_lane = warp_scan<Lanes>(total, join);
    if (threadIdx.x % Lanes == Lanes - 1) Cells<T>{room}.set(top + row.number, through_lane);
  }

  template <class T, class Join>
  SWEEP_INLINE void look_left(const T& neutral, Join join, u64* slots, u32* room) const {
    find_carries<Threads, 1, tile_rows>(Cells<T>{room}, patch.rows, neutral, join,
                                        link<T, tile_rows>(patch.strip, patch.strips, patch.band, slots));
  }

  /// After `look_left`: the join of a row's items in the earlier tiles.
  template <class T>
  SWEEP_INLINE T left_of(const Row& row, const T& neutral, u32* room) const {
    return row.is_real ? Cells<T>{room}.get(tile_rows + top + row.number) : neutral;
  }

 private:
  template <class T, int Lines>
  SWEEP_INLINE Link link(u32 index, u32 count, u32 chain, u64* slots) const {
    return {index, count, epoch, slots + u64(chain) * count * (Lines * Words<T>::count)};
  }
};

/// The slots of the carries that follow `words_before` words of each tile.
SWEEP_INLINE u64* slots_of(u64* scratch, u32 words_before) {
  return scratch + ticket_words + u64(gridDim.x) * words_before;
}

template <Copy How, u32 Pitch, u32 Bytes, class Tile, class Memory>
SWEEP_INLINE Staged<Tile, Memory, How, Pitch, Bytes, false> load_staged(const Tile& tile, Memory memory, u32 start) {
  const Staged<Tile, Memory, How, Pitch, Bytes, false> input{tile, memory, start};
  input.copy();
  return input;
}

template <Copy How, u32 Pitch, u32 Bytes, class Tile, class Memory>
SWEEP_INLINE Staged<Tile, Memory, How, Pitch, Bytes, true> write_staged(const Tile& tile, Memory memory, u32 start) {
  return {tile, memory, start};
}

}  // namespace sweep::device
