#include "dsl/runs.hpp"

namespace sweep::dsl {
namespace {

template <std::ranges::range Range, class Value>
std::vector<int> places_of(const Range& range, Value wanted) {
  std::vector<int> places;
  for (int place = 0; place < std::ssize(range); ++place)
    if (range[place] == wanted) places.push_back(place);
  return places;
}

}  // namespace

std::vector<int> steps_in(const StepSet& set) { return places_of(set, true); }

Runs::Runs(const Pass& given_pass, const std::vector<Level>& given_levels)
    : pass(given_pass),
      levels(given_levels),
      flags(pass.steps.size()),
      routes(pass.stores.size()),
      condensed(pass.steps.size()),
      handed(pass.steps.size()) {}

std::vector<int> Runs::flags_that_are(Flag kind) const { return places_of(flags, kind); }

std::vector<int> Runs::stores_by(Route route) const { return places_of(routes, route); }

bool Runs::is_kept_by_flag(int domain) const {
  return domain > root_domain && pass.domains[domain].parent == root_domain && is_flag(pass.domains[domain].mask);
}

bool Runs::is_summed_by_flags(const Carry& carry) const {
  if (carry.kind == Carry::Kind::count) return is_kept_by_flag(carry.index);
  return carry.kind == Carry::Kind::scan && is_flag(carry.index);
}

bool Runs::needs_no_run(int level) const {
  return std::ranges::all_of(levels[level].carries, [&](const Carry& carry) { return is_summed_by_flags(carry); });
}

std::vector<int> Runs::results() const {
  std::vector<int> wanted = steps_in(handed);
  for (const int index : stores_by(Route::last_run)) {
    const Store& store = pass.stores[index];
    wanted.insert(wanted.end(), {store.step, store.edge, store.other});
  }
  std::erase(wanted, none);
  return wanted;
}

std::vector<int> Runs::results_and_masks() const {
  std::vector<int> wanted = results();
  for (const Domain& domain : pass.domains) wanted.push_back(domain.mask);
  return wanted;
}

StepSet Runs::steps_of(int run) const {
  const auto given = [&](int step) { return is_given(step); };
  if (run == last()) return with_operands(pass, results(), given);
  std::vector<int> wanted;
  for (const Carry& carry : levels[run].carries) {
    if (is_summed_by_flags(carry)) continue;
    if (carry.kind == Carry::Kind::latest) {
      wanted.push_back(pass.stores[carry.index].step);
    } else if (carry.kind == Carry::Kind::scan) {
      const Step& scan = pass.steps[carry.index];
      wanted.insert(wanted.end(), scan.operands.begin(), scan.operands.end());
      wanted.push_back(scan.restart);
    } else {
      for (int domain = carry.index; domain != root_domain; domain = pass.domains[domain].parent)
        wanted.push_back(pass.domains[domain].mask);
    }
  }
  return with_operands(pass, wanted, given);
}

StepSet Runs::tested_steps() const { return with_operands(pass, flags_that_are(Flag::tested)); }

StepSet Runs::first_skim_steps() const {
  std::vector<int> wanted = flags_that_are(Flag::skimmed);
  std::ranges::copy(steps_in(condensed), std::back_inserter(wanted));
  return with_operands(pass, wanted);
}

StepSet Runs::last_skim_steps() const {
  std::vector<int> wanted;
  for (const int store : stores_by(Route::last_skim)) wanted.push_back(pass.stores[store].step);
  return with_operands(pass, wanted, [&](int step) { return handed[step]; });
}

StepSet Runs::picked_steps(const std::vector<int>& stores) const {
  std::vector<int> wanted;
  wanted.reserve(stores.size());
  for (const int store : stores) wanted.push_back(pass.stores[store].step);
  const auto is_filter = [&](int step) { return pass.steps[step].kind == Step::Kind::filter; };
  for (const int step : steps_in(with_operands(pass, wanted, is_filter)))
    if (is_filter(step)) wanted.push_back(pass.steps[step].operands[0]);
  return with_operands(pass, wanted, is_filter);
}

bool is_marked(const Graph& graph, const Step& step) {
  return step.kind == Step::Kind::marks ||
         (step.kind == Step::Kind::edge && step.line != none && graph.lines[step.line].is_row());
}

int input_behind(const Pass& pass, int step) {
  while (pass.steps[step].kind == Step::Kind::filter) step = pass.steps[step].operands[0];
  return is_input(pass.steps[step]) ? step : none;
}

}  // namespace sweep::dsl
