#include "dsl/carries.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "dsl/cuda_text.hpp"

namespace sweep::dsl {
namespace {

// The size of a struct with these members, which come in order of falling alignment.
int struct_bytes(const std::vector<Carry>& carries) {
  int bytes = 0;
  for (const Carry& carry : carries) bytes += carry.type->size + (carry.optional ? carry.type->alignment : 0);
  return round_up(bytes, carries.front().type->alignment);
}

}  // namespace

std::vector<Level> find_levels(const Graph& graph, const Pass& pass) {
  std::vector<Level> levels;
  const auto add = [&](int level, const Carry& carry) {
    if (std::cmp_greater_equal(level, levels.size())) levels.resize(level + 1);
    levels[level].carries.push_back(carry);
  };

  std::vector<int> known_from;  // by step: the first run of the loop that has its value
  for (const Step& step : pass.steps) {
    int level = 0;
    for (const int operand : step.operands) level = std::max(level, known_from[operand]);
    if (step.kind == Step::Kind::scan) {
      const ScanCode& code = graph.vertices[step.vertex].scan;
      add(level++, {Carry::Kind::scan, static_cast<int>(known_from.size()), code.carry, !code.neutral});
    }
    known_from.push_back(level);
  }

  const bool fits_32_bits = graph.size_classes[pass.bound] < std::uint64_t{1} << 32;
  const Layout* count_type = fits_32_bits ? layout_of<std::uint32_t>() : layout_of<std::uint64_t>();
  std::vector<bool> counted(pass.domains.size());
  for (std::size_t i = 0; i < pass.stores.size(); ++i) {
    const Store& store = pass.stores[i];
    const Step& step = pass.steps[store.step];
    if (step.domain <= root_domain) continue;
    if (store.only_last) add(known_from[store.step], {Carry::Kind::latest, static_cast<int>(i), step.element, true});
    if (counted[step.domain]) continue;
    counted[step.domain] = true;
    int level = 0;
    for (int domain = step.domain; domain != root_domain; domain = pass.domains[domain].parent)
      level = std::max(level, known_from[pass.domains[domain].mask]);
    add(level, {Carry::Kind::count, step.domain, count_type, false});
  }

  for (Level& level : levels) {
    std::ranges::sort(level.carries, {},
                      [](const Carry& carry) { return std::tuple(-carry.type->alignment, carry.kind, carry.index); });
    level.bytes = struct_bytes(level.carries);
  }
  return levels;
}

}  // namespace sweep::dsl
