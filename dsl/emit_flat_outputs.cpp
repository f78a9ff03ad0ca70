// The part of a flat kernel that comes after its carries.
#include "dsl/flat_kernel.hpp"

namespace sweep::dsl {
namespace {

class OutputEmitter {
 public:
  explicit OutputEmitter(FlatKernel& kernel) : kernel_(kernel) {}

  // The last run may overwrite the stages that the picks read.
  void emit() {
    for (const FlatStream& input : kernel_.streams.fetched)
      if (pass_.steps[input.index].beside == none) lines_.add("tile.prefetch_own({});", arguments_.input(input.index));
    for (int domain = 1; domain < std::ssize(pass_.domains); ++domain) emit_picks(domain);
    if (!runs_.results().empty()) emit_last_run();
    if (!kernel_.streams.finished.empty()) emit_last_skim();
    if (loop_.has_carries_out()) {
      lines_.add("if (tile.is_last_thread(){}) {{",
                 pass_.chunked ? fmt::format(" && {}.holds_end({}, length)", arguments_.chunk(), !pass_.reverse) : "");
      loop_.emit_carries_out(lines_);
      lines_.add("}}");
    }
    loop_.emit_raise_found(lines_);
  }

 private:
  std::string kept_target(int store) {
    std::string target = arguments_.output(store);
    if (!pass_.chunked) return target;
    return fmt::format("windowed({}, {}, {}, {}, tile.is_last_thread())", target, arguments_.chunk(), store,
                       loop_.kept_by_chunk(pass_.stores[store].domain));
  }

  std::string capacity_of(int store) {
    return kernel_.text.declarations.number(kernel_.text.task.plan.buffers[pass_.stores[store].buffer].capacity,
                                            "capacity");
  }

  // `otherwise` names the flags if the mask is none.
  void begin_picker(int domain, const std::vector<int>& stores, const std::string& otherwise = "") {
    lines_.add("{{");
    lines_.add("const Picker<Tile, /*listed*/ {}> picker({}, {}, {});", schedule_.listed,
               runs_.is_kept_by_flag(domain) ? fmt::format("flags{}", pass_.domains[domain].mask) : otherwise,
               loop_.places(domain), schedule_.list);
    for (const int store : stores)
      lines_.add("const auto output{} = picker.into({}, {});", store, kept_target(store), capacity_of(store));
  }

  void emit_picks(int domain) {
    std::vector<int> stores;
    for (const FlatStream& output : kernel_.streams.picked)
      if (pass_.stores[output.index].domain == domain) stores.push_back(output.index);
    if (stores.empty()) return;
    lines_.blank();
    lines_.add("// Work out the results of the kept items alone.");
    begin_picker(domain, stores);
    for (const int step : steps_in(runs_.picked_steps(stores)))
      if (is_input(pass_.steps[step]))
        lines_.add("const auto from{} = picked_from(tile, {});", step,
                   has_stream(kernel_.streams.staged, step) ? fmt::format("stage{}", step) : arguments_.input(step));
    std::vector<int> computed;
    for (const int store : stores) {
      const int input = input_behind(pass_, pass_.stores[store].step);
      if (input != none) lines_.add("picker.copy(from{}, output{});", input, store);
      else computed.push_back(store);
    }
    if (!computed.empty()) emit_computed_picks(domain, computed);
    lines_.add("__syncwarp();");
    lines_.add("}}");
  }

  void emit_computed_picks(int domain, const std::vector<int>& stores) {
    const StepSet steps = runs_.picked_steps(stores);
    lines_.add("picker.for_each<{}>([&](u32 item, u32 place, bool kept{}) {{", schedule_.picked_at_once, domain);
    lines_.add("const i64 index = tile.warp_first + item;");
    for (const int step : steps_in(steps))
      if (is_input(pass_.steps[step]))
        lines_.add("const auto {} = picked_item<{}>(from{}, item, kept{});", arguments_.name_of(step),
                   kernel_.text.declarations.type(pass_.steps[step].element), step, domain);
    loop_.emit_anywhere(lines_, steps);
    for (const int store : stores) loop_.emit_store(lines_, store);
    lines_.add("}});");
  }

