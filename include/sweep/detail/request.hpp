// The narrow interface between the templates and the compiled library: dsl/ plans a request, and jit/ runs the plan.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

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

/// The items that a run writes to each output.
struct Counts {
  std::vector<std::int64_t> known;  // a negative entry -1 - k stands for the status's length k
  std::shared_ptr<Status> status;

  /// A count that depends on the data is right once the stream has done the run.
  [[nodiscard]] std::int64_t of(std::size_t output) const {
    const std::int64_t count = known[output];
    return count >= 0 ? count : status->length(static_cast<int>(-1 - count));
  }
};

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

/// A prepared job, made to write the fresh memory among the outputs.
std::shared_ptr<const Job> with_outputs(std::shared_ptr<const Job> prepared, const Request& request, Device device);

Counts enqueue(std::shared_ptr<const Job> job, Context& context);

inline Counts start(const std::shared_ptr<const Job>& prepared, const Request& request, Context& context) {
  const Device device = context.device();
  return enqueue(
      prepared ? with_outputs(prepared, request, device) : plan(request, device.is_host() ? nullptr : &device.limits()),
      context);
}

/// One translation unit with the kernels of all passes.
Module module_of(const Job& job);

std::string explanation_of(const Job& job);

}  // namespace sweep::detail
