#include "dsl/carries.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "dsl/cuda_text.hpp"
#include "dsl/faults.hpp"

namespace sweep::dsl {
namespace {

// The size of a struct with these members, which come in order of falling alignment.
int struct_bytes(const std::vector<Carry>& carries) {
  int bytes = 0;
  for (const Carry& carry : carries)
    bytes += carry.type->size + ((carry.optional ? 1 : 0) + (carry.restarts ? 1 : 0)) * carry.type->alignment;
  return round_up(bytes, carries.front().type->alignment);
}

// Division and most of <cmath> take a sequence of instructions.
int cost_of(const Instruction& instruction) {
  constexpr std::array<std::string_view, 13> long_ones{"divide", "modulo", "fmod", "exp",  "log",  "pow", "sin",
                                                       "cos",    "tan",    "asin", "acos", "atan", "erf"};
  const std::string_view name = instruction.name.data();
  const bool is_long = std::ranges::any_of(long_ones, [&](std::string_view start) { return name.starts_with(start); });
  return is_long ? size_of(instruction.type) * size_of(instruction.type) : 1;
}

}  // namespace

std::int64_t instructions_of_item(const Graph& graph, const Pass& pass) {
  std::int64_t instructions = 1;
  for (const Step& step : pass.steps) {
    if (step.kind != Step::Kind::map && step.kind != Step::Kind::scan) continue;
    for (const Function function : {graph.vertices[step.vertex].map, graph.vertices[step.vertex].scan.advance})
      for (const Instruction& instruction : instructions_of(graph.code, function)) instructions += cost_of(instruction);
  }
  return instructions;
}

bool restarts_often(const Graph& graph, const Pass& pass, const Carry& carry) {
  constexpr std::int64_t longest_row = 1 << 18;
  if (!carry.restarts) return false;
  const Step& scan = pass.steps[carry.index];
  return graph.vertices[scan.vertex].form.has_heads || graph.lines[scan.line].extent_size.at_most <= longest_row;
}

bool ends_in_state(const Graph& graph, const Pass& pass, const Store& store) {
  const Step& step = pass.steps[store.step];
  return step.kind == Step::Kind::scan && !graph.vertices[step.vertex].form.exclusive;
}

bool runs_across(const Graph& graph, const Pass& pass, const Step& step) {
  return step.kind == Step::Kind::scan && pass.down != none && graph.lines[step.line].is_row();
}

std::vector<Level> find_levels(const Graph& graph, const Pass& pass, bool whole_columns) {
  std::map<std::pair<int, bool>, Level> found;
  const auto add = [&](int depth, const Carry& carry, bool across = false) {
    found[{depth, across}].carries.push_back(carry);
  };

  std::vector<int> known_from;  // by step: how many carries, one after another, it takes to have its value
  for (const Step& step : pass.steps) {
    int depth = 0;
    for (const int operand : step.operands) depth = std::max(depth, known_from[operand]);
    if (const bool across = runs_across(graph, pass, step);
        step.kind == Step::Kind::scan && (across || !whole_columns)) {
      const Vertex& vertex = graph.vertices[step.vertex];
      add(depth++,
          {Carry::Kind::scan, static_cast<int>(known_from.size()), vertex.scan.carry, !vertex.scan.neutral,
           vertex.form.has_heads || step.restart != none},
          across);
    }
    known_from.push_back(depth);
  }

  const bool fits_32_bits = graph.size_classes[pass.bound] < std::uint64_t{1} << 32;
  const Layout* count_type = fits_32_bits ? layout_of<std::uint32_t>() : layout_of<std::uint64_t>();
  std::vector<bool> counted(pass.domains.size());
  for (std::size_t i = 0; i < pass.stores.size(); ++i) {
    const Store& store = pass.stores[i];
    if (store.domain == root_domain || store.kind == Store::Kind::scatter) continue;
    if (store.kind == Store::Kind::ends && !ends_in_state(graph, pass, store))
      add(known_from[store.step], {Carry::Kind::latest, static_cast<int>(i), pass.steps[store.step].element, true});
    if (counted[store.domain]) continue;
    counted[store.domain] = true;
    int level = 0;
    for (int domain = store.domain; domain != root_domain; domain = pass.domains[domain].parent)
      level = std::max(level, known_from[pass.domains[domain].mask]);
    add(level, {Carry::Kind::count, store.domain, count_type, false});
  }

  std::vector<Level> levels;
  for (auto& [key, level] : found) {
    std::ranges::sort(level.carries, {},
                      [](const Carry& carry) { return std::tuple(-carry.type->alignment, carry.kind, carry.index); });
    level.bytes = struct_bytes(level.carries);
    level.across = key.second;
    levels.push_back(std::move(level));
  }
  return levels;
}

}  // namespace sweep::dsl
