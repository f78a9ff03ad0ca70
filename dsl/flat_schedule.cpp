#include "dsl/flat_schedule.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "dsl/cuda_text.hpp"
#include "dsl/tuning.hpp"

namespace sweep::dsl {
namespace {

class Scheduler {
 public:
  Scheduler(const Graph& graph, const Pass& pass, const std::vector<Level>& levels, int most_items,
            const DeviceLimits& gpu)
      : graph_(graph), pass_(pass), levels_(levels), gpu_(gpu) {
    for (int index = 0; const Step& step : pass.steps) {
      const bool is_beside_another = std::ranges::count(pass.steps, index, &Step::beside) > 0;
      if (step.beside != none) besides_.push_back(index);
      else if (step.kind == Step::Kind::load && step.addressing.long_runs && step.shift == none && !is_beside_another &&
               most_items <= long_run && step.element->size <= vector_bytes)
        held_.push_back(index);
      else if (step.kind == Step::Kind::load && step.domain != uniform) inputs_.push_back({index, step.element->size});
      ++index;
    }
    for (std::size_t i = 0; i < pass.stores.size(); ++i)
      if (pass.stores[i].kind == Store::Kind::items)
        outputs_.push_back({static_cast<int>(i), pass.steps[pass.stores[i].step].element->size});
  }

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
    if (levels_.empty() || pass_.chunked || pass_.domains.size() > 1 || !besides_.empty() ||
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
        std::clamp(filled, tuning::free_tile_bytes * 5 / 4 / item_bytes, tuning::tile_bytes * 5 / 4 / item_bytes);
    FlatSchedule schedule = largest_up_to(wanted, tiles);
    if (schedule.tile.size() < unit) return std::nullopt;
    schedule.row = row;
    schedule.rows_together = together;
    schedule.tiles_ahead = 0;
    return schedule;
  }

  struct Stream {
    int index;
    int width;
  };

  static std::int64_t total_width(const std::vector<Stream>& streams) {
    return std::accumulate(streams.begin(), streams.end(), std::int64_t{0},
                           [](std::int64_t sum, Stream s) { return sum + s.width; });
  }

  [[nodiscard]] int carry_words() const {
    return std::accumulate(levels_.begin(), levels_.end(), 0,
                           [](int sum, const Level& level) { return sum + level.words(); });
  }

  [[nodiscard]] bool is_filtered(const Stream& output) const { return pass_.stores[output.index].domain > root_domain; }

  // The load whose items a filtered output takes as they are, if there is one.
  [[nodiscard]] int input_of(const Stream& output) const {
    int step = pass_.stores[output.index].step;
    while (pass_.steps[step].kind == Step::Kind::filter) step = pass_.steps[step].operands[0];
    return is_filtered(output) && std::ranges::count(inputs_, step, &Stream::index) > 0 ? step : none;
  }

  // Kept items leave fastest as one run. A stage for all of them is worth its room unless it dwarfs the input, or they
  // are the ends of runs or segments, which are mostly few.
  [[nodiscard]] bool wants_whole_stage(const Stream& output) const {
    return is_filtered(output) && output.width <= 2 * total_width(inputs_) && besides_.empty() &&
           !pass_.has(Step::Kind::marks) && std::ranges::count(inputs_, output.width, &Stream::width) == 0;
  }

  [[nodiscard]] std::int64_t bytes_of_item() const {
    std::int64_t staged = total_width(inputs_);
    for (const Stream& output : outputs_) staged += wants_whole_stage(output) ? output.width : 0;
    return std::max({staged, total_width(outputs_) / 4, std::int64_t{1}});
  }

  // The fewest items that fill 16-byte accesses to every stream.
  [[nodiscard]] int whole_vectors() const {
    int items = 1;
    for (const auto* streams : {&inputs_, &outputs_})
      for (const Stream& stream : *streams)
        items = std::max(items, vector_bytes / std::gcd(vector_bytes, stream.width));
    return items;
  }

  [[nodiscard]] std::int64_t wanted_items() const {
    const std::int64_t item_bytes = bytes_of_item();
    // Each word of carry takes 8.5 bytes of scratch for each tile, which should stay under 1% of the input.
    const std::int64_t scratch_bound = std::int64_t{2} * 850 * carry_words();
    const std::int64_t tile_bytes =
        std::min(tuning::tile_bytes, gpu_.shared_bytes_per_multiprocessor / tuning::fewest_resident_tiles);
    const std::int64_t large = std::max(tile_bytes, scratch_bound) * 5 / 4 / item_bytes;
    const std::int64_t small = tuning::small_tile_bytes * 5 / 4 / item_bytes;
    const std::int64_t length = graph_.most_of(pass_.bound);
    const bool one_large_tile = length > small && length <= large;  // which needs no ticket and no tree
    if (pass_.only_last || (!one_large_tile && length / large < gpu_.multiprocessors)) return small;
    const bool waits_long = levels_.size() > 1 || pass_.domains.size() > 1 || (!levels_.empty() && item_bytes >= 8);
    const bool has_room = gpu_.shared_bytes_per_multiprocessor >= 7 * tuning::tile_bytes && scratch_bound < tile_bytes;
    const bool has_many = length / (2 * large) >= std::int64_t{tuning::tiles_before_doubling} * gpu_.multiprocessors;
    return waits_long && has_room && has_many ? 2 * large : large;
  }

