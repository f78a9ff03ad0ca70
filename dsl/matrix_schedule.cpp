#include "dsl/matrix_schedule.hpp"

#include <algorithm>
#include <numeric>

#include "dsl/tuning.hpp"

namespace sweep::dsl {
namespace {

using Route = MatrixStream::Route;

constexpr int most_published_words = 256;  // by a tile, which keeps scratch under 2% of the bytes moved
constexpr int sector_bytes = 32;           // the least that global memory moves

bool is_dense(const MatrixStream& stream) { return !stream.addressing.repeats && !stream.is_shifted; }

bool has_vectors(const MatrixStream& stream) { return !stream.is_shifted && moves_vectors(stream.addressing.access); }

class Scheduler {
 public:
  explicit Scheduler(const PassTask& task) : task_(task), graph_(task.graph), pass_(task.pass), gpu_(task.gpu) {
    for (int index = 0; const Step& step : pass_.steps) {
      if (step.kind == Step::Kind::load && step.domain != uniform)
        base_.inputs.push_back({index, step.element->size, step.addressing, step.shift != none});
      base_.across |= runs_across(graph_, pass_, step);
      scans_down_ |= step.kind == Step::Kind::scan && !runs_across(graph_, pass_, step);
      ++index;
    }
    for (int index = 0; const Store& store : pass_.stores) {
      if (store.kind == Store::Kind::items)
        base_.outputs.push_back(
            {index, pass_.steps[store.step].element->size, task.plan.buffers[store.buffer].addressing});
      ++index;
    }
    for_each_stream([&](const MatrixStream& stream) {
      if (is_dense(stream) || has_vectors(stream)) widest_ = std::max(widest_, stream.width);
      is_transposed_ |= runs_down(stream);
    });
  }

  [[nodiscard]] MatrixSchedule choose() const {
    if (pass_.down == none) return stripes();
    if (const std::optional<MatrixSchedule> schedule = whole_columns()) return *schedule;
    // Each thread leaves its states in shared memory, where one thread joins those of a column.
    const int fewer = state_words() >= 8 ? 4 : state_words() >= 2 && !base_.across ? 2 : 1;
    const int threads = tuning().matrix_threads / fewer;
    MatrixSchedule schedule = tiles(is_named() ? task_.tiles[0].threads : threads);
    while (!is_named() && schedule.threads > warp_threads && schedule.shared_bytes > gpu_.shared_bytes_opt_in / 2)
      schedule = tiles(schedule.threads / 2);
    return schedule;
  }

 private:
  [[nodiscard]] bool is_named() const { return task_.tiles.size() == 1; }
  [[nodiscard]] const Line& down() const { return graph_.lines[pass_.down]; }
  [[nodiscard]] std::int64_t length() const { return graph_.most_of(pass_.bound); }

  // Of all planes together. It is exact only for a single low one.
  [[nodiscard]] std::int64_t height() const {
    return down().repeats ? length() / down().stride_size.at_most : down().extent_size.at_most;
  }

  [[nodiscard]] bool shares_sectors() const { return down().stride_size.factor * widest_ < sector_bytes; }

  [[nodiscard]] bool rows_are_aligned() const {
    bool aligned = !shares_sectors();
    for_each_stream(
        [&](const MatrixStream& stream) { aligned &= !is_dense(stream) || has_vectors(stream) || runs_down(stream); });
    return aligned;
  }

  [[nodiscard]] int dense_input_bytes() const {
    int bytes = 0;
    for (const MatrixStream& input : base_.inputs) bytes += is_dense(input) ? input.width : 0;
    return std::max(bytes, 1);
  }

  void for_each_stream(const auto& f) const {
    std::ranges::for_each(base_.inputs, f);
    std::ranges::for_each(base_.outputs, f);
  }

  [[nodiscard]] bool runs_down(const MatrixStream& stream) const {
    if (stream.addressing.row == none || stream.is_shifted || pass_.down == none) return false;
    return graph_.lines[stream.addressing.row].stride_size.at_most == down().stride_size.at_most;
  }

  [[nodiscard]] int state_words() const {
    int words = 0;
    for (const Step& step : pass_.steps)
      if (step.kind == Step::Kind::scan && !runs_across(graph_, pass_, step))
        words += (graph_.vertices[step.vertex].scan.carry->size + 3) / 4;
    return words;
  }

