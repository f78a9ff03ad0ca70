#pragma once

#include "jit/run.hpp"

namespace sweep::jit {

/// While it lives, this thread's functions of items find a pass's tables, and leave their faults' numbers here.
class HostContext {
 public:
  HostContext(const Pass& pass, const Workspace& workspace);
  HostContext(const HostContext&) = delete;
  HostContext& operator=(const HostContext&) = delete;
  ~HostContext();

  /// The faults so far stay known for the whole pass.
  void keep_faults() { kept_ = indices_.size(); }
  void forget_other_faults() { indices_.resize(kept_); }

  [[nodiscard]] Status status_of(HostFault fault, std::int64_t place) const;

  HostFault add(std::int64_t index, std::int64_t extent);

 private:
  std::vector<HostTable> tables_;
  std::vector<std::pair<std::int64_t, std::int64_t>> indices_;  // and their extents
  std::size_t kept_ = 0;
  HostContext* outer_;
};

}  // namespace sweep::jit
