#pragma once

#include "sweep/operations/operation.hpp"

namespace sweep {
namespace detail {

class CudaGraph;  // instantiated, with everything that its nodes use

/// Records what `enqueue` puts on a private stream, through the submission that it gets.
std::shared_ptr<const CudaGraph> record_graph(Device device,
                                              const std::function<void(std::shared_ptr<Submission>)>& enqueue);

void replay(const std::shared_ptr<const CudaGraph>& graph, Context& context);

}  // namespace detail

/// An operation as a CUDA graph. Each run replays it on the same memory, with the scalars that it was captured with.
template <Operation Op>
class SWEEP_LAZY Graph : public Runnable<Graph<Op>> {
  using Result = ResultOf<Op>;

 public:
  Graph(Op operation, Device device) : operation_(std::make_shared<Op>(std::move(operation))), device_(device) {
    if (device.is_host()) return;
    graph_ = detail::record_graph(device, [&](std::shared_ptr<detail::Submission> submission) {
      submission->retain(operation_);
      captured_.result = detail::submit(*operation_, std::move(submission)).result;
    });
  }

  [[nodiscard]] std::optional<Device> home() const { return device_; }

  Task<Pending<Result>> enqueue_steps(detail::Submission& submission) const {
    if (!graph_ || submission.is_capturing()) {
      submission.retain(operation_);
      co_return co_await detail::enqueue(*operation_, submission);
    }
    detail::replay(graph_, submission);
    auto get = [captured = captured_](detail::Keep) { return captured.pending().get(detail::Keep::yes); };
    co_return detail::pending_of<Result>(captured_.pending().needs_wait(), std::move(get));
  }

 private:
  std::shared_ptr<Op> operation_;
  Device device_;
  std::shared_ptr<const detail::CudaGraph> graph_;  // null on the host, which runs the operation again
  detail::Submitted<Result> captured_;
};

/// Records the operation now, without running it, for the GPU that holds its arrays or else the default device.
template <Operation Op>
Graph<Op> capture(Op operation) {
  const Device device = detail::device_for(operation);
  return Graph<Op>(std::move(operation), device);
}

}  // namespace sweep
