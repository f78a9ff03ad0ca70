// A pass's sequential loop as CUDA text. A schedule decides which items each thread gives it.
#pragma once

#include "dsl/carries.hpp"
#include "dsl/cuda_text.hpp"

namespace sweep::dsl {

/// The text relies on these names, which the schedule declares:
///   arguments   the kernel's argument           input3    the item of the load that is step 3
///   index       the item's index                output0   where store 0 takes its item
///   length      the number of items             faulty    a bool that the last run sets
class LoopEmitter {
 public:
  LoopEmitter(const Graph& graph, const Plan& plan, const Pass& pass, const std::vector<Level>& levels,
              Declarations& declarations);

  /// The traced functions, and a struct `Carry<level>` with its `join_level<level>`.
  void emit_definitions(Lines& lines);

  /// The values that are the same for every item, and each scan's first state.
  void emit_uniforms(Lines& lines);

  /// Which steps a run of the loop needs. Run k < levels finds `total<k>`; the last run stores the outputs.
  [[nodiscard]] std::vector<bool> steps_of_run(int run) const;

  /// Declares what a run changes: `neutral<k>` and `total<k>`, and a copy of each state.
  void emit_run_start(Lines& lines, int run);
  void emit_run_item(Lines& lines, int run);

  /// Moves each scan's first state on to this thread's first item, given `before<level>`.
  void emit_resume(Lines& lines, int level);

  /// What the thread with the last item leaves for later passes.
  void emit_carries_out(Lines& lines);

  void emit_checks(Lines& lines, const std::vector<Check>& checks, std::string_view on_failure);

  [[nodiscard]] std::string name_of(int step) const;
  std::string load_address(int step);
  std::string store_address(int store);
  std::string quantity(Quantity quantity);
  std::string status();
  std::string error_word();

  /// The expression for the Places that a thread's kept items of a domain take.
  [[nodiscard]] std::string places(int domain) const;

  [[nodiscard]] bool may_raise() const;

 private:
  [[nodiscard]] const Vertex& vertex_of(int step) const { return graph_.vertices[pass_.steps[step].vertex]; }
  [[nodiscard]] std::span<const int> items_of(int scan) const;
  [[nodiscard]] std::string items_text(int scan) const;
  [[nodiscard]] bool operator_may_fault(int scan) const;
  [[nodiscard]] static std::string member(const Carry& carry);
  [[nodiscard]] static std::string joined(const Carry& carry, const std::string& earlier, const std::string& later);

  void emit_map_function(Lines& lines, int step);
  void emit_scan_functions(Lines& lines, int step);
  void emit_level_definitions(Lines& lines, int level);
  void emit_step(Lines& lines, int index, bool last_run);
  void emit_map(Lines& lines, int index);
  void emit_scan(Lines& lines, int index, bool last_run);
  void emit_fold(Lines& lines, int level, const Carry& carry);
  void emit_store(Lines& lines, int index);
  void emit_raise(Lines& lines, int step, int domain);

  const Graph& graph_;
  const Plan& plan_;
  const Pass& pass_;
  const std::vector<Level>& levels_;
  Declarations& declarations_;
};

}  // namespace sweep::dsl
