#include "sweep/operations/policy.hpp"

#include <fmt/format.h>

#include <utility>

#include "sweep/error.hpp"

namespace sweep {

StreamPool::StreamPool(int stream_count, Device device) {
  if (stream_count < 1) throw Error(fmt::format("a pool needs at least one stream, not {}", stream_count));
  for (int i = 0; i < stream_count; ++i) streams_.emplace_back(device);
}

void StreamPool::synchronize() const {
  std::exception_ptr first;
  for (const Stream& stream : streams_) {
    try {
      stream.synchronize();
    } catch (...) {
      if (!first) first = std::current_exception();
    }
  }
  if (first) std::rethrow_exception(first);
}

std::shared_ptr<detail::ScopedPolicy>& detail::innermost_policy() {
  thread_local std::shared_ptr<ScopedPolicy> innermost;
  while (innermost && innermost->ended) innermost = std::shared_ptr(innermost->outer);
  return innermost;
}

Stream detail::next_default_stream(std::optional<Device> home) {
  if (const std::shared_ptr<ScopedPolicy>& scoped = innermost_policy()) return scoped->next_stream();
  return default_stream(home ? *home : default_device());
}

}  // namespace sweep
