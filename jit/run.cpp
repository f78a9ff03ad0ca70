// Puts a job on a stream of either device: its memory, its copies and its passes.
#include "jit/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "jit/gpu.hpp"
#include "jit/streaming.hpp"
#include "jit/transfer.hpp"
#include "sweep/detail/prepared.hpp"

namespace sweep::jit {
namespace {

using Launches = boost::container::small_vector<std::optional<CheckedLaunch>, 2>;

// It has no items, nothing to check, and no value to give for the lack of them.
bool is_idle(const Pass& pass, const Job& job) {
  return job.numbers[pass.bound] == 0 && pass.checks.empty() && pass.final_checks.empty() &&
         !pass.has(Step::Kind::marks) && !pass.has(Store::Kind::ends);
}

// Checks and compiles every pass, before anything is written.
void check_launches(const Job& job, Device device, Launches& launches) {
  for (const Pass& pass : job.plan->passes)
    if (device.is_host() || is_idle(pass, job)) launches.emplace_back();
    else launches.emplace_back(prepare_on_gpu(pass, job, device));
}

void check_devices(const Job& job, Device device) {
  if (const Device planned = job.prepared_for.value_or(device); planned != device)
    throw DeviceError(
        fmt::format("a pipeline that was prepared for {} cannot run on {}", planned.name(), device.name()));
  const FlatRegion* outputs = job.regions.data() + (job.regions.size() - job.plan->outputs.size());
  for (const FlatRegion& region : job.regions) {
    if (region.size == 0 || region.device == device) continue;
    if (!region.device.is_host())
      throw DeviceError(fmt::format(
          "an array on {} cannot be used by work on {}; bring it over with sweep::to_vector and sweep::from",
          region.device.name(), device.name()));
    if (!region.is_contiguous() && &region >= outputs)
      throw DeviceError(fmt::format("a strided view of host memory cannot be written by work on {}", device.name()));
  }
}

class Run {
 public:
  Run(const std::shared_ptr<const Job>& job, Submission& submission)
      : job_(job),
        plan_(*job_->plan),
        submission_(submission),
        device_(submission.device()),
        workspace_{job_.get(), {}} {}
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  ~Run() {
    for (Memory& memory : temporaries_) submission_.release(std::move(memory));
  }