  void declare_writer(const StagePlace& output) {
    const Store& store = pass_.stores[output.index];
    if (store.domain == root_domain)
      return lines_.add("auto writer{} = write_all<{}>(tile, {}, {});", output.index, output.items,
                        arguments_.output(output.index), output.offset);
    if (output.in_place)
      return lines_.add("auto writer{} = write_sifted</*are there*/ {}, {}>(tile, {});", output.index, output.is_there,
                        kernel_.text.declarations.type(pass_.steps[store.step].element), output.offset);
    const std::string target = kept_target(output.index);
    lines_.add("auto writer{} = write_kept<{}>(tile, {}, {}, {}, {});", output.index, output.items, target,
               output.offset, loop_.places(store.domain), capacity_of(output.index));
  }

  void emit_last_run() {
    lines_.blank();
    lines_.add("// Run the loop from this thread's true state, and write its results.");
    StreamCall walk = kernel_.walk_of(runs_.steps_of(runs_.last()), true);
    for (const StagePlace& output : schedule_.outputs) {
      declare_writer(output);
      walk.add(fmt::format("auto&& output{}", output.index), fmt::format("writer{}", output.index));
    }
    for (const StagePlace& place : schedule_.handed) {
      lines_.add("auto handed{} = write_stage<{}>(tile, {});", place.index,
                 kernel_.text.declarations.type(pass_.steps[place.index].element), place.offset);
      walk.add(fmt::format("auto&& result{}", place.index), fmt::format("handed{}", place.index));
    }
    kernel_.emit_run(runs_.last(), walk, schedule_.handed);
    for (const StagePlace& output : schedule_.outputs) {
      const int domain = pass_.stores[output.index].domain;
      if (domain == root_domain && output.items == schedule_.tile.items) lines_.add("writer{}.flush();", output.index);
      if (domain == root_domain || !output.in_place) continue;
      begin_picker(domain, {output.index}, fmt::format("writer{}.kept.flags", output.index));
      lines_.add("picker.copy(picked_from(tile, writer{0}.staged), output{0});", output.index);
      lines_.add("}}");
    }
  }

  void emit_last_skim() {
    lines_.blank();
    lines_.add("// Finish the results on their way out.");
    StreamCall skim = kernel_.skim_of(kernel_.streams.fetched);
    StepSet steps = runs_.last_skim_steps();
    for (const int step : steps_in(runs_.handed)) {
      const bool is_staged = has_stream(kernel_.streams.staged, step);
      skim.add("const auto& " + arguments_.name_of(step),
               fmt::format("skimmed</*writes*/ false>(tile, {})",
                           is_staged ? fmt::format("stage{}", step) : fmt::format("handed{}.staged", step)));
      steps[step] = false;
    }
    for (const FlatStream& output : kernel_.streams.finished)
      skim.add(fmt::format("auto&& output{}", output.index),
               fmt::format("skimmed</*writes*/ true>(tile, {})", arguments_.output(output.index)));
    kernel_.emit_skim(skim, schedule_.last_skim, [&] {
      loop_.emit_anywhere(lines_, steps);
      for (const FlatStream& output : kernel_.streams.finished) loop_.emit_store(lines_, output.index);
    });
  }

  FlatKernel& kernel_;
  const Pass& pass_ = kernel_.pass;
  const Runs& runs_ = kernel_.runs;
  const FlatSchedule& schedule_ = kernel_.schedule;
  PassArguments& arguments_ = kernel_.arguments;
  Lines& lines_ = kernel_.lines;
  LoopEmitter& loop_ = kernel_.loop;
};

}  // namespace

void emit_flat_outputs(FlatKernel& kernel) { OutputEmitter(kernel).emit(); }

}  // namespace sweep::dsl
