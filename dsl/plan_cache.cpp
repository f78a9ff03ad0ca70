// From a request to a job. Planning and emitting happen once for each graph.
#include <map>

#include "dsl/digest_cache.hpp"
#include "dsl/emit_pass.hpp"
#include "dsl/planner.hpp"

namespace sweep::detail {
namespace {

// A kernel's text has its pass's number in it. Passes that differ in nothing else take the first one's, and so share
// its compilation.
void emit_passes(const dsl::Graph& graph, Plan& plan, std::span<const TileShape> tiles, const DeviceLimits& gpu) {
  std::map<Digest, int> numbers;
  for (int own = 1; Pass & pass : plan.passes) {
    pass.kernel = dsl::emit_pass({graph, plan, pass, 1, tiles, gpu});
    if (const int number = numbers.try_emplace(pass.kernel.module.digest, own++).first->second; number > 1)
      pass.kernel = dsl::emit_pass({graph, plan, pass, number, tiles, gpu});
  }
}

Plan make_plan(const dsl::Graph& graph, std::span<const TileShape> tiles, const DeviceLimits* gpu) {
  Plan plan = dsl::plan_passes(graph);
  if (gpu) emit_passes(graph, plan, tiles, *gpu);
  return plan;
}

}  // namespace

std::shared_ptr<Job> plan(const Request& request, const DeviceLimits* gpu) {
  auto job = std::make_shared<Job>();
  for (const Output& output : request.outputs) {
    job->owners.emplace_back(output.node);
    job->owners.push_back(output.destination.owner);
  }
  const dsl::Graph graph = dsl::build_graph(request.outputs, gpu != nullptr, *job);
  auto found =
      dsl::cached<Plan>(graph.digest(request.tiles, gpu), [&] { return make_plan(graph, request.tiles, gpu); });
  job->plan = found.get();
  job->owners.emplace_back(std::move(found));
  return job;
}

}  // namespace sweep::detail
