// From a request to a job. Planning and emitting happen once for each graph.
#include "dsl/digest_cache.hpp"
#include "dsl/emit_pass.hpp"
#include "dsl/planner.hpp"

namespace sweep::detail {
namespace {

Plan make_plan(const dsl::Graph& graph, std::span<const TileShape> tiles, const DeviceLimits* gpu) {
  Plan plan = dsl::plan_passes(graph);
  if (gpu)
    for (std::size_t i = 0; i < plan.passes.size(); ++i)
      plan.passes[i].kernel = dsl::emit_pass({graph, plan, plan.passes[i], static_cast<int>(i) + 1, tiles, *gpu});
  return plan;
}

}  // namespace

std::shared_ptr<Job> plan(const Request& request, const DeviceLimits* gpu) {
  auto job = std::make_shared<Job>();
  job->owners.reserve(2 * request.outputs.size());
  for (const Output& output : request.outputs)
    job->owners.insert(job->owners.end(), {output.node, output.destination.owner});
  const dsl::Graph graph = dsl::build_graph(request.outputs, gpu != nullptr, *job);
  job->plan = dsl::cached<Plan>(graph.digest(request.tiles, gpu), [&] { return make_plan(graph, request.tiles, gpu); });
  return job;
}

}  // namespace sweep::detail
