// A pass on the host: each step's typed loop in turn, over chunks that stay in the cache.
#include <algorithm>
#include <cstring>

#include "jit/host_context.hpp"
#include "jit/host_edges.hpp"
#include "jit/host_items.hpp"
#include "jit/progress.hpp"

namespace sweep::jit {
namespace {

constexpr int most_chunk_items = 512;
constexpr std::int64_t items_between_reports = 1 << 20;
constexpr std::array<HostFault, most_chunk_items> no_faults{};

class HostPass {
 public:
  HostPass(const Pass& pass, const Workspace& workspace, ProgressMeter* meter)
      : pass_(pass),
        meter_(meter),
        workspace_(workspace),
        job_(*workspace.job),
        context_(pass, workspace),
        counts_(pass.domains.size()),
        totals_(pass.domains.size()) {}

  void run() {
    if (workspace_.status && workspace_.status->fault != 0) return;
    length_ = passes_all(pass_.checks) ? workspace_.value_of(pass_.length) : 0;
    if (!has_valid_offsets()) length_ = 0;
    run_items();
    for (const Store& store : pass_.stores)
      if (store.kind == Store::Kind::ends && store.other != none && totals_[store.domain] == 0)
        store_end(store, store.other, 0, 0);
    for (std::size_t domain = 0; domain < pass_.domains.size(); ++domain)
      if (const int slot = pass_.domains[domain].length_slot; slot != none)
        workspace_.status->length(slot) = totals_[domain];
    passes_all(pass_.final_checks);
    if (meter_) meter_->advance(job_.numbers[pass_.bound] - reported_);
  }

 private:
  struct Working {
    Column column{nullptr, no_faults.data()};
    Memory states;
    Memory items;
    std::unique_ptr<std::array<HostFault, most_chunk_items>> faults;
    bool started = false;
    int destination = none;  // a buffer that the step writes itself
  };

  void raise(const Status& found) const {
    if (workspace_.status->fault == 0) *workspace_.status = found;
  }

  // `item` counts within a domain's chunk.
  void raise(HostFault fault, int domain, int item) const {
    for (; domain > root_domain; domain = pass_.domains[domain].parent) {
      const bool* mask = flags_of(pass_.domains[domain].mask);
      int place = 0;
      for (int kept = 0; !mask[place] || kept < item; ++place) kept += mask[place] ? 1 : 0;
      item = place;
    }
    raise(context_.status_of(fault, first_ + item));
  }

  bool passes_all(const std::vector<Check>& checks) const {  // NOLINT(modernize-use-nodiscard): it raises too
    return std::ranges::all_of(checks, [&](const Check& check) {
      const Status found{static_cast<long long>(check.fault), workspace_.value_of(check.left),
                         workspace_.value_of(check.right), -1};
      const bool passed = passes(check.fault, found.left, found.right);
      if (!passed) raise(found);
      return passed;
    });
  }

  [[nodiscard]] bool has_valid_offsets() const {
    return std::ranges::all_of(pass_.steps, [&](const Step& step) {
      const Status found = step.kind == Step::Kind::marks ? offsets_of(step).check(length_) : Status{};
      if (found.fault != 0) raise(found);
      return found.fault == 0;
    });
  }

  void raise_if_faulty(int step, int domain, const bool* mask = nullptr) const {
    if (!pass_.steps[step].may_be_faulty) return;
    for (int i = 0; i < counts_[domain]; ++i)
      if (const HostFault fault = working_[step].column.faults[i]; fault != 0 && (!mask || mask[i]))
        return raise(fault, domain, i);
  }

  [[nodiscard]] const bool* flags_of(int step) const { return static_cast<const bool*>(working_[step].column.items); }

  [[nodiscard]] const std::byte* item_of(int step, int item) const {
    return static_cast<const std::byte*>(working_[step].column.items) +
           std::int64_t{item} * pass_.steps[step].element->size;
  }

  [[nodiscard]] const Axes& axes_of(const Addressing& addressing) const {
    static const Axes packed;
    return addressing.is_packed() ? packed : job_.axes[addressing.axes];
  }

  [[nodiscard]] std::byte* place_in(int buffer, std::int64_t index) const {
    const Buffer& memory = job_.plan->buffers[buffer];
    return workspace_.address(buffer) + axes_of(memory.addressing).offset_of(index) * memory.element->size;
  }

