// What the schedules for a matrix share. A thread owns a few neighbouring columns, and walks down some of their rows.
#pragma once

#include "dsl/device/memory.cuh"

namespace sweep::device {

/// One thread's items in one row.
struct Row {
  i64 index;   // of the first of them; 0 unless they are real
  i32 number;  // among the thread's rows
  bool is_real;
};

/// A thread's share. Where scans run across, the `Lanes` threads of a row walk in step, also where they have no items.
/// If those are known to be `Filled`, only the last rows of a matrix need a guard.
template <int Columns, int Batch, bool Reverse, int Lanes, bool Filled>
struct RowWalk {
  static constexpr int columns = Columns;

  i64 first;   // the index of its first item
  i64 width;   // from one of its rows to the next
  i64 column;  // of its first item
  i32 rows;    // that are real
  i32 turns;

  SWEEP_INLINE static u32 mirrored(u32 index, u32 count) { return mirrored_if(Reverse, index, count); }

  /// Calls `step(row, a group of each stream...)` in scan order. A batch is read before any of it is written.
  template <class Step, class... Streams>
  SWEEP_INLINE void walk(Step step, const Streams&... streams) const {
    i32 turn = 0;
    if constexpr (Batch > 1) {
      const i32 batched = Lanes == 0 || !Filled || __all_sync(all_lanes, rows == turns) ? turns : 0;
#pragma unroll 1
      for (; turn + Batch <= batched; turn += Batch) walk_batch<Batch, Lanes == 0 || Filled>(turn, step, streams...);
    }
#pragma unroll 1
    for (; turn < turns; ++turn) walk_batch<1, Lanes == 0>(turn, step, streams...);
  }

  /// Calls `f(column, index)` for this thread's items in a row, in scan order.
  template <class F>
  SWEEP_INLINE static void each(const Row& row, F f) {
    if (!row.is_real) return;
#pragma unroll
    for (u32 i = 0; i < Columns; ++i) f(mirrored(i, Columns), row.index + mirrored(i, Columns));
  }

  template <class F>
  SWEEP_INLINE static void each_column(F f) {
#pragma unroll
    for (u32 i = 0; i < Columns; ++i) f(i);
  }

  /// The join of the values of the row's earlier threads.
  template <class T, class Join>
  SWEEP_INLINE static T before_in_row(const T& value, const T& neutral, Join join) {
    if constexpr (Lanes == 1) {
      return neutral;
    } else {
      const T before = shuffle_up(warp_scan<Lanes>(value, join), 1);
      return lane_index() % Lanes > 0 ? before : neutral;
    }
  }

 private:
  template <bool AreReal>
  SWEEP_INLINE Row row_at(i32 turn) const {
    const i32 number = Reverse ? turns - 1 - turn : turn;
    const bool is_real = AreReal || number < rows;
    return {is_real ? i64(first + u32(number) * u64(width)) : 0, number, is_real};
  }

  template <int Count, bool AreReal, class Stream>
  SWEEP_INLINE auto begin_rows(i32 turn, const Stream& stream) const {
    Several<decltype(stream.begin_row({})), Count> groups;
#pragma unroll
    for (int i = 0; i < Count; ++i) groups[i] = stream.begin_row(row_at<AreReal>(turn + i));
    return groups;
  }

  template <int Count, bool AreReal, class Step, class... Streams>
  SWEEP_INLINE void walk_batch(i32 turn, Step& step, const Streams&... streams) const {
    [&](auto... groups) {
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        step(row_at<AreReal>(turn + i), groups[i]...);
        if constexpr (Columns > 1) (streams.end_row(row_at<AreReal>(turn + i), groups[i]), ...);
      }
      // With registers to spare, nothing waits for a look-up until all have been asked for.
#pragma unroll
      for (int i = 0; Columns == 1 && i < Count; ++i) (streams.end_row(row_at<AreReal>(turn + i), groups[i]), ...);
    }(begin_rows<Count, AreReal>(turn, streams)...);
  }
};

/// Items that a thread moves straight between global memory and its registers. If they lie `Even`ly down its rows, a
/// row's address is one step from the last. `Repeated` items are the same in all of a thread's columns.
template <class Walk, class Memory, bool Writes, bool Even, bool Repeated>
struct Direct {
  using T = typename Memory::Item;
  using Items = Group<T, Walk::columns>;

