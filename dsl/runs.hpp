// Which of a pass's steps each run of its loop takes.
#pragma once

#include <algorithm>

#include "dsl/carries.hpp"

namespace sweep::dsl {

using StepSet = std::vector<bool>;

std::vector<int> steps_in(const StepSet& set);

/// The loop runs once for each level, to find its totals, and a last time to store the outputs.
///
/// A flat schedule takes work out of those runs in three ways:
/// - It keeps bools as flags, a bit for each item, so that their logic, scans and counts need no run.
/// - It skims: neighbouring lanes take neighbouring items, straight from or to global memory. A first skim condenses
///   inputs into fewer bytes, and a last one finishes outputs. Both leave a waiting tile less to hold.
/// - It picks the items that a filter keeps, and works out their results one by one.
struct Runs {
  enum class Flag : std::uint8_t {
    none,
    skimmed,
    tested,  // in a run of its own, before the others
    marked,
    edge,   // of all items
    logic,  // a map of flags
    scan,   // of flags
  };
  enum class Route : std::uint8_t { last_run, picked, last_skim };

  /// With none of those.
  Runs(const Pass& given_pass, const std::vector<Level>& given_levels);

  [[nodiscard]] int last() const { return static_cast<int>(levels.size()); }
  [[nodiscard]] bool is_flag(int step) const { return flags[step] != Flag::none; }
  [[nodiscard]] bool is_given(int step) const { return is_flag(step) || condensed[step]; }
  [[nodiscard]] std::vector<int> flags_that_are(Flag kind) const;
  [[nodiscard]] std::vector<int> stores_by(Route route) const;
  [[nodiscard]] bool is_kept_by_flag(int domain) const;

  /// Whether a carry's total follows from flags alone.
  [[nodiscard]] bool is_summed_by_flags(const Carry& carry) const;
  [[nodiscard]] bool needs_no_run(int level) const;

  /// What the last run has to work out.
  [[nodiscard]] std::vector<int> results() const;
  [[nodiscard]] std::vector<int> results_and_masks() const;

  [[nodiscard]] StepSet steps_of(int run) const;
  [[nodiscard]] StepSet tested_steps() const;
  [[nodiscard]] StepSet first_skim_steps() const;
  [[nodiscard]] StepSet last_skim_steps() const;

  /// Of those stores' items, less the masks that keep them.
  [[nodiscard]] StepSet picked_steps(const std::vector<int>& stores) const;

  const Pass& pass;
  const std::vector<Level>& levels;
  std::vector<Flag> flags;    // by step
  std::vector<Route> routes;  // by store
  StepSet condensed;          // the first skim leaves them in stages
  StepSet handed;             // the last skim finds them in stages
};

/// The wanted steps and all that they need. A step that `is_given` needs nothing.
template <std::predicate<int> Given>
StepSet with_operands(const Pass& pass, const std::vector<int>& wanted, const Given& is_given) {
  StepSet needed(pass.steps.size());
  const auto need = [&](int step) {
    if (step != none) needed[step] = true;
  };
  std::ranges::for_each(wanted, need);
  for (auto step = static_cast<int>(pass.steps.size()) - 1; step >= 0; --step) {
    if (!needed[step] || is_given(step)) continue;
    std::ranges::for_each(pass.steps[step].operands, need);
    need(pass.steps[step].restart);
  }
  return needed;
}

inline StepSet with_operands(const Pass& pass, const std::vector<int>& wanted) {
  return with_operands(pass, wanted, [](int /*step*/) { return false; });
}

/// Whether a step reads an item from memory for each of the pass's.
inline bool is_input(const Step& step) { return step.kind == Step::Kind::load && step.domain != uniform; }

/// Whether a step is a bit for each item in a flat tile's shared memory.
bool is_marked(const Graph& graph, const Step& step);

/// The input whose items a filter's step has as they are, or none.
int input_behind(const Pass& pass, int step);

}  // namespace sweep::dsl
