// Which GPU holds a request's arrays, and where its results should wait.
#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "sweep/detail/plan.hpp"
#include "sweep/memory_limit.hpp"

namespace sweep::detail {

std::optional<Device> device_of(std::span<const Output> outputs) {
  boost::container::small_vector<const Node*, 16> waiting;
  for (const Output& output : outputs) {
    if (output.destination.has_items_on_gpu()) return output.destination.device;
    waiting.push_back(output.node.get());
  }
  // Only a trace shows the tables that a lambda captures, so bodies are traced once no operand is left.
  boost::container::small_vector<const Node*, 16> untraced;
  boost::unordered_flat_set<const Node*> seen;
  Code code;
  for (std::size_t tables = 0; !waiting.empty() || !untraced.empty();) {
    if (waiting.empty()) {
      if (untraced.back()->map) untraced.back()->map->trace(code);
      else untraced.back()->scan->trace(code);
      untraced.pop_back();
      for (; tables < code.tables.size(); ++tables) waiting.push_back(code.tables[tables].node.get());
      continue;
    }
    const Node* node = waiting.back();
    waiting.pop_back();
    if (node->region.has_items_on_gpu()) return node->region.device;
    if (node->map || node->scan) untraced.push_back(node);
    for (const NodePtr& operand : node->operands)
      if (seen.insert(operand.get()).second) waiting.push_back(operand.get());
  }
  return std::nullopt;
}

Region region_for_kept(const Node& node, Context& context) {
  const auto exceeds = [&](std::int64_t bytes) { return node.shape.size() >= bytes / node.element->size; };
  const std::array outputs{Output{NodePtr(NodePtr(), &node), {}}};
  const bool streams = exceeds(streaming_threshold()) &&
                       (!device_of(outputs) || (memory_limit() && exceeds(memory_limit().value_or(0) / 4)));
  return streams ? reserve_host_region(node.shape, node.element->size)
                 : allocate_region(context, node.shape, node.element->size);
}

std::optional<Device> device_of(const Job& job) {
  const auto on_gpu = std::ranges::find_if(
      job.regions, [](const FlatRegion& region) { return !region.device.is_host() && region.size > 0; });
  return on_gpu != job.regions.end() ? std::optional(on_gpu->device) : std::nullopt;
}

}  // namespace sweep::detail
