// Which of a pass's steps each run of its loop takes.
#pragma once

#include "dsl/carries.hpp"

namespace sweep::dsl {

using StepSet = std::vector<bool>;

/// The loop runs once for each level, to find its totals, and a last time to store the outputs.
///
/// A flat schedule may keep some bools as flags, a bit for each item. One more run then comes first and tests the
/// items. The later runs take flags as inputs, or are not needed at all.
struct Runs {
  enum class Flag : std::uint8_t {
    none,
    tested,
    edge,   // of all items
    logic,  // a map of flags
    scan,   // of flags
  };

  /// Without flags.
  Runs(const Pass& given_pass, const std::vector<Level>& given_levels);

  [[nodiscard]] int last() const { return static_cast<int>(levels.size()); }
  [[nodiscard]] bool is_flag(int step) const { return flags[step] != Flag::none; }
  [[nodiscard]] bool has_flags() const;
  [[nodiscard]] bool is_kept_by_flag(int domain) const;

  /// Whether a carry's total follows from flags alone.
  [[nodiscard]] bool is_summed_by_flags(const Carry& carry) const;
  [[nodiscard]] bool needs_no_run(int level) const;

  [[nodiscard]] StepSet steps_of(int run) const;
  [[nodiscard]] StepSet tested_steps() const;

  /// The steps of a picked store's items, less the mask that keeps them.
  void add_picked_steps(const Store& store, StepSet& steps) const;

  /// Those steps and all that they need. With `up_to_flags`, a flag needs nothing.
  [[nodiscard]] StepSet with_operands(const std::vector<int>& wanted, bool up_to_flags) const;

  const Pass& pass;
  const std::vector<Level>& levels;
  std::vector<Flag> flags;   // by step
  std::vector<bool> picked;  // by store: it needs no run, since it is worked out for the kept items one by one
};

/// Makes a flag of every bool that can be one.
Runs runs_with_flags(const Graph& graph, const Pass& pass, const std::vector<Level>& levels);

/// The load whose items a filter's step has as they are, or none.
int load_behind(const Pass& pass, int step);

}  // namespace sweep::dsl
