#include "dsl/flat_kernel.hpp"

namespace sweep::dsl {

FlatKernel::FlatKernel(const PassTask& task)
    : graph(task.graph),
      pass(task.pass),
      levels(find_levels(graph, pass)),
      streams(find_streams(task, levels)),
      schedule(schedule_flat(task, streams)),
      text(task),
      loop(graph, runs, text.declarations, arguments,
           [this](const Step& edge) { return is_marked(graph, edge) ? "" : loop.edge_at(edge, "index"); }) {}

StreamCall FlatKernel::walk_of(const StepSet& steps, bool takes_flags) const {
  StreamCall walk;
  for (const int step : steps_in(steps)) {
    const bool is_flag = takes_flags && runs.is_flag(step);
    if (is_flag || runs.condensed[step] || is_input(pass.steps[step]) || is_marked(graph, pass.steps[step]))
      walk.add("const auto& " + arguments.name_of(step), fmt::format("{}{}", is_flag ? "flags" : "stage", step));
  }
  return walk;
}

void FlatKernel::emit_run(int run, const StreamCall& walk, const std::vector<StagePlace>& handed) {
  for (const int scan : loop.scans_of_run(run)) lines.add("state{0} = start{0};", scan);
  walk.emit(lines, "tile.walk(", [&] {
    loop.emit_item(lines, run);
    for (const StagePlace& place : handed) lines.add("result{} = {};", place.index, arguments.name_of(place.index));
  });
}

StreamCall FlatKernel::skim_of(const FlatStreamList& inputs) {
  StreamCall skim;
  for (const FlatStream& input : inputs) {
    const Step& step = pass.steps[input.index];
    const std::string source = arguments.input(input.index);
    skim.add("const auto& " + arguments.name_of(input.index),
             step.beside == none ? fmt::format("skimmed</*writes*/ false>(tile, {})", source)
                                 : fmt::format("skimmed_beside</*after*/ {}>(tile, {}, {})", step.end == End::last,
                                               arguments.input(step.beside), source));
  }
  return skim;
}

void FlatKernel::emit_skim(const StreamCall& skim, Skim shape, const std::function<void()>& emit_body) {
  skim.emit(lines, fmt::format("skim</*group*/ {}, /*at once*/ {}>(tile, ", shape.group, shape.at_once), emit_body);
}

}  // namespace sweep::dsl
