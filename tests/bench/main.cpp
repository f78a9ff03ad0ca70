// Times a device copy, the peers and sweep on each workload, in one run. `--help` lists the flags.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <system_error>

#include "arena.hpp"
#include "first_call.hpp"
#include "options.hpp"
#include "report.hpp"

namespace bench {
namespace {

int repetitions_of(Timing timing) {
  if (timing == Timing::once) return 1;
  return timing == Timing::events ? 9 : 5;
}

/// Makes each row one of Google Benchmark's, with a counter for each side, and gives it the medians of those.
class Runner : public benchmark::BenchmarkReporter {
 public:
  explicit Runner(bool times_first_calls) : arena_(times_first_calls) {}

  void add(Row& row) {
    rows_[row.workload.name] = &row;
    const auto repetition = [this, &row](benchmark::State& state) {
      for ([[maybe_unused]] auto iteration : state) {
        const Times times = arena_.measure(row);
        state.SetIterationTime(1e-6 * times.sweep);
        state.counters = {{"peer", times.peer}, {"sweep", times.sweep}, {"prepared", times.prepared}};
      }
    };
    benchmark::RegisterBenchmark(row.workload.name.c_str(), repetition)
        ->UseManualTime()
        ->Iterations(1)
        ->Repetitions(repetitions_of(row.workload.timing))
        ->Unit(benchmark::kMicrosecond);
  }

  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs)
      if (run.aggregate_name == "median" || run.repetitions == 1)
        rows_.at(run.run_name.function_name)->times = {run.counters.at("peer"), run.counters.at("sweep"),
                                                       run.counters.at("prepared")};
  }

 private:
  Arena arena_;
  std::map<std::string, Row*> rows_;
};

std::vector<Row> chosen_rows(const Options& options) {
  std::multimap<Group, Workload> by_group;
  for (const auto subject :
       {flat_workloads, shape_workloads, movement_workloads, example_workloads, kernel_workloads, streaming_workloads})
    for (Workload& workload : subject())
      if (!options.headline || is_scored(workload.group) || workload.group == Group::small_input)
        by_group.emplace(Group{workload.group}, std::move(workload));
  std::vector<Row> rows;
  rows.reserve(by_group.size());
  for (auto& [group, workload] : by_group) rows.push_back({std::move(workload)});
  return rows;
}

void write_to(const File& file, const Report& report, void (Report::*write)(std::FILE*) const) {
  if (!file) return;
  (report.*write)(file.get());
  if (std::fflush(file.get()) != 0) throw std::system_error(errno, std::generic_category(), "cannot write the figures");
}

int run_all(const Options& options) {
  const bool times_first_calls = benchmark::GetBenchmarkFilter().empty();
  Row copy{copy_workload()};
  std::vector<Row> rows = chosen_rows(options);
  Runner runner(times_first_calls);
  runner.add(copy);
  for (Row& row : rows) runner.add(row);

  if (benchmark::RunSpecifiedBenchmarks(&runner) == 0) return 1;
  const auto has_floor = [](const Row& row) { return row.is_measured() && row.workload.least_bytes > 0; };
  if (!copy.is_measured() && std::ranges::any_of(rows, has_floor)) benchmark::RunSpecifiedBenchmarks(&runner, "^copy/");
  if (copy.failure) throw std::runtime_error("the copy failed: " + *copy.failure);

  const Report report(copy, rows);
  report.print(options.report());
  write_to(options.times, report, &Report::write_times);
  write_to(options.table, report, &Report::write_table);
  if (times_first_calls && copy.is_measured()) print_first_calls(options.report());
  return std::ranges::any_of(rows, [](const Row& row) { return row.failure.has_value(); }) ? 1 : 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {  // NOLINT(bugprone-exception-escape)
  if (argc == 2 && std::string_view(argv[1]) == "--first-call") return bench::print_one_first_call(), 0;
  return bench::run_all(bench::parse_options(argc, argv));
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
