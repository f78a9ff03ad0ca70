#include "jit/host_stores.hpp"

#include <cstring>

#include "jit/host_items.hpp"

namespace sweep::jit {
namespace {

void store_end(const Store& store, const HostChunk& chunk, int step, int item, std::int64_t place) {
  if (const HostFault fault = chunk.columns[step].faults[item]; fault != 0)
    chunk.raise(chunk.context.status_of(fault, chunk.first + item));
  std::memcpy(chunk.place_in(store.buffer, place), chunk.item_of(step, item), chunk.pass.steps[step].element->size);
}

void store_ends(const Store& store, const HostChunk& chunk) {
  const Along lines = chunk.along(chunk.pass.steps[store.edge].line);
  const bool* is_end = chunk.flags_of(store.edge);
  for (int i = 0; i < chunk.counts[root_domain]; ++i)
    if (is_end[i])
      store_end(store, chunk, store.step, i,
                (chunk.first + i) / lines.period() * lines.stride + (chunk.first + i) % lines.stride);
}

void store_items(const Store& store, const HostChunk& chunk) {
  const Buffer& buffer = chunk.job.plan->buffers[store.buffer];
  const std::int64_t place = store.domain == root_domain ? chunk.first : chunk.totals[store.domain];
  if (store.domain == root_domain && buffer.addressing.is_packed() &&
      chunk.item_of(store.step, 0) == chunk.place_in(store.buffer, place))
    return;  // its step wrote there
  const std::int64_t room = chunk.job.numbers[buffer.capacity] - place;
  const std::int64_t size = buffer.element->size;
  for_each_run(chunk.axes_of(buffer.addressing), place,
               static_cast<int>(std::clamp<std::int64_t>(room, 0, chunk.counts[store.domain])),
               [&](std::int64_t offset, std::int64_t stride, int i, int run) {
                 copy_items(chunk.workspace.address(store.buffer) + offset * size, stride, chunk.item_of(store.step, i),
                            1, run, size);
               });
}

void scatter(const Store& store, const HostChunk& chunk) {
  chunk.raise_if_faulty(store.other, store.domain);
  const Node& node = *chunk.job.nodes[store.vertex];
  const auto* places = static_cast<const std::int64_t*>(chunk.columns[store.other].items);
  const Memory combined = allocate(Device::host(), nullptr, 1, node.element->size);
  for (int i = 0; i < chunk.counts[store.domain]; ++i) {
    if (places[i] < 0 || places[i] >= node.shape.size()) continue;
    std::byte* target = chunk.place_in(store.buffer, places[i]);
    const std::array operands{Column{target, no_faults.data()}, Column{chunk.item_of(store.step, i), no_faults.data()}};
    HostFault fault = 0;
    node.map->run(operands.data(), combined.get(), &fault, 1);
    if (fault != 0) chunk.raise(fault, store.domain, i);
    std::memcpy(target, combined.get(), node.element->size);
  }
}

}  // namespace

void run_store(const Store& store, const HostChunk& chunk) {
  const int count = chunk.counts[store.domain];
  if (!store.only_ends_fault) chunk.raise_if_faulty(store.step, store.domain);
  if (count == 0) return;
  switch (store.kind) {
    case Store::Kind::items: return store_items(store, chunk);
    case Store::Kind::scatter: return scatter(store, chunk);
    case Store::Kind::ends:
      return store.edge == none ? store_end(store, chunk, store.step, count - 1, 0) : store_ends(store, chunk);
    case Store::Kind::count: return;
  }
}

void finish_store(const Store& store, const HostChunk& chunk) {
  if (store.kind == Store::Kind::ends && store.other != none && chunk.totals[store.domain] == 0)
    store_end(store, chunk, store.other, 0, 0);
}

}  // namespace sweep::jit
