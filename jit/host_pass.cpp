// A pass on the host: each step's typed loop in turn, over chunks that stay in the cache.
#include <algorithm>
#include <cstring>

#include "jit/run.hpp"

namespace sweep::jit {
namespace {

constexpr int most_chunk_items = 512;
constexpr std::array<bool, most_chunk_items> no_faults{};

// Calls `f` with the size as a constant where it is a usual one, so that copies of that size become moves.
template <class F>
void with_item_size(std::size_t size, const F& f) {
  switch (size) {
    case 1: return f(std::integral_constant<std::size_t, 1>{});
    case 2: return f(std::integral_constant<std::size_t, 2>{});
    case 4: return f(std::integral_constant<std::size_t, 4>{});
    case 8: return f(std::integral_constant<std::size_t, 8>{});
    default: return f(size);
  }
}

void copy_items(std::byte* to, std::int64_t to_stride, const void* from, std::int64_t from_stride, int count,
                std::size_t size) {
  if (count == 0) return;
  if (to_stride == 1 && from_stride == 1) return static_cast<void>(std::memcpy(to, from, count * size));
  with_item_size(size, [&](auto bytes) {
    const auto width = static_cast<std::int64_t>(bytes);
    for (int i = 0; i < count; ++i)
      std::memcpy(to + i * to_stride * width, static_cast<const std::byte*>(from) + i * from_stride * width, bytes);
  });
}

int copy_kept(std::byte* to, const void* from, const bool* mask, int count, std::size_t size) {
  std::size_t kept = 0;
  with_item_size(size, [&](auto bytes) {
    std::size_t place = 0;
    for (int i = 0; i < count; ++i) {
      std::memcpy(to + place * bytes, static_cast<const std::byte*>(from) + i * bytes, bytes);
      place += mask[i] ? 1 : 0;
    }
    kept = place;
  });
  return static_cast<int>(kept);
}

class HostPass {
 public:
  HostPass(const Pass& pass, const Workspace& workspace)
      : pass_(pass),
        workspace_(workspace),
        job_(*workspace.job),
        counts_(pass.domains.size()),
        totals_(pass.domains.size()) {}

  void run() {
    if (pass_.needs_no_fault && workspace_.status->fault != 0) return;
    const std::int64_t length = passes_all(pass_.checks) ? value_of(pass_.length) : 0;
    if (length > 0) run_items(length);
    for (std::size_t domain = 0; domain < pass_.domains.size(); ++domain)
      if (const int slot = pass_.domains[domain].length_slot; slot != none)
        workspace_.status->length(slot) = totals_[domain];
    passes_all(pass_.final_checks);
  }

 private:
  struct Working {
    Column column{nullptr, no_faults.data()};
    Memory state;
    Memory items;
    std::unique_ptr<std::array<bool, most_chunk_items>> faults;
    bool started = false;
    int destination = none;  // a buffer that the step writes itself
  };

  [[nodiscard]] std::int64_t value_of(Quantity quantity) const {
    return quantity.on_device ? workspace_.status->length(quantity.index) : job_.numbers[quantity.index];
  }

  void raise(Fault fault, std::int64_t left = 0, std::int64_t right = 0) const {
    if (workspace_.status->fault == 0) *workspace_.status = {static_cast<long long>(fault), left, right};
  }

  bool passes_all(const std::vector<Check>& checks) const {  // NOLINT(modernize-use-nodiscard): it raises too
    return std::ranges::all_of(checks, [&](const Check& check) {
      const bool passed = passes(check.fault, value_of(check.left), value_of(check.right));
      if (!passed) raise(check.fault, value_of(check.left), value_of(check.right));
      return passed;
    });
  }

  void raise_if_faulty(int step, int count, const bool* mask = nullptr) const {
    if (!pass_.steps[step].may_be_faulty) return;
    for (int i = 0; i < count; ++i)
      if (working_[step].column.faults[i] && (!mask || mask[i])) return raise(Fault::division_by_zero);
  }

  void run_items(std::int64_t length) {
    const std::int64_t start = pass_.only_last ? length - 1 : 0;
    chunk_items_ = static_cast<int>(std::min<std::int64_t>(length - start, most_chunk_items));
    prepare_steps();
    for (std::int64_t done = start; done < length; done += chunk_items_) {
      counts_[root_domain] = static_cast<int>(std::min<std::int64_t>(length - done, chunk_items_));
      first_ = pass_.reverse ? length - done - counts_[root_domain] : done;
      for (int step = 0; step < std::ssize(pass_.steps); ++step)
        if (pass_.steps[step].domain != uniform) run_step(step);
      for (const Store& store : pass_.stores) run_store(store, length);
      for (std::size_t domain = 0; domain < counts_.size(); ++domain) totals_[domain] += counts_[domain];
    }
  }

  void prepare_steps() {
    working_.resize(pass_.steps.size());
    for (int index = 0; index < std::ssize(pass_.steps); ++index) {
      const Step& step = pass_.steps[index];
      Working& working = working_[index];
      working.items = allocate(Device::host(), nullptr, chunk_items_, step.element->size);
      if (step.kind == Step::Kind::scan) working.state = allocate(Device::host(), nullptr, 2, step.element->size);
      if (step.may_be_faulty) {
        working.faults = std::make_unique<std::array<bool, most_chunk_items>>();
        working.column.faults = working.faults->data();
      }
      if (step.domain == uniform) run_step(index);
    }
    for (const Store& store : pass_.stores) {
      const Step& step = pass_.steps[store.step];
      if (step.domain == root_domain && step.kind != Step::Kind::load && !store.only_last && !pass_.in_place &&
          is_packed(store.buffer))
        working_[store.step].destination = store.buffer;
    }
  }

