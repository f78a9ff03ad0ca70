#include "dsl/choose_skims.hpp"

#include <boost/pending/disjoint_sets.hpp>
#include <map>

namespace sweep::dsl {
namespace {

// A lane reads all of its items, which must lie near its neighbours'.
bool can_skim(const Step& input) {
  constexpr int widest = 64;
  return input.element->size <= widest && !input.addressing.long_runs && input.addressing.access != Access::strided;
}

// The operand that a map only widens, or none.
int narrower_operand(const Pass& pass, const Step& step) {
  const auto varies = [&](int operand) { return pass.steps[operand].domain != uniform; };
  if (step.kind != Step::Kind::map || std::ranges::count_if(step.operands, varies) != 1) return none;
  const int operand = *std::ranges::find_if(step.operands, varies);
  return pass.steps[operand].element->size < step.element->size ? operand : none;
}

// The last skimmable steps on the way to what the runs work out.
StepSet frontier_of(const Runs& runs) {
  const Pass& pass = runs.pass;
  const StepSet skimmable = skimmable_steps(pass);
  StepSet frontier = with_operands(pass, runs.results_and_masks(), [&](int step) {
    return skimmable[step] && narrower_operand(pass, pass.steps[step]) == none;
  });
  for (const int step : steps_in(frontier))
    frontier[step] =
        skimmable[step] && pass.steps[step].domain != uniform && narrower_operand(pass, pass.steps[step]) == none;

  // A pick reads an input again unless it has a stage. Keys can do without one, since they mostly have long runs.
  const StepSet read = with_operands(pass, steps_in(frontier));
  for (const int step : steps_in(runs.picked_steps(runs.stores_by(Runs::Route::picked)))) {
    const bool are_keys = std::ranges::count(pass.steps, step, &Step::beside) > 0 && pass.has(Step::Kind::scan);
    if (is_input(pass.steps[step]) && read[step] && (pass.in_place || !are_keys)) frontier[step] = true;
  }
  return frontier;
}

}  // namespace

StepSet skimmable_steps(const Pass& pass) {
  StepSet steps;
  for (const Step& step : pass.steps) {
    const bool has_own_items = step.kind == Step::Kind::load
                                   ? can_skim(step)
                                   : step.kind != Step::Kind::scan && step.kind != Step::Kind::marks;
    const auto is_skimmable = [&](int operand) { return steps[operand]; };
    steps.push_back(!step.may_be_faulty &&
                    (step.domain == uniform || (step.domain == root_domain && has_own_items &&
                                                std::ranges::all_of(step.operands, is_skimmable))));
  }
  return steps;
}

bool choose_last_skim(Runs& runs) {
  const Pass& pass = runs.pass;
  const std::vector<int> stores = runs.stores_by(Runs::Route::last_run);
  std::vector<int> outputs;
  for (const int index : stores) {
    const Store& store = pass.stores[index];
    if (store.kind != Store::Kind::items || store.domain != root_domain ||
        vector_bytes % pass.steps[store.step].element->size != 0)
      return false;
    outputs.push_back(store.step);
  }

  std::vector<int> walked;
  for (int step = 0; step < std::ssize(pass.steps); ++step)
    if (pass.steps[step].kind == Step::Kind::scan || pass.steps[step].kind == Step::Kind::marks) walked.push_back(step);
  for (const Domain& domain : pass.domains) walked.push_back(domain.mask);
  const StepSet in_runs = with_operands(pass, walked);
  const auto is_handed = [&](int index) {
    const Step& step = pass.steps[index];
    if (step.domain == uniform || step.kind == Step::Kind::iota || step.kind == Step::Kind::edge) return false;
    if (step.kind == Step::Kind::load) return in_runs[index] || !can_skim(step);
    return step.kind != Step::Kind::map ||
           (in_runs[index] && !step.may_be_faulty && narrower_operand(pass, step) == none);
  };
  for (const int step : steps_in(with_operands(pass, outputs, is_handed))) runs.handed[step] = is_handed(step);
  for (const int store : stores) runs.routes[store] = Runs::Route::last_skim;
  return !stores.empty();
}

StepSet choose_first_skim(Runs& runs) {
  const Pass& pass = runs.pass;
  const StepSet frontier = frontier_of(runs);
  const std::vector<int> steps = steps_in(with_operands(pass, steps_in(frontier)));

  boost::disjoint_sets_with_storage groups(pass.steps.size());
  StepSet reads_input(pass.steps.size());
  for (const int step : steps) {
    reads_input[step] = is_input(pass.steps[step]);
    for (const int operand : pass.steps[step].operands) {
      if (!reads_input[operand]) continue;
      reads_input[step] = true;
      groups.union_set(step, operand);
    }
    if (pass.steps[step].beside != none) groups.union_set(step, pass.steps[step].beside);
  }
  std::map<std::size_t, int> saved_bytes;
  const auto is_bool = [&](int step) { return pass.steps[step].element == layout_of<bool>(); };
  for (const int step : steps) {
    const int bytes = pass.steps[step].element->size;
    if (is_input(pass.steps[step]) && pass.steps[step].beside == none) saved_bytes[groups.find_set(step)] += bytes;
    if (frontier[step] && !is_bool(step)) saved_bytes[groups.find_set(step)] -= bytes;
  }

  StepSet skimmed(pass.steps.size());
  for (const int step : steps) {
    if (saved_bytes[groups.find_set(step)] <= 0) continue;
    skimmed[step] = is_input(pass.steps[step]);
    runs.condensed[step] = frontier[step];
  }
  return skimmed;
}

}  // namespace sweep::dsl
