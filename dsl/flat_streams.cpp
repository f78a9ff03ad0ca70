#include "dsl/flat_streams.hpp"

#include <algorithm>
#include <numeric>

#include "dsl/choose_flags.hpp"
#include "dsl/choose_skims.hpp"

namespace sweep::dsl {
namespace {

using Route = Runs::Route;

// The inputs that some run reads, and those whose stages they read.
StepSet walked_inputs(const Runs& runs) {
  const Pass& pass = runs.pass;
  StepSet inputs(pass.steps.size());
  const auto add = [&](const StepSet& steps, bool takes_flags) {
    for (const int step : steps_in(steps)) {
      if (!is_input(pass.steps[step]) || runs.condensed[step] || (takes_flags && runs.is_flag(step))) continue;
      inputs[step] = true;
      if (pass.steps[step].beside != none) inputs[pass.steps[step].beside] = true;
    }
  };
  add(runs.tested_steps(), false);
  for (int run = 0; run <= runs.last(); ++run) add(runs.steps_of(run), true);
  if (pass.in_place) add(runs.picked_steps(runs.stores_by(Route::picked)), false);  // before they are overwritten
  return inputs;
}

// About the bytes of shared memory for each item. An output without a place leaves through a small stage.
// Those rounds would split sectors if it is not aligned, which costs more than a whole stage.
std::int64_t room_of(const FlatStreams& streams, const Plan& plan) {
  constexpr int round_room = 2;
  FlatStreamList vacant = streams.vacant();
  const auto takes_place = [&](FlatStream stream) {
    const auto place = std::ranges::find(vacant, stream.width, &FlatStream::width);
    return place != vacant.end() && std::exchange(place->width, 0) > 0;
  };
  std::int64_t room = total_width(streams.staged);
  for (const FlatStream& stream : streams.handed) room += takes_place(stream) ? 0 : stream.width;
  for (const FlatStream& stream : streams.outputs) {
    const bool is_unaligned =
        plan.buffers[streams.runs.pass.stores[stream.index].buffer].addressing.access == Access::contiguous;
    room += takes_place(stream) ? 0 : round_room + (is_unaligned ? stream.width : 0);
  }
  return room;
}

// A skim reads more slowly than a stage fills, and so is for tiles that wait long or run often. Flags that are only
// tested cost a run, and so must save one.
Runs with_first_skim(const Graph& graph, const Runs& without) {
  Runs runs = without;
  const auto waits_briefly = [&](const Level& level) {
    return std::ranges::all_of(level.carries,
                               [&](const Carry& carry) { return restarts_often(graph, runs.pass, carry); });
  };
  if (runs.last() > 2 || !std::ranges::all_of(runs.levels, waits_briefly))
    choose_flags(graph, runs, choose_first_skim(runs));
  const std::vector<int> picked = runs.stores_by(Route::picked);
  if (!std::ranges::all_of(picked, [&](int store) { return runs.is_kept_by_flag(runs.pass.stores[store].domain); }))
    return without;
  // A step has one stage, which holds either its items or its skimmed flags.
  const std::vector<int> skimmed = runs.flags_that_are(Runs::Flag::skimmed);
  if (std::ranges::any_of(skimmed, [walked = walked_inputs(runs)](int step) { return walked[step]; })) return without;
  if (picked.empty() && !runs.needs_no_run(0) && skimmed.empty()) std::ranges::fill(runs.flags, Runs::Flag::none);
  return runs;
}

}  // namespace

std::int64_t total_width(const FlatStreamList& streams) {
  return std::accumulate(streams.begin(), streams.end(), std::int64_t{0},
                         [](std::int64_t sum, FlatStream stream) { return sum + stream.width; });
}

bool has_stream(const FlatStreamList& streams, int index) {
  return std::ranges::count(streams, index, &FlatStream::index) > 0;
}

int whole_vectors(std::initializer_list<FlatStreamList> lists) {
  int items = 1;
  for (const FlatStreamList& streams : lists)
    for (const FlatStream& stream : streams)
      items = std::max(items, vector_bytes / std::gcd(vector_bytes, stream.width));
  return items;
}

FlatStreams::FlatStreams(const Runs& given, int most_items) : runs(given) {
  const Pass& pass = runs.pass;
  const StepSet walked = walked_inputs(runs);
  const StepSet in_first_skim = runs.first_skim_steps();
  const StepSet in_last_skim = runs.last_skim_steps();
  for (int index = 0; index < std::ssize(pass.steps); ++index) {
    const Step& step = pass.steps[index];
    const FlatStream stream{index, step.element->size};
    const bool can_be_held = step.addressing.long_runs && step.shift == none && most_items <= long_run &&
                             stream.width <= vector_bytes && std::ranges::count(pass.steps, index, &Step::beside) == 0;
    if (runs.condensed[index] || (walked[index] && step.beside == none && !can_be_held)) staged.push_back(stream);
    else if (walked[index]) (step.beside != none ? besides : held).push_back(index);
    if (runs.handed[index] && !has_stream(staged, index)) handed.push_back(stream);
    if (is_input(step) && in_first_skim[index]) skimmed.push_back(stream);
    if (is_input(step) && in_last_skim[index] && !runs.handed[index]) fetched.push_back(stream);
  }
  for (int index = 0; index < std::ssize(pass.stores); ++index) {
    if (pass.stores[index].kind != Store::Kind::items) continue;
    const std::array lists{&outputs, &picked, &finished};  // by Route
    lists[static_cast<std::size_t>(runs.routes[index])]->push_back(
        {index, pass.steps[pass.stores[index].step].element->size});
  }
}

FlatStreamList FlatStreams::vacant() const {
  FlatStreamList list = staged;
  std::erase_if(list, [&](FlatStream stream) { return runs.handed[stream.index]; });
  return list;
}

FlatStreamList FlatStreams::first_inputs() const {
  FlatStreamList list = staged;
  std::erase_if(list, [&](FlatStream stream) { return runs.condensed[stream.index]; });
  std::ranges::copy_if(skimmed, std::back_inserter(list),
                       [&](FlatStream stream) { return runs.pass.steps[stream.index].beside == none; });
  return list;
}

// Kept items leave fastest as one run. A stage for all of them is worth its room unless it dwarfs the input, or they
// are the ends of runs or segments, which are mostly few.
bool FlatStreams::wants_whole_stage(FlatStream output) const {
  return runs.pass.stores[output.index].domain > root_domain && output.width <= 2 * total_width(staged) &&
         besides.empty() && !runs.pass.has(Step::Kind::marks) &&
         std::ranges::count(staged, output.width, &FlatStream::width) == 0;
}

std::int64_t FlatStreams::bytes_of_item() const {
  std::int64_t in_stages = total_width(staged);
  for (const FlatStream& output : outputs) in_stages += wants_whole_stage(output) ? output.width : 0;
  std::int64_t passing = 0;
  for (const FlatStreamList* list : {&skimmed, &fetched, &outputs, &picked, &finished}) passing += total_width(*list);
  return std::max({in_stages, total_width(handed), passing / 4, std::int64_t{1}});
}

FlatStreams find_streams(const PassTask& task, const std::vector<Level>& levels) {
  const Graph& graph = task.graph;
  const Pass& pass = task.pass;
  const int most_items = task.tiles.back().items;
  Runs runs(pass, levels);
  if (levels.empty() || pass.only_last) return FlatStreams(runs, most_items);
  choose_flags(graph, runs, StepSet(pass.steps.size()));
  choose_picks(runs);
  FlatStreams streams(with_first_skim(graph, runs), most_items);
  if (!choose_last_skim(runs)) return streams;
  FlatStreams with_last_skim(with_first_skim(graph, runs), most_items);
  return room_of(with_last_skim, task.plan) < room_of(streams, task.plan) ? with_last_skim : streams;
}

}  // namespace sweep::dsl
