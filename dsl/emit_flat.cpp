// The kernel of a pass in which each thread owns consecutive items.
#include <algorithm>

#include "dsl/emit_definitions.hpp"
#include "dsl/emit_flags.hpp"
#include "dsl/emit_loop.hpp"
#include "dsl/emit_pass.hpp"
#include "dsl/flat_schedule.hpp"

namespace sweep::dsl {
namespace {

class FlatEmitter {
 public:
  explicit FlatEmitter(const PassTask& task)
      : graph_(task.graph),
        pass_(task.pass),
        levels_(find_levels(graph_, pass_)),
        streams_(find_streams(graph_, pass_, levels_, task.tiles.back().items)),
        schedule_(schedule_flat(graph_, streams_, task.tiles, task.gpu)),
        text_(task),
        loop_(graph_, runs_, text_.declarations, arguments_,
              [this](const Step& edge) { return is_marked(graph_, edge) ? "" : loop_.edge_at(edge, "index"); }) {}

  PassKernel emit() && {
    PassKernel& kernel = text_.kernel;
    kernel.schedule = has_whole_rows() ? Schedule::whole_rows : Schedule::flat;
    kernel.line = schedule_.row;
    kernel.rows = schedule_.rows_together;
    kernel.tile = schedule_.tile;
    kernel.shared_bytes = schedule_.shared_bytes;

    emit_definitions(lines_, text_.declarations, graph_, pass_, levels_);
    text_.begin(schedule_.resident_tiles);
    emit_tile();
    emit_loads();
    if (runs_.has_flags()) emit_tests();
    for (int level = 0; level < std::ssize(levels_); ++level) {
      emit_level(level, kernel.carry_words);
      if (!has_whole_rows()) kernel.carry_words += levels_[level].words();
    }
    emit_outputs();
    return std::move(text_).finish();
  }

 private:
  [[nodiscard]] bool has_whole_rows() const { return schedule_.row != none; }

  void emit_tile() {
    lines_.add(
        "using Tile = FlatTile<{}, {}, /*group*/ {}, /*batch*/ {}, /*reverse*/ {}, /*warp bytes*/ {}, /*whole rows*/ "
        "{}>;",
        schedule_.tile.threads, schedule_.tile.items, schedule_.group, schedule_.batch, pass_.reverse,
        schedule_.warp_bytes, has_whole_rows());
    lines_.blank();
    lines_.add("// Take a tile, and bring its inputs into shared memory.");
    const std::string range =
        pass_.chunked ? fmt::format("{0}.items_of(length), {0}.first", arguments_.chunk()) : "length";
    if (schedule_.tiles_ahead > 0)
      for (const StagePlace& input : schedule_.inputs)
        lines_.add("Tile::prefetch({}, {}, {});", arguments_.input(input.index), schedule_.tiles_ahead, range);
    if (pass_.only_last) lines_.add("const Tile tile(last_ticket(Tile::tiles_for(length)), length);");
    else if (has_whole_rows())
      lines_.add("const Tile tile(block_ticket(), length, 0, span_of_rows(Tile::size, {}.value, {}));",
                 arguments_.divisor(graph_.lines[schedule_.row].period), schedule_.rows_together);
    else if (levels_.empty()) lines_.add("const Tile tile(block_ticket(), {});", range);
    else
      lines_.add("const Tile tile(take_ticket({}, shared_at<u64>({})), {});", text_.declarations.scratch(),
                 schedule_.shared_bytes - vector_bytes, range);
  }

  void emit_loads() {
    const bool has_offsets = pass_.has(Step::Kind::marks);
    const auto emit_early_return = [&] {
      lines_.add("if (tile.is_beyond_end(){}) return;",
                 pass_.chunked ? fmt::format(" || {}.is_beyond(length)", arguments_.chunk()) : "");
    };
    if (!has_offsets && (pass_.length.on_device || !pass_.checks.empty() || pass_.chunked)) emit_early_return();
    start_loads(false);
    for (const int step : streams_.held) lines_.add("auto stage{} = hold(tile, {});", step, arguments_.input(step));
    for (const StagePlace& marks : schedule_.marks) emit_marks(marks);
    if (has_offsets) emit_early_return();
    loop_.emit_uniforms(lines_);
    end_loads(false);
  }

