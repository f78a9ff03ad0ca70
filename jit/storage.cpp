#include "jit/storage.hpp"

#include <algorithm>

#include "jit/gpu.hpp"
#include "jit/stream_state.hpp"

namespace sweep::jit {

using detail::Use;

// Freeing in the order of the one stream that uses the memory lets that stream's next allocation have it at once.
Storage::~Storage() {
  if (!memory_) return;
  const Device device = memory_.get_deleter().device;
  std::optional<Stream> only_stream;
  bool has_several = false;
  std::unique_lock lock(ledger());
  for (const Entry& entry : uses_) {
    if (!entry.work->stream()) continue;
    has_several |= only_stream && only_stream != entry.work->stream();
    only_stream = entry.work->stream();
  }
  lock.unlock();

  if (!device.is_host()) memory_.get_deleter().stream = gpu_of(device).memory_stream;
  if (!only_stream) return;
  if (!has_several && !device.is_host() && !only_stream->state().is_borrowed()) {
    release_on(device, [&] {
      if (only_stream->state().capturing()) return;
      memory_.get_deleter().stream = only_stream->native_handle();
      memory_.reset();
    });
    if (!memory_) return;
  }
  const std::shared_ptr<std::byte> shared = std::move(memory_);
  for (const Entry& entry : uses_) entry.work->retain(shared);
}

void Storage::use(const std::shared_ptr<Work>& work, detail::FlatRegion::Span span, Use use) {
  struct Conflict {
    std::shared_ptr<Work> work;
    bool spoils;
  };
  boost::container::small_vector<Conflict, 2> conflicts;
  decltype(uses_) before;  // destroyed after the lock

  const bool writes = use != Use::read;
  std::unique_lock lock(ledger());
  before.swap(uses_);
  for (const Entry& entry : before) {
    const std::shared_ptr<Failure>& failure = entry.work->failure();
    if (entry.work->is_done() && !(entry.writes && failure && failure->spoils_reads())) continue;
    // Code that may only be overwriting is not held to an error that has been reported.
    const bool spoils = entry.writes && (use == Use::read || (use == Use::update && !(failure && failure->delivered)));
    if (entry.work != work && entry.span.meets(span) && (writes || entry.writes))
      conflicts.push_back({entry.work, spoils});
    const bool is_superseded =
        span.covers(entry.span) && (writes || (!entry.writes && entry.work->stream() == work->stream()));
    if (!is_superseded) uses_.push_back(entry);
  }
  uses_.push_back({work, span, writes});
  lock.unlock();
  for (const Conflict& conflict : conflicts) conflict.work->precede(*work, conflict.spoils);
}

void Storage::wait_for_uses() {
  std::unique_lock lock(ledger());
  const auto uses = uses_;
  lock.unlock();
  for (const Entry& entry : uses)
    if (entry.work->is_closed()) entry.work->wait();
}

}  // namespace sweep::jit
