#include "dsl/runs.hpp"

#include <algorithm>

#include "dsl/faults.hpp"

namespace sweep::dsl {
namespace {

using Flag = Runs::Flag;

constexpr int most_flag_operands = 4;  // a function of flags is compiled once for each of their values
constexpr int most_tests = 8;          // each takes registers until the pass ends

bool is_bool(const Layout* element) { return element == layout_of<bool>(); }

// How each step would be worked out if it were a flag.
std::vector<Flag> possible_flags(const Graph& graph, const Pass& pass) {
  std::vector<Flag> flags;
  StepSet follows_scan;
  for (const Step& step : pass.steps) {
    const auto varies = [&](int operand) { return pass.steps[operand].domain != uniform; };
    const auto is_ready = [&](int operand) {
      return varies(operand) ? flags[operand] != Flag::none : !pass.steps[operand].may_be_faulty;
    };
    const bool takes_flags = std::ranges::all_of(step.operands, is_ready) &&
                             std::ranges::count_if(step.operands, varies) <= most_flag_operands;
    const auto is_plain_scan = [&] {
      const Vertex& scan = graph.vertices[step.vertex];
      return is_bool(scan.scan.carry) && scan.scan.neutral && scan.form.has_init && !scan.form.has_heads &&
             step.restart == none && !varies(step.operands.back()) && !may_fault(graph.code, scan.scan.advance);
    };
    follows_scan.push_back(step.kind == Step::Kind::scan ||
                           std::ranges::any_of(step.operands, [&](int operand) { return follows_scan[operand]; }));

    Flag& flag = flags.emplace_back(Flag::none);
    if (!is_bool(step.element) || step.domain != root_domain || step.may_be_faulty) continue;
    if (step.kind == Step::Kind::edge && step.line == none) flag = Flag::edge;
    else if (step.kind == Step::Kind::map && takes_flags) flag = Flag::logic;
    else if (step.kind == Step::Kind::scan && takes_flags && is_plain_scan()) flag = Flag::scan;
    else if (!follows_scan.back()) flag = Flag::tested;
  }
  return flags;
}

// Leaves out the flags that only a test uses.
std::vector<Flag> used_flags(const Pass& pass, std::vector<Flag> flags) {
  StepSet used(pass.steps.size());
  const auto use = [&](int step) {
    if (step != none) used[step] = true;
  };
  for (const Store& store : pass.stores) std::ranges::for_each(std::array{store.step, store.edge, store.other}, use);
  for (auto step = static_cast<int>(pass.steps.size()) - 1; step >= 0; --step) {
    if (!used[step]) flags[step] = Flag::none;
    if (!used[step] || flags[step] == Flag::tested) continue;
    std::ranges::for_each(pass.steps[step].operands, use);
    use(pass.steps[step].restart);
  }
  return flags;
}

// A lane that works out a wide item on its own would store it piece by piece, far from its neighbours' pieces.
bool can_pick(const Runs& runs, const Store& store) {
  const Pass& pass = runs.pass;
  if ((store.kind != Store::Kind::items && store.kind != Store::Kind::count) || !runs.is_kept_by_flag(store.domain))
    return false;
  StepSet steps(pass.steps.size());
  runs.add_picked_steps(store, steps);
  for (int index = 0; const Step& step : pass.steps) {
    if (!steps[index++]) continue;
    if (step.kind == Step::Kind::scan || step.kind == Step::Kind::marks) return false;
    if (step.may_be_faulty && store.kind == Store::Kind::count) return false;
    if (step.element->size > vector_bytes && store.kind == Store::Kind::items && load_behind(pass, store.step) == none)
      return false;
  }
  return true;
}

}  // namespace

Runs::Runs(const Pass& given_pass, const std::vector<Level>& given_levels)
    : pass(given_pass), levels(given_levels), flags(pass.steps.size()), picked(pass.stores.size()) {}

bool Runs::has_flags() const { return std::ranges::count(flags, Flag::none) < std::ssize(flags); }

bool Runs::is_kept_by_flag(int domain) const {
  return domain > root_domain && pass.domains[domain].parent == root_domain && is_flag(pass.domains[domain].mask);
}

bool Runs::needs_no_run(int level) const {
  return std::ranges::all_of(levels[level].carries, [&](const Carry& carry) { return is_summed_by_flags(carry); });
}

bool Runs::is_summed_by_flags(const Carry& carry) const {
  if (carry.kind == Carry::Kind::count) return is_kept_by_flag(carry.index);
  return carry.kind == Carry::Kind::scan && is_flag(carry.index);
}

StepSet Runs::with_operands(const std::vector<int>& wanted, bool up_to_flags) const {
  StepSet needed(pass.steps.size());
  const auto need = [&](int step) {
    if (step != none) needed[step] = true;
  };
  std::ranges::for_each(wanted, need);
  for (auto step = static_cast<int>(pass.steps.size()) - 1; step >= 0; --step) {
    if (!needed[step] || (up_to_flags && is_flag(step))) continue;
    std::ranges::for_each(pass.steps[step].operands, need);
    need(pass.steps[step].restart);
  }
  return needed;
}

StepSet Runs::steps_of(int run) const {
  std::vector<int> wanted;
  if (run == last()) {
    for (int index = 0; const Store& store : pass.stores)
      if (!picked[index++]) wanted.insert(wanted.end(), {store.step, store.edge, store.other});
    return with_operands(wanted, true);
  }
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
  return with_operands(wanted, true);
}

StepSet Runs::tested_steps() const {
  std::vector<int> wanted;
  for (int step = 0; step < std::ssize(flags); ++step)
    if (flags[step] == Flag::tested) wanted.push_back(step);
  return with_operands(wanted, false);
}

void Runs::add_picked_steps(const Store& store, StepSet& steps) const {
  steps[store.step] = true;
  for (int index = store.step; index >= 0; --index) {
    const Step& step = pass.steps[index];
    if (!steps[index]) continue;
    for (const int operand : std::span(step.operands).first(step.kind == Step::Kind::filter ? 1 : step.operands.size()))
      steps[operand] = true;
  }
}

Runs runs_with_flags(const Graph& graph, const Pass& pass, const std::vector<Level>& levels) {
  Runs runs(pass, levels);
  std::vector<Flag> flags = used_flags(pass, possible_flags(graph, pass));
  if (std::ranges::count(flags, Flag::tested) > most_tests) return runs;
  runs.flags = std::move(flags);
  for (std::size_t i = 0; i < pass.stores.size(); ++i) runs.picked[i] = can_pick(runs, pass.stores[i]);
  return runs;
}

int load_behind(const Pass& pass, int step) {
  while (pass.steps[step].kind == Step::Kind::filter) step = pass.steps[step].operands[0];
  return pass.steps[step].kind == Step::Kind::load && pass.steps[step].domain != uniform ? step : none;
}

}  // namespace sweep::dsl
