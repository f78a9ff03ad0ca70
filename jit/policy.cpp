#include "sweep/operations/policy.hpp"

#include <fmt/format.h>

#include <utility>

#include "sweep/error.hpp"

namespace sweep {
namespace {

thread_local const PolicyScope* innermost = nullptr;

}  // namespace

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

const PolicyScope* PolicyScope::enter(const PolicyScope* scope) { return std::exchange(innermost, scope); }

Stream PolicyScope::next_stream(std::optional<Device> home) {
  return innermost ? innermost->next_stream_() : default_stream(home ? *home : default_device());
}

}  // namespace sweep