  Memory memory;
  char* start = nullptr;
  i64 step = 0;

  SWEEP_INLINE Direct(const Walk& walk, Memory items) : memory(items) {
    if constexpr (Even) {
      const i64 first = walk.rows > 0 ? walk.first : 0;
      start = memory.at(first, 0);
      step = walk.rows > 1 ? memory.at(first + walk.width, 0) - start : 0;
    }
  }

  SWEEP_INLINE char* address(const Row& row) const {
    return Even ? start + u32(row.number) * step : memory.at(row.index, 0);
  }

  SWEEP_INLINE T& item(const Row& row, int column) const {
    if (Repeated || Walk::columns == 1) return *reinterpret_cast<T*>(address(row));
    return memory[row.index + column];
  }

  SWEEP_INLINE Items begin_row(const Row& row) const {
    Items items{};
    if constexpr (!Writes && Memory::access >= Items::access && (Memory::access == 16 || Walk::columns == 1)) {
      items = Items::read([&](u32 offset) { return address(row) + offset; });
    } else if constexpr (!Writes) {
#pragma unroll
      for (int column = 0; column < Walk::columns; ++column) items[column] = item(row, column);
    }
    return items;
  }

  SWEEP_INLINE void end_row(const Row& row, Items& items) const {
    if constexpr (Writes && Memory::access == 16 && Walk::columns == 8 && Items::pieces == 2)
      return write_in_pairs(row, items);
    if (!Writes || !row.is_real) return;
    if constexpr (Memory::access == 16) {
      items.write([&](u32 offset) { return address(row) + offset; });
    } else {
#pragma unroll
      for (int column = 0; column < Walk::columns; ++column) item(row, column) = items[column];
    }
  }

 private:
  // Two neighbours swap a vector each, so that each store fills whole sectors. Both are real, or neither.
  SWEEP_INLINE void write_in_pairs(const Row& row, const Items& items) const {
    const bool is_right = Walk::mirrored(lane_index(), 32) % 2;
    const auto swapped = from_lane(is_right ? items.piece[0] : items.piece[1], lane_index() ^ 1);
    char* const first = address(row) - (is_right ? 16 : 0);
    store_if(row.is_real, first, is_right ? swapped : items.piece[0]);
    store_if(row.is_real, first + 32, is_right ? items.piece[1] : swapped);
  }
};

template <bool Even, bool Repeated, class Walk, class Memory>
SWEEP_INLINE Direct<Walk, Memory, false, Even, Repeated> read_direct(const Walk& walk, Memory memory) {
  return {walk, memory};
}

template <bool Even, class Walk, class Memory>
SWEEP_INLINE Direct<Walk, Memory, true, Even, false> write_direct(const Walk& walk, Memory memory) {
  return {walk, memory};
}

/// A thread walks whole columns of one plane, so no carry passes down between threads.
template <int Threads, int Columns, int Batch, bool Reverse, int Lanes, bool Filled>
struct WholeColumns : RowWalk<Columns, Batch, Reverse, Lanes, Filled> {
  SWEEP_INLINE WholeColumns(i64 length, i64 width, i64 height) {
    const u64 lanes = Lanes > 0 ? Lanes : width / Columns, thread = u64(blockIdx.x) * Threads + threadIdx.x;
    const u64 plane = thread / lanes, lane = thread - plane * lanes;
    this->width = width;
    this->column = (Lanes > 0 ? this->mirrored(lane, Lanes) : lane) * Columns;
    this->first = plane * height * width + this->column;
    this->rows = this->column < width && this->first < length ? height : 0;
    this->turns = Lanes > 0 && length > 0 ? height : this->rows;
  }
};

/// For a pass without scans. Neighbouring threads have neighbouring items, and so often neighbouring places in a table.
template <int Threads, int Items>
struct Stripes : RowWalk<1, Items, false, 0, true> {
  SWEEP_INLINE explicit Stripes(i64 length) {
    this->width = Threads;
    this->column = threadIdx.x;
    this->first = i64(blockIdx.x) * (Threads * Items) + threadIdx.x;
    this->turns = this->rows = max(0ll, min((length - this->first + Threads - 1) / Threads, i64(Items)));
  }
};

}  // namespace sweep::device
