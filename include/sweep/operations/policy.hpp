// A policy picks the stream for each operation that is scheduled.
#pragma once

#include <atomic>
#include <concepts>
#include <functional>
#include <utility>
#include <vector>

#include "sweep/stream.hpp"

namespace sweep {

template <class P>
concept Policy = requires(P& policy) {
  { policy.next_stream() } -> std::convertible_to<Stream>;
};

/// Everything in order, on one stream.
class SingleStream {
 public:
  SingleStream() = default;
  explicit SingleStream(Stream stream) : stream_(std::move(stream)) {}

  [[nodiscard]] Stream next_stream() const { return stream_; }

 private:
  Stream stream_;
};

/// Its streams in turn. Any number of threads may share it.
class StreamPool {
 public:
  explicit StreamPool(int stream_count = 4, Device device = default_device());

  [[nodiscard]] Stream next_stream() const { return streams_[turn_++ % streams_.size()]; }

  /// Synchronizes every stream, and then throws the first error.
  void synchronize() const;

 private:
  std::vector<Stream> streams_;
  mutable std::atomic<std::size_t> turn_ = 0;
};

namespace detail {

/// A link in a thread's chain of default policies. In a coroutine its scope may end on another thread.
struct ScopedPolicy {
  std::function<Stream()> next_stream;
  std::shared_ptr<ScopedPolicy> outer;
  std::atomic<bool> ended = false;
};

std::shared_ptr<ScopedPolicy>& innermost_policy();

/// The default policy's choice. Without a scope, that is this thread's own stream on `home` or the default device.
Stream next_default_stream(std::optional<Device> home);

}  // namespace detail

/// Sets this thread's default policy while it lives. The policy must outlive it.
class PolicyScope {
 public:
  template <Policy P>
  [[nodiscard]] explicit PolicyScope(P& policy) : link_(std::make_shared<detail::ScopedPolicy>()) {
    link_->next_stream = [&policy]() -> Stream { return policy.next_stream(); };
    link_->outer = std::exchange(detail::innermost_policy(), link_);
  }
  PolicyScope(const PolicyScope&) = delete;
  PolicyScope& operator=(const PolicyScope&) = delete;
  ~PolicyScope() { link_->ended = true; }

 private:
  std::shared_ptr<detail::ScopedPolicy> link_;
};

}  // namespace sweep
