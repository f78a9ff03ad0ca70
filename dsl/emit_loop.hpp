// A pass's sequential loop as CUDA text. A schedule decides which items each thread gives it.
#pragma once

#include <functional>

#include "dsl/pass_arguments.hpp"
#include "dsl/runs.hpp"

namespace sweep::dsl {

/// The run for a level finds `total<level>`.
///
/// The text relies on these names, which the schedule declares:
///   arguments   the kernel's argument           input3    the item of the load that is step 3
///   index       the item's index                output0   where store 0 takes its item
///   length      the number of items             state4    the state of the scan that is step 4
class LoopEmitter {
 public:
  /// Gives the text of an edge, or nothing if the schedule declares it like an input.
  using EdgeText = std::function<std::string(const Step&)>;

  LoopEmitter(const Graph& graph, const Runs& runs, Declarations& declarations, PassArguments& arguments,
              EdgeText edge_text);

  [[nodiscard]] int last_run() const { return runs_.last(); }

  /// The values that are the same for every item, each level's `neutral<level>`, and the thread's `faults`.
  void emit_uniforms(Lines& lines);

  /// The scans that a run walks.
  [[nodiscard]] std::vector<int> scans_of_run(int run) const;

  void emit_item(Lines& lines, int run);

  /// Steps without scans or filters, for a thread's own item.
  void emit_steps(Lines& lines, const StepSet& steps);

  /// Steps without scans, for any item. Those of a filter's items need `kept<domain>`.
  void emit_anywhere(Lines& lines, const StepSet& steps);

  /// A picked store puts its item at `place`.
  void emit_store(Lines& lines, int index);

  /// The type of a scan's state, and its value before any item.
  std::string state_type(int scan);
  std::string first_state(int scan);

  /// A scan's state after the items that `before`, a value of its level's struct, sums up.
  std::string resumed(const Carry& carry, const std::string& before);

  /// The text of an edge that holds for any schedule. `index` is that of any item with the same place in its line.
  std::string edge_at(const Step& edge, std::string_view index);

  /// What the thread with the last item leaves for later passes.
  void emit_carries_out(Lines& lines);
  [[nodiscard]] bool has_carries_out() const;

  void emit_raise_found(Lines& lines);

  /// The expression for the Places that a thread's kept items of a domain take.
  [[nodiscard]] std::string places(int domain) const;

  /// The first of those places in a chunk, and for its last thread the end of them.
  [[nodiscard]] std::string kept_by_chunk(int domain) const;

  [[nodiscard]] bool may_raise() const;

 private:
  [[nodiscard]] const Vertex& vertex_of(int step) const { return graph_.vertices[pass_.steps[step].vertex]; }
  [[nodiscard]] std::string name_of(int step) const { return arguments_.name_of(step); }
  [[nodiscard]] std::string items_text(int scan) const;
  [[nodiscard]] std::string head_text(int scan) const;
  [[nodiscard]] bool operator_may_fault(int scan) const;
  [[nodiscard]] std::pair<int, const Carry*> find_carry(Carry::Kind kind, int index) const;
  [[nodiscard]] std::string all_of(Carry::Kind kind, int index) const;

  void emit_step(Lines& lines, int index, bool is_last_run);
  void emit_map(Lines& lines, int index);
  void emit_scan(Lines& lines, int index, bool is_last_run);
  void emit_fold(Lines& lines, int level, const Carry& carry);
  void emit_scatter(Lines& lines, int index);
  void emit_note(Lines& lines, int step, const std::string& guard);
  std::string place_of_end(const Step& edge);

  const Graph& graph_;
  const Runs& runs_;
  const Pass& pass_ = runs_.pass;
  const std::vector<Level>& levels_ = runs_.levels;
  Declarations& declarations_;
  PassArguments& arguments_;
  EdgeText edge_text_;
};

}  // namespace sweep::dsl
