// The kernel of a pass in which each thread walks down a few columns: in tiles, in whole columns, or in stripes.
//
// A scan down has a state for each of the thread's columns. A scan across starts anew in each row, where the loop runs
// over the thread's items once for each such level, and then for the run that the walk is for.
#include <algorithm>

#include "dsl/emit_definitions.hpp"
#include "dsl/emit_loop.hpp"
#include "dsl/matrix_schedule.hpp"

namespace sweep::dsl {
namespace {

class MatrixEmitter {
 public:
  explicit MatrixEmitter(const PassTask& task)
      : graph_(task.graph),
        pass_(task.pass),
        schedule_(schedule_matrix(task)),
        text_(task),
        loop_(graph_, runs_, text_.declarations, arguments_, [this](const Step& edge) { return edge_text(edge); }) {}

  PassKernel emit() && {
    PassKernel& kernel = text_.kernel;
    kernel.schedule = schedule_.kind;
    kernel.tile = {schedule_.threads, schedule_.rows * schedule_.columns};
    kernel.rows = schedule_.tile_rows();
    kernel.columns = is_tiled() ? schedule_.tile_columns() : schedule_.columns;
    kernel.lanes = schedule_.lanes;
    kernel.looks_left = schedule_.looks_left;
    kernel.shared_bytes = schedule_.shared_bytes;

    emit_definitions(lines_, text_.declarations, graph_, pass_, levels_);
    text_.begin(schedule_.resident_tiles);
    emit_tile();
    emit_loads();
    for (int level = 0; level < std::ssize(levels_); ++level) {
      if (!levels_[level].across) emit_level_down(level, kernel.carry_words);
      else if (schedule_.looks_left) emit_level_across(level, kernel.carry_words);
      kernel.carry_words += schedule_.lines_of(levels_[level]) * levels_[level].words();
    }
    emit_outputs();
    return std::move(text_).finish();
  }

 private:
  [[nodiscard]] bool is_tiled() const { return schedule_.kind == Schedule::matrix; }
  [[nodiscard]] bool is_across(int scan) const { return runs_across(graph_, pass_, pass_.steps[scan]); }
  [[nodiscard]] std::string room(int level) const {
    return fmt::format("shared_at<u32>({})", schedule_.level_offsets[level]);
  }

  std::string edge_text(const Step& edge) {
    if (edge.line == none || pass_.down == none) return loop_.edge_at(edge, "index");
    if (has_bit(graph_.lines[edge.line].divides, pass_.down)) return loop_.edge_at(edge, "tile.column + column");
    if (edge.line != pass_.down) return loop_.edge_at(edge, "index");
    if (is_tiled()) return loop_.edge_at(edge, "row.index");
    return edge.end == End::first ? "row.number == 0" : "row.number == tile.turns - 1";
  }

  void emit_tile() {
    if (schedule_.kind == Schedule::striped) {
      lines_.add("using Tile = Stripes<{}, {}>;", schedule_.threads, schedule_.rows);
      return lines_.add("const Tile tile(length);");
    }
    const Line& down = graph_.lines[pass_.down];
    const bool is_filled = down.stride_size.factor >= schedule_.tile_columns() ||
                           down.stride_size.at_most >= 8L * schedule_.tile_columns();
    if (!is_tiled()) {
      lines_.add(
          "using Tile = WholeColumns<{}, /*columns*/ {}, /*batch*/ {}, /*reverse*/ {}, /*lanes*/ {}, /*filled*/ {}>;",
          schedule_.threads, schedule_.columns, schedule_.batch, pass_.reverse, schedule_.lanes, is_filled);
      const std::string width = text_.declarations.number(down.stride, "width");
      return lines_.add("const Tile tile(length, {}, {});", width, text_.declarations.number(down.extent, "height"));
    }
    lines_.add("using Tile = MatrixTile<{}, /*parts*/ {}, /*lanes*/ {}, /*rows*/ {}, /*columns*/ {}, /*batch*/ {},",
               schedule_.threads, schedule_.parts, schedule_.lanes, schedule_.rows, schedule_.columns, schedule_.batch);
    lines_.add("                        /*reverse*/ {}, /*across*/ {}, /*filled*/ {}>;", pass_.reverse,
               schedule_.across, is_filled);
    lines_.blank();
    lines_.add("// Take a tile, and bring its inputs into shared memory.");
    const std::string width = arguments_.divisor(down.stride);
    for (const MatrixStream& input : schedule_.inputs)
      if (schedule_.tiles_ahead > 0 && input.is_staged() && input.addressing.is_packed())
        lines_.add("Tile::prefetch({}, length, {}, {});", arguments_.input(input.index), width, schedule_.tiles_ahead);
    const bool waits = std::ranges::any_of(levels_, [&](const Level& level) { return schedule_.lines_of(level) > 0; });
    lines_.add("const Tile tile({}, length, {});",
               waits ? fmt::format("take_ticket({}, shared_at<u64>({}))", text_.declarations.scratch(),
                                   schedule_.shared_bytes - vector_bytes)
                     : "block_ticket()",
               width);
    if (!pass_.checks.empty()) lines_.add("if (tile.is_beyond_end()) return;");
  }