  [[nodiscard]] bool is_packed(int buffer) const { return job_.plan->buffers[buffer].access < Access::strided; }

  [[nodiscard]] std::byte* item_at(int buffer, int first, std::int64_t index) const {
    return workspace_.address(buffer, first) +
           workspace_.buffers[buffer].axes->offset_of(index) * job_.plan->buffers[buffer].element->size;
  }

  // Calls `copy(address, stride, i, count)` for each evenly spaced run among a buffer's items from `index`.
  template <class Copy>
  void for_each_run(int buffer, int first, std::int64_t index, int count, const Copy& copy) const {
    const Axes& axes = *workspace_.buffers[buffer].axes;
    const std::int64_t row = axes.extents[axes.rank - 1];
    for (int i = 0, run = 0; i < count; i += run) {
      run = axes.rank == 1 ? count : static_cast<int>(std::min<std::int64_t>(count - i, row - (index + i) % row));
      copy(item_at(buffer, first, index + i), axes.strides[axes.rank - 1], i, run);
    }
  }

  void run_load(const Step& step, Working& working, int count) const {
    const std::size_t size = step.element->size;
    if (step.domain == uniform)
      return copy_items(working.items.get(), 1, item_at(step.buffer, step.first, 0), 0, count, size);
    if (is_packed(step.buffer) && !pass_.in_place) {
      working.column.items = item_at(step.buffer, step.first, first_);
      return;
    }
    for_each_run(step.buffer, step.first, first_, count,
                 [&](const std::byte* from, std::int64_t stride, int i, int run) {
                   copy_items(working.items.get() + i * size, 1, from, stride, run, size);
                 });
  }

  void run_step(int index) {
    const Step& step = pass_.steps[index];
    Working& working = working_[index];
    const bool is_uniform = step.domain == uniform;
    std::byte* results = working.destination == none ? working.items.get() : item_at(working.destination, none, first_);
    const int count = is_uniform ? chunk_items_ : counts_[step.domain];
    working.column.items = results;
    operands_.clear();
    for (const int operand : step.operands) operands_.push_back(working_[operand].column);

    switch (step.kind) {
      case Step::Kind::load: run_load(step, working, count); break;
      case Step::Kind::iota: {
        const std::int64_t first = job_.numbers[step.first] + (is_uniform ? 0 : first_);
        for (int i = 0; i < count; ++i) reinterpret_cast<std::int64_t*>(results)[i] = first + (is_uniform ? 0 : i);
        break;
      }
      case Step::Kind::map:
        job_.nodes[step.vertex]->map->run(operands_.data(), results, working.faults ? working.faults->data() : nullptr,
                                          count);
        break;
      case Step::Kind::scan: run_scan(index, results, count); break;
      case Step::Kind::filter: run_filter(step, results); break;
    }
  }

  void run_scan(int index, std::byte* results, int count) {
    if (count == 0) return;
    const Step& step = pass_.steps[index];
    const Node& node = *job_.nodes[step.vertex];
    for (const int operand : step.operands) raise_if_faulty(operand, count);
    if (node.scan->run(operands_.data(), results, count, node.order, working_[index].state.get(),
                       std::exchange(working_[index].started, true), node.has_init ? operands_.back().items : nullptr))
      raise(Fault::division_by_zero);
  }

  void run_filter(const Step& step, std::byte* results) {
    const int count = counts_[pass_.domains[step.domain].parent];
    const auto* mask = static_cast<const bool*>(operands_[1].items);
    raise_if_faulty(step.operands[1], count);
    raise_if_faulty(step.operands[0], count, mask);
    counts_[step.domain] = copy_kept(results, operands_[0].items, mask, count, step.element->size);
  }

  void run_store(const Store& store, std::int64_t length) {
    const Step& step = pass_.steps[store.step];
    const int domain = std::max(step.domain, root_domain);
    const int count = counts_[domain];
    const auto* items = static_cast<const std::byte*>(working_[store.step].column.items);
    raise_if_faulty(store.step, count);
    if (count == 0 || working_[store.step].destination == store.buffer) return;
    if (store.only_last) {
      if (domain != root_domain || first_ + count == length)
        std::memcpy(workspace_.address(store.buffer), items + std::int64_t{count - 1} * step.element->size,
                    step.element->size);
      return;
    }
    const std::int64_t place = domain == root_domain ? first_ : totals_[domain];
    const std::int64_t room = job_.numbers[job_.plan->buffers[store.buffer].capacity] - place;
    const std::size_t size = step.element->size;
    for_each_run(store.buffer, none, place, static_cast<int>(std::clamp<std::int64_t>(room, 0, count)),
                 [&](std::byte* to, std::int64_t stride, int i, int run) {
                   copy_items(to, stride, items + i * size, 1, run, size);
                 });
  }

  const Pass& pass_;
  const Workspace& workspace_;
  const Job& job_;
  std::vector<Working> working_;      // by step
  std::vector<int> counts_;           // by domain: its items in this chunk
  std::vector<std::int64_t> totals_;  // by domain: its items in earlier chunks
  std::vector<Column> operands_;
  int chunk_items_ = 0;
  std::int64_t first_ = 0;  // this chunk's first item
};

}  // namespace

void run_on_host(const Pass& pass, const Workspace& workspace) { HostPass(pass, workspace).run(); }

}  // namespace sweep::jit
