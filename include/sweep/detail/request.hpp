// The narrow interface between the templates and the compiled library: dsl/ plans a request, and jit/ runs the plan.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "sweep/detail/node.hpp"
#include "sweep/operation.hpp"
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
class Run;   // a job on a stream

[[noreturn]] inline void throw_small_destination(std::int64_t items, std::int64_t room) {
  throw ShapeError("the destination is too small: it has room for " + std::to_string(room) +
                   " items, and the result has " + std::to_string(items));
}

/// The GPU that holds any of a request's arrays, if one does.
std::optional<Device> device_of(std::span<const Output> outputs);

/// `gpu` is null for the host.
std::shared_ptr<const Job> plan(const Request& request, const DeviceLimits* gpu);

std::shared_ptr<Run> start(std::shared_ptr<const Job> job, Context& context);

/// Once the stream has done the run: throws what a pass found, or gives the items written to each output.
void finish(Run& run, std::span<std::int64_t> counts);

/// One translation unit with the kernels of all passes.
std::string source_of(const Job& job);

std::string explanation_of(const Job& job);

std::string compile_to_ptx(const std::string& source, Architecture architecture);
std::vector<std::byte> compile_to_cubin(const std::string& source, Architecture architecture);

}  // namespace sweep::detail