  // Outputs leave in smaller rounds if that is what it takes to fit.
  [[nodiscard]] FlatSchedule fit(TileShape tile) const {
    FlatSchedule schedule = lay_out(tile, tuning::round_bytes);
    for (int bytes = tuning::round_bytes / 2; bytes > 0 && schedule.shared_bytes > gpu_.shared_bytes_opt_in; bytes /= 2)
      schedule = lay_out(tile, bytes);
    return schedule;
  }

  [[nodiscard]] FlatSchedule lay_out(TileShape tile, int round_bytes) const {
    FlatSchedule schedule;
    schedule.tile = tile;
    schedule.besides = besides_;
    schedule.held = held_;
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
      schedule.tiles_ahead =
          static_cast<int>(tuning::prefetch_bytes / (tile.size() * std::max<std::int64_t>(total_width(inputs_), 1)));
    return schedule;
  }

  // An output takes the place of an input of its width, so that a waiting tile holds little but input.
  void place_stages(FlatSchedule& schedule, int round_bytes) const {
    const auto reserve = [&](const Stream& stream, int items, int padding = 0) {
      const StagePlace place{stream.index, items, static_cast<int>(schedule.warp_bytes)};
      schedule.warp_bytes += std::int64_t{warp_threads} * (items + padding) * stream.width;
      return place;
    };
    for (const Stream& input : inputs_) schedule.inputs.push_back(reserve(input, schedule.tile.items));
    const auto reserve_bits = [&] {
      return static_cast<int>(std::exchange(
          schedule.warp_bytes, schedule.warp_bytes + round_up(warp_threads * schedule.tile.items / 8, vector_bytes)));
    };
    std::vector<Stream> vacant = inputs_;
    for (const Stream& output : outputs_)
      if (const int step = input_of(output); step != none) std::ranges::find(vacant, step, &Stream::index)->width = 0;
    for (const Stream& output : outputs_) {
      const int own = input_of(output);
      const auto input = own != none ? std::ranges::find(vacant, own, &Stream::index)
                                     : std::ranges::find(vacant, output.width, &Stream::width);
      if (input != vacant.end()) {
        input->width = 0;
        schedule.outputs.push_back({output.index, schedule.tile.items, schedule.inputs[input - vacant.begin()].offset,
                                    true, own != none, is_filtered(output) ? reserve_bits() : 0});
      } else {
        const int round =
            static_cast<int>(std::bit_ceil(static_cast<unsigned>((round_bytes + output.width - 1) / output.width)));
        const bool is_whole = round_bytes == tuning::round_bytes && wants_whole_stage(output);
        schedule.outputs.push_back(reserve(output,
                                           is_whole ? schedule.tile.items : std::min(round, schedule.tile.items),
                                           is_filtered(output) ? 1 : 0));
      }
    }
    for (int step = 0; step < std::ssize(pass_.steps); ++step)
      if (is_marked(graph_, pass_.steps[step])) schedule.marks.push_back({step, schedule.tile.items, reserve_bits()});
  }

  void size_loop(FlatSchedule& schedule) const {
    int most = schedule.tile.items;
    for (const StagePlace& output : schedule.outputs) most = std::min(most, output.items);

    const int affordable = power_of_two_up_to(tuning::unrolled_instructions / instructions_of_item(graph_, pass_));
    const int in_registers = power_of_two_up_to(
        tuning::group_bytes / std::max<std::int64_t>(total_width(inputs_) + total_width(outputs_), 1));
    schedule.group = std::min({whole_vectors(), in_registers, most, std::max(affordable, 4)});
    schedule.batch = std::max(schedule.group, std::min({tuning::unrolled_items, affordable, most}));
  }

  [[nodiscard]] int resident_tiles(const FlatSchedule& schedule) const {
    const std::int64_t group_words = schedule.group * (total_width(inputs_) + total_width(outputs_)) / 4;
    const std::int64_t registers = tuning::base_registers + group_words / 2 + 3 * (carry_words() - std::ssize(levels_));
    const int threads = schedule.tile.threads;
    const std::int64_t tiles = std::min(gpu_.resident_blocks(threads, schedule.shared_bytes),
                                        gpu_.registers_per_multiprocessor / (registers * threads));
    return static_cast<int>(std::max<std::int64_t>(tiles, 1));
  }

  const Graph& graph_;
  const Pass& pass_;
  const std::vector<Level>& levels_;
  const DeviceLimits& gpu_;
  std::vector<Stream> inputs_;
  std::vector<Stream> outputs_;
  std::vector<int> besides_;
  std::vector<int> held_;
};

}  // namespace

bool is_marked(const Graph& graph, const Step& step) {
  return step.kind == Step::Kind::marks ||
         (step.kind == Step::Kind::edge && step.line != none && graph.lines[step.line].is_row());
}

FlatSchedule schedule_flat(const Graph& graph, const Pass& pass, const std::vector<Level>& levels,
                           std::span<const TileShape> tiles, const DeviceLimits& gpu) {
  return Scheduler(graph, pass, levels, tiles.back().items, gpu).choose(tiles);
}

}  // namespace sweep::dsl
