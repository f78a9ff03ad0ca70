#pragma once

#include "jit/recording.hpp"
#include "jit/stream_state.hpp"
#include "sweep/operations/context.hpp"

namespace sweep::jit {

/// A chain of Works on one stream or, while that stream is captured, a part of a Recording.
class Submission final : public detail::Submission {
 public:
  struct Mode {
    bool may_block = false;    // its caller waits, on the thread that enqueues
    bool errors_last = false;  // no caller waits for it, or for the whole that it is a part of
    std::shared_ptr<Recording> recording;
  };

  Submission(const Stream& stream, Mode mode);

  static Submission& of(Context& context) { return static_cast<Submission&>(context); }

  [[nodiscard]] bool may_block() const { return mode_.may_block; }
  [[nodiscard]] bool is_capturing() const override { return is_capturing_; }

  void retain(std::shared_ptr<const void> resource) override;
  void use(const detail::Region& region, std::size_t item_bytes, detail::Use use) override;
  void use(Storage& storage, detail::FlatRegion::Span span, detail::Use use);
  void watch(const Report& report);

  /// Memory for the work that is about to be enqueued.
  Memory allocate(std::int64_t items, std::size_t item_bytes);

  /// Frees such memory after the work that has been enqueued.
  void release(Memory memory);

  /// Runs a task in the order of a host stream. What it throws fails the work.
  void run_on_host(std::function<void()> task);

  /// For a host function, which cannot throw. Not while capturing.
  [[nodiscard]] std::function<void(std::exception_ptr)> way_to_fail() const;

  /// Calls `launch(scratch)`. A graph gets scratch of its own, since it may be replayed on any stream.
  template <class Launch>
  void with_scratch(std::uint64_t bytes, const Launch& launch) {
    if (bytes == 0) launch(nullptr);
    else if (is_capturing()) launch(recorded_scratch(bytes));
    else stream().state().with_scratch(bytes, launch);
  }

  std::shared_ptr<detail::Submission> open_part() override;
  std::shared_ptr<detail::Submission> open_branch(int index) override;
  void join(detail::Submission& part) override;
  bool pause_until_done(detail::Callback resume) override;
  bool pause_until_closed(detail::Submission& part, detail::Callback resume) override;
  void throw_if_failed() override;
  void close(std::exception_ptr error) noexcept override;
  [[nodiscard]] bool is_done() override;
  void when_done(detail::Callback callback) override;
  void wait() override;

  void throw_if_enqueue_failed() const;

 private:
  std::byte* recorded_scratch(std::uint64_t bytes);
  [[nodiscard]] bool stays_on_thread() const;

  /// Ends the current Work, and begins one that fails if it does.
  std::shared_ptr<Work> begin_next_work(bool wait);

  /// `resume`, as a thread of sweep's must call it. The stream's `synchronize` waits for the submission from now on.
  detail::Callback paused(detail::Callback resume);

  /// Returns false, and drops the callback, if the submission is closed.
  bool call_when_closed(detail::Callback callback);
  void wait_until_closed();

  Mode mode_;
  bool is_capturing_;
  std::shared_ptr<Work> work_;     // null while capturing
  std::shared_ptr<Work> awaited_;  // by the latest pause
  std::shared_ptr<Failure> enqueue_failure_;
  bool has_paused_ = false;

  SpinLock mutex_;
  std::atomic<bool> closed_ = false;
  std::vector<detail::Callback> on_close_;
};

/// Whether this thread is enqueuing the rest of a submission that had paused.
bool is_resuming();

}  // namespace sweep::jit
