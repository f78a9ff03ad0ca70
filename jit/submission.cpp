#include "jit/submission.hpp"

#include "jit/background.hpp"
#include "jit/gpu.hpp"
#include "sweep/error.hpp"

namespace sweep::jit {
namespace {

thread_local bool resuming = false;

}  // namespace

bool is_resuming() { return resuming; }

Submission::Submission(const Stream& stream, Mode mode)
    : detail::Submission(stream), mode_(std::move(mode)), is_capturing_(mode_.recording != nullptr) {
  if (!is_capturing_) work_ = std::make_shared<Work>(stream, mode_.errors_last);
}

void Submission::retain(std::shared_ptr<const void> resource) {
  if (is_capturing()) mode_.recording->retained.push_back(std::move(resource));
  else work_->retain(std::move(resource));
}

void Submission::use(const detail::Region& region, std::size_t item_bytes, detail::Use use) {
  if (region.storage) this->use(*region.storage, detail::FlatRegion(region, item_bytes).span(), use);
}

void Submission::use(Storage& storage, detail::FlatRegion::Span span, detail::Use use) {
  if (!is_capturing()) return storage.use(work_, span, use);
  if (mode_.recording->is_callers) storage.wait_for_uses();  // a graph cannot wait for work outside it
  mode_.recording->uses.push_back({storage.shared_from_this(), span, use});
}

void Submission::watch(const Report& report) {
  if (!is_capturing()) return work_->watch(report);
  const std::lock_guard lock(ledger());
  mode_.recording->reports.emplace_back(report).replays = std::make_shared<Report::Replays>();
}

Memory Submission::allocate(std::int64_t items, std::size_t item_bytes) {
  return is_capturing() ? allocate_now(device(), items, item_bytes)
                        : jit::allocate(device(), stream().native_handle(), items, item_bytes);
}

void Submission::release(Memory memory) {
  if (memory && (is_capturing() || device().is_host())) retain(std::shared_ptr<std::byte>(std::move(memory)));
}

std::byte* Submission::recorded_scratch(std::uint64_t bytes) {
  const OutsideCapture scope(device());
  Memory memory = allocate(static_cast<std::int64_t>(bytes), 1);
  std::byte* data = memory.get();
  driver().fill(device_address(data), 0, bytes, gpu_of(device()).memory_stream);
  driver().synchronize_stream(gpu_of(device()).memory_stream);
  release(std::move(memory));
  return data;
}

void Submission::run_on_host(std::function<void()> task) {
  auto guarded = [task = std::move(task), work = work_] {
    try {
      task();
    } catch (...) {
      work->fail(std::current_exception());
    }
  };
  HostQueue& queue = stream().state().host_queue();
  if (may_block()) queue.run_or_post(std::move(guarded));
  else queue.post(std::move(guarded));
}

std::function<void(std::exception_ptr)> Submission::way_to_fail() const {
  return [work = work_.get()](std::exception_ptr error) { work->fail(std::move(error)); };  // the work holds its caller
}

std::shared_ptr<Work> Submission::begin_next_work(bool wait) {
  std::shared_ptr<Work> ended = std::exchange(work_, std::make_shared<Work>(stream(), mode_.errors_last));
  work_->take_over_from(*ended);
  if (wait) ended->finish_now();
  else ended->close(stream());
  ended->precede(*work_, true);
  return ended;
}

std::shared_ptr<detail::Submission> Submission::open_part() {
  return std::make_shared<Submission>(stream(), Mode{false, true, mode_.recording});
}

std::shared_ptr<detail::Submission> Submission::open_branch(int index) {
  auto branch =
      std::make_shared<Submission>(stream().state().branch(index), Mode{false, mode_.errors_last, mode_.recording});
  Marker(stream().state()).hold_back(branch->stream().state());
  return branch;
}

void Submission::join(detail::Submission& part) {
  Submission& joined = of(part);
  if (is_capturing() != joined.is_capturing())
    throw CaptureError("the parts of an unzip must all be captured, or none");
  if (!is_capturing()) joined.work_->precede(*work_, true);
  else if (joined.stream() != stream()) Marker(joined.stream().state()).hold_back(stream().state());
  joined.throw_if_enqueue_failed();
}

detail::Callback Submission::paused(detail::Callback resume) {
  if (!std::exchange(has_paused_, true)) stream().state().add_paused(1);
  return [resume = std::move(resume), device = device()] {
    const DeviceScope scope(device);
    resuming = true;
    resume();
    resuming = false;
  };
}

// On another thread, CUDA's per-thread stream would be another stream.
bool Submission::stays_on_thread() const { return may_block() || stream().native_handle() == CU_STREAM_PER_THREAD; }

bool Submission::pause_until_done(detail::Callback resume) {
  if (is_capturing())
    throw CaptureError(
        "a step that needs a result on the host cannot be captured; keep that value on the device with "
        "sweep::to_array");
  awaited_ = begin_next_work(stays_on_thread());
  if (stays_on_thread()) return false;
  std::shared_ptr(awaited_)->when_done(paused(std::move(resume)));
  return true;
}

bool Submission::pause_until_closed(detail::Submission& part, detail::Callback resume) {
  Submission& awaited = of(part);
  if (stays_on_thread() || is_capturing()) awaited.wait_until_closed();
  if (awaited.closed_) return false;
  return awaited.call_when_closed([callback = paused(std::move(resume))] { run_in_background(callback); });
}

void Submission::throw_if_failed() {
  if (const std::shared_ptr<Failure> failure = awaited_->failure()) failure->deliver();
}

void Submission::throw_if_enqueue_failed() const {
  if (enqueue_failure_) enqueue_failure_->deliver();
}

void Submission::close(std::exception_ptr error) noexcept {
  if (error) {
    enqueue_failure_ = std::make_shared<Failure>(std::move(error), false);
    const std::lock_guard lock(ledger());
    stream().state().remember(enqueue_failure_);
  }
  if (may_block()) work_->finish_now();
  else if (work_) work_->close(stream());
  mode_.recording.reset();  // it may hold the operation, and that this submission

  std::unique_lock lock(mutex_);
  closed_.store(true, std::memory_order_release);
  const std::vector<detail::Callback> callbacks = std::exchange(on_close_, {});
  lock.unlock();
  closed_.notify_all();
  if (has_paused_) stream().state().add_paused(-1);
  for (const detail::Callback& callback : callbacks) callback();
}

bool Submission::call_when_closed(detail::Callback callback) {
  const std::lock_guard lock(mutex_);
  if (!closed_) on_close_.push_back(std::move(callback));
  return !closed_;
}

void Submission::wait_until_closed() { closed_.wait(false); }

bool Submission::is_done() { return closed_ && (is_capturing() || work_->poll()); }

void Submission::when_done(detail::Callback callback) {
  const auto follow = [this, callback = std::move(callback)] { work_->when_done(callback); };
  if (!call_when_closed(follow)) follow();
}

void Submission::wait() {
  wait_until_closed();
  if (work_) work_->wait();
  throw_if_enqueue_failed();
  if (is_capturing())
    throw CaptureError(
        "this work was captured into a graph, so it has no result yet; launch the graph, and synchronize its stream");
  if (work_->failure()) work_->failure()->deliver();
}

}  // namespace sweep::jit

