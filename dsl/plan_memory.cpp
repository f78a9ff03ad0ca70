#include "dsl/plan_memory.hpp"

namespace sweep::dsl {

using Kind = Node::Kind;

PlanMemory::PlanMemory(const Graph& given)
    : graph(given),
      placed(place(graph)),
      owed_by(placed.passes.size()),
      last_reader(graph.vertices.size(), none),
      buffers_(graph.vertices.size(), none),
      sources_(graph.vertices.size(), none) {}

const ItemSet& PlanMemory::items_of(int vertex) const { return placed.sets[placed.vertices[vertex].items]; }

int PlanMemory::add_temporary(int vertex) {
  return append(plan.buffers, {graph.vertices[vertex].element, items_of(vertex).bound});
}

void PlanMemory::owe(int vertex, int buffer, const GraphOutput* output) {
  owed_by[placed.vertices[vertex].home].push_back({vertex, buffer, output});
}

int PlanMemory::buffer_of(int index, bool row_major) {
  const Vertex& vertex = graph.vertices[index];
  if (vertex.kind == Kind::source && (!row_major || vertex.addressing.is_packed())) {
    if (sources_[index] == none)
      sources_[index] = append(plan.buffers, {vertex.element, vertex.length, vertex.region, vertex.addressing});
    return sources_[index];
  }
  if (buffers_[index] == none) owe(index, buffers_[index] = add_temporary(index));
  return buffers_[index];
}

void PlanMemory::add_output(const GraphOutput& output) {
  const Vertex& vertex = graph.vertices[output.vertex];
  const int buffer = append(plan.buffers, {vertex.element, output.capacity, output.region, output.addressing});
  plan.outputs.push_back({buffer, items_of(output.vertex).length});
  if (is_plain_copy(graph, output)) return plan.copies.push_back({buffer_of(output.vertex), buffer, vertex.length});
  owe(output.vertex, buffer, &output);
  if (output.addressing.access == Access::aligned && output.overlap == GraphOutput::Overlap::none &&
      !output.may_overflow)
    buffers_[output.vertex] = buffer;
}

int PlanMemory::add_commit(const Owed& owed) {
  const int temporary = add_temporary(owed.vertex);
  Step load;
  load.element = graph.vertices[owed.vertex].element;
  load.buffer = temporary;
  Pass commit;
  commit.length = items_of(owed.vertex).length;
  commit.bound = items_of(owed.vertex).bound;
  commit.needs_no_fault = plan.may_fault;
  commit.steps = {load};
  commit.stores = {{.step = 0, .buffer = owed.buffer}};
  commit.reason = "the destination overlaps an input";
  plan.passes.push_back(std::move(commit));
  return temporary;
}

}  // namespace sweep::dsl
