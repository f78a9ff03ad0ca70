#include "dsl/choose_flags.hpp"

#include "dsl/choose_skims.hpp"
#include "dsl/faults.hpp"

namespace sweep::dsl {
namespace {

using Flag = Runs::Flag;

constexpr int most_flag_operands = 4;  // a function of flags is compiled once for each of their values
constexpr int most_tests = 8;          // each takes registers until the pass ends

bool is_plain_scan_of_bools(const Graph& graph, const Pass& pass, const Step& step) {
  const Vertex& scan = graph.vertices[step.vertex];
  return scan.scan.carry == layout_of<bool>() && scan.scan.neutral && scan.form.has_init && !scan.form.has_heads &&
         step.restart == none && pass.steps[step.operands.back()].domain == uniform &&
         !may_fault(graph.code, scan.scan.advance);
}

// How each step would be worked out if it were a flag.
std::vector<Flag> possible_flags(const Graph& graph, const Pass& pass, StepSet skimmed) {
  const StepSet skimmable = skimmable_steps(pass);
  std::vector<Flag> flags(pass.steps.size());
  StepSet follows_scan(pass.steps.size());
  const auto varies = [&](int step) { return pass.steps[step].domain != uniform; };
  const auto is_ready = [&](int step) {
    return varies(step) ? flags[step] != Flag::none : !pass.steps[step].may_be_faulty;
  };
  for (int index = 0; index < std::ssize(pass.steps); ++index) {
    const Step& step = pass.steps[index];
    const auto any_operand = [&](const StepSet& set) {
      return std::ranges::any_of(step.operands, [&](int operand) { return set[operand]; });
    };
    follows_scan[index] = step.kind == Step::Kind::scan || any_operand(follows_scan);
    skimmed[index] = skimmed[index] || any_operand(skimmed);
    if (step.element != layout_of<bool>() || step.domain != root_domain || step.may_be_faulty) continue;

    const bool takes_flags = std::ranges::all_of(step.operands, is_ready) &&
                             std::ranges::count_if(step.operands, varies) <= most_flag_operands;
    if (is_marked(graph, step)) flags[index] = Flag::marked;
    else if (step.kind == Step::Kind::edge && step.line == none) flags[index] = Flag::edge;
    else if (step.kind == Step::Kind::map && takes_flags) flags[index] = Flag::logic;
    else if (step.kind == Step::Kind::scan && takes_flags && is_plain_scan_of_bools(graph, pass, step))
      flags[index] = Flag::scan;
    else if (!follows_scan[index] && !skimmed[index]) flags[index] = Flag::tested;
    else if (skimmable[index]) flags[index] = Flag::skimmed;
  }
  return flags;
}

// A lane that works out a wide item on its own would store it piece by piece, far from its neighbours' pieces.
bool can_pick(const Runs& runs, int index) {
  const Pass& pass = runs.pass;
  const Store& store = pass.stores[index];
  const bool only_counts = store.kind == Store::Kind::count;
  if ((store.kind != Store::Kind::items && !only_counts) || !runs.is_kept_by_flag(store.domain)) return false;
  return std::ranges::none_of(steps_in(runs.picked_steps({index})), [&](int needed) {
    const Step& step = pass.steps[needed];
    if (step.kind == Step::Kind::scan || step.kind == Step::Kind::marks) return true;
    return only_counts ? step.may_be_faulty
                       : step.element->size > vector_bytes && input_behind(pass, store.step) == none;
  });
}

}  // namespace

void choose_flags(const Graph& graph, Runs& runs, const StepSet& skimmed) {
  const auto is_test = [](Flag flag) { return flag == Flag::tested || flag == Flag::skimmed; };
  std::vector<Flag> flags = possible_flags(graph, runs.pass, skimmed);
  const StepSet used = with_operands(runs.pass, runs.results_and_masks(), [&](int step) {
    return flags[step] == Flag::none ? runs.condensed[step] : is_test(flags[step]);
  });
  for (std::size_t step = 0; step < flags.size(); ++step)
    if (!used[step]) flags[step] = Flag::none;
  runs.flags = std::ranges::count_if(flags, is_test) <= most_tests ? flags : std::vector<Flag>(flags.size());
  for (const int step : steps_in(runs.condensed)) runs.condensed[step] = !runs.is_flag(step);
}

void choose_picks(Runs& runs) {
  for (int store = 0; store < std::ssize(runs.routes); ++store)
    if (can_pick(runs, store)) runs.routes[store] = Runs::Route::picked;
}

}  // namespace sweep::dsl
