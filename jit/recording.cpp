// CUDA graphs: sweep's own, and its work inside a caller's.
#include "jit/recording.hpp"

#include <algorithm>
#include <list>

#include "jit/background.hpp"
#include "jit/gpu.hpp"
#include "jit/stream_state.hpp"
#include "jit/submission.hpp"
#include "sweep/operations/capture.hpp"

namespace sweep::jit {
namespace {

struct Attached {
  std::shared_ptr<Recording> recording;
  bool graph_is_gone = false;
};

// Guarded by the ledger, and never destroyed: a graph may outlive main.
std::list<Attached>& attached() {
  static auto& list = *new std::list<Attached>;
  return list;
}

bool has_fault(const Recording& recording) {
  return std::ranges::any_of(recording.reports, [](const Report& report) { return report.status()->fault != 0; });
}

// A recording's fault outlives its graph, until it has been thrown.
void drop_finished() {
  std::list<Attached> finished;  // destroyed after the lock
  const std::lock_guard lock(ledger());
  for (auto entry = attached().begin(); entry != attached().end();) {
    const auto current = entry++;
    if (current->graph_is_gone && !has_fault(*current->recording)) finished.splice(finished.end(), attached(), current);
  }
}

// The driver calls this on a thread that may not call CUDA.
void on_graph_destroyed(void* entry) {
  run_in_background([entry] {
    std::unique_lock lock(ledger());
    static_cast<Attached*>(entry)->graph_is_gone = true;
    lock.unlock();
    drop_finished();
  });
}

}  // namespace

std::shared_ptr<Recording> attach_recording(CUgraph graph, Device device) {
  auto recording = std::make_shared<Recording>();
  recording->device = device;
  recording->is_callers = true;
  std::unique_lock lock(ledger());
  Attached& entry = attached().emplace_back(recording);
  lock.unlock();

  const OutsideCapture scope(device);
  CUuserObject object = nullptr;
  driver().create_user_object(&object, &entry, on_graph_destroyed, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
  driver().retain_user_object(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE);
  return recording;
}

void throw_replayed_fault(Device device) {
  std::exception_ptr first;
  std::unique_lock lock(ledger());
  for (const Attached& entry : attached())
    for (const Report& report : entry.recording->reports)
      if (std::exception_ptr error = entry.recording->device == device && !first ? report.error() : nullptr) {
        first = std::move(error);
        report.clear();
      }
  lock.unlock();
  if (!first) return;
  drop_finished();
  std::rethrow_exception(first);
}

}  // namespace sweep::jit

namespace sweep::detail {

class CudaGraph {
 public:
  CudaGraph(CUgraph graph, std::shared_ptr<jit::Recording> recorded) : recording(std::move(recorded)) {
    jit::driver().instantiate_graph(&instance, graph, 0);
  }
  CudaGraph(const CudaGraph&) = delete;
  CudaGraph& operator=(const CudaGraph&) = delete;

  ~CudaGraph() {
    jit::release_on(recording->device, [&] { jit::driver().destroy_instance(instance); });
  }

  std::shared_ptr<jit::Recording> recording;
  CUgraphExec instance = nullptr;
  mutable std::mutex launching;  // the driver's graph objects are not thread-safe
};

std::shared_ptr<const CudaGraph> record_graph(Device device,
                                              const std::function<void(std::shared_ptr<Submission>)>& enqueue) {
  const jit::ContextScope scope(device);
  const Stream stream = jit::internal_stream(device);
  const auto recording = std::make_shared<jit::Recording>();
  recording->device = device;
  const auto submission = std::make_shared<jit::Submission>(stream, jit::Submission::Mode{.recording = recording});

  jit::driver().begin_capture(stream.native_handle(), CU_STREAM_CAPTURE_MODE_RELAXED);
  enqueue(submission);
  CUgraph captured = nullptr;
  const CUresult ended = jit::driver().end_capture.unchecked(stream.native_handle(), &captured);
  const std::unique_ptr<CUgraph_st, CUresult (*)(CUgraph)> graph(captured, jit::driver().destroy_graph.unchecked);
  submission->throw_if_enqueue_failed();
  if (ended != CUDA_SUCCESS) jit::throw_driver_error(jit::driver().end_capture.name, ended);
  return std::make_shared<const CudaGraph>(graph.get(), recording);
}

void replay(const std::shared_ptr<const CudaGraph>& graph, Context& context) {
  const jit::Recording& recording = *graph->recording;
  if (context.device() != recording.device)
    throw DeviceError("a graph that was captured for " + recording.device.name() + " cannot run on " +
                      context.device().name());
  jit::Submission& submission = jit::Submission::of(context);
  submission.retain(graph);
  for (const jit::Recording::ArrayUse& use : recording.uses) submission.use(*use.storage, use.span, use.use);
  for (const jit::Report& report : recording.reports) submission.watch(report);

  const jit::ContextScope scope(recording.device);
  const std::lock_guard lock(graph->launching);
  jit::driver().launch_graph(graph->instance, context.stream().native_handle());
}

}  // namespace sweep::detail
