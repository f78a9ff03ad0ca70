// A flat tile of a given shape: its shared memory, its loops and its registers.
#include <algorithm>
#include <bit>

#include "dsl/flat_schedule.hpp"
#include "dsl/tuning.hpp"

namespace sweep::dsl {
namespace {

constexpr int most_batch_items = 32;  // their flags fill a word

class TileLayout {
 public:
  TileLayout(const PassTask& task, const FlatStreams& streams)
      : graph_(task.graph),
        plan_(task.plan),
        streams_(streams),
        gpu_(task.gpu),
        instructions_(instructions_of_item(task.graph, task.pass)) {}

  // Outputs leave in smaller rounds if that is what it takes to fit.
  [[nodiscard]] FlatSchedule fit(TileShape tile) const {
    FlatSchedule schedule = lay_out(tile, tuning().round_bytes);
    for (int bytes = tuning().round_bytes / 2; bytes > 0 && schedule.shared_bytes > gpu_.shared_bytes_opt_in;
         bytes /= 2)
      schedule = lay_out(tile, bytes);
    return schedule;
  }

 private:
  [[nodiscard]] bool is_filtered(const FlatStream& output) const {
    return pass_.stores[output.index].domain > root_domain;
  }

  // The load whose items a filtered output takes as they are, if there is one.
  [[nodiscard]] int input_of(const FlatStream& output) const {
    const int step = input_behind(pass_, pass_.stores[output.index].step);
    return is_filtered(output) && has_stream(inputs_, step) ? step : none;
  }

  [[nodiscard]] FlatSchedule lay_out(TileShape tile, int round_bytes) const {
    FlatSchedule schedule;
    schedule.tile = tile;
    place_stages(schedule, round_bytes);
    size_loop(schedule);
    place_list(schedule);
    place_levels(schedule);
    schedule.resident_tiles = resident_tiles(gpu_, tile.threads, schedule.shared_bytes, registers_of(schedule));
    size_skims(schedule);
    // A skim takes so long over a large tile that the cache would drop what was asked for.
    const std::int64_t read_bytes = tile.size() * std::max<std::int64_t>(total_width(streams_.first_inputs()), 1);
    if (!pass_.only_last && (streams_.skimmed.empty() || read_bytes <= tuning().tile_bytes))
      schedule.tiles_ahead = tiles_ahead(gpu_, tuning().prefetch_bytes, read_bytes);
    return schedule;
  }

  // The bytes of an item in the last run.
  [[nodiscard]] std::int64_t widest_run() const {
    return total_width(inputs_) + total_width(streams_.handed) + total_width(outputs_);
  }

  static int reserve(FlatSchedule& schedule, std::int64_t bytes) {
    return static_cast<int>(std::exchange(schedule.warp_bytes, schedule.warp_bytes + round_up(bytes, vector_bytes)));
  }

  static StagePlace reserve(FlatSchedule& schedule, const FlatStream& stream, int items, int padding = 0) {
    return {stream.index, items, reserve(schedule, std::int64_t{warp_threads} * (items + padding) * stream.width)};
  }

  void place_stages(FlatSchedule& schedule, int round_bytes) const {
    const int items = schedule.tile.items;
    for (const FlatStream& input : inputs_) schedule.inputs.push_back(reserve(schedule, input, items));
    place_outputs(schedule, round_bytes);
    for (int step = 0; step < std::ssize(pass_.steps); ++step)
      if (is_marked(graph_, pass_.steps[step]) || streams_.runs.flags[step] == Runs::Flag::skimmed)
        schedule.marks.push_back({step, items, reserve(schedule, warp_threads * items / 8)});
  }

  void place_levels(FlatSchedule& schedule) const {
    const int warps = schedule.tile.threads / warp_threads;
    schedule.shared_bytes = schedule.warp_bytes * warps;
    for (const Level& level : levels_) {
      schedule.level_offsets.push_back(schedule.shared_bytes);
      schedule.shared_bytes += round_up((warps + look_back_parts) * level.words() * 4, vector_bytes);
    }
    if (!levels_.empty()) schedule.shared_bytes += vector_bytes;  // the ticket
  }

  // An output takes the place of an input of its width, so that a waiting tile holds little but input.
  void place_outputs(FlatSchedule& schedule, int round_bytes) const {
    FlatStreamList vacant = streams_.vacant();
    const auto take = [&](FlatStream& input) {
      input.width = 0;
      return std::ranges::find(schedule.inputs, input.index, &StagePlace::index)->offset;
    };
    for (const FlatStream& stream : streams_.handed) {
      const auto input = std::ranges::find(vacant, stream.width, &FlatStream::width);
      schedule.handed.push_back(input != vacant.end() ? StagePlace{stream.index, schedule.tile.items, take(*input)}
                                                      : reserve(schedule, stream, schedule.tile.items));
    }
    for (const FlatStream& output : outputs_)
      if (const int step = input_of(output); step != none)
        std::ranges::find(vacant, step, &FlatStream::index)->width = 0;
    for (const FlatStream& output : outputs_) {
      const int own = input_of(output);
      const auto input = own != none ? std::ranges::find(vacant, own, &FlatStream::index)
                                     : std::ranges::find(vacant, output.width, &FlatStream::width);
      if (input != vacant.end()) {
        schedule.outputs.push_back({output.index, schedule.tile.items, take(*input), true, own != none});
      } else {
        const int round =
            static_cast<int>(std::bit_ceil(static_cast<unsigned>((round_bytes + output.width - 1) / output.width)));
        const bool is_whole = round_bytes == tuning().round_bytes && streams_.wants_whole_stage(output);
        schedule.outputs.push_back(reserve(schedule, output,
                                           is_whole ? schedule.tile.items : std::min(round, schedule.tile.items),
                                           is_filtered(output) ? 1 : 0));
      }
    }
  }

