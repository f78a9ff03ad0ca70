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
  using Works = boost::container::small_vector<std::shared_ptr<Work>, 2>;
  Works elsewhere;  // conflicting uses on other streams
  Works dropped;    // destroyed after the lock

  const bool writes = use != Use::read;
  std::unique_lock lock(ledger());
  for (auto entry = uses_.begin(); entry != uses_.end();) {
    const Work& earlier = *entry->work;
    const std::shared_ptr<Failure>& failure = earlier.failure();
    const bool matters = !earlier.is_done() || (entry->writes && failure && failure->spoils_reads());
    if (matters && entry->work != work && entry->span.meets(span) && (writes || entry->writes)) {
      // Code that may only be overwriting is not held to an error that has been reported.
      if (entry->writes && (use == Use::read || (use == Use::update && !(failure && failure->delivered))))
        work->depend_on(entry->work);
      if (earlier.is_on_another_stream(*work)) elsewhere.push_back(entry->work);
    }
    const bool is_superseded =
        span.covers(entry->span) && (writes || (!entry->writes && earlier.stream() == work->stream()));
    if (matters && !is_superseded) {
      ++entry;
    } else {
      dropped.push_back(std::move(entry->work));
      entry = uses_.erase(entry);
    }
  }
  uses_.push_back({work, span, writes});
  lock.unlock();
  for (const std::shared_ptr<Work>& earlier : elsewhere) earlier->precede(*work, false);
}

void Storage::wait_for_uses() {
  std::unique_lock lock(ledger());
  const auto uses = uses_;
  lock.unlock();
  for (const Entry& entry : uses)
    if (entry.work->is_closed()) entry.work->wait();
}

}  // namespace sweep::jit
