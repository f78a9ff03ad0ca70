#include "dsl/flat_schedule.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "dsl/cuda_text.hpp"
#include "dsl/tuning.hpp"

namespace sweep::dsl {
namespace {

constexpr int most_batch_items = 32;  // their flags fill a word

class Scheduler {
 public:
  Scheduler(const Graph& graph, const FlatStreams& streams, const DeviceLimits& gpu)
      : graph_(graph), streams_(streams), gpu_(gpu) {}

  [[nodiscard]] FlatSchedule choose(std::span<const TileShape> tiles) const {
    if (std::optional<FlatSchedule> schedule = whole_rows(tiles)) return *std::move(schedule);
    return largest_up_to(wanted_items(), tiles);
  }

 private:
  // The largest tile that holds no more than the wanted bytes. Candidates come in order of size.
  [[nodiscard]] FlatSchedule largest_up_to(std::int64_t wanted, std::span<const TileShape> tiles) const {
    FlatSchedule best = fit(tiles.front());
    for (const TileShape tile : tiles.subspan(1)) {
      if (tile.size() > wanted) break;
      if (FlatSchedule schedule = fit(tile); schedule.shared_bytes <= gpu_.shared_bytes_opt_in)
        best = std::move(schedule);
    }
    return best;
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
    const int together = whole_vectors() / static_cast<int>(std::min<std::int64_t>(items.factor, whole_vectors()));
    if (items.at_most > most_items_per_thread) return std::nullopt;
    const std::int64_t unit = items.at_most * together;
    const std::int64_t item_bytes = bytes_of_item();
    const std::int64_t filled = outputs_.empty()                ? most_items_per_thread
                                : items.at_most == items.factor ? unit
                                                                : 4 * unit;
    const std::int64_t wanted =
        std::clamp(filled, tuning().free_tile_bytes * 5 / 4 / item_bytes, tuning().tile_bytes * 5 / 4 / item_bytes);
    FlatSchedule schedule = largest_up_to(wanted, tiles);
    if (schedule.tile.size() < unit) return std::nullopt;
    schedule.row = row;
    schedule.rows_together = together;
    schedule.tiles_ahead = 0;
    return schedule;
  }

  [[nodiscard]] int carry_words() const {
    return std::accumulate(levels_.begin(), levels_.end(), 0,
                           [](int sum, const Level& level) { return sum + level.words(); });
  }

  [[nodiscard]] bool is_filtered(const FlatStream& output) const {
    return pass_.stores[output.index].domain > root_domain;
  }

  // The load whose items a filtered output takes as they are, if there is one.
  [[nodiscard]] int input_of(const FlatStream& output) const {
    const int step = load_behind(pass_, pass_.stores[output.index].step);
    return is_filtered(output) && std::ranges::count(inputs_, step, &FlatStream::index) > 0 ? step : none;
  }

  // Kept items leave fastest as one run. A stage for all of them is worth its room unless it dwarfs the input, or they
  // are the ends of runs or segments, which are mostly few.
  [[nodiscard]] bool wants_whole_stage(const FlatStream& output) const {
    return is_filtered(output) && output.width <= 2 * total_width(inputs_) && streams_.besides.empty() &&
           !pass_.has(Step::Kind::marks) && std::ranges::count(inputs_, output.width, &FlatStream::width) == 0;
  }

  [[nodiscard]] std::int64_t bytes_of_item() const {
    std::int64_t later = total_width(streams_.late);
    for (const FlatStream& output : outputs_) later += wants_whole_stage(output) ? output.width : 0;
    return std::max({total_width(streams_.lasting) + std::max(total_width(streams_.passing), later),
                     (total_width(outputs_) + total_width(streams_.picked)) / 4, std::int64_t{1}});
  }

  // The fewest items that fill 16-byte accesses to every stream.
  [[nodiscard]] int whole_vectors() const {
    int items = 1;
    for (const auto* streams : {&streams_.passing, &inputs_, &outputs_})
      for (const FlatStream& stream : *streams)
        items = std::max(items, vector_bytes / std::gcd(vector_bytes, stream.width));
    return items;
  }

