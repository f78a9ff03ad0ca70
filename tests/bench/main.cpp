// Times a device copy, CUB and sweep on each workload, in one run. Google Benchmark's flags choose among them.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <map>

#include "workload.hpp"

namespace bench {
namespace {

constexpr std::int64_t copy_bytes = 1 << 30;
constexpr int repetitions = 9;

/// Holds the inputs of one workload at a time.
class Arena {
 public:
  const Contest& contest_of(const Workload& workload) {
    if (current_ != &workload) {
      contest_ = {};
      contest_ = workload.set_up(stream_);
      current_ = &workload;
    }
    return contest_;
  }

  // Calls go back to back, so a small one's time includes its launch.
  void time(benchmark::State& state, const Workload& workload, Call Contest::* side) {
    const Contest& contest = contest_of(workload);
    if (!contest.mismatch.empty())
      throw std::runtime_error(fmt::format("{}: sweep's result {}", workload.name, contest.mismatch));
    if (!(contest.*side)) {
      for ([[maybe_unused]] auto iteration : state) state.SetIterationTime(0);
      return;
    }
    const int calls = workload.least_bytes < (64 << 20) ? 200 : 3;
    for ([[maybe_unused]] auto iteration : state) {
      (contest.*side)();
      state.SetIterationTime(seconds_of(stream_.native_handle(),
                                        [&] {
                                          for (int i = 0; i < calls; ++i) (contest.*side)();
                                        }) /
                             calls);
    }
  }

 private:
  sweep::Stream stream_{sweep::Device::cuda(0)};
  const Workload* current_ = nullptr;
  Contest contest_;
};

/// Keeps each median, and prints one row for each workload.
class Table : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs)
      if (run.aggregate_name == "median") microseconds_[run.run_name.function_name] = run.GetAdjustedRealTime();
  }

  void print(const std::vector<Workload>& list) {
    const double copy = microseconds_["copy/peer"];
    fmt::print("{}; a device copy of 1 GiB takes {:.1f} us\n\n", sweep::default_device().description(), copy);
    fmt::print("{:<24}{:>10}{:>10}{:>10}{:>8}{:>10}{:>13}\n", "workload", "floor us", "peer us", "sweep us", "share",
               "speed-up", "prepared us");
    for (const Workload& workload : list) {
      const double ours = microseconds_[workload.name + "/sweep"];
      const double theirs = microseconds_[workload.name + "/peer"];
      const double floor = copy * workload.least_bytes / (2.0 * copy_bytes);
      const double prepared = microseconds_[workload.name + "/prepared"];
      if (ours > 0)
        fmt::print("{:<24}{:>10.1f}{:>10.1f}{:>10.1f}{:>7.0f}%{:>9.2f}x{}\n", workload.name, floor, theirs, ours,
                   100 * floor / ours, theirs / ours, prepared > 0 ? fmt::format("{:>13.1f}", prepared) : "");
    }
  }

 private:
  std::map<std::string, double> microseconds_;
};

Contest set_up_copy(const sweep::Stream& stream) {
  const auto from = sweep::to_array(sweep::iota(copy_bytes / 8)).sync();
  const auto to = sweep::allocate<std::int64_t>(copy_bytes / 8);
  const Call copy = peer::copy({stream.native_handle(), 0, from.data(), nullptr, nullptr, to.data()}, copy_bytes);
  return {{}, [from, to, copy] { copy(); }, ""};
}

int run_all() {
  const sweep::DeviceScope scope(sweep::Device::cuda(0));
  Arena arena;
  const auto add = [&](const Workload& workload, const char* label, Call Contest::* side) {
    const std::string name = workload.name + "/" + label;
    benchmark::RegisterBenchmark(
        name.c_str(), [&arena, &workload, side](benchmark::State& state) { arena.time(state, workload, side); })
        ->UseManualTime()
        ->Iterations(1)
        ->Repetitions(repetitions)
        ->Unit(benchmark::kMicrosecond);
  };
  const Workload copy{"copy", 2.0 * copy_bytes, set_up_copy};
  std::vector<Workload> list = workloads();
  for (const Workload& workload : kernel_workloads()) list.push_back(workload);
  add(copy, "peer", &Contest::peer);
  for (const Workload& workload : list) {
    add(workload, "peer", &Contest::peer);
    add(workload, "sweep", &Contest::sweep);
    add(workload, "prepared", &Contest::prepared);
  }
  Table table;
  benchmark::RunSpecifiedBenchmarks(&table);
  table.print(list);
  print_first_calls();
  return 0;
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
