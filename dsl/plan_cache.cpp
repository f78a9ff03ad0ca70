// From a request to a job. Planning and emitting happen once for each graph.
#include <boost/container_hash/hash.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <mutex>

#include "dsl/emit_flat.hpp"
#include "dsl/planner.hpp"

namespace sweep::detail {
namespace {

class PlanCache {
 public:
  std::shared_ptr<const Plan> find(const Digest& key) {
    const std::lock_guard lock(mutex_);
    const auto found = plans_.find(key);
    return found != plans_.end() ? found->second : nullptr;
  }

  void insert(const Digest& key, const std::shared_ptr<const Plan>& plan) {
    const std::lock_guard lock(mutex_);
    if (plans_.size() >= capacity) plans_.clear();  // planning again is cheap, and compiles nothing
    plans_.emplace(key, plan);
  }

 private:
  static constexpr std::size_t capacity = 1024;

  std::mutex mutex_;
  boost::unordered_flat_map<Digest, std::shared_ptr<const Plan>> plans_;
};

std::shared_ptr<const Plan> make_plan(const dsl::Graph& graph, std::span<const TileShape> tiles,
                                      const DeviceLimits* gpu) {
  Plan plan = dsl::plan_passes(graph);
  if (gpu)
    for (std::size_t i = 0; i < plan.passes.size(); ++i)
      plan.passes[i].kernel = dsl::emit_flat(graph, plan, static_cast<int>(i), tiles, *gpu);
  return std::make_shared<const Plan>(std::move(plan));
}

}  // namespace

std::shared_ptr<const Job> plan(const Request& request, const DeviceLimits* gpu) {
  static PlanCache& cache = *new PlanCache;  // never destroyed: static objects may run pipelines at exit
  auto job = std::make_shared<Job>();
  job->outputs.assign(request.outputs.begin(), request.outputs.end());
  const dsl::Graph graph = dsl::build_graph(request.outputs, gpu != nullptr, *job);
  const Digest key = graph.digest(request.tiles, gpu);
  job->plan = cache.find(key);
  if (!job->plan) {
    job->plan = make_plan(graph, request.tiles, gpu);
    cache.insert(key, job->plan);
  }
  return job;
}

}  // namespace sweep::detail
