#pragma once

#include "row.hpp"

namespace bench {

/// Sets workloads up and times them. It holds the inputs of one at a time.
class Arena {
 public:
  /// If `times_first_calls`, the scored workloads are set up with an empty disk cache, and keep their first call's
  /// time.
  explicit Arena(bool times_first_calls) : times_first_calls_(times_first_calls) {}

  /// Times each side once, in turn, so that a drift in the machine's speed falls on all alike. An error becomes the
  /// row's failure, unless it is that the row's device is missing.
  Times measure(Row& row);

 private:
  void clear();
  void set_up(Row& row, sweep::Device device);
  [[nodiscard]] double microseconds_of(const Call& call, const Workload& workload) const;

  bool times_first_calls_;
  sweep::Stream stream_{sweep::Device::host()};
  const Row* current_ = nullptr;
  Contest contest_;
};

}  // namespace bench
