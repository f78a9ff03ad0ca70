#pragma once

#include <exception>
#include <memory>
#include <string_view>

#include "sweep/detail/status.hpp"
#include "sweep/device.hpp"

namespace sweep::jit {

struct Failure;

/// Host memory in which running work leaves its fault and its lengths. Reading it takes no call of the driver.
class Report {
 public:
  /// `kernel` names a user's kernel, and must be static text; it is empty for a pipeline.
  Report(Device device, int length_slots, std::string_view kernel = {});

  [[nodiscard]] const std::shared_ptr<detail::Status>& status() const { return status_; }

  /// The error that the work found, if any.
  [[nodiscard]] std::exception_ptr error() const;

  /// For a graph's next replay.
  void clear() const { status_->fault = 0; }

  /// The replays of a graph share its reports, so a fault cannot be pinned on one: it fails all that are in flight.
  /// Each keeps the first failure that is found after it began. Guarded by the ledger.
  struct Verdict {
    std::shared_ptr<Failure> failure;
  };
  struct Replays {
    std::shared_ptr<Verdict> next = std::make_shared<Verdict>();
  };
  std::shared_ptr<Replays> replays;  // null outside a graph
  std::shared_ptr<Verdict> verdict;

 private:
  std::shared_ptr<detail::Status> status_;
  std::string_view kernel_;
};

}  // namespace sweep::jit
