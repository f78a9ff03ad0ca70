// Puts a job on a stream of either device: its memory, its copies and its passes.
#include "jit/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "jit/gpu.hpp"
#include "jit/transfer.hpp"
#include "sweep/detail/prepared.hpp"

namespace sweep::jit {
namespace {

using Launches = std::vector<std::optional<CheckedLaunch>>;

// Checks and compiles every pass, before anything is written. A pass without items or checks has no launch.
Launches launches_of(const Job& job, Device device) {
  Launches launches;
  for (const Pass& pass : job.plan->passes) {
    const bool is_idle = job.numbers[pass.bound] == 0 && pass.checks.empty() && pass.final_checks.empty();
    launches.push_back(is_idle || device.is_host() ? std::nullopt : std::optional(prepare_on_gpu(pass, job, device)));
  }
  return launches;
}

void check_devices(const Job& job, Device device) {
  for (const FlatRegion& region : job.regions) {
    if (region.size == 0 || region.device == device) continue;
    if (!region.device.is_host())
      throw DeviceError(fmt::format(
          "an array on {} cannot be used by work on {}; bring it over with sweep::to_vector and sweep::from",
          region.device.name(), device.name()));
    if (!region.is_contiguous())
      throw DeviceError(fmt::format("a strided view of host memory cannot be used by work on {}", device.name()));
  }
}

class Run {
 public:
  Run(std::shared_ptr<const Job> job, Submission& submission)
      : job_(std::move(job)),
        plan_(*job_->plan),
        submission_(submission),
        device_(submission.device()),
        workspace_{job_.get(), {}} {}
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  ~Run() {
    for (Memory& memory : temporaries_) submission_.release(std::move(memory));
  }

  Counts enqueue() {
    check_devices(*job_, device_);
    const Launches fresh = job_->launches ? Launches() : launches_of(*job_, device_);
    const Launches& launches = job_->launches ? *static_cast<const Launches*>(job_->launches.get()) : fresh;
    place_buffers();
    declare_uses();
    if (device_.is_host()) enqueue_on_host();
    else enqueue_on_gpu(launches);

    Counts counts{{}, report_};
    for (const Written& output : plan_.outputs)
      counts.known.push_back(output.count.on_device ? -1 - output.count.index : job_->numbers[output.count.index]);
    return counts;
  }

 private:
  [[nodiscard]] const FlatRegion& region_of(int buffer) const { return job_->regions[plan_.buffers[buffer].region]; }

  // A GPU works on its own copy of host memory.
  [[nodiscard]] bool is_staged(int buffer) const {
    return plan_.buffers[buffer].region != none && region_of(buffer).device != device_;
  }

  std::byte* allocate(std::int64_t items, std::size_t item_bytes) {
    return temporaries_.emplace_back(submission_.allocate(items, item_bytes)).get();
  }

  void place(int buffer) {
    Workspace::Place& place = workspace_.buffers[buffer];
    const Buffer& described = plan_.buffers[buffer];
    if (place.data) return;
    if (described.region != none && !is_staged(buffer)) place = {region_of(buffer).data, &region_of(buffer).axes};
    else place.data = allocate(job_->numbers[described.capacity], described.element->size);
  }

  void place_buffers() {
    workspace_.buffers.resize(plan_.buffers.size());
    for (const Pass& pass : plan_.passes) {
      for (const Step& step : pass.steps)
        if (step.kind == Step::Kind::load) place(step.buffer);
      for (const Store& store : pass.stores) place(store.buffer);
    }
    if (!plan_.has_report()) return;
    const Report report(device_, plan_.length_slots);
    submission_.watch(report);
    report_ = report.status();
    workspace_.report = workspace_.status = report_.get();
    if (device_.is_host() || (plan_.length_slots == 0 && !plan_.guards_inputs())) return;
    const std::size_t bytes = Status::bytes_with(plan_.length_slots);
    workspace_.status = reinterpret_cast<Status*>(allocate(1, bytes));
    driver().fill(device_address(workspace_.status), 0, bytes, submission_.stream().native_handle());
  }

  void declare_uses() {
    const std::size_t inputs = job_->regions.size() - plan_.outputs.size();
    for (std::size_t i = 0; i < job_->regions.size(); ++i)
      if (const FlatRegion& region = job_->regions[i]; region.storage)
        submission_.use(*region.storage, region.span(), i < inputs ? Use::read : Use::write);
    // An Array is freed in its streams' order by itself. Host memory has to be held.
    const auto is_on_host = [](const FlatRegion& region) { return region.device.is_host(); };
    if (std::ranges::any_of(job_->regions, is_on_host)) submission_.retain(job_);
  }

  void enqueue_on_host() {
    submission_.run_on_host([job = job_, workspace = workspace_, report = report_] {
      for (const auto [from, to, count] : job->plan->copies) {
        const FlatRegion& source = job->regions[job->plan->buffers[from].region];
        std::copy_n(source.data, job->numbers[count] * source.item_bytes,
                    job->regions[job->plan->buffers[to].region].data);
      }
      for (const Pass& pass : job->plan->passes) run_on_host(pass, workspace);
    });
  }

  void enqueue_on_gpu(const Launches& launches) {
    const auto is_output = [&](int buffer) { return std::ranges::count(plan_.outputs, buffer, &Written::buffer) > 0; };
    for (int buffer = 0; buffer < std::ssize(plan_.buffers); ++buffer)
      if (std::byte* staged = workspace_.buffers[buffer].data; staged && is_staged(buffer) && !is_output(buffer))
        enqueue_transfer(
            submission_,
            {staged, region_of(buffer).data, region_of(buffer).size, region_of(buffer).item_bytes, false, true, {}});
    for (const auto [from, to, count] : plan_.copies)
      enqueue_transfer(submission_, {region_of(to).data,
                                     region_of(from).data,
                                     job_->numbers[count],
                                     region_of(to).item_bytes,
                                     is_staged(to),
                                     is_staged(from),
                                     {}});
    for (std::size_t i = 0; i < launches.size(); ++i)
      if (const std::optional<CheckedLaunch>& launch = launches[i])
        launch_on_gpu(plan_.passes[i], *launch, workspace_, submission_);
    for (const auto [buffer, count] : plan_.outputs)
      if (const std::byte* staged = workspace_.buffers[buffer].data; staged && is_staged(buffer))
        enqueue_transfer(submission_,
                         {region_of(buffer).data, staged, region_of(buffer).size, region_of(buffer).item_bytes, true,
                          false, report_, count.on_device ? count.index : none});
  }

  std::shared_ptr<const Job> job_;
  const Plan& plan_;
  Submission& submission_;
  Device device_;
  std::vector<Memory> temporaries_;
  Workspace workspace_;
  std::shared_ptr<Status> report_;
};

}  // namespace
}  // namespace sweep::jit

namespace sweep::detail {

Counts enqueue(std::shared_ptr<const Job> job, Context& context) {
  const jit::ContextScope scope(context.device());
  return jit::Run(std::move(job), jit::Submission::of(context)).enqueue();
}

void compile(Job& job, Device device) {
  job.launches = std::make_shared<const jit::Launches>(jit::launches_of(job, device));
}

}  // namespace sweep::detail
