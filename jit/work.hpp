// What is in flight on the streams, what it keeps alive, and how it ended.
#pragma once

#include <boost/container/small_vector.hpp>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <utility>

#include "jit/marker.hpp"
#include "jit/report.hpp"
#include "jit/spin_lock.hpp"
#include "sweep/stream.hpp"

namespace sweep::jit {

/// Guards every Work, every array's list of uses, and every stream's list of Works. Nothing waits while it is held.
inline SpinLock& ledger() {
  static SpinLock lock;
  return lock;
}

/// One error, shared by all the work that it spoilt.
struct Failure {
  Failure(std::exception_ptr thrown, bool is_lasting) : error(std::move(thrown)), lasting(is_lasting) {}

  [[noreturn]] void deliver() {
    delivered = true;
    std::rethrow_exception(error);
  }

  /// A `.sync()` that threw gave its caller the error instead of a result, which settles the matter.
  [[nodiscard]] bool spoils_reads() const { return lasting || !delivered; }

  std::exception_ptr error;
  bool lasting;
  std::atomic<bool> delivered = false;
};

/// A stretch of one stream. It is open while work is added, closed once its end is marked, and then done.
class Work : public std::enable_shared_from_this<Work> {
 public:
  Work(Stream stream, bool errors_last) : stream_(std::move(stream)), errors_last_(errors_last) {}

  /// Holds the resource until this is done.
  void retain(std::shared_ptr<const void> resource);
  void watch(Report report);

  /// Holds what an earlier Work of the same submission holds, which later steps may still borrow.
  void take_over_from(Work& earlier);
  void fail(std::exception_ptr error);

  /// Puts this before what `later` enqueues from now on. If `spoils`, a failure here is a failure there.
  void precede(Work& later, bool spoils);

  /// Marks the end. From then on it finishes by itself. `stream` is its own, which the caller keeps alive.
  void close(const Stream& stream) noexcept;

  /// For a caller who waits anyway: waits for the stream, in place of `close`.
  void finish_now() noexcept;

  // These need a Work that has been closed or finished.
  [[nodiscard]] bool poll();
  void wait();
  void when_done(std::function<void()> callback);

  /// Blocks until the stream has passed it. Returns false if the GPU has failed.
  bool reach_end();

  /// Finishes a Work that the stream is known to have passed.
  void settle();

  /// Whether the stream has passed it, or has failed.
  [[nodiscard]] bool has_passed();

  /// Makes a failure of `cause` a failure of this. It needs the ledger held.
  void depend_on(const std::shared_ptr<Work>& cause);

  // These need the ledger held, unless the Work is done.
  [[nodiscard]] bool is_on_another_stream(const Work& other) const {
    return stream_ && other.stream_ && stream_ != other.stream_;
  }
  [[nodiscard]] bool retains_nothing() const { return retained_.empty(); }
  [[nodiscard]] bool is_closed() const { return closed_; }
  [[nodiscard]] bool is_done() const { return done_; }
  [[nodiscard]] bool is_awaited() const { return !callbacks_.empty(); }
  [[nodiscard]] const std::shared_ptr<Failure>& failure() const { return failure_; }
  [[nodiscard]] const std::optional<Stream>& stream() const { return stream_; }

 private:
  template <class T>
  using List = boost::container::small_vector<T, 2>;

  std::shared_ptr<Failure> find_failure();

  std::optional<Stream> stream_;  // until done
  bool errors_last_;
  std::atomic<bool> closed_ = false;
  std::atomic<bool> done_ = false;
  std::uint64_t last_walk_ = 0;
  std::optional<Marker> end_;
  std::shared_ptr<Failure> failure_;
  List<std::shared_ptr<const void>> retained_;
  List<std::shared_ptr<Work>> causes_;
  std::vector<std::function<void()>> callbacks_;
  boost::container::small_vector<Report, 1> reports_;
};

/// Waits for the last of one stream's closed Works, and settles them all.
void settle_in_order(std::span<const std::shared_ptr<Work>> works);

}  // namespace sweep::jit
