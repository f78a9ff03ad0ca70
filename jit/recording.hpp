#pragma once

#include <mutex>
#include <vector>

#include "jit/report.hpp"
#include "jit/storage.hpp"

namespace sweep::jit {

/// What the nodes of a CUDA graph use. It lives as long as the graph.
struct Recording {
  struct ArrayUse {
    std::shared_ptr<Storage> storage;
    detail::FlatRegion::Span span;
    detail::Use use;
  };

  Device device = Device::host();
  bool is_callers = false;  // so that sweep does not see its replays
  std::vector<std::shared_ptr<const void>> retained;
  std::vector<ArrayUse> uses;
  std::vector<Report> reports;  // guarded by the ledger
};

/// A recording that a caller's graph owns.
std::shared_ptr<Recording> attach_recording(CUgraph graph, Device device);

/// Throws a fault that a replay of any caller's graph on the device has left.
void throw_replayed_fault(Device device);

}  // namespace sweep::jit