  [[nodiscard]] bool is_late(int load) const { return std::ranges::count(streams_.late, load, &FlatStream::index) > 0; }

  void start_loads(bool late) {
    for (const StagePlace& input : schedule_.inputs)
      if (is_late(input.index) == late)
        lines_.add("auto stage{} = load(tile, {}, {});", input.index, arguments_.input(input.index), input.offset);
    for (const int step : streams_.besides)
      if (is_late(pass_.steps[step].beside) == late)
        lines_.add("auto stage{} = beside</*after*/ {}>(tile, stage{}, {});", step, pass_.steps[step].end == End::last,
                   pass_.steps[step].beside, arguments_.input(step));
  }

  void end_loads(bool late) {
    lines_.add("wait_for_loads();");
    for (const int step : streams_.besides)
      if (is_late(pass_.steps[step].beside) == late) lines_.add("stage{}.settle();", step);
  }

  void emit_tests() {
    lines_.blank();
    lines_.add("// Test each item once, and keep the answers as flags.");
    Walk walk = walk_of(runs_.tested_steps(), false);
    for (int step = 0; step < std::ssize(pass_.steps); ++step) {
      if (runs_.flags[step] != Runs::Flag::tested) continue;
      lines_.add("FlagWriter<Tile> tested{};", step);
      walk.add(fmt::format("auto&& flag{}", step), fmt::format("tested{}", step));
    }
    emit_walk(walk, [&] { loop_.emit_tests(lines_); });
    lines_.add("__syncwarp();");
    start_loads(true);
    flags_.emit_first();
    if (!streams_.late.empty()) end_loads(true);
  }

  void emit_marks(const StagePlace& place) {
    const Step& step = pass_.steps[place.index];
    const bool last = step.end == End::last;
    if (step.kind == Step::Kind::edge)
      return lines_.add("auto stage{} = mark_rows</*last*/ {}>(tile, {}, {});", place.index, last,
                        arguments_.divisor(graph_.lines[step.line].period), place.offset);
    const std::string entries = arguments_.input(place.index);
    lines_.add("const auto offsets{} = offsets_in({}, {});", place.index, entries, arguments_.quantity(step.count));
    lines_.add("auto stage{0} = mark_segments</*last*/ {1}>(tile, offsets{0}, {2});", place.index, last, place.offset);
    const auto is_checked = [&](const StagePlace& other) {
      return other.index < place.index && pass_.steps[other.index].buffer == step.buffer;
    };
    if (std::ranges::none_of(schedule_.marks, is_checked))
      lines_.add("{}offsets{}.check({}, length);",
                 pass_.chunked ? fmt::format("if ({}.first == 0) ", arguments_.chunk()) : "", place.index,
                 arguments_.error_word());
  }

  struct Walk {
    std::string parameters = "i64 index";
    std::string streams;

    void add(const std::string& parameter, const std::string& stream) {
      parameters += ", " + parameter;
      streams += ", " + stream;
    }
  };

  [[nodiscard]] Walk walk_of(const StepSet& needed, bool takes_flags) const {
    Walk walk;
    for (int index = 0; index < std::ssize(pass_.steps); ++index) {
      const Step& step = pass_.steps[index];
      const bool is_flag = takes_flags && runs_.is_flag(index);
      const bool is_staged = (step.kind == Step::Kind::load && step.domain != uniform) || is_marked(graph_, step);
      if (needed[index] && (is_flag || is_staged))
        walk.add("const auto& " + arguments_.name_of(index), fmt::format("{}{}", is_flag ? "flags" : "stage", index));
    }
    return walk;
  }

  void emit_walk(const Walk& walk, const std::function<void()>& emit_item) {
    lines_.add("tile.walk([&]({}) {{", walk.parameters);
    emit_item();
    lines_.add("}}{});", walk.streams);
  }

  void emit_run(int run, const std::vector<StagePlace>& outputs) {
    Walk walk = walk_of(runs_.steps_of(run), true);
    for (const StagePlace& output : outputs)
      walk.add(fmt::format("auto&& output{}", output.index), fmt::format("writer{}", output.index));
    for (const int scan : loop_.scans_of_run(run)) lines_.add("state{0} = start{0};", scan);
    emit_walk(walk, [&] { loop_.emit_item(lines_, run); });
  }

