// An operation describes work without naming a stream. Nothing runs until it is enqueued on a context.
#pragma once

#include <concepts>
#include <memory>
#include <utility>
#include <vector>

#include "sweep/stream.hpp"

namespace sweep {

/// Where an operation is enqueued. It must live until the stream has done that work.
class Context {
 public:
  explicit Context(Stream stream) : stream_(std::move(stream)) {}

  [[nodiscard]] const Stream& stream() const { return stream_; }
  [[nodiscard]] Device device() const { return stream_.device(); }

  /// Keeps something that the work uses alive.
  void retain(std::shared_ptr<const void> resource) { retained_.push_back(std::move(resource)); }

 private:
  Stream stream_;
  std::vector<std::shared_ptr<const void>> retained_;
};

/// `enqueue` starts the work and returns a function, which gives the result once the stream has done it.
template <class Op>
concept Operation = requires(Op operation, Context& context) {
  { operation.enqueue(context) } -> std::invocable;
};

/// The ways to run an operation.
template <class Derived>
class Runnable {
 public:
  /// Runs on this thread's default stream of the operation's device, waits, and returns the result.
  auto sync() const { return sync_on(default_stream(self().device())); }

  auto sync_on(const Stream& stream) const {
    Context context(stream);
    auto result = enqueue_or_drain(context);
    stream.synchronize();
    return result();
  }

 private:
  Runnable() = default;
  friend Derived;

  [[nodiscard]] const Derived& self() const { return static_cast<const Derived&>(*this); }

  // Part of the work may be on the stream when the rest fails. The operation's own error wins over the wait's.
  auto enqueue_or_drain(Context& context) const {
    try {
      return self().enqueue(context);
    } catch (...) {
      try {
        context.stream().synchronize();
      } catch (...) {  // NOLINT(bugprone-empty-catch)
      }
      throw;
    }
  }
};

}  // namespace sweep
