// A policy picks the stream for each operation that is scheduled.
#pragma once

#include <atomic>
#include <concepts>
#include <functional>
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

/// Sets this thread's default policy while it lives. The policy must outlive it.
class PolicyScope {
 public:
  template <Policy P>
  [[nodiscard]] explicit PolicyScope(P& policy) : next_stream_([&policy]() -> Stream { return policy.next_stream(); }), outer_(enter(this)) {}
  PolicyScope(const PolicyScope&) = delete;
  PolicyScope& operator=(const PolicyScope&) = delete;
  ~PolicyScope() { enter(outer_); }

  /// The default policy's choice. Without a scope, that is this thread's own stream on `home` or the default device.
  static Stream next_stream(std::optional<Device> home);

 private:
  static const PolicyScope* enter(const PolicyScope* scope);

  std::function<Stream()> next_stream_;
  const PolicyScope* outer_;
};

}  // namespace sweep