  [[nodiscard]] HostOffsets offsets_of(const Step& marks) const {
    return {workspace_.address(marks.buffer), axes_of(marks.addressing),
            job_.plan->buffers[marks.buffer].element->leaves[0].type, workspace_.value_of(marks.count)};
  }

  [[nodiscard]] Along along(int line) const {
    Along found;
    found.stride = line == none ? 1 : job_.numbers[job_.plan->lines[line].stride];
    found.extent = line == none ? length_ : job_.numbers[job_.plan->lines[line].extent];
    return found;
  }

  void run_items() {
    const std::int64_t start = pass_.only_last ? std::max<std::int64_t>(length_ - 1, 0) : 0;
    chunk_items_ = static_cast<int>(std::clamp<std::int64_t>(length_ - start, 1, most_chunk_items));
    prepare_steps();
    for (std::int64_t done = start; done < length_; done += chunk_items_) {
      counts_[root_domain] = static_cast<int>(std::min<std::int64_t>(length_ - done, chunk_items_));
      first_ = pass_.reverse ? length_ - done - counts_[root_domain] : done;
      context_.forget_other_faults();
      for (int step = 0; step < std::ssize(pass_.steps); ++step)
        if (pass_.steps[step].domain != uniform) run_step(step);
      for (const Store& store : pass_.stores) run_store(store);
      for (std::size_t domain = 0; domain < counts_.size(); ++domain) totals_[domain] += counts_[domain];
      if (meter_ && totals_[root_domain] == reported_ + items_between_reports && totals_[root_domain] < length_) {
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
        const std::int64_t states = 2 * along(step.line).stride;
        working.states = allocate(Device::host(), nullptr, states, step.element->size);
        std::fill_n(working.states.get(), states * step.element->size, std::byte{});
      }
      if (step.may_be_faulty) {
        working.faults = std::make_unique<std::array<HostFault, most_chunk_items>>();
        working.column.faults = working.faults->data();
      }
      if (step.domain == uniform) run_step(index);
    }
    context_.keep_faults();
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
    else if (step.shift == none) for_each_run(axes_of(step.addressing), first_, count, f);
    else
      for_each_clamped_run(axes_of(step.addressing), first_ + job_.numbers[step.shift], count,
                           workspace_.value_of(step.count), f);
  }

  void run_load(const Step& step, Working& working, int count) const {
    const std::int64_t size = step.element->size;
    const std::byte* items = workspace_.address(step.buffer, step.first);
    for_each_run_of(step, count, [&](std::int64_t offset, std::int64_t stride, int i, int run) {
      if (run == count && stride == 1 && !pass_.in_place) working.column.items = items + offset * size;
      else copy_items(working.items.get() + i * size, 1, items + offset * size, stride, run, size);
    });
  }

