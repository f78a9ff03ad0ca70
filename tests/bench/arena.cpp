#include "arena.hpp"

#include <stdexcept>

#include "first_call.hpp"

namespace bench {

Times Arena::measure(Row& row) {
  if (row.failure) return {};
  const Workload& workload = row.workload;
  const sweep::Device device = workload.group == Group::host ? sweep::Device::host() : sweep::Device::cuda(0);
  const sweep::DeviceScope scope(device);
  try {
    if (current_ != &row) set_up(row, device);
    const Times times{microseconds_of(contest_.peer, workload), microseconds_of(contest_.sweep, workload),
                      microseconds_of(contest_.prepared, workload)};
    if (contest_.verify) contest_.verify();
    return times;
  } catch (const std::exception& error) {
    row.failure = error.what();
    clear();
    stream_ = sweep::Stream(device);  // the old one may hold more errors
    return {};
  }
}

void Arena::clear() {
  current_ = nullptr;
  contest_ = {};
}

void Arena::set_up(Row& row, sweep::Device device) {
  clear();
  device.synchronize();  // a failed workload's peer may still be writing to freed memory
  if (stream_.device() != device) stream_ = sweep::Stream(device);
  std::optional<EmptyCache> cache;
  if (times_first_calls_ && is_scored(row.workload.group)) cache.emplace();
  contest_ = row.workload.set_up(stream_);
  if (!contest_.mismatch.empty()) throw std::runtime_error("sweep's result " + contest_.mismatch);
  row.overheads = contest_.overheads;
  if (!cache) row.overheads.first_call_seconds.reset();
  current_ = &row;
}

// On a GPU calls go back to back, so a small one's time includes its launch.
double Arena::microseconds_of(const Call& call, const Workload& workload) const {
  if (!call) return 0;
  if (workload.timing != Timing::events)
    return 1e6 * wall_seconds_of([&] {
             call();
             stream_.synchronize();
           });
  const int calls = workload.least_bytes < (64 << 20) ? 200 : 3;
  call();  // keeps the GPU busy while the first timed call is issued
  const double seconds = seconds_of(stream_.native_handle(), [&] {
    for (int i = 0; i < calls; ++i) call();
  });
  stream_.synchronize();
  return 1e6 * seconds / calls;
}

}  // namespace bench
