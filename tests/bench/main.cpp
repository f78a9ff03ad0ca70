// Times a device copy, CUB and sweep on each workload, in one run. Google Benchmark's flags choose among them.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <chrono>
#include <map>

#include "contest.hpp"

namespace bench {
namespace {

constexpr std::int64_t copy_bytes = 1 << 30;
constexpr int repetitions = 9;
constexpr double slow_seconds = 0.02;

using Side = Call Contest::*;

/// Why each workload that failed did so, by its name.
using Failures = std::map<std::string, std::string>;

/// Holds the inputs of one workload at a time.
class Arena {
 public:
  /// The time of one call; 0 if the workload has no such side, or has failed.
  double seconds(const Workload& workload, Side side) {
    if (failures_.contains(workload.name)) return 0;
    try {
      if (current_ != &workload) set_up(workload);
      const double measured = contest_.*side ? measure(contest_.*side, workload) : 0;
      stream_.synchronize();
      return measured;
    } catch (const std::exception& error) {
      failures_[workload.name] = error.what();
      clear();
      stream_ = sweep::Stream(stream_.device());  // the old one may hold more errors
      return 0;
    }
  }

  [[nodiscard]] const Failures& failures() const { return failures_; }

 private:
  void clear() {
    current_ = nullptr;
    contest_ = {};
    slow_.clear();
  }

  void set_up(const Workload& workload) {
    clear();
    stream_.device().synchronize();  // a failed workload's peer may still be writing to freed memory
    contest_ = workload.set_up(stream_);
    if (!contest_.mismatch.empty()) throw std::runtime_error("sweep's result " + contest_.mismatch);
    current_ = &workload;
  }

  double wall_seconds(const Call& call, Timing timing) const {
    const auto time = [&] {
      const auto start = std::chrono::steady_clock::now();
      call();
      return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    const double first = time();
    if (contest_.verify) contest_.verify();
    if (timing == Timing::once) return first;
    std::array warm{time(), time(), time()};
    std::ranges::sort(warm);
    return warm[1];
  }

  // Calls go back to back, so a small one's time includes its launch. A slow one is measured once for all repetitions.
  double measure(const Call& call, const Workload& workload) {
    if (const auto known = slow_.find(&call); known != slow_.end()) return known->second;
    if (workload.timing != Timing::events) return slow_[&call] = wall_seconds(call, workload.timing);
    const auto mean_of = [&](int calls) {
      const Call repeated = [&] {
        for (int i = 0; i < calls; ++i) call();
      };
      return seconds_of(stream_.native_handle(), repeated) / calls;
    };
    if (const double warm_up = mean_of(1); warm_up > slow_seconds)
      if (const double warm = mean_of(1); warm > slow_seconds) return slow_[&call] = warm;
    call();  // keeps the GPU busy while the first timed call is issued
    return mean_of(workload.least_bytes < (64 << 20) ? 200 : 3);
  }

  sweep::Stream stream_{sweep::Device::cuda(0)};
  const Workload* current_ = nullptr;
  Contest contest_;
  std::map<const Call*, double> slow_;
  Failures failures_;
};

/// Keeps each median, and prints one row for each workload.
class Table : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs)
      if (run.aggregate_name == "median") microseconds_[run.run_name.function_name] = run.GetAdjustedRealTime();
  }

  void print(const std::vector<Workload>& list, const Failures& failures) {
    const double copy = microseconds_["copy/peer"];
    std::size_t width = 0;
    for (const Workload& workload : list) width = std::max(width, workload.name.size());
    fmt::print("{}; a device copy of 1 GiB takes {:.1f} us\n\n", sweep::default_device().description(), copy);
    fmt::print("{:<{}}{:>10}{:>10}{:>10}{:>8}{:>10}{:>13}\n", "workload", width, "floor us", "peer us", "sweep us",
               "share", "speed-up", "prepared us");
    for (const Workload& workload : list) {
      const auto failure = failures.find(workload.name);
      const std::string row = failure == failures.end() ? figures_of(workload, copy) : "  FAILED: " + failure->second;
      if (!row.empty()) fmt::print("{:<{}}{}\n", workload.name, width, row);
    }
  }

 private:
  /// Empty if the filter left the workload out.
  std::string figures_of(const Workload& workload, double copy) {
    const double ours = microseconds_[workload.name + "/sweep"];
    const double theirs = microseconds_[workload.name + "/peer"];
    const double prepared = microseconds_[workload.name + "/prepared"];
    const double floor = copy * workload.least_bytes / (2.0 * copy_bytes);
    if (ours == 0) return "";
    return fmt::format("{:>10}{:>10}{:>10.1f}{:>8}{:>10}{}", floor > 0 ? fmt::format("{:.1f}", floor) : "-",
                       theirs > 0 ? fmt::format("{:.1f}", theirs) : "-", ours,
                       floor > 0 ? fmt::format("{:.0f}%", 100 * floor / ours) : "-",
                       theirs > 0 ? fmt::format("{:.2f}x", theirs / ours) : "-",
                       prepared > 0 ? fmt::format("{:>13.1f}", prepared) : "");
  }

  std::map<std::string, double> microseconds_;
};

Contest set_up_copy(const sweep::Stream& stream) {
  const auto from = sweep::to_array(sweep::iota(copy_bytes / 8)).sync();
  const auto to = sweep::allocate<std::int64_t>(copy_bytes / 8);
  return {{}, holding(peer::copy(stream.native_handle(), from.data(), to.data(), copy_bytes), from, to), ""};
}

int run_all() {
  const sweep::DeviceScope scope(sweep::Device::cuda(0));
  Arena arena;
  const auto add = [&](const Workload& workload, const char* label, Side side) {
    const std::string name = workload.name + "/" + label;
    const auto time = [&arena, &workload, side](benchmark::State& state) {
      for ([[maybe_unused]] auto iteration : state) state.SetIterationTime(arena.seconds(workload, side));
    };
    benchmark::RegisterBenchmark(name.c_str(), time)
        ->UseManualTime()
        ->Iterations(1)
        ->Repetitions(repetitions)
        ->Unit(benchmark::kMicrosecond);
  };
  const Workload copy{"copy", 2.0 * copy_bytes, set_up_copy};
  std::vector<Workload> list;
  for (const auto subject :
       {workloads, shape_workloads, movement_workloads, example_workloads, kernel_workloads, streaming_workloads})
    std::ranges::move(subject(), std::back_inserter(list));
  add(copy, "peer", &Contest::peer);
  for (const Workload& workload : list) {
    add(workload, "peer", &Contest::peer);
    add(workload, "sweep", &Contest::sweep);
    add(workload, "prepared", &Contest::prepared);
  }

  Table table;
  const bool is_filtered = !benchmark::GetBenchmarkFilter().empty();
  if (is_filtered) benchmark::RunSpecifiedBenchmarks(&table, "^copy/");
  benchmark::RunSpecifiedBenchmarks(&table);
  if (const auto failure = arena.failures().find(copy.name); failure != arena.failures().end())
    throw std::runtime_error("the copy failed: " + failure->second);
  table.print(list, arena.failures());
  if (!is_filtered) print_first_calls();
  return arena.failures().empty() ? 0 : 1;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {  // NOLINT(bugprone-exception-escape)
  if (argc == 2 && std::string_view(argv[1]) == "--first-call") return bench::print_one_first_call(), 0;
  benchmark::Initialize(&argc, argv);
  return benchmark::ReportUnrecognizedArguments(argc, argv) ? 2 : bench::run_all();
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
