#include "jit/host_context.hpp"

namespace sweep::jit {
namespace {

thread_local HostContext* current = nullptr;

constexpr HostFault first_index_fault = divided_by_zero + 1;

}  // namespace

HostContext::HostContext(const Pass& pass, const Workspace& workspace) : outer_(std::exchange(current, this)) {
  for (const int number : pass.tables) {
    const Node& node = *workspace.job->tables[number];
    const StoredTable& stored = workspace.job->plan->tables[number];
    const TableKey key =
        node.kind == Node::Kind::source ? TableKey{node.region.data, node.region.argument} : TableKey{&node};
    tables_.push_back(
        {key, workspace.address(stored.buffer), node.stored_strides(), workspace.value_of(stored.length)});
  }
  host_tables = tables_;
}

HostContext::~HostContext() {
  current = outer_;
  host_tables = outer_ ? std::span<const HostTable>(outer_->tables_) : std::span<const HostTable>();
}

HostFault HostContext::add(std::int64_t index, std::int64_t extent) {
  indices_.emplace_back(index, extent);
  return first_index_fault + static_cast<HostFault>(indices_.size()) - 1;
}

Status HostContext::status_of(HostFault fault, std::int64_t place) const {
  if (fault == divided_by_zero) return {static_cast<long long>(Fault::division_by_zero), 0, 0, place};
  const auto [index, extent] = indices_[fault - first_index_fault];
  return {static_cast<long long>(Fault::index_out_of_range), index, extent, place};
}

}  // namespace sweep::jit

sweep::detail::HostFault sweep::detail::index_fault(std::int64_t index, std::int64_t extent) {
  return jit::current->add(index, extent);
}

void sweep::detail::throw_unknown_table() {
  throw Error("sweep::at was given a table that is made inside the lambda; make it outside, and capture it");
}