namespace sweep::detail {

std::shared_ptr<Submission> Submission::open(const Stream& stream, Caller caller) {
  CUgraph graph = stream.state().capturing();
  if (graph && caller == Caller::waits)
    throw CaptureError(
        "a stream that is being captured cannot be waited for; start the operation with .async_on(stream)");
  if (caller == Caller::waits && !jit::is_resuming()) stream.state().wait_for_paused();
  return std::make_shared<jit::Submission>(
      stream, jit::Submission::Mode{caller == Caller::waits, caller != Caller::waits,
                                    graph ? jit::attach_recording(graph, stream.device()) : nullptr});
}

namespace {

Region region_of(jit::Memory memory, Device device, const Shape& shape) {
  const auto storage = std::make_shared<jit::Storage>(std::move(memory));
  Region region = Region::row_major(storage->data(), device, shape, storage);
  region.storage = storage.get();
  return region;
}

}  // namespace

Region allocate_region(Device device, const Shape& shape, std::size_t item_bytes) {
  return region_of(jit::allocate_now(device, shape.size(), item_bytes), device, shape);
}

Region allocate_region(Context& context, const Shape& shape, std::size_t item_bytes) {
  Region region = region_of(jit::Submission::of(context).allocate(shape.size(), item_bytes), context.device(), shape);
  context.use(region, item_bytes, Use::write);  // the allocation itself is in the stream's order
  return region;
}

}  // namespace sweep::detail
