// The narrow interface between the templates and the compiled library: dsl/ plans a request, and jit/ runs the plan.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>

#include "sweep/detail/module.hpp"
#include "sweep/detail/node.hpp"
#include "sweep/detail/status.hpp"
#include "sweep/operations/context.hpp"
#include "sweep/tile.hpp"

namespace sweep::detail {

struct Output {
  NodePtr node;
  Region destination;
};

struct Request {
  std::span<const Output> outputs;
  std::span<const TileShape> tiles;
};

struct Job;  // a plan and the arguments of one run of it

[[noreturn]] inline void throw_small_destination(std::int64_t items, std::int64_t room) {
  throw ShapeError("the destination is too small: it has room for " + std::to_string(room) +
                   " items, and the result has " + std::to_string(items));
}

/// The GPU that holds any of a request's arrays, if one does.
std::optional<Device> device_of(std::span<const Output> outputs);
std::optional<Device> device_of(const Job& job);

/// Room for a result of unknown length on its way to the host: on the device, unless it is large and could stream.
Region region_for_kept(const Node& node, Context& context);

/// `gpu` is null for the host.
std::shared_ptr<Job> plan(const Request& request, const DeviceLimits* gpu);

inline std::shared_ptr<Job> plan_on(Device device, const Request& request) {
  return plan(request, device.is_host() ? nullptr : &device.limits());
}

/// A prepared job, made to write the fresh memory among the outputs.
std::shared_ptr<const Job> with_outputs(std::shared_ptr<const Job> prepared, const Request& request);

/// Leaves each output's number of items in `counts`, where -1 - k stands for length k of the status that it returns.
std::shared_ptr<Status> enqueue(const std::shared_ptr<const Job>& job, Context& context,
                                std::span<std::int64_t> counts);

/// The items that a run writes to each output.
template <std::size_t Outputs>
class Counts {
 public:
  static Counts of_run(const std::shared_ptr<const Job>& job, Context& context) {
    Counts counts;
    counts.status_ = enqueue(job, context, counts.known_);
    return counts;
  }

  /// A count that depends on the data is right once the stream has done the run.
  [[nodiscard]] std::int64_t of(std::size_t output) const {
    const std::int64_t count = known_[output];
    return count >= 0 ? count : status_->length(static_cast<int>(-1 - count));
  }

 private:
  std::array<std::int64_t, Outputs> known_{};
  std::shared_ptr<Status> status_;
};

/// One translation unit with the kernels of all passes.
Module module_of(const Job& job);

std::string explanation_of(const Job& job);

}  // namespace sweep::detail
