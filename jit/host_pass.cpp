// A pass on the host: each step's typed loop in turn, over chunks that stay in the cache.
#include <algorithm>
#include <cstring>

#include "jit/host_chunk.hpp"
#include "jit/host_edges.hpp"
#include "jit/host_items.hpp"
#include "jit/host_stores.hpp"
#include "jit/progress.hpp"

namespace sweep::jit {
namespace {

constexpr std::int64_t items_between_reports = 1 << 20;

class HostPass {
 public:
  HostPass(const Pass& pass, const Workspace& workspace, ProgressMeter* meter)
      : pass_(pass), meter_(meter), workspace_(workspace), job_(*workspace.job), chunk_(pass, workspace) {}

  void run() {
    if (workspace_.status && workspace_.status->fault != 0) return;
    chunk_.length = passes_all(pass_.checks) ? workspace_.value_of(pass_.length) : 0;
    if (!has_valid_offsets()) chunk_.length = 0;
    run_items();
    for (const Store& store : pass_.stores) finish_store(store, chunk_);
    for (std::size_t domain = 0; domain < pass_.domains.size(); ++domain)
      if (const int slot = pass_.domains[domain].length_slot; slot != none)
        workspace_.status->length(slot) = chunk_.totals[domain];
    passes_all(pass_.final_checks);
    if (meter_) meter_->advance(job_.numbers[pass_.bound] - reported_);
  }

 private:
  struct Working {
    Memory states;
    Memory items;
    std::unique_ptr<std::array<HostFault, most_chunk_items>> faults;
    bool started = false;
    int destination = none;  // a buffer that the step writes itself
  };

  bool passes_all(const std::vector<Check>& checks) const {  // NOLINT(modernize-use-nodiscard): it raises too
    return std::ranges::all_of(checks, [&](const Check& check) {
      const Status found{static_cast<long long>(check.fault), workspace_.value_of(check.left),
                         workspace_.value_of(check.right), -1};
      const bool passed = passes(check.fault, found.left, found.right);
      if (!passed) chunk_.raise(found);
      return passed;
    });
  }

  [[nodiscard]] bool has_valid_offsets() const {
    return std::ranges::all_of(pass_.steps, [&](const Step& step) {
      const Status found = step.kind == Step::Kind::marks ? offsets_of(step).check(chunk_.length) : Status{};
      if (found.fault != 0) chunk_.raise(found);
      return found.fault == 0;
    });
  }

  [[nodiscard]] HostOffsets offsets_of(const Step& marks) const {
    return {workspace_.address(marks.buffer), chunk_.axes_of(marks.addressing),
            job_.plan->buffers[marks.buffer].element->leaves[0].type, workspace_.value_of(marks.count)};
  }

  void run_items() {
    const std::int64_t start = pass_.only_last ? std::max<std::int64_t>(chunk_.length - 1, 0) : 0;
    chunk_items_ = static_cast<int>(std::clamp<std::int64_t>(chunk_.length - start, 1, most_chunk_items));
    prepare_steps();
    for (std::int64_t done = start; done < chunk_.length; done += chunk_items_) {
      chunk_.counts[root_domain] = static_cast<int>(std::min<std::int64_t>(chunk_.length - done, chunk_items_));
      chunk_.first = pass_.reverse ? chunk_.length - done - chunk_.counts[root_domain] : done;
      chunk_.context.forget_other_faults();
      for (int step = 0; step < std::ssize(pass_.steps); ++step)
        if (pass_.steps[step].domain != uniform) run_step(step);
      for (const Store& store : pass_.stores) run_store(store, chunk_);
      for (std::size_t domain = 0; domain < chunk_.counts.size(); ++domain)
        chunk_.totals[domain] += chunk_.counts[domain];
      if (meter_ && chunk_.totals[root_domain] == reported_ + items_between_reports &&
          chunk_.totals[root_domain] < chunk_.length) {
        reported_ += items_between_reports;
        meter_->advance(items_between_reports);
      }
    }
  }

  void prepare_steps() {
    working_.resize(pass_.steps.size());
    for (int index = 0; index < std::ssize(pass_.steps); ++index) {
      const Step& step = pass_.steps[index];
      Working& working = working_[index];
      working.items = allocate(Device::host(), nullptr, chunk_items_, step.element->size);
      if (step.kind == Step::Kind::scan) {
        const std::int64_t states = 2 * chunk_.along(step.line).stride;
        working.states = allocate(Device::host(), nullptr, states, step.element->size);
        std::fill_n(working.states.get(), states * step.element->size, std::byte{});
      }
      if (step.may_be_faulty) {
        working.faults = std::make_unique<std::array<HostFault, most_chunk_items>>();
        chunk_.columns[index].faults = working.faults->data();
      }
      if (step.domain == uniform) run_step(index);
    }
    chunk_.context.keep_faults();
    for (const Store& store : pass_.stores) {
      const Step& step = pass_.steps[store.step];
      if (store.kind == Store::Kind::items && step.domain == root_domain && step.kind != Step::Kind::load &&
          !pass_.in_place && job_.plan->buffers[store.buffer].addressing.is_packed())
        working_[store.step].destination = store.buffer;
    }
  }

