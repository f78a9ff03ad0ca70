#pragma once

#include <condition_variable>
#include <deque>

#include "jit/host_queue.hpp"
#include "jit/scratch.hpp"
#include "jit/work.hpp"

namespace sweep::jit {

class StreamState {
 public:
  enum class Kind : std::uint8_t {
    blocking,  // waits for CUDA's default stream, as for a caller's cudaMemset
    internal,
    borrowed,
  };

  StreamState(Device device, Kind kind, CUstream borrowed = nullptr);
  StreamState(const StreamState&) = delete;
  StreamState& operator=(const StreamState&) = delete;
  ~StreamState();

  [[nodiscard]] Device device() const { return device_; }
  [[nodiscard]] CUstream handle() const { return handle_; }
  [[nodiscard]] bool is_borrowed() const { return kind_ == Kind::borrowed; }
  [[nodiscard]] HostQueue& host_queue() const { return *host_queue_; }

  /// The graph that the stream is recording, or null.
  [[nodiscard]] CUgraph capturing() const;

  void wait_until_idle();

  /// The streams that `parallel` forks onto.
  Stream branch(int index);

  /// Calls `launch(scratch)`, while no other thread can replace that scratch.
  template <class Launch>
  void with_scratch(std::uint64_t bytes, const Launch& launch) {
    const std::lock_guard lock(mutex_);
    launch(scratch_.for_launch(device_, handle_, bytes));
  }

  /// Calls `copy(pinned memory)`, while no other thread can put a use of that memory between its steps.
  template <class Copy>
  void with_staging(std::size_t bytes, const Copy& copy) {
    const std::lock_guard lock(mutex_);
    if (!staging_) staging_ = allocate_pinned(device_, bytes);
    copy(staging_.get());
  }

  /// Streamed passes take turns to enqueue their uses of the ring: pinned memory of at least that size.
  [[nodiscard]] std::unique_lock<std::mutex> take_ring_turn() { return std::unique_lock(ring_mutex_); }
  std::shared_ptr<std::byte> ring(std::size_t bytes);

  /// Lists a Work in the order of the end that `mark` gives it. Returns how many are now in flight.
  template <class Mark>
  std::size_t add_in_flight(std::shared_ptr<Work> work, const Mark& mark) {
    const std::lock_guard order(mutex_);
    mark();
    const std::lock_guard lock(ledger());
    if (!work->is_done()) in_flight_.push_back(std::move(work));
    return in_flight_.size();
  }

  [[nodiscard]] std::vector<std::shared_ptr<Work>> in_flight() const;

  /// Settles the older half of the Works in flight, if the stream has passed them. It stops at one that retains
  /// anything, since a destructor may block.
  void settle_backlog();

  /// Whether `settle_backlog` has settled any since this was last asked.
  [[nodiscard]] bool was_tended() { return tended_.exchange(false); }

  // These three need the ledger held.
  void remove_in_flight(const Work& work);
  [[nodiscard]] bool has_none_in_flight() const { return in_flight_.empty(); }
  void remember(const std::shared_ptr<Failure>& failure);

  /// Throws the first remembered failure that nobody has been told of. That also tells of its repeats.
  void throw_unasked();
  [[nodiscard]] bool has_unasked() const;

  /// Counts the submissions that have more to enqueue once a value has reached the host.
  void add_paused(int change);
  void wait_for_paused();

 private:
  Device device_;
  Kind kind_;
  CUstream handle_;
  std::shared_ptr<HostQueue> host_queue_;

  std::mutex ring_mutex_;  // taken before the next
  std::shared_ptr<std::byte> ring_;
  std::size_t ring_bytes_ = 0;

  std::mutex mutex_;  // taken before the ledger
  Scratch scratch_;
  std::shared_ptr<std::byte> staging_;
  std::vector<Stream> branches_;
  int paused_ = 0;
  std::condition_variable resumed_;

  std::deque<std::shared_ptr<Work>> in_flight_;
  std::vector<std::shared_ptr<Failure>> failures_;
  std::atomic<bool> tended_ = false;
};

/// A stream that does not wait for CUDA's default one.
Stream internal_stream(Device device);

}  // namespace sweep::jit
