// The steps of a flat pass that work on flags, as CUDA text. Each declares `flags<step>`.
#pragma once

#include "dsl/pass_arguments.hpp"
#include "dsl/runs.hpp"

namespace sweep::dsl {

class FlagEmitter {
 public:
  FlagEmitter(const Graph& graph, const Runs& runs, const PassArguments& arguments, Lines& lines)
      : graph_(graph), runs_(runs), arguments_(arguments), lines_(lines), known_(runs.flags.size()) {}

  /// The flags that need no carry, once `tested<step>` has the tests' answers.
  void emit_first();

  /// The parts of `total<level>` that follow from flags.
  void emit_totals(int level);

  /// The flags that follow once a level's scans have their `start<step>`.
  void emit_after(int level);

 private:
  void emit_logic();
  [[nodiscard]] std::string on_flags(const std::string& call, std::string parameters, std::span<const int> steps) const;
  [[nodiscard]] std::string scanned(int scan, const std::string& start) const;

  const Graph& graph_;
  const Runs& runs_;
  const PassArguments& arguments_;
  Lines& lines_;
  StepSet known_;
};

}  // namespace sweep::dsl