  // If the pass writes only where lines end: whether one of them ends in this tile. Otherwise empty.
  std::string holds_an_end() {
    if (loop_.may_raise() || has_whole_rows()) return "";
    std::string any = "tile.is_last()";
    for (const Store& store : pass_.stores) {
      if (store.kind != Store::Kind::ends && store.kind != Store::Kind::count) return "";
      if (store.edge == none) continue;
      const Step& edge = pass_.steps[store.edge];
      if ((edge.end == End::first) != pass_.reverse) return "";
      if (edge.line != none)
        any += fmt::format(" || tile.ends_a_row({})", arguments_.divisor(graph_.lines[edge.line].period));
    }
    return any;
  }

  void emit_level(int level, int words_before) {
    lines_.blank();
    lines_.add("// Sum up this thread's items, and learn the sum of all before them.");
    lines_.add("Carry{0} total{0} = neutral{0};", level);
    flags_.emit_totals(level);
    if (!runs_.needs_no_run(level)) emit_run(level, {});
    const std::string room = fmt::format("shared_at<u32>({})", schedule_.level_offsets[level]);
    if (has_whole_rows()) {
      lines_.add("Carry{0} before{0} =", level);
      lines_.add(
          "    exclusive_block_scan<Tile::threads>(total{0}, neutral{0}, Join{0}{{arguments}}, "
          "Cells<Carry{0}>{{{1}}}).before;",
          level, room);
    } else {
      const std::string rest = fmt::format("Join{}{{arguments}}, tile.ticket, tree_of({}, {}), {}", level,
                                           text_.declarations.scratch(), words_before, room);
      if (const std::string ends = level + 1 == loop_.last_run() ? holds_an_end() : ""; !ends.empty()) {
        lines_.add("if (!({} || closes_node(tile.ticket)))", ends);
        lines_.add("  return publish_total<Tile::threads>(total{}, {});", level, rest);
      }
      lines_.add("Carry{0} before{0} =", level);
      lines_.add("    exclusive_prefix<Tile::threads>(total{0}, neutral{0}, {1});", level, rest);
    }
    if (pass_.chunked) emit_chunk_carries(level, words_before);
    for (const Carry& carry : levels_[level].carries)
      if (carry.kind == Carry::Kind::scan)
        lines_.add("{0} start{1} = {2}, state{1};", loop_.state_type(carry.index), carry.index,
                   loop_.resumed(carry, fmt::format("before{}", level)));
    flags_.emit_after(level);
  }

  void emit_chunk_carries(int level, int words_before) {
    const std::string chunk = arguments_.chunk();
    lines_.add(
        "const Carry{0} earlier{0} = {1}.holds_end({2}, length) ? neutral{0} : Cells<Carry{0}>{{{1}.earlier + "
        "{3}}}.get(0);",
        level, chunk, pass_.reverse, words_before);
    lines_.add("before{0} = Join{0}{{arguments}}(earlier{0}, before{0});", level);
    lines_.add(
        "if (tile.is_last_thread()) Cells<Carry{0}>{{{1}.so_far + {2}}}.set(0, Join{0}{{arguments}}(before{0}, "
        "total{0}));",
        level, chunk, words_before);
  }

  std::string kept_target(int store) {
    std::string target = arguments_.output(store);
    if (!pass_.chunked) return target;
    return fmt::format("windowed({}, {}, {}, {}, tile.is_last_thread())", target, arguments_.chunk(), store,
                       loop_.kept_by_chunk(pass_.stores[store].domain));
  }

  std::string capacity_of(int store) {
    return text_.declarations.number(text_.task.plan.buffers[pass_.stores[store].buffer].capacity, "capacity");
  }

  void emit_picker(int domain, const std::string& flags, const std::vector<int>& stores) {
    lines_.add("const Picker<Tile, /*listed*/ {}> picker({}, {}, {});", schedule_.listed, flags, loop_.places(domain),
               schedule_.list);
    for (const int store : stores)
      lines_.add("const auto output{} = picker.into({}, {});", store, kept_target(store), capacity_of(store));
  }

