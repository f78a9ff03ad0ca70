#include "jit/work.hpp"

#include "jit/background.hpp"
#include "jit/reaper.hpp"
#include "jit/stream_state.hpp"

namespace sweep::jit {
namespace {

// A thread that launches in a tight loop settles its own Works, each time that this many more are in flight. The reaper
// would contend with it for the ledger, the allocator and every cache line of a Work.
constexpr std::size_t backlog_step = 128;

}  // namespace

void Work::retain(std::shared_ptr<const void> resource) {
  const std::lock_guard lock(ledger());
  if (!done_) retained_.push_back(std::move(resource));
}

void Work::take_over_from(Work& earlier) {
  const std::lock_guard lock(ledger());
  retained_.swap(earlier.retained_);
}

void Work::watch(Report report) {
  const std::lock_guard lock(ledger());
  if (report.replays) report.verdict = report.replays->next;
  reports_.push_back(std::move(report));
}

void Work::fail(std::exception_ptr error) {
  const std::lock_guard lock(ledger());
  if (!failure_ && !done_) failure_ = std::make_shared<Failure>(std::move(error), errors_last_);
}

void Work::depend_on(const std::shared_ptr<Work>& cause) {
  if (!cause->done_ || cause->failure_) causes_.push_back(cause);
}

void Work::precede(Work& later, bool spoils) {
  std::unique_lock lock(ledger());
  if (spoils) later.depend_on(shared_from_this());
  if (!stream_ || !later.stream_ || stream_ == later.stream_) return;
  const Stream earlier_stream = *stream_;
  const Stream later_stream = *later.stream_;
  lock.unlock();
  if (closed_ && end_) end_->hold_back(later_stream.state());
  else Marker(earlier_stream.state()).hold_back(later_stream.state());
}

void Work::close(const Stream& stream) noexcept {
  try {
    StreamState& state = stream.state();
    const std::size_t in_flight = state.add_in_flight(shared_from_this(), [&] {
      end_.emplace(state);
      closed_.store(true, std::memory_order_release);
    });
    if (state.device().is_host()) state.host_queue().run_or_post([self = shared_from_this()] { self->settle(); });
    else if (in_flight == 1) reap_soon(stream);
    else if (in_flight % backlog_step == 0) state.settle_backlog();
  } catch (...) {
    fail(std::current_exception());
    finish_now();
  }
}

void Work::finish_now() noexcept {  // NOLINT(bugprone-exception-escape): only if the host is out of memory
  try {
    if (stream_) stream_->state().wait_until_idle();
  } catch (...) {
    fail(std::current_exception());
  }
  settle();
}

bool Work::has_passed() {
  try {
    return done_ || (closed_ && end_ && end_->has_passed());
  } catch (...) {
    fail(std::current_exception());
    return true;
  }
}

bool Work::poll() {
  if (has_passed()) settle();
  return done_;
}

bool Work::reach_end() {
  try {
    if (end_) end_->wait();
    return true;
  } catch (...) {
    fail(std::current_exception());
    return false;
  }
}

void Work::wait() {
  if (!done_) reach_end();
  settle();
}

void Work::when_done(std::function<void()> callback) {
  std::unique_lock lock(ledger());
  if (done_) return run_in_background(std::move(callback));
  callbacks_.push_back(std::move(callback));
  lock.unlock();
  hurry_reaper();
}

// A cause's own faults are in its reports as soon as they matter here, done or not. The walk is a loop, since a chain
// of causes can be as long as a stream's queue.
std::shared_ptr<Failure> Work::find_failure() {
  static std::uint64_t walks = 0;
  ++walks;
  boost::container::small_vector<Work*, 8> waiting{this};
  while (!waiting.empty()) {
    Work& work = *waiting.back();
    waiting.pop_back();
    if (std::exchange(work.last_walk_, walks) == walks) continue;
    for (const Report& report : work.reports_) {
      if (!work.failure_ && report.verdict) work.failure_ = report.verdict->failure;
      std::exception_ptr error = report.error();
      if (!error) continue;
      report.clear();
      const auto failure = std::make_shared<Failure>(std::move(error), work.errors_last_);
      if (!work.failure_) work.failure_ = failure;
      if (report.replays) std::exchange(report.replays->next, std::make_shared<Report::Verdict>())->failure = failure;
    }
    if (work.failure_ && (&work == this || work.failure_->spoils_reads())) return work.failure_;
    for (const std::shared_ptr<Work>& cause : work.causes_) waiting.push_back(cause.get());
  }
  return nullptr;
}

void Work::settle() {
  // Destroyed after the lock, since their destructors may need it.
  List<std::shared_ptr<const void>> retained;
  List<std::shared_ptr<Work>> causes;
  std::optional<Stream> stream;

  const std::lock_guard lock(ledger());
  if (!stream_) return;
  if (!reports_.empty() || !causes_.empty()) failure_ = find_failure();
  if (failure_) stream_->state().remember(failure_);
  stream_->state().remove_in_flight(*this);
  if (!retained_.empty()) retained.swap(retained_);
  if (!causes_.empty()) causes.swap(causes_);
  stream.swap(stream_);
  reports_.clear();
  done_.store(true, std::memory_order_release);
  for (std::function<void()>& callback : std::exchange(callbacks_, {})) run_in_background(std::move(callback));
}

void settle_in_order(std::span<const std::shared_ptr<Work>> works) {
  const bool healthy = works.empty() || works.back()->reach_end();
  for (const std::shared_ptr<Work>& work : works) {
    if (!healthy) work->reach_end();  // so that each learns the error
    work->settle();
  }
}

}  // namespace sweep::jit