  [[nodiscard]] std::int64_t wanted_items() const {
    const std::int64_t item_bytes = bytes_of_item();
    // Each word of carry takes 8.5 bytes of scratch for each tile, which should stay under 1% of the input.
    const std::int64_t scratch_bound = std::int64_t{2} * 850 * carry_words();
    const std::int64_t tile_bytes = std::min<std::int64_t>(
        tuning().tile_bytes, gpu_.shared_bytes_per_multiprocessor / tuning().fewest_resident_tiles);
    const std::int64_t large = std::max(tile_bytes, scratch_bound) * 5 / 4 / item_bytes;
    const std::int64_t small = tuning().small_tile_bytes * 5 / 4 / item_bytes;
    const std::int64_t length = graph_.most_of(pass_.bound);
    const bool one_large_tile = length > small && length <= large;  // which needs no ticket and no tree
    if (pass_.only_last || (!one_large_tile && length / large < gpu_.multiprocessors)) return small;
    const bool waits_long = levels_.size() > 1 || pass_.domains.size() > 1 || (!levels_.empty() && item_bytes >= 8);
    const bool has_room = gpu_.shared_bytes_per_multiprocessor >= 7 * tuning().tile_bytes && scratch_bound < tile_bytes;
    const bool has_many = length / (2 * large) >= std::int64_t{tuning().tiles_before_doubling} * gpu_.multiprocessors;
    return waits_long && has_room && has_many ? 2 * large : large;
  }

  // Outputs leave in smaller rounds if that is what it takes to fit.
  [[nodiscard]] FlatSchedule fit(TileShape tile) const {
    FlatSchedule schedule = lay_out(tile, tuning().round_bytes);
    for (int bytes = tuning().round_bytes / 2; bytes > 0 && schedule.shared_bytes > gpu_.shared_bytes_opt_in;
         bytes /= 2)
      schedule = lay_out(tile, bytes);
    return schedule;
  }

  [[nodiscard]] FlatSchedule lay_out(TileShape tile, int round_bytes) const {
    FlatSchedule schedule;
    schedule.tile = tile;
    place_stages(schedule, round_bytes);
    schedule.shared_bytes = schedule.warp_bytes * (tile.threads / warp_threads);
    for (const Level& level : levels_) {
      schedule.level_offsets.push_back(schedule.shared_bytes);
      schedule.shared_bytes += round_up((tile.threads / warp_threads + tree_levels) * level.words() * 4, vector_bytes);
    }
    if (!levels_.empty()) schedule.shared_bytes += vector_bytes;  // the ticket
    size_loop(schedule);
    schedule.resident_tiles = resident_tiles(schedule);
    if (!pass_.only_last)
      schedule.tiles_ahead = static_cast<int>(tuning().prefetch_bytes * gpu_.multiprocessors /
                                              (tile.size() * std::max<std::int64_t>(streams_.input_width(), 1)));
    return schedule;
  }

  // The bytes of an item in the run that moves the most.
  [[nodiscard]] std::int64_t widest_run() const {
    return total_width(streams_.lasting) +
           std::max(total_width(streams_.passing), total_width(streams_.late) + total_width(outputs_));
  }

  static int reserve(FlatSchedule& schedule, std::int64_t bytes) {
    return static_cast<int>(std::exchange(
        schedule.warp_bytes, schedule.warp_bytes + (bytes + vector_bytes - 1) / vector_bytes * vector_bytes));
  }

  static StagePlace reserve(FlatSchedule& schedule, const FlatStream& stream, int items, int padding = 0) {
    return {stream.index, items, reserve(schedule, std::int64_t{warp_threads} * (items + padding) * stream.width)};
  }

  // What only the tests read makes way for all that comes after them.
  void place_stages(FlatSchedule& schedule, int round_bytes) const {
    const int items = schedule.tile.items;
    for (int step = 0; step < std::ssize(pass_.steps); ++step)
      if (is_marked(graph_, pass_.steps[step]))
        schedule.marks.push_back({step, items, reserve(schedule, warp_threads * items / 8)});
    for (const FlatStream& input : streams_.lasting) schedule.inputs.push_back(reserve(schedule, input, items));
    const std::int64_t after_lasting = schedule.warp_bytes;
    for (const FlatStream& input : streams_.passing) schedule.inputs.push_back(reserve(schedule, input, items));
    const std::int64_t after_passing = std::exchange(schedule.warp_bytes, after_lasting);
    for (const FlatStream& input : streams_.late) schedule.inputs.push_back(reserve(schedule, input, items));
    place_outputs(schedule, round_bytes);
    place_list(schedule, after_passing - schedule.warp_bytes);
    schedule.warp_bytes = std::max(schedule.warp_bytes, after_passing);
  }

