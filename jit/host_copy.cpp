#include "jit/host_copy.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <memory>
#include <system_error>
#include <thread>

#include "jit/background.hpp"

namespace sweep::jit {

// The threads take pieces as they come, so one that is late or never starts holds nothing up.
void copy_on_threads(std::byte* to, const std::byte* from, std::int64_t bytes) {
  constexpr std::int64_t piece = std::int64_t{512} << 10;
  static const std::int64_t most_threads = std::clamp(std::thread::hardware_concurrency() * 3 / 4, 1U, 12U);
  struct Shares {
    std::atomic<std::int64_t> taken = 0;
    std::atomic<std::int64_t> done = 0;
  };
  if (bytes <= 0) return;
  const std::int64_t pieces = (bytes - 1) / piece + 1;
  const auto shares = std::make_shared<Shares>();
  const auto work = [=] {
    for (std::int64_t next = 0; (next = shares->taken++) < pieces;) {
      const std::int64_t first = next * piece;
      if (from) std::memcpy(to + first, from + first, std::min(piece, bytes - first));
      else std::memset(to + first, 0, std::min(piece, bytes - first));
      if (++shares->done == pieces) shares->done.notify_one();
    }
  };
  try {
    for (std::int64_t thread = 1; thread < std::min(most_threads, pieces / 2); ++thread) run_in_background(work);
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): this thread does the rest
  }
  work();
  for (std::int64_t done = 0; (done = shares->done) < pieces;) shares->done.wait(done);
}

}  // namespace sweep::jit
