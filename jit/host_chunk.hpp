#pragma once

#include "jit/host_context.hpp"

namespace sweep::jit {

inline constexpr int most_chunk_items = 1024;
inline constexpr std::array<HostFault, most_chunk_items> no_faults{};

/// Where a pass on the host has got to: what its steps have made of the current items, which its stores then read.
struct HostChunk {
  HostChunk(const Pass& of_pass, const Workspace& in_workspace);

  /// A run keeps its first fault.
  void raise(const Status& found) const;

  /// `item` counts within a domain's chunk.
  void raise(HostFault fault, int domain, int item) const;

  void raise_if_faulty(int step, int domain, const bool* mask = nullptr) const {
    if (pass.steps[step].may_be_faulty) raise_first(columns[step].faults, domain, mask);
  }

  [[nodiscard]] const bool* flags_of(int step) const { return static_cast<const bool*>(columns[step].items); }

  [[nodiscard]] const std::byte* item_of(int step, int item) const {
    return static_cast<const std::byte*>(columns[step].items) + std::int64_t{item} * pass.steps[step].element->size;
  }

  [[nodiscard]] const Axes& axes_of(const Addressing& addressing) const {
    static const Axes packed;
    return addressing.is_packed() ? packed : job.axes[addressing.axes];
  }

  [[nodiscard]] std::byte* place_in(int buffer, std::int64_t index) const {
    const Buffer& memory = job.plan->buffers[buffer];
    return workspace.address(buffer) + axes_of(memory.addressing).offset_of(index) * memory.element->size;
  }

  [[nodiscard]] Along along(int line) const {
    Along found;
    found.stride = line == none ? 1 : job.numbers[job.plan->lines[line].stride];
    found.extent = line == none ? length : job.numbers[job.plan->lines[line].extent];
    return found;
  }

  const Pass& pass;
  const Workspace& workspace;
  const Job& job;
  HostContext context;
  std::vector<Column> columns;       // by step
  std::vector<int> counts;           // by domain: its items in this chunk
  std::vector<std::int64_t> totals;  // by domain: its items in earlier chunks
  std::int64_t length = 0;           // of the whole pass
  std::int64_t first = 0;            // this chunk's first item

 private:
  void raise_first(const HostFault* faults, int domain, const bool* mask) const;
};

}  // namespace sweep::jit
