#include "dsl/flat_streams.hpp"

#include <algorithm>
#include <numeric>

namespace sweep::dsl {
namespace {

// A load that reads another's stage needs that one too.
void add_steps(const Pass& pass, StepSet& all, const StepSet& more) {
  for (int index = 0; const Step& step : pass.steps) {
    if (more[index] && step.beside != none) all[step.beside] = true;
    all[index] = all[index] || more[index];
    ++index;
  }
}

FlatStreams streams_of(const Runs& runs, int most_items) {
  const Pass& pass = runs.pass;
  StepSet tested(pass.steps.size());
  StepSet walked = tested;
  StepSet picked = tested;
  add_steps(pass, tested, runs.tested_steps());
  for (int run = 0; run <= runs.last(); ++run) add_steps(pass, walked, runs.steps_of(run));
  for (int index = 0; const Store& store : pass.stores)
    if (runs.picked[index++] && store.kind == Store::Kind::items) runs.add_picked_steps(store, picked);
  if (pass.in_place) add_steps(pass, walked, picked);  // so that nothing is read once it may have been overwritten

  FlatStreams streams{runs};
  for (int index = 0; index < std::ssize(pass.steps); ++index) {
    const Step& step = pass.steps[index];
    if (step.kind != Step::Kind::load || step.domain == uniform || !(tested[index] || walked[index])) continue;
    const bool is_beside_another = std::ranges::count(pass.steps, index, &Step::beside) > 0;
    if (step.beside != none) streams.besides.push_back(index);
    else if (step.addressing.long_runs && step.shift == none && !is_beside_another && most_items <= long_run &&
             step.element->size <= vector_bytes)
      streams.held.push_back(index);
    else
      (!walked[index]  ? streams.passing
       : tested[index] ? streams.lasting
                       : streams.late)
          .push_back({index, step.element->size});
  }

  // A second wait for memory pays if it makes room for half as many items again.
  if (streams.late.empty() || 2 * total_width(streams.passing) < total_width(streams.late)) {
    const auto is_picked = [&](FlatStream input) { return picked[input.index]; };
    streams.lasting = streams.remaining();
    streams.late.clear();
    std::ranges::copy_if(streams.passing, std::back_inserter(streams.lasting), is_picked);
    std::erase_if(streams.passing, is_picked);
  }

  for (int index = 0; const Store& store : pass.stores) {
    if (store.kind == Store::Kind::items)
      (runs.picked[index] ? streams.picked : streams.outputs).push_back({index, pass.steps[store.step].element->size});
    ++index;
  }
  return streams;
}

}  // namespace

std::int64_t total_width(const std::vector<FlatStream>& streams) {
  return std::accumulate(streams.begin(), streams.end(), std::int64_t{0},
                         [](std::int64_t sum, FlatStream stream) { return sum + stream.width; });
}

std::vector<FlatStream> FlatStreams::remaining() const {
  std::vector<FlatStream> inputs = lasting;
  inputs.insert(inputs.end(), late.begin(), late.end());
  return inputs;
}

FlatStreams find_streams(const Graph& graph, const Pass& pass, const std::vector<Level>& levels, int most_items) {
  if (!levels.empty() && !pass.only_last) {
    FlatStreams flagged = streams_of(runs_with_flags(graph, pass, levels), most_items);
    if (flagged.runs.needs_no_run(0) || !flagged.late.empty() || !flagged.picked.empty()) return flagged;
  }
  return streams_of(Runs(pass, levels), most_items);
}

}  // namespace sweep::dsl