  // Calls `f(offset, stride, i, count)` for each evenly spaced run of a load's or an iota's items.
  void for_each_run_of(const Step& step, int count, const auto& f) const {
    if (step.domain == uniform) f(0, 0, 0, count);
    else if (step.shift == none) for_each_run(chunk_.axes_of(step.addressing), chunk_.first, count, f);
    else
      for_each_clamped_run(chunk_.axes_of(step.addressing), chunk_.first + job_.numbers[step.shift], count,
                           workspace_.value_of(step.count), f);
  }

  void run_load(const Step& step, Column& column, std::byte* room, int count) const {
    const std::int64_t size = step.element->size;
    const std::byte* items = workspace_.address(step.buffer, step.first);
    for_each_run_of(step, count, [&](std::int64_t offset, std::int64_t stride, int i, int run) {
      if (run == count && stride == 1 && !pass_.in_place) column.items = items + offset * size;
      else copy_items(room + i * size, 1, items + offset * size, stride, run, size);
    });
  }

  void run_step(int index) {
    const Step& step = pass_.steps[index];
    Working& working = working_[index];
    std::byte* results =
        working.destination == none ? working.items.get() : chunk_.place_in(working.destination, chunk_.first);
    const int count = step.domain == uniform ? chunk_items_ : chunk_.counts[step.domain];
    chunk_.columns[index].items = results;
    operands_.clear();
    for (const int operand : step.operands) operands_.push_back(chunk_.columns[operand]);

    switch (step.kind) {
      case Step::Kind::load: run_load(step, chunk_.columns[index], results, count); break;
      case Step::Kind::iota:
        for_each_run_of(step, count, [&](std::int64_t offset, std::int64_t stride, int first, int run) {
          const std::int64_t start = job_.numbers[step.first] + offset;
          for (int i = 0; i < run; ++i) reinterpret_cast<std::int64_t*>(results)[first + i] = start + i * stride;
        });
        break;
      case Step::Kind::edge:
      case Step::Kind::marks: {
        const std::span flags(reinterpret_cast<bool*>(results), count);
        std::ranges::fill(flags, false);
        if (step.kind == Step::Kind::edge) mark_edges(flags, chunk_.first, chunk_.along(step.line), step.end);
        else offsets_of(step).mark(flags, chunk_.first, step.end);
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

  // The items at which a scan starts anew; null if there is none.
  const bool* heads_of(int index, ScanForm form, int count) {
    const Step& step = pass_.steps[index];
    const bool is_first_chunk = !std::exchange(working_[index].started, true);
    if (!is_first_chunk && !form.has_heads && step.line == none) return nullptr;
    const std::span heads = std::span(heads_).first(count);
    if (form.has_heads)
      std::copy_n(chunk_.flags_of(step.operands[form.items_among(step.operands.size())]), count, heads.begin());
    else std::ranges::fill(heads, false);
    if (step.line != none)
      mark_edges(heads, chunk_.first, chunk_.along(step.line), form.reverse ? End::last : End::first);
    else if (is_first_chunk) (form.reverse ? heads.back() : heads.front()) = true;
    return std::memchr(heads.data(), 1, heads.size()) ? heads.data() : nullptr;
  }

  void run_scan(int index, std::byte* results, int count) {
    if (count == 0) return;
    const Step& step = pass_.steps[index];
    const Node& node = *job_.nodes[step.vertex];
    for (const int operand : step.operands) chunk_.raise_if_faulty(operand, step.domain);
    const std::int64_t lines = chunk_.along(step.line).stride;
    int item = 0;
    if (const HostFault fault =
            node.scan->run({operands_.data(), results, count, node.form, working_[index].states.get(),
                            node.form.has_init ? operands_.back().items : nullptr, heads_of(index, node.form, count),
                            lines, (chunk_.first + (node.form.reverse ? count - 1 : 0)) % lines},
                           item))
      chunk_.raise(fault, step.domain, item);
  }

  void run_filter(const Step& step, std::byte* results) {
    const int parent = pass_.domains[step.domain].parent;
    const bool* mask = chunk_.flags_of(step.operands[1]);
    chunk_.raise_if_faulty(step.operands[1], parent);
    chunk_.raise_if_faulty(step.operands[0], parent, mask);
    chunk_.counts[step.domain] =
        copy_kept(results, operands_[0].items, mask, chunk_.counts[parent], step.element->size);
  }

  const Pass& pass_;
  ProgressMeter* meter_;
  const Workspace& workspace_;
  const Job& job_;
  HostChunk chunk_;
  std::vector<Working> working_;  // by step
  std::vector<Column> operands_;
  std::array<bool, most_chunk_items> heads_{};
  std::int64_t reported_ = 0;
  int chunk_items_ = 0;
};

}  // namespace

void run_on_host(const Pass& pass, const Workspace& workspace, ProgressMeter* meter) {
  HostPass(pass, workspace, meter).run();
}

}  // namespace sweep::jit