  // As many as fill a vector, and as a thread has registers for.
  [[nodiscard]] int columns_of_a_thread() const {
    return power_of_two_up_to(std::min<std::int64_t>({most_columns, down().stride_size.factor, vector_bytes / widest_,
                                                      tuning().column_state_words / std::max(state_words(), 1)}));
  }

  // Narrow inputs leave room for wider tiles, in which a scan across takes fewer shuffles.
  [[nodiscard]] bool gains_from_more_columns() const {
    bool gains = base_.across && state_words() <= 2 && columns_of_a_thread() == most_columns &&
                 down().stride_size.factor >= 4L * most_columns &&
                 down().stride_size.at_most > 2L * most_columns * warp_threads;
    for_each_stream([&](const MatrixStream& stream) { gains &= stream.addressing.is_packed(); });
    return gains && std::ranges::all_of(base_.inputs, [](const MatrixStream& input) { return input.width <= 2; });
  }

  [[nodiscard]] int batch_of(const MatrixSchedule& schedule, int most) const {
    std::int64_t bytes = 1;
    for_each_stream([&](const MatrixStream& stream) { bytes = std::max<std::int64_t>(bytes, stream.width); });
    return power_of_two_up_to(std::min<std::int64_t>(
        {most, tuning().group_bytes / (bytes * schedule.columns),
         tuning().unrolled_instructions / (instructions_of_item(graph_, pass_) * schedule.columns)}));
  }

  [[nodiscard]] MatrixSchedule stripes() const {
    MatrixSchedule schedule = base_;
    schedule.kind = Schedule::striped;
    schedule.threads = is_named() ? task_.tiles[0].threads : tuning().matrix_threads;
    schedule.batch = schedule.rows = batch_of(
        schedule, is_named() ? std::min(task_.tiles[0].items, tuning().striped_items) : tuning().striped_items);
    return schedule;
  }

  // Where the columns are many or short, and a warp's accesses still fill their sectors.
  [[nodiscard]] std::optional<MatrixSchedule> whole_columns() const {
    const Measure width = down().stride_size;
    if (is_transposed_ || width.at_most * widest_ < sector_bytes) return std::nullopt;
    MatrixSchedule schedule = base_;
    schedule.kind = Schedule::columns;
    // Two blocks that share a sector write it at different times, so rows that start anywhere get larger ones, or tiles
    // if the columns are long.
    const bool has_little_work = down().extent_size.at_most < tuning().column_batch;
    schedule.threads = is_named() ? task_.tiles[0].threads
                                  : tuning().column_threads * (shares_sectors()  ? 8
                                                               : has_little_work ? 4
                                                                                 : 1);
    schedule.columns = columns_of_a_thread();
    for_each_stream([&](const MatrixStream& stream) {
      if (is_dense(stream) && !has_vectors(stream)) schedule.columns = 1;
    });
    const std::int64_t threads = length() / down().extent_size.at_most / schedule.columns;
    const bool fills =
        vector_bytes % widest_ == 0 && threads >= std::int64_t{tuning().column_threads_to_fill} * gpu_.multiprocessors;
    bool prefers_tiles = shares_sectors() && widest_ >= 4 && down().extent_size.at_most >= 16L * tuning().short_column;
    for_each_stream([&](const MatrixStream& stream) { prefers_tiles &= stream.addressing.is_packed(); });
    if (prefers_tiles && !schedule.across) return std::nullopt;
    if (schedule.across) schedule.lanes = lanes_for(width, schedule.columns);
    else if (!fills) schedule.columns = 1;
    if (schedule.lanes > warp_threads || (down().extent_size.at_most > tuning().short_column && !fills))
      return std::nullopt;
    schedule.levels = find_levels(graph_, pass_, true);
    const int batch = tuning().column_batch * std::clamp(8 / (schedule.columns * widest_), 1, 4);
    schedule.batch = batch_of(schedule, static_cast<int>(std::min<std::int64_t>(batch, down().extent_size.at_most)));
    return schedule;
  }

  static int lanes_for(Measure width, int columns) {
    return static_cast<int>(
        std::bit_ceil(static_cast<std::uint64_t>(std::min<std::int64_t>(width.at_most / columns, 1024))));
  }

