#include "dsl/flat_schedule.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "dsl/cuda_text.hpp"
#include "dsl/tuning.hpp"

namespace sweep::dsl {
namespace {

constexpr int warp_threads = 32;

int power_of_two_up_to(std::int64_t n) {
  return static_cast<int>(std::bit_floor(static_cast<std::uint64_t>(std::max<std::int64_t>(n, 1))));
}

class Scheduler {
 public:
  Scheduler(const Graph& graph, const Pass& pass, const std::vector<Level>& levels, const DeviceLimits& gpu)
      : graph_(graph), pass_(pass), levels_(levels), gpu_(gpu) {
    for (std::size_t i = 0; i < pass.steps.size(); ++i)
      if (pass.steps[i].kind == Step::Kind::load && pass.steps[i].domain != uniform)
        inputs_.push_back({static_cast<int>(i), pass.steps[i].element->size});
    for (std::size_t i = 0; i < pass.stores.size(); ++i)
      if (!pass.stores[i].only_last)
        outputs_.push_back({static_cast<int>(i), pass.steps[pass.stores[i].step].element->size});
  }

  // The largest tile that holds no more than the wanted bytes. Candidates come in order of size.
  [[nodiscard]] FlatSchedule choose(std::span<const TileShape> tiles) const {
    const std::int64_t wanted = wanted_items();
    FlatSchedule best = fit(tiles.front());
    for (const TileShape tile : tiles.subspan(1)) {
      if (tile.size() > wanted) break;
      if (FlatSchedule schedule = fit(tile); schedule.shared_bytes <= gpu_.shared_bytes_opt_in)
        best = std::move(schedule);
    }
    return best;
  }

 private:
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

  [[nodiscard]] bool is_filtered(const Stream& output) const {
    return pass_.steps[pass_.stores[output.index].step].domain > root_domain;
  }

  // Kept items leave fastest as one run. A stage for all of them is worth its room unless it dwarfs the input.
  [[nodiscard]] bool wants_whole_stage(const Stream& output) const {
    return is_filtered(output) && output.width <= 2 * total_width(inputs_) &&
           std::ranges::count(inputs_, output.width, &Stream::width) == 0;
  }

  [[nodiscard]] std::int64_t wanted_items() const {
    std::int64_t staged = total_width(inputs_);
    for (const Stream& output : outputs_) staged += wants_whole_stage(output) ? output.width : 0;
    const std::int64_t item_bytes = std::max({staged, total_width(outputs_) / 4, std::int64_t{1}});
    // Each word of carry takes 8.5 bytes of scratch for each tile, which should stay under 1% of the input.
    const std::int64_t scratch_bound = std::int64_t{2} * 850 * carry_words();
    const std::int64_t tile_bytes =
        std::min(tuning::tile_bytes, gpu_.shared_bytes_per_multiprocessor / tuning::fewest_resident_tiles);
    const std::int64_t large = std::max(tile_bytes, scratch_bound) * 5 / 4 / item_bytes;
    const std::int64_t small = tuning::small_tile_bytes * 5 / 4 / item_bytes;
    const auto length =
        static_cast<std::int64_t>(std::min<std::uint64_t>(graph_.size_classes[pass_.bound], 1ULL << 62));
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
    place_stages(schedule, round_bytes);
    schedule.shared_bytes = schedule.warp_bytes * (tile.threads / warp_threads);
    for (const Level& level : levels_) {
      schedule.level_offsets.push_back(schedule.shared_bytes);
      schedule.shared_bytes += round_up((tile.threads / warp_threads + tree_levels) * level.words() * 4, vector_bytes);
    }
    if (!levels_.empty()) schedule.shared_bytes += vector_bytes;  // the ticket
    size_loop(schedule);
    schedule.resident_tiles = resident_tiles(schedule);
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
    std::vector<Stream> vacant = inputs_;
    for (const Stream& output : outputs_) {
      if (const auto input = std::ranges::find(vacant, output.width, &Stream::width); input != vacant.end()) {
        input->width = 0;
        schedule.outputs.push_back(
            {output.index, schedule.tile.items, schedule.inputs[input - vacant.begin()].offset, true});
      } else {
        const int round =
            static_cast<int>(std::bit_ceil(static_cast<unsigned>((round_bytes + output.width - 1) / output.width)));
        const bool is_whole = round_bytes == tuning::round_bytes && wants_whole_stage(output);
        schedule.outputs.push_back(reserve(output,
                                           is_whole ? schedule.tile.items : std::min(round, schedule.tile.items),
                                           is_filtered(output) ? 1 : 0));
      }
    }
  }

  void size_loop(FlatSchedule& schedule) const {
    std::int64_t instructions = 1;
    for (const Step& step : pass_.steps)
      if (step.vertex != none && step.kind != Step::Kind::load)
        instructions += graph_.vertices[step.vertex].map.count + graph_.vertices[step.vertex].scan.advance.count;
    int most = schedule.tile.items;
    for (const StagePlace& output : schedule.outputs) most = std::min(most, output.items);

    int whole_vectors = 1;  // the fewest items that fill 16-byte accesses to every stream
    for (const auto* streams : {&inputs_, &outputs_})
      for (const Stream& stream : *streams)
        whole_vectors = std::max(whole_vectors, vector_bytes / std::gcd(vector_bytes, stream.width));
    const int affordable = power_of_two_up_to(tuning::unrolled_instructions / instructions);
    const int in_registers = power_of_two_up_to(
        tuning::group_bytes / std::max<std::int64_t>(total_width(inputs_) + total_width(outputs_), 1));
    schedule.group = std::min({whole_vectors, in_registers, most, std::max(affordable, 4)});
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
};

}  // namespace

FlatSchedule schedule_flat(const Graph& graph, const Pass& pass, const std::vector<Level>& levels,
                           std::span<const TileShape> tiles, const DeviceLimits& gpu) {
  return Scheduler(graph, pass, levels, gpu).choose(tiles);
}

}  // namespace sweep::dsl
