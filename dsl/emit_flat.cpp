// A flat kernel from first to last, and its carries.
#include "dsl/emit_definitions.hpp"
#include "dsl/flat_kernel.hpp"

namespace sweep::dsl {
namespace {

// If the pass writes only where lines end: whether one of them ends in this tile. Otherwise empty.
std::string holds_an_end(FlatKernel& kernel) {
  if (kernel.loop.may_raise()) return "";
  std::string any = "tile.is_last()";
  for (const Store& store : kernel.pass.stores) {
    if (store.kind != Store::Kind::ends && store.kind != Store::Kind::count) return "";
    if (store.edge == none) continue;
    const Step& edge = kernel.pass.steps[store.edge];
    if ((edge.end == End::first) != kernel.pass.reverse) return "";
    if (edge.line != none)
      any += fmt::format(" || tile.ends_a_row({})", kernel.arguments.divisor(kernel.graph.lines[edge.line].period));
  }
  return any;
}

void emit_look_back(FlatKernel& kernel, int level, const std::string& room) {
  Lines& lines = kernel.lines;
  int& words_before = kernel.text.kernel.carry_words;
  const std::string rest = fmt::format("Join{}{{arguments}}, tile.ticket, tree_of({}, {}), {}", level,
                                       kernel.text.declarations.scratch(), words_before, room);
  if (const std::string ends = level + 1 == kernel.runs.last() ? holds_an_end(kernel) : ""; !ends.empty()) {
    lines.add("if (!({} || closes(tile.ticket, 1)))", ends);
    lines.add("  return publish_total<Tile::threads>(total{}, {});", level, rest);
  }
  lines.add("Carry{0} before{0} =", level);
  lines.add("    exclusive_prefix<Tile::threads>(total{0}, neutral{0}, {1});", level, rest);
  if (kernel.pass.chunked) {
    const std::string chunk = kernel.arguments.chunk();
    lines.add(
        "const Carry{0} earlier{0} = {1}.holds_end({2}, length) ? neutral{0} : Cells<Carry{0}>{{{1}.earlier + "
        "{3}}}.get(0);",
        level, chunk, kernel.pass.reverse, words_before);
    lines.add("before{0} = Join{0}{{arguments}}(earlier{0}, before{0});", level);
    lines.add(
        "if (tile.is_last_thread()) Cells<Carry{0}>{{{1}.so_far + {2}}}.set(0, Join{0}{{arguments}}(before{0}, "
        "total{0}));",
        level, chunk, words_before);
  }
  words_before += slot_words(kernel.levels[level].words());
}

void emit_prefix(FlatKernel& kernel, int level) {
  Lines& lines = kernel.lines;
  lines.blank();
  lines.add("// Sum up this thread's items, and learn the sum of all before them.");
  lines.add("Carry{0} total{0} = neutral{0};", level);
  kernel.flags.emit_totals(level);
  if (!kernel.runs.needs_no_run(level)) kernel.emit_run(level, kernel.walk_of(kernel.runs.steps_of(level), true));
  const std::string room = fmt::format("shared_at<u32>({})", kernel.schedule.level_offsets[level]);
  if (kernel.schedule.row == none) return emit_look_back(kernel, level, room);
  lines.add("Carry{0} before{0} =", level);
  lines.add(
      "    exclusive_block_scan<Tile::threads>(total{0}, neutral{0}, Join{0}{{arguments}}, "
      "Cells<Carry{0}>{{{1}}}).before;",
      level, room);
}

void emit_level(FlatKernel& kernel, int level) {
  LoopEmitter& loop = kernel.loop;
  if (!kernel.schedule.thread_has_rows) emit_prefix(kernel, level);
  for (const Carry& carry : kernel.levels[level].carries)
    if (carry.kind == Carry::Kind::scan)
      kernel.lines.add("{0} start{1} = {2}, state{1};", loop.state_type(carry.index), carry.index,
                       kernel.schedule.thread_has_rows ? loop.first_state(carry.index)
                                                       : loop.resumed(carry, fmt::format("before{}", level)));
  kernel.flags.emit_after(level);
}

}  // namespace

PassKernel emit_flat(const PassTask& task) {
  FlatKernel flat(task);
  PassKernel& kernel = flat.text.kernel;
  kernel.schedule = flat.schedule.row != none ? Schedule::whole_rows : Schedule::flat;
  kernel.line = flat.schedule.row;
  kernel.rows = flat.schedule.rows_together;
  kernel.tile = flat.schedule.tile;
  kernel.shared_bytes = flat.schedule.shared_bytes;

  emit_definitions(flat.lines, flat.text.declarations, flat.graph, flat.pass, flat.levels);

  flat.text.begin(flat.schedule.resident_tiles);
  emit_flat_inputs(flat);
  for (int level = 0; level < flat.runs.last(); ++level) emit_level(flat, level);
  emit_flat_outputs(flat);
  return std::move(flat.text).finish();
}

}  // namespace sweep::dsl