  // Whether one step leads from each of a thread's rows to the next.
  [[nodiscard]] bool is_even(const MatrixStream& stream) const {
    if (stream.is_shifted) return false;
    return schedule_.kind == Schedule::columns ? has_bit(stream.addressing.even, pass_.down)
                                               : stream.addressing.rank == 1 && !schedule_.across;
  }

  static std::string staging(const MatrixStream& stream) {
    constexpr std::array names{"", "items", "vectors", "downwards"};  // by Route
    return fmt::format("<Copy::{}, /*pitch*/ {}, /*piece*/ {}>", names[static_cast<std::size_t>(stream.route)],
                       stream.pitch, stream.piece);
  }

  void emit_loads() {
    for (const MatrixStream& input : schedule_.inputs) {
      const std::string source = arguments_.input(input.index);
      if (input.is_staged())
        lines_.add("const auto stream{} = load_staged{}(tile, {}, {});", input.index, staging(input), source,
                   input.offset);
      else
        lines_.add("const auto stream{} = read_direct</*even*/ {}, /*repeated*/ {}>(tile, {});", input.index,
                   is_even(input), input.addressing.access == Access::repeated && !input.is_shifted, source);
    }
    loop_.emit_uniforms(lines_);
    if (is_tiled()) {
      lines_.add("wait_for_loads();");
      lines_.add("__syncthreads();");
    }
    for (const int scan : loop_.scans_of_run(loop_.last_run()))
      if (!is_across(scan))
        lines_.add("auto starts{0} = Several<{1}, Tile::columns>::all({2}), states{0} = starts{0};", scan,
                   loop_.state_type(scan), loop_.first_state(scan));
  }

  // The loop over a thread's items in one row. Unless it is the walk's own, it leaves the states down as they are.
  void emit_row(int run, bool is_own) {
    const StepSet needed = runs_.steps_of(run);
    const std::vector<int> scans = loop_.scans_of_run(run);
    for (const int scan : scans)
      if (is_across(scan)) lines_.add("state{0} = start{0};", scan);
    lines_.add("tile.each(row, [&](u32 column, i64 index) {{");
    for (const MatrixStream& input : schedule_.inputs)
      if (needed[input.index])
        lines_.add("const auto& {} = inputs{}[column];", arguments_.name_of(input.index), input.index);
    for (const int scan : scans)
      if (!is_across(scan)) lines_.add("auto{0} state{1} = states{1}[column];", is_own ? "&" : "", scan);
    if (run == loop_.last_run())
      for (const MatrixStream& output : schedule_.outputs)
        lines_.add("auto& output{0} = outputs{0}[column];", output.index);
    else if (!levels_[run].across) lines_.add("auto& total{0} = totals{0}[column];", run);
    loop_.emit_item(lines_, run);
    lines_.add("}});");
  }

  // The levels across that a run rests on, and then the run itself.
  [[nodiscard]] std::vector<int> runs_in_row(int run) const {
    std::vector<int> runs{run};
    for (int level = run - 1; level >= 0; --level) {
      const auto is_used_by = [&](int later) {
        const StepSet needed = runs_.steps_of(later);
        return std::ranges::any_of(levels_[level].carries, [&](const Carry& carry) { return needed[carry.index]; });
      };
      if (levels_[level].across && std::ranges::any_of(runs, is_used_by)) runs.insert(runs.begin(), level);
    }
    return runs;
  }

