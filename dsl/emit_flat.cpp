#include "dsl/emit_flat.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "dsl/emit_loop.hpp"
#include "dsl/flat_schedule.hpp"

namespace sweep::dsl {
namespace {

class FlatEmitter {
 public:
  FlatEmitter(const Graph& graph, const Plan& plan, int pass, std::span<const TileShape> tiles, const DeviceLimits& gpu)
      : plan_(plan),
        number_(pass + 1),
        pass_(plan.passes[pass]),
        levels_(find_levels(graph, pass_)),
        schedule_(schedule_flat(graph, pass_, levels_, tiles, gpu)),
        loop_(graph, plan, pass_, levels_, declarations_) {}

  PassKernel emit() && {
    PassKernel kernel;
    kernel.module.entry = kernel_name();
    kernel.tile = schedule_.tile;
    kernel.shared_bytes = schedule_.shared_bytes;

    loop_.emit_definitions(lines_);
    lines_.add("extern \"C\" __global__ void __launch_bounds__({}, {}) {}(const Arguments arguments) {{",
               schedule_.tile.threads, schedule_.resident_tiles, kernel.module.entry);
    emit_length();
    emit_loads();
    for (int level = 0; level < std::ssize(levels_); ++level) {
      emit_level(level, kernel.carry_words);
      kernel.carry_words += levels_[level].words();
    }
    emit_outputs();
    lines_.add("}}");

    declarations_.finish(kernel.module, fmt::format("pass{}", number_),
                         fmt::format("{} dynamic shared bytes", kernel.shared_bytes), lines_.text());
    return kernel;
  }

 private:
  // As a profiler shows it: sweep_filter_scan_pass1.
  [[nodiscard]] std::string kernel_name() const {
    constexpr std::size_t longest = 48;
    std::string stages;
    for (const Step& step : pass_.steps) {
      if (step.kind == Step::Kind::scan && stages.size() < longest) stages += "_scan";
      if (step.kind == Step::Kind::filter && stages.size() < longest) stages += "_filter";
    }
    return fmt::format("sweep{}_pass{}", stages.empty() ? "_map" : stages, number_);
  }

  std::string global(const std::string& address, int buffer, Access access) {
    if (access < Access::strided)
      return fmt::format("{}({})", access == Access::aligned ? "aligned" : "contiguous", address);
    const std::string name = address.substr(address.find('.') + 1) + "_stride";
    if (access == Access::scattered)
      return fmt::format(
          "scattered({}, {})", address,
          declarations_.argument("Axes", name + "s", {KernelArgument::Kind::axes, buffer, none, sizeof(Axes)}));
    return fmt::format("strided({}, {})", address,
                       declarations_.argument("i64", name, {KernelArgument::Kind::stride, buffer}));
  }

  std::string input_global(int step) {
    return global(loop_.load_address(step), pass_.steps[step].buffer, pass_.steps[step].access);
  }

  void emit_length() {
    lines_.add("using Tile = FlatTile<{}, {}, /*group*/ {}, /*batch*/ {}, /*reverse*/ {}, /*warp bytes*/ {}>;",
               schedule_.tile.threads, schedule_.tile.items, schedule_.group, schedule_.batch, pass_.reverse,
               schedule_.warp_bytes);
    if (pass_.needs_no_fault) lines_.add("if ({}->fault != 0) return;", loop_.status());
    lines_.add("{}i64 length = {};", pass_.checks.empty() ? "const " : "", loop_.quantity(pass_.length));
    loop_.emit_checks(lines_, pass_.checks, "length = 0;");
  }