  // An output takes the place of an input of its width, so that a waiting tile holds little but input.
  void place_outputs(FlatSchedule& schedule, int round_bytes) const {
    std::vector<FlatStream> vacant = inputs_;
    for (const FlatStream& output : outputs_)
      if (const int step = input_of(output); step != none)
        std::ranges::find(vacant, step, &FlatStream::index)->width = 0;
    for (const FlatStream& output : outputs_) {
      const int own = input_of(output);
      const auto input = own != none ? std::ranges::find(vacant, own, &FlatStream::index)
                                     : std::ranges::find(vacant, output.width, &FlatStream::width);
      if (input != vacant.end()) {
        input->width = 0;
        const int offset = std::ranges::find(schedule.inputs, input->index, &StagePlace::index)->offset;
        schedule.outputs.push_back({output.index, schedule.tile.items, offset, true, own != none});
      } else {
        const int round =
            static_cast<int>(std::bit_ceil(static_cast<unsigned>((round_bytes + output.width - 1) / output.width)));
        const bool is_whole = round_bytes == tuning().round_bytes && wants_whole_stage(output);
        schedule.outputs.push_back(reserve(schedule, output,
                                           is_whole ? schedule.tile.items : std::min(round, schedule.tile.items),
                                           is_filtered(output) ? 1 : 0));
      }
    }
  }

  // A list gains nothing once half of the items are kept, unless they move in several pieces.
  void place_list(FlatSchedule& schedule, std::int64_t spare_bytes) const {
    std::vector<FlatStream> listed = streams_.picked;
    for (std::size_t i = 0; i < outputs_.size(); ++i)
      if (schedule.outputs[i].in_place && is_filtered(outputs_[i])) listed.push_back(outputs_[i]);
    if (listed.empty()) return;
    const std::int64_t all = std::int64_t{warp_threads} * schedule.tile.items;
    const std::int64_t entry_bytes = all > 1 << 16 ? 4 : 2;
    const bool has_pieces = std::ranges::any_of(listed, [](FlatStream output) { return vector_bytes % output.width; });
    const std::int64_t affordable = std::max({spare_bytes, schedule.warp_bytes / 8, std::int64_t{512}}) / entry_bytes;
    schedule.listed =
        static_cast<int>(has_pieces && schedule.tile.items <= long_run ? all : std::min(all / 2, affordable));
    schedule.list = reserve(schedule, schedule.listed * entry_bytes);
  }

  void size_loop(FlatSchedule& schedule) const {
    int most = schedule.tile.items;
    for (const StagePlace& output : schedule.outputs) most = std::min(most, output.items);

    const int affordable = power_of_two_up_to(tuning().unrolled_instructions / instructions_of_item(graph_, pass_));
    const int in_registers = power_of_two_up_to(tuning().group_bytes / std::max<std::int64_t>(widest_run(), 1));
    schedule.group = std::min({whole_vectors(), in_registers, most, std::max(affordable, 4)});
    schedule.batch = std::max(schedule.group, std::min({most_batch_items, affordable, most}));
    schedule.picked_at_once = std::min(affordable, 8);
  }

  [[nodiscard]] int resident_tiles(const FlatSchedule& schedule) const {
    const std::int64_t group_words = schedule.group * (widest_run()) / 4;
    const std::int64_t registers =
        tuning().base_registers + group_words / 2 + 3 * (carry_words() - std::ssize(levels_));
    const int threads = schedule.tile.threads;
    const std::int64_t tiles = std::min(gpu_.resident_blocks(threads, schedule.shared_bytes),
                                        gpu_.registers_per_multiprocessor / (registers * threads));
    return static_cast<int>(std::max<std::int64_t>(tiles, 1));
  }

  const Graph& graph_;
  const FlatStreams& streams_;
  const DeviceLimits& gpu_;
  const Pass& pass_ = streams_.runs.pass;
  const std::vector<Level>& levels_ = streams_.runs.levels;
  const std::vector<FlatStream> inputs_ = streams_.remaining();
  const std::vector<FlatStream>& outputs_ = streams_.outputs;
};

}  // namespace

bool is_marked(const Graph& graph, const Step& step) {
  return step.kind == Step::Kind::marks ||
         (step.kind == Step::Kind::edge && step.line != none && graph.lines[step.line].is_row());
}

FlatSchedule schedule_flat(const Graph& graph, const FlatStreams& streams, std::span<const TileShape> tiles,
                           const DeviceLimits& gpu) {
  return Scheduler(graph, streams, gpu).choose(tiles);
}

}  // namespace sweep::dsl
