#include "jit/host_chunk.hpp"

namespace sweep::jit {

HostChunk::HostChunk(const Pass& of_pass, const Workspace& in_workspace)
    : pass(of_pass),
      workspace(in_workspace),
      job(*workspace.job),
      context(pass, workspace),
      columns(pass.steps.size(), Column{nullptr, no_faults.data()}),
      counts(pass.domains.size()),
      totals(pass.domains.size()) {}

void HostChunk::raise(const Status& found) const {
  if (workspace.status->fault == 0) *workspace.status = found;
}

void HostChunk::raise(HostFault fault, int domain, int item) const {
  for (; domain > root_domain; domain = pass.domains[domain].parent) {
    const bool* mask = flags_of(pass.domains[domain].mask);
    int place = 0;
    for (int kept = 0; !mask[place] || kept < item; ++place) kept += mask[place] ? 1 : 0;
    item = place;
  }
  raise(context.status_of(fault, first + item));
}

void HostChunk::raise_first(const HostFault* faults, int domain, const bool* mask) const {
  for (int i = 0; i < counts[domain]; ++i)
    if (faults[i] != 0 && (!mask || mask[i])) return raise(faults[i], domain, i);
}

}  // namespace sweep::jit