  [[nodiscard]] MatrixSchedule tiles(int threads) const {
    MatrixSchedule schedule = base_;
    schedule.threads = threads;
    schedule.levels = find_levels(graph_, pass_);
    schedule.columns = columns_of_a_thread();
    if (gains_from_more_columns()) schedule.columns *= 2;
    lay_out_threads(schedule);
    choose_routes(schedule);
    schedule.rows = rows_of_a_thread(schedule);
    const std::int64_t room = shared_bytes_of_each(gpu_, tuning().fewest_resident_matrix_tiles);
    const MatrixSchedule unplaced = schedule;
    for (int rows = unplaced.rows;; rows -= rows > 8 ? std::max(rows / 32 * 4, 2) : 1) {
      schedule = unplaced;
      schedule.rows = rows;
      choose_routes(schedule);  // whether a tile is one aligned run depends on its rows
      place_stages(schedule);
      if (is_named() || schedule.shared_bytes <= room || schedule.tile_rows() >= height() ||
          2 * rows <= unplaced.rows + 1)
        break;
    }
    schedule.batch = batch_of(schedule, std::min({schedule.rows, tuning().matrix_batch,
                                                  tuning().matrix_batch * most_columns / schedule.columns}));

    const int registers = tuning().matrix_registers + 4 * schedule.columns * std::max(state_words(), 1);
    schedule.resident_tiles = resident_tiles(gpu_, threads, schedule.shared_bytes, registers);
    if (scans_down_ && !schedule.looks_left)
      schedule.tiles_ahead = tiles_ahead(
          gpu_, tuning().matrix_prefetch_bytes,
          std::int64_t{schedule.tile_rows()} * schedule.tile_columns() * std::max(staged_bytes(schedule.inputs), 1));
    return schedule;
  }

  // A narrow matrix gets a tile of just its width, which is then one run of memory.
  void lay_out_threads(MatrixSchedule& schedule) const {
    const Measure width = down().stride_size;
    int wanted = std::max(power_of_two_up_to(tuning().tile_row_bytes / widest_), 8);
    const bool is_narrow = !schedule.across && width.is_exact() && width.factor < wanted &&
                           width.at_most <= 4L * wanted && width.at_most / schedule.columns <= schedule.threads;
    if (is_narrow) {
      schedule.lanes = static_cast<int>(width.at_most) / schedule.columns;
    } else {
      // Rows that start anywhere share their end sectors with other tiles, and a low matrix would leave parts idle.
      const int words = std::max(state_words(), 1);
      while (!rows_are_aligned() && 32L * wanted <= width.at_most && wanted * widest_ < 4 * tuning().tile_row_bytes &&
             2 * wanted * words <= most_published_words)
        wanted *= 2;
      while (!is_named() &&
             2 * height() * wanted * std::max(dense_input_bytes(), widest_ / 2) <= tuning().matrix_tile_bytes * 9 / 8 &&
             wanted < schedule.threads * schedule.columns)
        wanted *= 2;
      schedule.lanes = std::min({lanes_for(width, schedule.columns),
                                 schedule.across ? warp_threads : wanted / schedule.columns, schedule.threads});
    }
    schedule.looks_left = schedule.across && width.at_most > schedule.tile_columns();
    schedule.parts = schedule.threads / schedule.lanes;
    // So that each tile of a narrow matrix starts on a vector's boundary.
    if (const int unit = vector_bytes / std::gcd(vector_bytes, schedule.tile_columns() * widest_);
        schedule.parts >= 2 * unit)
      schedule.parts -= schedule.parts % unit;
  }

  void choose_routes(MatrixSchedule& schedule) const {
    const Measure width = down().stride_size;
    const std::int64_t columns = schedule.tile_columns();
    const auto staged_route = [&](MatrixStream& stream) {
      if (runs_down(stream)) return Route::downwards;
      if (!has_vectors(stream)) return Route::items;
      stream.piece = static_cast<int>(std::gcd(std::gcd(width.factor, columns) * stream.width, vector_bytes));
      const bool in_one_run = stream.addressing.is_packed() && width.is_exact() && width.at_most == columns &&
                              schedule.tile_rows() * columns * stream.width % vector_bytes == 0;
      return stream.piece == vector_bytes || in_one_run ? Route::vectors : Route::items;
    };
    for (MatrixStream& input : schedule.inputs)
      if (is_dense(input)) input.route = staged_route(input);
    for (MatrixStream& output : schedule.outputs)
      if (runs_down(output) || std::min(columns, width.at_most) * output.width < 2L * sector_bytes ||
          (schedule.columns > 1 && !has_vectors(output)) || vector_bytes % output.width != 0)
        output.route = staged_route(output);
  }