  // A list is for few items, unless they move in several pieces. Beside wide stages it is short, since room is dear.
  void place_list(FlatSchedule& schedule) const {
    FlatStreamList listed = streams_.picked;
    for (std::size_t i = 0; i < outputs_.size(); ++i)
      if (schedule.outputs[i].in_place && is_filtered(outputs_[i])) listed.push_back(outputs_[i]);
    if (listed.empty()) return;
    const std::int64_t all = std::int64_t{warp_threads} * schedule.tile.items;
    const std::int64_t entry_bytes = all > 1 << 16 ? 4 : 2;
    const bool has_pieces = std::ranges::any_of(listed, [](FlatStream output) { return vector_bytes % output.width; });
    const std::int64_t share = std::max<std::int64_t>(all / (4 + 4 * total_width(inputs_)), warp_threads);
    schedule.listed =
        static_cast<int>(has_pieces && schedule.tile.items <= long_run ? all : std::min<std::int64_t>(share, 1024));
    schedule.list = reserve(schedule, schedule.listed * entry_bytes);
  }

  void size_loop(FlatSchedule& schedule) const {
    int most = schedule.tile.items;
    for (const StagePlace& output : schedule.outputs) most = std::min(most, output.items);

    const int affordable = power_of_two_up_to(tuning().unrolled_instructions / instructions_);
    const int in_registers = power_of_two_up_to(tuning().group_bytes / std::max<std::int64_t>(widest_run(), 1));
    schedule.group =
        std::min({whole_vectors({inputs_, streams_.handed, outputs_}), in_registers, most, std::max(affordable, 4)});
    schedule.batch = std::max(schedule.group, std::min({most_batch_items, affordable, most}));
    schedule.picked_at_once = std::min(affordable, 8);
  }

  void size_skims(FlatSchedule& schedule) const {
    const auto addressing_of = [&](FlatStream stream, bool is_output) {
      return is_output ? plan_.buffers[pass_.stores[stream.index].buffer].addressing
                       : pass_.steps[stream.index].addressing;
    };
    // A lane that stores its items one by one would leave gaps in each sector.
    const auto shape_of = [&](const FlatStreamList& inputs, const FlatStreamList& outputs, std::int64_t staged_bytes) {
      int widest = 0;
      for (const auto* list : {&inputs, &outputs})
        for (const FlatStream& stream : *list) {
          const bool in_vectors = moves_vectors(addressing_of(stream, list == &outputs).access);
          widest = std::max(widest, in_vectors ? stream.width : list == &outputs ? vector_bytes : 0);
        }
      const int group = std::min(widest > 0 ? power_of_two_up_to(vector_bytes / widest) : 1, schedule.tile.items);
      std::int64_t group_bytes = std::max<std::int64_t>(group * staged_bytes, 1);
      for (const FlatStream& input : inputs)
        group_bytes += std::max((pass_.steps[input.index].beside == none ? group : 1) * input.width, 4);
      const std::int64_t registers =
          gpu_.registers_per_multiprocessor / (schedule.resident_tiles * schedule.tile.threads);
      const std::int64_t at_once = std::min<std::int64_t>(
          {std::min<std::int64_t>(4 * registers - 3L * tuning().base_registers + 8, tuning().group_bytes * 5 / 4) /
               group_bytes,
           schedule.tile.items / group, 16, tuning().unrolled_instructions / (instructions_ * group) * 2});
      return Skim{group, power_of_two_up_to(at_once)};
    };
    std::int64_t handed_bytes = 0;
    for (const int step : steps_in(streams_.runs.handed)) handed_bytes += pass_.steps[step].element->size;
    schedule.first_skim = shape_of(streams_.skimmed, {}, 0);
    schedule.last_skim = shape_of(streams_.fetched, streams_.finished, handed_bytes);
  }

  [[nodiscard]] std::int64_t registers_of(const FlatSchedule& schedule) const {
    const bool skims = !streams_.skimmed.empty() || !streams_.fetched.empty();
    std::int64_t registers = tuning().base_registers + std::max<std::int64_t>(schedule.group * widest_run() / 8,
                                                                              skims ? tuning().skim_registers : 0);
    registers += std::min<std::int64_t>(instructions_ / 128 * 16, 32);
    for (const Level& level : levels_) registers += 3L * (level.words() - 1);
    return registers;
  }

  const Graph& graph_;
  const Plan& plan_;
  const FlatStreams& streams_;
  const DeviceLimits& gpu_;
  std::int64_t instructions_;
  const Pass& pass_ = streams_.runs.pass;
  const std::vector<Level>& levels_ = streams_.runs.levels;
  const FlatStreamList& inputs_ = streams_.staged;
  const FlatStreamList& outputs_ = streams_.outputs;
};

}  // namespace

FlatSchedule lay_out_flat(const PassTask& task, const FlatStreams& streams, TileShape tile) {
  return TileLayout(task, streams).fit(tile);
}

}  // namespace sweep::dsl
