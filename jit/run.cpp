// Runs a job on either device: its memory, its passes, and what they found.
#include "jit/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cstring>

#include "jit/gpu.hpp"

namespace sweep::detail {
namespace {

[[noreturn]] void throw_fault(const Status& status) {
  switch (static_cast<Fault>(status.fault)) {
    case Fault::lengths_differ:
      throw ShapeError(fmt::format(
          "operands of shapes ({}) and ({}) do not match: a length that depends on the data never broadcasts",
          status.left, status.right));
    case Fault::small_destination: throw_small_destination(status.left, status.right);
    case Fault::slice_out_of_range:
      throw ShapeError(fmt::format("a slice that ends at {} is outside shape ({})", status.left, status.right));
    case Fault::last_of_nothing: throw ShapeError("last needs an item, and its filter kept none");
    default: throw DataError("integer division by zero; guard it with sweep::where(divisor != 0, a / divisor, other)");
  }
}

}  // namespace

class Run {
 public:
  Run(std::shared_ptr<const Job> job, Stream stream)
      : job_(std::move(job)),
        plan_(*job_->plan),
        stream_(std::move(stream)),
        device_(stream_.device()),
        workspace_{*job_, {}} {}

  void start() {
    const jit::ContextScope scope(device_);
    check_devices();
    boost::container::small_vector<CUfunction, 4> functions;
    for (const Pass& pass : plan_.passes)
      functions.push_back(device_.is_host() || is_idle(pass) ? nullptr : jit::prepare_on_gpu(pass, *job_, device_));
    place_buffers();
    for (const Copy& each : plan_.copies)
      copy(region_of(each.to).data, region_of(each.from).data, each.to, job_->numbers[each.count]);
    for (std::size_t i = 0; i < plan_.passes.size(); ++i) {
      if (device_.is_host()) jit::run_on_host(plan_.passes[i], workspace_);
      else if (functions[i]) jit::launch_on_gpu(plan_.passes[i], functions[i], workspace_, stream_);
    }
  }

  void finish(std::span<std::int64_t> counts) {
    const jit::ContextScope scope(device_);
    boost::container::small_vector<long long, 8> words(status_words());
    auto& status = *reinterpret_cast<Status*>(words.data());
    if (plan_.has_status()) {
      jit::copy(device_, stream_.native_handle(), &status, workspace_.status, words.size() * sizeof(long long));
      stream_.synchronize();
      if (status.fault != 0) throw_fault(status);
    }
    bool downloads = false;
    for (std::size_t i = 0; i < counts.size(); ++i) {
      const auto [buffer, count] = plan_.outputs[i];
      counts[i] = count.on_device ? status.length(count.index) : job_->numbers[count.index];
      if (std::byte* written = workspace_.buffers[buffer].data; written && is_staged(buffer)) {
        copy(region_of(buffer).data, written, buffer, counts[i]);
        downloads = true;
      }
    }
    if (downloads) stream_.synchronize();
  }

 private:
  [[nodiscard]] const FlatRegion& region_of(int buffer) const { return job_->regions[plan_.buffers[buffer].region]; }
  [[nodiscard]] std::size_t status_words() const { return sizeof(Status) / sizeof(long long) + plan_.length_slots; }

  // A GPU works on its own copy of host memory.
  [[nodiscard]] bool is_staged(int buffer) const { return region_of(buffer).device != device_; }

  [[nodiscard]] bool is_idle(const Pass& pass) const {
    return job_->numbers[pass.bound] == 0 && pass.checks.empty() && pass.final_checks.empty();
  }

  void copy(void* to, const void* from, int buffer, std::int64_t items) const {
    jit::copy(device_, stream_.native_handle(), to, from, items * plan_.buffers[buffer].element->size);
  }

  void check_devices() const {
    for (const FlatRegion& region : job_->regions) {
      if (region.size == 0 || region.device == device_) continue;
      if (!region.device.is_host())
        throw DeviceError(fmt::format(
            "an array on {} cannot be used by work on {}; bring it over with sweep::to_vector and sweep::from",
            region.device.name(), device_.name()));
      if (region.stride != 1)
        throw DeviceError(fmt::format("a strided view of host memory cannot be used by work on {}", device_.name()));
    }
  }

  std::byte* allocate(std::int64_t items, std::size_t item_bytes) {
    return memory_.emplace_back(jit::allocate(device_, stream_.native_handle(), items, item_bytes)).get();
  }

  void place(int buffer, bool is_read) {
    jit::Workspace::Place& place = workspace_.buffers[buffer];
    const Buffer& described = plan_.buffers[buffer];
    if (place.data) return;
    if (described.region != none && !is_staged(buffer)) {
      place = {region_of(buffer).data, region_of(buffer).stride};
      return;
    }
    place.data = allocate(job_->numbers[described.capacity], described.element->size);
    if (described.region != none && is_read) copy(place.data, region_of(buffer).data, buffer, region_of(buffer).size);
  }

  void place_buffers() {
    workspace_.buffers.resize(plan_.buffers.size());
    for (const Pass& pass : plan_.passes) {
      for (const Step& step : pass.steps)
        if (step.kind == Step::Kind::load) place(step.buffer, true);
      for (const Store& store : pass.stores) place(store.buffer, false);
    }
    if (!plan_.has_status()) return;
    const std::size_t bytes = status_words() * sizeof(long long);
    workspace_.status = reinterpret_cast<Status*>(allocate(1, bytes));
    if (device_.is_host()) std::memset(workspace_.status, 0, bytes);
    else jit::driver().fill(jit::device_address(workspace_.status), 0, bytes, stream_.native_handle());
  }

  std::shared_ptr<const Job> job_;
  const Plan& plan_;
  Stream stream_;
  Device device_;
  std::vector<jit::Memory> memory_;
  jit::Workspace workspace_;
};

std::shared_ptr<Run> start(std::shared_ptr<const Job> job, Context& context) {
  auto run = std::make_shared<Run>(std::move(job), context.stream());
  context.retain(run);
  run->start();
  return run;
}

void finish(Run& run, std::span<std::int64_t> counts) { run.finish(counts); }

}  // namespace sweep::detail