  void emit_start_across(int level) {
    lines_.add("Carry{0} total{0} = neutral{0};", level);
    emit_row(level, false);
    lines_.add("Carry{0} before{0} = tile.before_in_row(total{0}, neutral{0}, Join{0}{{arguments}});", level);
    if (schedule_.looks_left)
      lines_.add("before{0} = Join{0}{{arguments}}(tile.left_of(row, neutral{0}, {1}), before{0});", level,
                 room(level));
    for (const Carry& carry : levels_[level].carries)
      lines_.add("{0} start{1} = {2}, state{1};", loop_.state_type(carry.index), carry.index,
                 loop_.resumed(carry, fmt::format("before{}", level)));
  }

  void emit_walk(int run) {
    const std::vector<int> runs = runs_in_row(run);
    StepSet needed(pass_.steps.size());
    for (const int each : runs)
      std::transform(needed.begin(), needed.end(), runs_.steps_of(each).begin(), needed.begin(), std::logical_or{});
    std::string parameters = "const Row& row";
    std::string streams;
    for (const MatrixStream& input : schedule_.inputs) {
      if (!needed[input.index]) continue;
      parameters += fmt::format(", auto& inputs{}", input.index);
      streams += fmt::format(", stream{}", input.index);
    }
    for (const MatrixStream& output : schedule_.outputs) {
      if (run != loop_.last_run()) break;
      parameters += fmt::format(", auto& outputs{}", output.index);
      streams += fmt::format(", writer{}", output.index);
    }

    for (int step = 0; step < std::ssize(pass_.steps); ++step)
      if (needed[step] && pass_.steps[step].kind == Step::Kind::scan && !is_across(step))
        lines_.add("states{0} = starts{0};", step);
    lines_.add("tile.walk([&]({}) {{", parameters);
    for (const int level : std::span(runs).first(runs.size() - 1)) emit_start_across(level);
    const bool totals_row = run < loop_.last_run() && levels_[run].across;
    if (totals_row) lines_.add("Carry{0} total{0} = neutral{0};", run);
    emit_row(run, true);
    if (totals_row) lines_.add("tile.total_row(row, total{0}, Join{0}{{arguments}}, {1});", run, room(run));
    lines_.add("}}{});", streams);
  }

  std::string rest_of_look_back(int level, int words_before) {
    return fmt::format("neutral{0}, Join{0}{{arguments}}, slots_of({1}, {2}), {3}", level, text_.declarations.scratch(),
                       words_before, room(level));
  }

  void emit_level_down(int level, int words_before) {
    lines_.blank();
    lines_.add("// Sum up this thread's part of each column, and learn the sum of all above it.");
    lines_.add("auto totals{0} = Several<Carry{0}, Tile::columns>::all(neutral{0});", level);
    emit_walk(level);
    lines_.add("auto above{0} = tile.above(totals{0}, {1});", level, rest_of_look_back(level, words_before));
    for (const Carry& carry : levels_[level].carries)
      lines_.add("tile.each_column([&](u32 column) {{ starts{}[column] = {}; }});", carry.index,
                 loop_.resumed(carry, fmt::format("above{}[column]", level)));
  }

  void emit_level_across(int level, int words_before) {
    lines_.blank();
    lines_.add("// Sum up the tile's part of each row, and learn the sum of all to its left.");
    emit_walk(level);
    lines_.add("tile.look_left({});", rest_of_look_back(level, words_before));
  }

  void emit_outputs() {
    lines_.blank();
    lines_.add("// Run the loop from this thread's true states, and write its results.");
    for (const MatrixStream& output : schedule_.outputs) {
      const std::string target = arguments_.output(output.index);
      if (output.is_staged())
        lines_.add("const auto writer{} = write_staged{}(tile, {}, {});", output.index, staging(output), target,
                   output.offset);
      else
        lines_.add("const auto writer{} = write_direct</*even*/ {}>(tile, {});", output.index, is_even(output), target);
    }
    emit_walk(loop_.last_run());
    if (std::ranges::any_of(schedule_.outputs, &MatrixStream::is_staged)) lines_.add("__syncthreads();");
    for (const MatrixStream& output : schedule_.outputs)
      if (output.is_staged()) lines_.add("writer{}.copy();", output.index);
    loop_.emit_raise_found(lines_);
  }

  const Graph& graph_;
  const Pass& pass_;
  MatrixSchedule schedule_;
  const std::vector<Level>& levels_ = schedule_.levels;
  Runs runs_{pass_, levels_};
  KernelText text_;
  PassArguments& arguments_ = text_.arguments;
  Lines& lines_ = text_.lines;
  LoopEmitter loop_;
};

}  // namespace

PassKernel emit_matrix(const PassTask& task) { return MatrixEmitter(task).emit(); }

}  // namespace sweep::dsl
