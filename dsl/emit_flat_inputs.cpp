// The part of a flat kernel that comes before its carries.
#include <algorithm>

#include "dsl/flat_kernel.hpp"
#include "dsl/tuning.hpp"

namespace sweep::dsl {
namespace {

using Flag = Runs::Flag;

void emit_tile(FlatKernel& kernel) {
  const auto& schedule = kernel.schedule;
  const Pass& pass = kernel.pass;
  Lines& lines = kernel.lines;
  lines.add(
      "using Tile = FlatTile<{}, {}, /*group*/ {}, /*batch*/ {}, /*reverse*/ {}, /*warp bytes*/ {}, /*whole rows*/ "
      "{}>;",
      schedule.tile.threads, schedule.tile.items, schedule.group, schedule.batch, pass.reverse, schedule.warp_bytes,
      schedule.row != none);
  lines.blank();
  lines.add("// Take a tile, and bring its inputs into shared memory.");
  const std::string range =
      pass.chunked ? fmt::format("{0}.items_of(length), {0}.first", kernel.arguments.chunk()) : "length";
  if (schedule.tiles_ahead > 0)
    for (const FlatStream& input : kernel.streams.first_inputs())
      lines.add("Tile::prefetch({}, {}, {});", kernel.arguments.input(input.index), schedule.tiles_ahead, range);
  if (pass.only_last) lines.add("const Tile tile(last_ticket(Tile::tiles_for(length)), length);");
  else if (schedule.row != none)
    lines.add("const Tile tile(block_ticket(), length, 0, span_of_rows(Tile::size, {}.value, {}));",
              kernel.arguments.divisor(kernel.graph.lines[schedule.row].period), schedule.rows_together);
  else if (kernel.levels.empty()) lines.add("const Tile tile(block_ticket(), {});", range);
  else
    lines.add("const Tile tile(take_ticket({}, shared_at<u64>({})), {});", kernel.text.declarations.scratch(),
              schedule.shared_bytes - vector_bytes, range);
}

void emit_marks(FlatKernel& kernel, const StagePlace& place) {
  PassArguments& arguments = kernel.arguments;
  Lines& lines = kernel.lines;
  const Step& step = kernel.pass.steps[place.index];
  const bool last = step.end == End::last;
  if (!is_marked(kernel.graph, step)) return lines.add("const Marks<Tile> stage{}({});", place.index, place.offset);
  if (step.kind == Step::Kind::edge) {
    const Line& row = kernel.graph.lines[step.line];
    return lines.add("{}<Tile> stage{}{{mark_rows</*last*/ {}>(tile, {}, {})}};",
                     row.extent_size.at_most >= tuning().quiet_row_items ? "RareMarks" : "Marks", place.index, last,
                     arguments.divisor(row.period), place.offset);
  }
  const std::string entries = arguments.input(place.index);
  lines.add("const auto offsets{} = offsets_in({}, {});", place.index, entries, arguments.quantity(step.count));
  lines.add("auto stage{0} = mark_segments</*last*/ {1}>(tile, offsets{0}, {2});", place.index, last, place.offset);
  const auto is_checked = [&](const StagePlace& other) {
    const Step& earlier = kernel.pass.steps[other.index];
    return other.index < place.index && earlier.kind == step.kind && earlier.buffer == step.buffer;
  };
  if (std::ranges::none_of(kernel.schedule.marks, is_checked))
    lines.add("{}offsets{}.check({}, length);",
              kernel.pass.chunked ? fmt::format("if ({}.first == 0) ", arguments.chunk()) : "", place.index,
              arguments.error_word());
}

void start_loads(FlatKernel& kernel) {
  PassArguments& arguments = kernel.arguments;
  const Pass& pass = kernel.pass;
  Lines& lines = kernel.lines;
  const bool has_offsets = pass.has(Step::Kind::marks);
  const auto emit_early_return = [&] {
    lines.add("if (tile.is_beyond_end(){}) return;",
              pass.chunked ? fmt::format(" || {}.is_beyond(length)", arguments.chunk()) : "");
  };
  if (!has_offsets && (pass.length.on_device || !pass.checks.empty() || pass.chunked)) emit_early_return();
  for (const StagePlace& input : kernel.schedule.inputs) {
    if (kernel.runs.condensed[input.index])
      lines.add("auto stage{} = stage_at<{}>(tile, {});", input.index,
                kernel.text.declarations.type(pass.steps[input.index].element), input.offset);
    else lines.add("auto stage{} = load(tile, {}, {});", input.index, arguments.input(input.index), input.offset);
  }
  for (const int step : kernel.streams.besides)
    lines.add("auto stage{} = beside</*after*/ {}>(tile, stage{}, {});", step, pass.steps[step].end == End::last,
              pass.steps[step].beside, arguments.input(step));
  for (const int step : kernel.streams.held) lines.add("auto stage{} = hold(tile, {});", step, arguments.input(step));
  for (const StagePlace& marks : kernel.schedule.marks) emit_marks(kernel, marks);
  if (has_offsets) emit_early_return();
}

void emit_first_skim(FlatKernel& kernel) {
  const std::vector<int> condensed = steps_in(kernel.runs.condensed);
  const std::vector<int> flags = kernel.runs.flags_that_are(Flag::skimmed);
  Lines& lines = kernel.lines;
  lines.blank();
  lines.add("// Condense inputs as they arrive.");
  StreamCall skim = kernel.skim_of(kernel.streams.skimmed);
  for (const std::vector<int>& steps : {condensed, flags})
    for (const int step : steps)
      skim.add(fmt::format("auto&& result{}", step), fmt::format("skimmed</*writes*/ true>(tile, stage{})", step));
  kernel.emit_skim(skim, kernel.schedule.first_skim, [&] {
    kernel.loop.emit_anywhere(lines, kernel.runs.first_skim_steps());
    for (const int step : condensed) lines.add("result{} = {};", step, kernel.arguments.name_of(step));
    for (const int step : flags) lines.add("result{}.set({});", step, kernel.arguments.name_of(step));
  });
}

void emit_tests(FlatKernel& kernel) {
  const std::vector<int> flags = kernel.runs.flags_that_are(Flag::tested);
  if (flags.empty()) return;
  Lines& lines = kernel.lines;
  lines.blank();
  lines.add("// Test each item once, and keep the answers as flags.");
  StreamCall walk = kernel.walk_of(kernel.runs.tested_steps(), false);
  for (const int step : flags) {
    lines.add("FlagWriter<Tile> tested{};", step);
    walk.add(fmt::format("auto&& result{}", step), fmt::format("tested{}", step));
  }
  walk.emit(lines, "tile.walk(", [&] {
    kernel.loop.emit_steps(lines, kernel.runs.tested_steps());
    for (const int step : flags) lines.add("result{}.set({});", step, kernel.arguments.name_of(step));
  });
}

}  // namespace

void emit_flat_inputs(FlatKernel& kernel) {
  emit_tile(kernel);
  start_loads(kernel);
  kernel.loop.emit_uniforms(kernel.lines);
  if (!kernel.streams.skimmed.empty()) emit_first_skim(kernel);
  kernel.lines.add("wait_for_loads();");
  for (const int step : kernel.streams.besides) kernel.lines.add("stage{}.settle();", step);
  emit_tests(kernel);
  kernel.flags.emit_first();
}

}  // namespace sweep::dsl