  void emit_loads() {
    lines_.blank();
    lines_.add("// Take a tile, and bring its inputs into shared memory.");
    if (!pass_.only_last && schedule_.tiles_ahead > 0)
      for (const StagePlace& input : schedule_.inputs)
        lines_.add("Tile::prefetch({}, length, {});", input_global(input.index), schedule_.tiles_ahead);
    if (pass_.only_last) lines_.add("const Tile tile(last_ticket(Tile::tiles_for(length)), length);");
    else if (levels_.empty()) lines_.add("const Tile tile(block_ticket(), length);");
    else
      lines_.add("const Tile tile(take_ticket({}, shared_at<u64>({})), length);", declarations_.scratch(),
                 schedule_.shared_bytes - vector_bytes);
    if (pass_.length.on_device || !pass_.checks.empty()) lines_.add("if (tile.is_beyond_end()) return;");
    for (const StagePlace& input : schedule_.inputs)
      lines_.add("auto stage{} = load(tile, {}, {});", input.index, input_global(input.index), input.offset);
    loop_.emit_uniforms(lines_);
    if (loop_.may_raise()) lines_.add("bool faulty = false, ignored = false;");
    lines_.add("wait_for_loads();");
  }

  void emit_walk(int run, const std::vector<StagePlace>& outputs) {
    const std::vector<bool> needed = loop_.steps_of_run(run);
    std::string parameters = "i64 index";
    std::string streams;
    for (const StagePlace& input : schedule_.inputs) {
      if (!needed[input.index]) continue;
      parameters += ", const auto& " + loop_.name_of(input.index);
      streams += fmt::format(", stage{}", input.index);
    }
    for (const StagePlace& output : outputs) {
      parameters += fmt::format(", auto& output{}", output.index);
      streams += fmt::format(", writer{}", output.index);
    }
    loop_.emit_run_start(lines_, run);
    lines_.add("tile.walk([&]({}) {{", parameters);
    loop_.emit_run_item(lines_, run);
    lines_.add("}}{});", streams);
  }

  void emit_level(int level, int words_before) {
    lines_.blank();
    lines_.add("// Sum up this thread's items, and learn the sum of all before them.");
    emit_walk(level, {});
    lines_.add("const Carry{0} before{0} = exclusive_prefix<Tile::threads>(", level);
    lines_.add(
        "    total{0}, neutral{0}, [&](const Carry{0}& a, const Carry{0}& b) {{ return join_level{0}(arguments, a, b); "
        "}},",
        level);
    lines_.add("    tile.ticket, tree_of({}, {}), shared_at<u32>({}));", declarations_.scratch(), words_before,
               schedule_.level_offsets[level]);
    loop_.emit_resume(lines_, level);
  }

  void emit_outputs() {
    lines_.blank();
    lines_.add("// Run the loop from this thread's true state, and write its results.");
    for (const StagePlace& output : schedule_.outputs) {
      const Store& store = pass_.stores[output.index];
      const Buffer& buffer = plan_.buffers[store.buffer];
      const std::string target = global(loop_.store_address(output.index), store.buffer, buffer.access);
      if (const int domain = pass_.steps[store.step].domain; domain > root_domain)
        lines_.add("auto writer{} = write_kept<{}, /*in place*/ {}>(tile, {}, {}, {}, {});", output.index, output.items,
                   output.in_place, target, output.offset, loop_.places(domain),
                   declarations_.number(buffer.capacity, "capacity"));
      else
        lines_.add("auto writer{} = write_all<{}>(tile, {}, {});", output.index, output.items, target, output.offset);
    }
    emit_walk(static_cast<int>(levels_.size()), schedule_.outputs);
    if (loop_.may_raise()) lines_.add("if (faulty) raise({}, Fault::division_by_zero);", loop_.error_word());
    if (pass_.domains.size() == 1) return;
    lines_.add("if (tile.is_last_thread()) {{");
    loop_.emit_carries_out(lines_);
    lines_.add("}}");
  }

  const Plan& plan_;
  int number_;
  const Pass& pass_;
  std::vector<Level> levels_;
  FlatSchedule schedule_;
  Declarations declarations_;
  LoopEmitter loop_;
  Lines lines_;
};

}  // namespace

PassKernel emit_flat(const Graph& graph, const Plan& plan, int pass, std::span<const TileShape> tiles,
                     const DeviceLimits& gpu) {
  return FlatEmitter(graph, plan, pass, tiles, gpu).emit();
}

}  // namespace sweep::dsl
