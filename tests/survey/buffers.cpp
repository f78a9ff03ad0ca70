#include "buffers.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace survey {
namespace {

constexpr int last_axis = most_axes - 1;

Extents flat(std::int64_t items) { return {1, 1, 1, items}; }

Extents strides_of(Extents stored, const Layout& layout) {
  using enum Layout::Kind;
  if (layout.kind == padded) stored[last_axis] += layout.amount;
  if (layout.kind == transposed) std::swap(stored[layout.amount], stored[last_axis]);
  if (layout.kind == broadcast) stored[layout.amount] = 1;
  Extents strides{};
  std::exclusive_scan(stored.rbegin(), stored.rend(), strides.rbegin(),
                      std::int64_t{layout.kind == stepped ? layout.amount : 1}, std::multiplies{});
  if (layout.kind == transposed) std::swap(strides[layout.amount], strides[last_axis]);
  if (layout.kind == broadcast) strides[layout.amount] = 0;
  return strides;
}

Buffer append(std::int64_t& arena_bytes, Type type, const Extents& extents, const Layout& layout = {}) {
  constexpr std::int64_t alignment = 256;
  const std::int64_t width = facts_of(type).bytes;
  Buffer buffer{type, arena_bytes, layout.offset + width, arena_bytes + layout.offset, extents};
  buffer.strides = strides_of(extents, layout);
  for (int axis = 0; axis < most_axes; ++axis) {
    const std::int64_t reach = (extents[axis] - 1) * buffer.strides[axis] * width;
    buffer.bytes += std::abs(reach);
    buffer.first -= std::min<std::int64_t>(reach, 0);
  }
  buffer.bytes = (buffer.bytes + alignment - 1) / alignment * alignment;
  arena_bytes += buffer.bytes;
  return buffer;
}

// The bytes of the sectors under `count` runs of `length` bytes, `period` apart. The pattern repeats every 32 runs.
std::int64_t sector_bytes(std::int64_t offset, std::int64_t count, std::int64_t length, std::int64_t period) {
  constexpr std::int64_t sector = 32;
  const auto first_of = [&](std::int64_t run) { return (offset + run * period) / sector; };
  const auto end_of = [&](std::int64_t run) { return (offset + run * period + length + sector - 1) / sector; };
  std::int64_t sectors = count > 0 ? end_of(0) - first_of(0) : 0;
  for (std::int64_t run = 1; run <= sector && run < count; ++run)
    sectors += (end_of(run) - std::max(first_of(run), end_of(run - 1))) * ((count - run + sector - 1) / sector);
  return sectors * sector;
}

std::int64_t touched_bytes(Type type, const Extents& extents, const Layout& layout) {
  const std::int64_t width = facts_of(type).bytes;
  const std::int64_t items = std::reduce(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies{});
  const std::int64_t row = extents[last_axis];
  switch (layout.kind) {
    case Layout::Kind::stepped: return sector_bytes(layout.offset, items, width, std::abs(layout.amount) * width);
    case Layout::Kind::padded:
      return sector_bytes(layout.offset, items / row, row * width, (row + layout.amount) * width);
    case Layout::Kind::broadcast: return items / extents[layout.amount] * width;
    default: return items * width;
  }
}

}  // namespace

Buffers::Buffers(const Case& drawn) {
  const std::int64_t items = drawn.items();
  for (const Input& input : drawn.inputs) inputs.push_back(append(bytes, input.type, drawn.extents, input.layout));
  for (const Layout& layout : drawn.outputs) {
    // In place, the same layout lands on the first input.
    std::int64_t front = 0;
    outputs.push_back(append(drawn.in_place && outputs.empty() ? front : bytes, drawn.result, flat(items), layout));
  }
  if (drawn.segments == Segments::by_key) segments = append(bytes, Type::i32, flat(items));
  if (drawn.segments == Segments::by_flags) segments = append(bytes, Type::boolean, flat(items));
  if (drawn.segments == Segments::by_offsets)
    segments = append(bytes, Type::i32, flat((items + drawn.segment_length - 1) / drawn.segment_length + 1));
  if (drawn.filter == Filter::by_mask) mask = append(bytes, Type::boolean, flat(items));
}

double bytes_moved(const Case& drawn, std::int64_t written) {
  const Buffers buffers(drawn);
  std::int64_t bytes = 0;
  for (const Input& input : drawn.inputs) bytes += touched_bytes(input.type, drawn.extents, input.layout);
  for (const Layout& layout : drawn.outputs) bytes += touched_bytes(drawn.result, flat(written), layout);
  for (const Buffer& buffer : {buffers.segments, buffers.mask}) bytes += touched_bytes(buffer.type, buffer.extents, {});
  return static_cast<double>(bytes);
}

double bytes_moved(const Case& drawn) {
  return bytes_moved(drawn, static_cast<std::int64_t>(static_cast<double>(drawn.items()) * drawn.keep_rate));
}

}  // namespace survey