  void run_step(int index) {
    const Step& step = pass_.steps[index];
    Working& working = working_[index];
    std::byte* results = working.destination == none ? working.items.get() : place_in(working.destination, first_);
    const int count = step.domain == uniform ? chunk_items_ : counts_[step.domain];
    working.column.items = results;
    operands_.clear();
    for (const int operand : step.operands) operands_.push_back(working_[operand].column);

    switch (step.kind) {
      case Step::Kind::load: run_load(step, working, count); break;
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
        if (step.kind == Step::Kind::edge) mark_edges(flags, first_, along(step.line), step.end);
        else offsets_of(step).mark(flags, first_, step.end);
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
      std::copy_n(flags_of(step.operands[form.items_among(step.operands.size())]), count, heads.begin());
    else std::ranges::fill(heads, false);
    if (step.line != none) mark_edges(heads, first_, along(step.line), form.reverse ? End::last : End::first);
    else if (is_first_chunk) (form.reverse ? heads.back() : heads.front()) = true;
    return heads.data();
  }

  void run_scan(int index, std::byte* results, int count) {
    if (count == 0) return;
    const Step& step = pass_.steps[index];
    const Node& node = *job_.nodes[step.vertex];
    for (const int operand : step.operands) raise_if_faulty(operand, step.domain);
    const std::int64_t lines = along(step.line).stride;
    int item = 0;
    if (const HostFault fault =
            node.scan->run({operands_.data(), results, count, node.form, working_[index].states.get(),
                            node.form.has_init ? operands_.back().items : nullptr, heads_of(index, node.form, count),
                            lines, (first_ + (node.form.reverse ? count - 1 : 0)) % lines},
                           item))
      raise(fault, step.domain, item);
  }

  void run_filter(const Step& step, std::byte* results) {
    const int parent = pass_.domains[step.domain].parent;
    const bool* mask = flags_of(step.operands[1]);
    raise_if_faulty(step.operands[1], parent);
    raise_if_faulty(step.operands[0], parent, mask);
    counts_[step.domain] = copy_kept(results, operands_[0].items, mask, counts_[parent], step.element->size);
  }

  void run_store(const Store& store) {
    const int count = counts_[store.domain];
    if (!store.only_ends_fault) raise_if_faulty(store.step, store.domain);
    if (count == 0) return;
    switch (store.kind) {
      case Store::Kind::items: return store_items(store);
      case Store::Kind::scatter: return scatter(store);
      case Store::Kind::ends:
        return store.edge == none ? store_end(store, store.step, count - 1, 0) : store_ends(store);
      case Store::Kind::count: return;
    }
  }

  void store_end(const Store& store, int step, int item, std::int64_t place) const {
    if (const HostFault fault = working_[step].column.faults[item]; fault != 0)
      raise(context_.status_of(fault, first_ + item));
    std::memcpy(place_in(store.buffer, place), item_of(step, item), pass_.steps[step].element->size);
  }

  void store_ends(const Store& store) const {
    const Along lines = along(pass_.steps[store.edge].line);
    const bool* is_end = flags_of(store.edge);
    for (int i = 0; i < counts_[root_domain]; ++i)
      if (is_end[i])
        store_end(store, store.step, i, (first_ + i) / lines.period() * lines.stride + (first_ + i) % lines.stride);
  }

  void store_items(const Store& store) const {
    if (working_[store.step].destination == store.buffer) return;
    const Buffer& buffer = job_.plan->buffers[store.buffer];
    const std::int64_t place = store.domain == root_domain ? first_ : totals_[store.domain];
    const std::int64_t room = job_.numbers[buffer.capacity] - place;
    const std::int64_t size = buffer.element->size;
    for_each_run(
        axes_of(buffer.addressing), place, static_cast<int>(std::clamp<std::int64_t>(room, 0, counts_[store.domain])),
        [&](std::int64_t offset, std::int64_t stride, int i, int run) {
          copy_items(workspace_.address(store.buffer) + offset * size, stride, item_of(store.step, i), 1, run, size);
        });
  }

  void scatter(const Store& store) {
    raise_if_faulty(store.other, store.domain);
    const Node& node = *job_.nodes[store.vertex];
    const auto* places = static_cast<const std::int64_t*>(working_[store.other].column.items);
    const Memory combined = allocate(Device::host(), nullptr, 1, node.element->size);
    for (int i = 0; i < counts_[store.domain]; ++i) {
      if (places[i] < 0 || places[i] >= node.shape.size()) continue;
      std::byte* target = place_in(store.buffer, places[i]);
      const std::array operands{Column{target, no_faults.data()}, Column{item_of(store.step, i), no_faults.data()}};
      HostFault fault = 0;
      node.map->run(operands.data(), combined.get(), &fault, 1);
      if (fault != 0) raise(fault, store.domain, i);
      std::memcpy(target, combined.get(), node.element->size);
    }
  }

  const Pass& pass_;
  ProgressMeter* meter_;
  const Workspace& workspace_;
  const Job& job_;
  HostContext context_;
  std::vector<Working> working_;      // by step
  std::vector<int> counts_;           // by domain: its items in this chunk
  std::vector<std::int64_t> totals_;  // by domain: its items in earlier chunks
  std::vector<Column> operands_;
  std::array<bool, most_chunk_items> heads_{};
  std::int64_t length_ = 0;
  std::int64_t reported_ = 0;
  int chunk_items_ = 0;
  std::int64_t first_ = 0;  // this chunk's first item
};

}  // namespace

void run_on_host(const Pass& pass, const Workspace& workspace, ProgressMeter* meter) {
  HostPass(pass, workspace, meter).run();
}

}  // namespace sweep::jit