  static int staged_bytes(const std::vector<MatrixStream>& streams) {
    int bytes = 0;
    for (const MatrixStream& stream : streams) bytes += stream.is_staged() ? stream.width : 0;
    return bytes;
  }

  [[nodiscard]] int rows_of_a_thread(const MatrixSchedule& schedule) const {
    if (is_named()) return std::max(task_.tiles[0].items / schedule.columns, 1);
    const int item_bytes = std::max({staged_bytes(schedule.inputs), staged_bytes(schedule.outputs), widest_ / 2, 1});
    const std::int64_t tile_bytes = std::min<std::int64_t>(
        scans_down_ || schedule.looks_left ? tuning().matrix_tile_bytes : tuning().free_tile_bytes,
        gpu_.shared_bytes_per_multiprocessor / tuning().fewest_resident_matrix_tiles);
    const std::int64_t row_items = std::int64_t{schedule.parts} * schedule.tile_columns();
    int rows = std::min(power_of_two_up_to(tile_bytes * 9 / 8 / (row_items * item_bytes)), tuning().most_thread_rows);
    const std::int64_t all_rows = (height() + schedule.parts - 1) / schedule.parts;
    if (all_rows <= rows + rows / 8 && length() / (row_items * all_rows) >= 2L * gpu_.multiprocessors)
      return static_cast<int>(std::max<std::int64_t>(all_rows, 1));
    while (rows > 1 && (rows / 2 >= all_rows ||
                        (rows * schedule.columns > 16 && length() / (row_items * rows) < 2L * gpu_.multiprocessors)))
      rows /= 2;
    // With an odd number, the parts that share a warp start in different banks.
    const bool shares_banks = schedule.lanes < warp_threads && schedule.tile_columns() * item_bytes < 128;
    return shares_banks && rows >= 8 ? rows + 1 : rows;
  }

  // An output takes the place of an input of its layout.
  static void place_stages(MatrixSchedule& schedule) {
    const auto reserve = [&](std::int64_t bytes) {
      return std::exchange(schedule.shared_bytes, schedule.shared_bytes + round_up(bytes, vector_bytes));
    };
    const auto pitch_of = [&](const MatrixStream& stream) {
      const int group = schedule.columns * stream.width;
      return schedule.tile_columns() * stream.width + (stream.route == Route::downwards ? std::lcm(group, 4) : 0);
    };
    std::vector<MatrixStream> vacant;
    for (MatrixStream& input : schedule.inputs) {
      if (!input.is_staged()) continue;
      input.pitch = pitch_of(input);
      input.offset = reserve(std::int64_t{schedule.tile_rows()} * input.pitch);
      vacant.push_back(input);
    }
    for (MatrixStream& output : schedule.outputs) {
      if (!output.is_staged()) continue;
      output.pitch = pitch_of(output);
      const auto input = std::ranges::find_if(vacant, [&](const MatrixStream& other) {
        return other.width == output.width && other.pitch == output.pitch;
      });
      output.offset =
          input != vacant.end() ? input->offset : reserve(std::int64_t{schedule.tile_rows()} * output.pitch);
      if (input != vacant.end()) vacant.erase(input);
    }
    for (const Level& level : schedule.levels)
      schedule.level_offsets.push_back(reserve(std::int64_t{schedule.lines_of(level)} *
                                               ((level.across ? 1 : schedule.parts) + 1) * level.words() * 4));
    reserve(vector_bytes);  // the ticket
  }

  const PassTask& task_;
  const Graph& graph_;
  const Pass& pass_;
  const DeviceLimits& gpu_;
  MatrixSchedule base_;
  int widest_ = 1;
  bool scans_down_ = false;
  bool is_transposed_ = false;
};

}  // namespace

bool suits_stripes(const Pass& pass) {
  if (pass.only_last || pass.chunked || pass.has(Step::Kind::scan) || pass.has(Step::Kind::filter) ||
      pass.has(Step::Kind::marks))
    return false;
  if (pass.has(Store::Kind::ends)) return false;
  if (pass.has(Store::Kind::scatter)) return true;
  // Narrow items need the flat schedule's vectors more.
  return !pass.tables.empty() && std::ranges::none_of(pass.steps, [](const Step& step) {
    return step.kind == Step::Kind::load && step.domain != uniform && step.element->size < 4;
  });
}

MatrixSchedule schedule_matrix(const PassTask& task) { return Scheduler(task).choose(); }

}  // namespace sweep::dsl
