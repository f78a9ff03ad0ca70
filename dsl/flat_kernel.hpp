// The kernel of a pass in which each thread owns consecutive items, while its text is being written.
#pragma once

#include "dsl/emit_flags.hpp"
#include "dsl/emit_loop.hpp"
#include "dsl/emit_pass.hpp"
#include "dsl/flat_schedule.hpp"

namespace sweep::dsl {

/// A call that runs a lambda on an item of each of some streams.
class StreamCall {
 public:
  void add(const std::string& parameter, const std::string& stream) {
    parameters_ += ", " + parameter;
    streams_ += ", " + stream;
  }

  /// `opening` is the call up to the lambda.
  void emit(Lines& lines, std::string_view opening, const std::function<void()>& emit_body) const {
    lines.add("{}[&](i64 index{}) {{", opening, parameters_);
    emit_body();
    lines.add("}}{});", streams_);
  }

 private:
  std::string parameters_;
  std::string streams_;
};

/// A step's stream is named `stage<step>`, or `flags<step>`.
struct FlatKernel {
  explicit FlatKernel(const PassTask& task);

  /// With the streams that a run of those steps reads.
  [[nodiscard]] StreamCall walk_of(const StepSet& steps, bool takes_flags) const;
  /// The walk has a `result<step>` for each of the `handed` steps.
  void emit_run(int run, const StreamCall& walk, const std::vector<StagePlace>& handed = {});

  /// With those inputs, from global memory.
  StreamCall skim_of(const FlatStreamList& inputs);
  void emit_skim(const StreamCall& skim, Skim shape, const std::function<void()>& emit_body);

  const Graph& graph;
  const Pass& pass;
  const std::vector<Level> levels;
  const FlatStreams streams;
  const Runs& runs = streams.runs;
  const FlatSchedule schedule;
  KernelText text;
  PassArguments& arguments = text.arguments;
  Lines& lines = text.lines;
  LoopEmitter loop;
  FlagEmitter flags{graph, runs, arguments, lines};
};

/// Takes a tile, fills its stages, and declares the flags that need no carry.
void emit_flat_inputs(FlatKernel& kernel);

/// Once every scan has its `start<step>`.
void emit_flat_outputs(FlatKernel& kernel);

}  // namespace sweep::dsl
