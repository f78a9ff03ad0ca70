#pragma once

#include <exception>
#include <functional>
#include <memory>

#include "sweep/detail/region.hpp"
#include "sweep/stream.hpp"

namespace sweep {
namespace detail {

enum class Use : std::uint8_t { read, write, update };

}  // namespace detail

/// Where an operation is being enqueued.
class Context {
 public:
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  [[nodiscard]] const Stream& stream() const { return stream_; }
  [[nodiscard]] Device device() const { return stream_.device(); }

  /// Whether the stream records a CUDA graph instead of running the work.
  [[nodiscard]] virtual bool is_capturing() const = 0;

  /// Keeps something alive until the stream has done this work.
  virtual void retain(std::shared_ptr<const void> resource) = 0;

  /// Call these before you enqueue work of your own on an array. They order it across streams, and keep it alive.
  void reads(const auto& array) { use(array.region(), sizeof(*array.data()), detail::Use::read); }
  void writes(const auto& array) { use(array.region(), sizeof(*array.data()), detail::Use::update); }

  virtual void use(const detail::Region& region, std::size_t item_bytes, detail::Use use) = 0;

 protected:
  explicit Context(Stream stream) : stream_(std::move(stream)) {}
  ~Context() = default;

 private:
  Stream stream_;
};

namespace detail {

using Callback = std::function<void()>;

/// One run of an operation, from its first enqueue until the stream has done its last.
class Submission : public Context {
 public:
  enum class Caller : std::uint8_t { waits, goes_on };

  static std::shared_ptr<Submission> open(const Stream& stream, Caller caller);

  /// A part of this submission: on its stream, or forked onto the stream's `index`th branch.
  virtual std::shared_ptr<Submission> open_part() = 0;
  virtual std::shared_ptr<Submission> open_branch(int index) = 0;

  /// Puts a closed part before what follows. Throws what its enqueue threw.
  virtual void join(Submission& part) = 0;

  // Where the caller waits, these two block and return false. Otherwise they may return true, and call `resume` later
  // on a thread of sweep's.
  virtual bool pause_until_done(Callback resume) = 0;
  virtual bool pause_until_closed(Submission& part, Callback resume) = 0;

  /// After `pause_until_done`: throws what the work so far found.
  virtual void throw_if_failed() = 0;

  /// Nothing more will be enqueued. `error` is what the enqueue threw, if anything.
  virtual void close(std::exception_ptr error) noexcept = 0;

  [[nodiscard]] virtual bool is_done() = 0;
  virtual void when_done(Callback callback) = 0;

  /// Blocks until the work is done, and throws its error.
  virtual void wait() = 0;

 protected:
  using Context::Context;
  ~Submission() = default;
};

}  // namespace detail
}  // namespace sweep
