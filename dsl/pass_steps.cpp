#include "dsl/pass_steps.hpp"

#include <algorithm>

namespace sweep::dsl {

using Kind = Node::Kind;

void add_check(std::vector<Check>& checks, const Check& check) {
  if (std::ranges::find(checks, check) == checks.end()) checks.push_back(check);
}

int PassSteps::step_for(int index) {
  const Vertex& vertex = graph_.vertices[index];
  const Placement& placement = placed_.vertices[index];
  if (vertex.kind == Kind::edge) {
    owe_length(index);
    return edge_step(vertex.line, vertex.end);
  }
  if (vertex.kind == Kind::neighbour) return remembered(index, Use::computed, [&] { return neighbour(index); });
  if (vertex.kind == Kind::marks && placement.pass == current_)
    return remembered(index, Use::computed, [&] { return marks(index); });
  // A value that may be faulty is never stored for later: a later `where` may yet discard it.
  const bool computes =
      placement.pass == current_ || (vertex.kind == Kind::map && (placement.pass == none || placement.may_be_faulty));
  return computes ? remembered(index, Use::computed, [&] { return computed(index, &PassSteps::step_for); })
                  : load_step(index);
}

int PassSteps::step_at_ends(int index) {
  const Vertex& vertex = graph_.vertices[index];
  if (vertex.kind == Kind::ends && placed_.vertices[index].home == current_) return step_for(vertex.operands[0]);
  if (placed_.vertices[index].ends == none || placed_.vertices[index].home != current_) return step_for(index);
  return remembered(index, Use::at_ends, [&] { return computed(index, &PassSteps::step_at_ends); });
}

int PassSteps::load_step(int index) {
  return remembered(index, Use::loaded, [&] { return loaded(index); });
}

int PassSteps::edge_step(int line, End end) {
  const auto [entry, is_new] = edges_.try_emplace({line, end});
  if (!is_new) return entry->second;
  Step step;
  step.kind = Step::Kind::edge;
  step.element = layout_of<bool>();
  step.line = line;
  step.end = end;
  return entry->second = append(pass().steps, std::move(step));
}

void PassSteps::add_needs_of(int index) {
  for (const Check& check : placed_.vertices[index].checks) add_check(pass().checks, check);
  for (const int number : graph_.vertices[index].tables) {
    const GraphTable& table = graph_.tables[number];
    memory_.plan.tables[number] = {memory_.buffer_of(table.vertex, table.row_major),
                                   memory_.items_of(table.vertex).length};
    if (std::ranges::count(pass().tables, number) == 0) pass().tables.push_back(number);
  }
}

bool PassSteps::has_many_inits(const Step& scan) {
  return graph_.vertices[scan.vertex].form.has_init && pass().steps[scan.operands.back()].domain != uniform;
}

int PassSteps::remembered(int index, Use use, const std::function<Step()>& make) {
  if (const auto found = steps_.find({index, use}); found != steps_.end()) return found->second;
  Step step = make();
  step.vertex = index;
  step.element = graph_.vertices[index].element;
  return steps_[{index, use}] = append(pass().steps, std::move(step));
}

void PassSteps::owe_length(int index) {
  if (memory_.items_of(index).length.on_device) memory_.owe(memory_.items_of(index).filter, none);
}

Step PassSteps::loaded(int index) {
  const Vertex& vertex = graph_.vertices[index];
  Step step;
  step.domain = placed_.is_single(placed_.vertices[index].items) ? uniform : root_domain;
  if (is_addressable(vertex)) {
    step.first = vertex.first;
    step.addressing = vertex.addressing;
  }
  if (vertex.kind == Kind::iota) {
    step.kind = Step::Kind::iota;
  } else if (vertex.kind == Kind::view) {
    add_needs_of(index);
    step.buffer = memory_.buffer_of(vertex.operands[0], true);
    if (memory_.plan.buffers[step.buffer].addressing.access != Access::aligned)
      step.addressing = unaligned(step.addressing);
  } else {
    step.buffer = memory_.buffer_of(index);
  }
  memory_.last_reader[index] = std::max(memory_.last_reader[index], current_);
  return step;
}

Addressing PassSteps::unaligned(Addressing addressing) {
  if (addressing.access == Access::aligned) addressing.access = Access::contiguous;
  if (addressing.access == Access::aligned_rows) addressing.access = Access::scattered;
  return addressing;
}

Step PassSteps::neighbour(int index) {
  const Vertex& vertex = graph_.vertices[index];
  Step step = loaded(vertex.operands[0]);
  step.shift = vertex.first;
  step.count = memory_.items_of(vertex.operands[0]).length;
  step.end = vertex.end;
  if (vertex.adjacent && step.kind == Step::Kind::load) step.beside = load_step(vertex.operands[0]);
  return step;
}

Step PassSteps::marks(int index) {
  const Vertex& vertex = graph_.vertices[index];
  owe_length(index);
  Step step;
  step.kind = Step::Kind::marks;
  step.buffer = memory_.buffer_of(vertex.operands[0]);
  step.addressing = memory_.plan.buffers[step.buffer].addressing;
  step.count = memory_.items_of(vertex.operands[0]).length;
  step.end = vertex.end;
  return step;
}

Step PassSteps::computed(int index, int (PassSteps::*step_of)(int)) {
  const Vertex& vertex = graph_.vertices[index];
  const Placement& placement = placed_.vertices[index];
  add_needs_of(index);
  Step step;
  step.vertex = index;
  step.kind = vertex.kind == Kind::map    ? Step::Kind::map
              : vertex.kind == Kind::scan ? Step::Kind::scan
                                          : Step::Kind::filter;
  step.may_be_faulty = placement.may_be_faulty;
  step.domain = step.kind == Step::Kind::map ? uniform : root_domain;
  for (const int operand : vertex.operands) {
    step.operands.push_back((this->*step_of)(operand));
    step.domain = std::max(step.domain, pass().steps[step.operands.back()].domain);
  }
  step.line = vertex.line;
  if (step.line != none && (graph_.lines[step.line].repeats || has_many_inits(step)))
    step.restart = edge_step(step.line, vertex.form.reverse ? End::last : End::first);
  if (step.kind == Step::Kind::filter) {
    const auto [entry, is_new] = domains_.try_emplace(placement.items);
    if (is_new) entry->second = append(pass().domains, {step.domain, step.operands[1]});
    step.domain = entry->second;
  }
  return step;
}

}  // namespace sweep::dsl
