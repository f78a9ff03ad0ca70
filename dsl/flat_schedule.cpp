#include "dsl/flat_schedule.hpp"

#include <algorithm>

#include "dsl/cuda_text.hpp"
#include "dsl/tuning.hpp"

namespace sweep::dsl {
namespace {

class Scheduler {
 public:
  Scheduler(const PassTask& task, const FlatStreams& streams)
      : task_(task), graph_(task.graph), streams_(streams), gpu_(task.gpu) {}

  [[nodiscard]] FlatSchedule choose(std::span<const TileShape> tiles) const {
    if (std::optional<FlatSchedule> schedule = whole_rows(tiles)) return *std::move(schedule);
    return largest_up_to(wanted_items(), tiles);
  }

 private:
  // The largest tile that holds no more than the wanted items, unless a multiprocessor then holds far fewer. Candidates
  // come in order of size.
  [[nodiscard]] FlatSchedule largest_up_to(std::int64_t wanted, std::span<const TileShape> tiles) const {
    FlatSchedule best = lay_out_flat(task_, streams_, tiles.front());
    for (const TileShape tile : tiles.subspan(1)) {
      if (tile.size() > wanted) break;
      FlatSchedule schedule = lay_out_flat(task_, streams_, tile);
      const bool holds_fewer = tile.threads == best.tile.threads &&
                               5 * tile.size() * schedule.resident_tiles < 4 * best.tile.size() * best.resident_tiles;
      if (schedule.shared_bytes <= gpu_.shared_bytes_opt_in && !holds_fewer) best = std::move(schedule);
    }
    return best;
  }

  // A scan over the block costs each thread as much as many items do, so fewer threads take more items each.
  void lengthen(FlatSchedule& schedule, std::int64_t items, std::span<const TileShape> tiles) const {
    for (TileShape tile = schedule.tile; tiles.size() > 1 && tile.items < items && tile.threads > 2 * warp_threads;) {
      tile = {tile.threads / 2, tile.items * 2};
      if (FlatSchedule longer = lay_out_flat(task_, streams_, tile); longer.shared_bytes <= gpu_.shared_bytes_opt_in)
        schedule = std::move(longer);
    }
  }

  // The line that every scan runs along, if that is all that passes between threads.
  [[nodiscard]] int only_row() const {
    if (levels_.empty() || pass_.chunked || pass_.domains.size() > 1 || !streams_.besides.empty() ||
        pass_.has(Step::Kind::marks))
      return none;
    const int row = pass_.steps[levels_[0].carries[0].index].line;
    const auto strays = [&](const Step& step) { return step.kind == Step::Kind::scan && step.line != row; };
    return std::ranges::any_of(pass_.steps, strays) ? none : row;
  }

  // The smallest tile that is mostly filled by whole rows, or else the largest that holds any.
  [[nodiscard]] std::optional<FlatSchedule> whole_rows(std::span<const TileShape> tiles) const {
    const int row = only_row();
    if (row == none) return std::nullopt;
    const Measure items = graph_.lines[row].extent_size;
    const int aligned =
        whole_vectors({streams_.staged, streams_.outputs, streams_.skimmed, streams_.fetched, streams_.finished});
    const int together = aligned / static_cast<int>(std::min<std::int64_t>(items.factor, aligned));
    if (items.at_most > most_items_per_thread) return std::nullopt;
    const std::int64_t unit = items.at_most * together;
    const std::int64_t item_bytes = streams_.bytes_of_item();
    const std::int64_t filled = streams_.outputs.empty() && streams_.finished.empty() ? most_items_per_thread
                                : items.at_most == items.factor                       ? unit
                                                                                      : 4 * unit;
    const std::int64_t wanted =
        std::clamp(filled, tuning().free_tile_bytes * 5 / 4 / item_bytes, tuning().tile_bytes * 5 / 4 / item_bytes);
    FlatSchedule schedule = largest_up_to(wanted, tiles);
    if (schedule.tile.size() < unit) return std::nullopt;
    const bool has_short_rows = items.at_most == items.factor && items.at_most <= 2L * tuning().row_thread_items;
    lengthen(schedule, std::max<std::int64_t>(has_short_rows ? items.at_most : 0, tuning().row_thread_items), tiles);
    schedule.thread_has_rows =
        items.is_exact() && schedule.tile.items % items.at_most == 0 && graph_.lines[row].repeats;
    schedule.row = row;
    schedule.rows_together = together;
    schedule.tiles_ahead = 0;
    return schedule;
  }

  [[nodiscard]] std::int64_t wanted_items() const {
    const std::int64_t item_bytes = streams_.bytes_of_item();
    const std::int64_t tile_bytes = std::min<std::int64_t>(
        tuning().tile_bytes, gpu_.shared_bytes_per_multiprocessor / tuning().fewest_resident_tiles);
    // A wide carry is slow to look back for. And each word of a slot takes 8.5 bytes of scratch for each tile, which
    // must stay under 2% of the input, also in a tile of half the wanted size.
    std::int64_t carry_bound = 0;
    std::int64_t scratch_bound = 0;
    for (const Level& level : levels_) {
      carry_bound += std::int64_t{tuning().tile_bytes_per_carry_word} * level.words();
      scratch_bound += std::int64_t{2} * 425 * slot_words(level.words());
    }
    const std::int64_t large = std::max(std::max(tile_bytes, carry_bound) * 5 / 4, scratch_bound) / item_bytes;
    const std::int64_t small = tuning().small_tile_bytes * 5 / 4 / item_bytes;
    const std::int64_t length = graph_.most_of(pass_.bound);
    const bool one_large_tile = length > small && length <= large;  // which needs no ticket and no tree
    if (pass_.only_last || (!one_large_tile && length / large < gpu_.multiprocessors)) return small;
    const bool waits_long = levels_.size() > 1 || pass_.domains.size() > 1 || (!levels_.empty() && item_bytes >= 8);
    const bool has_room = gpu_.shared_bytes_per_multiprocessor >= 7L * tuning().tile_bytes && carry_bound < tile_bytes;
    const bool has_many = length / (2 * large) >= std::int64_t{tuning().tiles_before_doubling} * gpu_.multiprocessors;
    return waits_long && has_room && has_many ? 2 * large : large;
  }

  const PassTask& task_;
  const Graph& graph_;
  const FlatStreams& streams_;
  const DeviceLimits& gpu_;
  const Pass& pass_ = streams_.runs.pass;
  const std::vector<Level>& levels_ = streams_.runs.levels;
};

}  // namespace

FlatSchedule schedule_flat(const PassTask& task, const FlatStreams& streams) {
  return Scheduler(task, streams).choose(task.tiles);
}

}  // namespace sweep::dsl