  void emit_picks(int domain) {
    std::vector<int> stores;
    StepSet needed(pass_.steps.size());
    for (const FlatStream& output : streams_.picked) {
      if (pass_.stores[output.index].domain != domain) continue;
      stores.push_back(output.index);
      runs_.add_picked_steps(pass_.stores[output.index], needed);
    }
    if (stores.empty()) return;
    lines_.blank();
    lines_.add("// Work out the results of the kept items alone.");
    lines_.add("{{");
    emit_picker(domain, fmt::format("flags{}", pass_.domains[domain].mask), stores);
    const std::vector<FlatStream> staged = streams_.remaining();
    for (int step = 0; step < std::ssize(pass_.steps); ++step)
      if (needed[step] && load_behind(pass_, step) == step)
        lines_.add("const auto from{} = picked_from(tile, {});", step,
                   std::ranges::count(staged, step, &FlatStream::index) > 0 ? fmt::format("stage{}", step)
                                                                            : arguments_.input(step));
    std::vector<int> computed;
    for (const int store : stores) {
      const int load = load_behind(pass_, pass_.stores[store].step);
      if (load != none) lines_.add("picker.copy(from{}, output{});", load, store);
      else computed.push_back(store);
    }
    if (!computed.empty()) {
      lines_.add("picker.for_each<{}>([&](u32 item, u32 place, bool kept{}) {{", schedule_.picked_at_once, domain);
      lines_.add("const i64 index = tile.warp_first + item;");
      loop_.emit_picked(lines_, domain, computed);
      lines_.add("}});");
    }
    lines_.add("__syncwarp();");
    lines_.add("}}");
  }

  void emit_last_run() {
    lines_.blank();
    lines_.add("// Run the loop from this thread's true state, and write its results.");
    for (const StagePlace& output : schedule_.outputs) {
      const Store& store = pass_.stores[output.index];
      if (store.domain == root_domain) {
        lines_.add("auto writer{} = write_all<{}>(tile, {}, {});", output.index, output.items,
                   arguments_.output(output.index), output.offset);
      } else if (output.in_place) {
        lines_.add("auto writer{} = write_sifted</*are there*/ {}, {}>(tile, {});", output.index, output.is_there,
                   text_.declarations.type(pass_.steps[store.step].element), output.offset);
      } else {
        const std::string target = kept_target(output.index);
        lines_.add("auto writer{} = write_kept<{}>(tile, {}, {}, {}, {});", output.index, output.items, target,
                   output.offset, loop_.places(store.domain), capacity_of(output.index));
      }
    }
    emit_run(loop_.last_run(), schedule_.outputs);
    for (const StagePlace& output : schedule_.outputs) {
      const int domain = pass_.stores[output.index].domain;
      if (domain == root_domain || !output.in_place) continue;
      lines_.add("{{");
      emit_picker(domain,
                  runs_.is_kept_by_flag(domain) ? fmt::format("flags{}", pass_.domains[domain].mask)
                                                : fmt::format("writer{}.kept.flags", output.index),
                  {output.index});
      lines_.add("picker.copy(picked_from(tile, writer{0}.staged), output{0});", output.index);
      lines_.add("}}");
    }
  }

  // The last run may overwrite the stages that the picks read.
  void emit_outputs() {
    for (int domain = 1; domain < std::ssize(pass_.domains); ++domain) emit_picks(domain);
    if (std::ranges::count(runs_.picked, false) > 0) emit_last_run();
    if (loop_.has_carries_out()) {
      lines_.add("if (tile.is_last_thread(){}) {{",
                 pass_.chunked ? fmt::format(" && {}.holds_end({}, length)", arguments_.chunk(), !pass_.reverse) : "");
      loop_.emit_carries_out(lines_);
      lines_.add("}}");
    }
    loop_.emit_raise_found(lines_);
  }

  const Graph& graph_;
  const Pass& pass_;
  std::vector<Level> levels_;
  FlatStreams streams_;
  const Runs& runs_ = streams_.runs;
  FlatSchedule schedule_;
  KernelText text_;
  PassArguments& arguments_ = text_.arguments;
  Lines& lines_ = text_.lines;
  LoopEmitter loop_;
  FlagEmitter flags_{graph_, runs_, arguments_, lines_};
};

}  // namespace

PassKernel emit_flat(const PassTask& task) { return FlatEmitter(task).emit(); }

}  // namespace sweep::dsl