  std::shared_ptr<Status> enqueue(std::span<std::int64_t> counts) {
    check_devices(*job_, device_);
    Launches fresh;
    if (!job_->launches) check_launches(*job_, device_, fresh);
    const Launches& launches = job_->launches ? *static_cast<const Launches*>(job_->launches) : fresh;
    if (plan_.streams) streamer_.emplace(job_, submission_);
    place_buffers();
    declare_uses();
    if (device_.is_host()) enqueue_on_host();
    else enqueue_on_gpu(launches);

    std::ranges::transform(plan_.outputs, counts.begin(), [&](const Written& output) {
      return output.count.on_device ? -1 - output.count.index : job_->numbers[output.count.index];
    });
    return report_;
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

  // The bytes from the lowest of a region's items to the highest.
  static std::span<std::byte> bytes_of(const FlatRegion& region) {
    const FlatRegion::Span span = region.span();
    return {region.data - (reinterpret_cast<std::intptr_t>(region.data) - span.first),
            static_cast<std::size_t>(span.end - span.first)};
  }

  [[nodiscard]] bool is_windowed(int buffer) const { return streamer_ && streamer_->is_windowed(buffer); }

  std::byte* allocate_room(const Room& room, bool on_host) {
    if (!on_host) return allocate(job_->numbers[room.capacity], room.item_bytes);
    require_host_memory(job_->numbers[room.capacity], room.item_bytes);
    const Region reserved = reserve_host_region(Shape::of(job_->numbers[room.capacity]), room.item_bytes);
    submission_.retain(reserved.owner);
    return static_cast<std::byte*>(reserved.data);
  }

  // A room is on the device, on the host, or on both.
  void place(int buffer, std::vector<std::array<std::byte*, 2>>& rooms) {
    std::byte*& place = workspace_.buffers[buffer];
    if (place) return;
    if (const int room = plan_.buffers[buffer].room; room != none) {
      std::byte*& memory = rooms[room][is_windowed(buffer) ? 1 : 0];
      if (!memory) memory = allocate_room(plan_.rooms[room], is_windowed(buffer));
      place = memory;
    } else if (const FlatRegion& region = region_of(buffer);
               !is_staged(buffer) || is_windowed(buffer) || region.size == 0) {
      place = region.data;
    } else {
      const std::span<std::byte> bytes = bytes_of(region);
      place = allocate(std::ssize(bytes) / region.item_bytes, region.item_bytes) + (region.data - bytes.data());
    }
  }

  void place_buffers() {
    std::vector<std::array<std::byte*, 2>> rooms(plan_.rooms.size());
    workspace_.buffers.resize(plan_.buffers.size());
    for (const Pass& pass : plan_.passes) plan_.for_each_buffer(pass, [&](int buffer) { place(buffer, rooms); });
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
    std::int64_t items = 0;
    for (const Pass& pass : plan_.passes) items += job_->numbers[pass.bound];
    submission_.run_on_host(
        [job = job_, workspace = workspace_, report = report_, meter = ProgressMeter::for_run(plan_, items)] {
          for (const auto [from, to, count] : job->plan->copies) {
            const FlatRegion& source = job->regions[job->plan->buffers[from].region];
            std::copy_n(source.data, job->numbers[count] * source.item_bytes,
                        job->regions[job->plan->buffers[to].region].data);
          }
          for (const Pass& pass : job->plan->passes) run_on_host(pass, workspace, meter.get());
        });
  }

  [[nodiscard]] bool has_copy_on_gpu(int buffer) const {
    return workspace_.buffers[buffer] && is_staged(buffer) && !is_windowed(buffer) && region_of(buffer).size > 0;
  }

  void upload_inputs() {
    for (int buffer = 0; buffer < std::ssize(plan_.buffers); ++buffer) {
      if (!has_copy_on_gpu(buffer) || std::ranges::count(plan_.outputs, buffer, &Written::buffer) > 0) continue;
      const std::span<std::byte> bytes = bytes_of(region_of(buffer));
      enqueue_transfer(submission_, {.to = workspace_.buffers[buffer] - (region_of(buffer).data - bytes.data()),
                                     .from = bytes.data(),
                                     .items = std::ssize(bytes),
                                     .item_bytes = 1,
                                     .from_host = true});
    }
  }

  void download_outputs() {
    for (const auto [buffer, count] : plan_.outputs)
      if (has_copy_on_gpu(buffer))
        enqueue_transfer(submission_, {.to = region_of(buffer).data,
                                       .from = workspace_.buffers[buffer],
                                       .items = region_of(buffer).size,
                                       .item_bytes = region_of(buffer).item_bytes,
                                       .to_host = true,
                                       .report = report_,
                                       .slot = count.on_device ? count.index : none});
  }

  void enqueue_on_gpu(const Launches& launches) {
    upload_inputs();
    for (const auto [from, to, count] : plan_.copies)
      enqueue_transfer(submission_, {.to = region_of(to).data,
                                     .from = region_of(from).data,
                                     .items = job_->numbers[count],
                                     .item_bytes = region_of(to).item_bytes,
                                     .to_host = is_staged(to),
                                     .from_host = is_staged(from)});
    for (std::size_t i = 0; i < launches.size(); ++i)
      if (const std::optional<CheckedLaunch>& launch = launches[i]) {
        if (streamer_ && plan_.passes[i].chunked) streamer_->enqueue(static_cast<int>(i), workspace_, report_);
        else launch_on_gpu(plan_.passes[i], *launch, workspace_, submission_);
      }
    download_outputs();
  }

  const std::shared_ptr<const Job>& job_;
  const Plan& plan_;
  Submission& submission_;
  Device device_;
  std::vector<Memory> temporaries_;
  Workspace workspace_;
  std::shared_ptr<Status> report_;
  std::optional<Streamer> streamer_;
};

}  // namespace
}  // namespace sweep::jit

namespace sweep::detail {

std::shared_ptr<Status> enqueue(const std::shared_ptr<const Job>& job, Context& context,
                                std::span<std::int64_t> counts) {
  const jit::ContextScope scope(context.device());
  return jit::Run(job, jit::Submission::of(context)).enqueue(counts);
}

void compile(Job& job, Device device) {
  const auto launches = std::make_shared<jit::Launches>();
  jit::check_launches(job, device, *launches);
  job.launches = launches.get();
  job.owners.emplace_back(launches);
}

}  // namespace sweep::detail
