#include "measure.hpp"

#include <fmt/format.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <regex>
#include <sweep/cache.hpp>
#include <sweep/data/array.hpp>
#include <thread>

#include "compare.hpp"
#include "pipeline.hpp"

namespace survey {
namespace {

constexpr std::int64_t gpu_copy_bytes = 1 << 30;
constexpr std::int64_t host_copy_bytes = 1 << 27;

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
};

// The best of a few batches. Each has enough calls to hide the wait at its end.
double seconds_of(const Work& work, const sw::Stream& stream) {
  constexpr int batches = 4;  // the first is one call, which sizes the others
  constexpr double batch_seconds = 3e-3;
  constexpr double most_calls = 100;
  constexpr double enough_seconds = 0.1;
  const Stopwatch all;
  double best = std::numeric_limits<double>::infinity();
  for (int batch = 0; batch < batches && (batch < 2 || all.seconds() < enough_seconds); ++batch) {
    const int calls = static_cast<int>(std::min(1 + batch_seconds / best, most_calls));
    const Stopwatch watch;
    for (int call = 0; call < calls; ++call) work.start(stream);
    stream.synchronize();
    best = std::min(best, watch.seconds() / calls);
  }
  return best;
}

// Several tiles, and few enough bytes for the host to be quick.
Case for_check(const Case& drawn) {
  constexpr double most_items = 150'001;
  constexpr double most_bytes = 4e6;
  const double items = most_bytes / bytes_moved(drawn) * static_cast<double>(drawn.items());
  return shrunk(drawn, static_cast<std::int64_t>(std::min(items, most_items)));
}

Case tenth_of(const Case& drawn) { return shrunk(drawn, std::max<std::int64_t>(drawn.items() / 10, 1)); }

/// A device, with an arena that holds any one of the cases that it is to run.
class Bench {
 public:
  Bench(sw::Device device, std::int64_t arena_bytes)
      : stream_(device), copy_bytes_(device.is_host() ? host_copy_bytes : gpu_copy_bytes) {
    const sw::DeviceScope scope(device);
    memory_ = sw::allocate<std::uint8_t>(std::max(arena_bytes, 2 * copy_bytes_));
    const Work copy = copy_of(copy_bytes_, arena());
    copy.run(stream_);
    copy_seconds_ = std::min(seconds_of(copy, stream_), seconds_of(copy, stream_));
    fmt::print("{}: a copy of {} MiB takes {:.1f} us\n", device.description(), copy_bytes_ >> 20, copy_seconds_ * 1e6);
  }

  /// Any thread may call this: it touches no memory. Gives the plan in words.
  std::string compile(const Case& drawn) const {  // NOLINT(modernize-use-nodiscard)
    const sw::DeviceScope scope(stream_.device());
    const Work pipeline = pipeline_of(drawn, arena());
    pipeline.compile();
    for (const Work& fill : fills_of(drawn, arena())) fill.compile();
    return pipeline.explain();
  }

  [[nodiscard]] Outputs outputs_of(const Case& drawn) const {
    const sw::DeviceScope scope(stream_.device());
    Outputs outputs;
    for (const Written& written : filled(drawn).run(stream_)) outputs.push_back(written.fetch());
    return outputs;
  }

  struct Timing {
    double seconds;
    double share;
  };

  [[nodiscard]] Timing time(const Case& drawn) const {
    const sw::DeviceScope scope(stream_.device());
    const Work pipeline = filled(drawn);
    const double bytes = bytes_moved(drawn, pipeline.run(stream_).front().count);
    const double seconds = seconds_of(pipeline, stream_);
    return {seconds, copy_seconds_ * bytes / (2 * static_cast<double>(copy_bytes_)) / seconds};
  }

 private:
  [[nodiscard]] Arena arena() const { return {stream_.device(), reinterpret_cast<std::byte*>(memory_.data())}; }

  // A fill costs less than one run, and so no case sees what another left behind.
  [[nodiscard]] Work filled(const Case& drawn) const {
    for (const Work& fill : fills_of(drawn, arena())) fill.run(stream_);
    return pipeline_of(drawn, arena());
  }

  sw::Stream stream_;
  std::int64_t copy_bytes_;
  sw::Array<std::uint8_t> memory_;
  double copy_seconds_ = 0;
};

/// What the action throws, or nothing.
std::string failure_of(const std::function<void()>& action) {
  try {
    action();
    return "";
  } catch (const std::exception& error) {
    return error.what();
  }
}

void read_plan(Measurement& result, const std::string& plan) {
  result.passes = std::stoi(plan);
  if (std::smatch scratch; std::regex_search(plan, scratch, std::regex(R"((\d+) scratch bytes)")))
    result.scratch = std::stod(scratch[1]) / bytes_moved(result.drawn);
}

class Survey {
 public:
  Survey(const std::vector<Case>& cases, bool check) : check_(check) {
    std::int64_t host_bytes = 0;
    std::int64_t gpu_bytes = 0;
    for (const Case& drawn : cases) {
      results_.push_back({drawn});
      std::int64_t& bytes = is_on_gpu(drawn) ? gpu_bytes : host_bytes;
      bytes = std::max(bytes, Buffers(drawn).bytes);
      if (is_checked(drawn)) host_bytes = std::max(host_bytes, Buffers(for_check(drawn)).bytes);
    }
    if (gpu_bytes > 0) gpu_ = std::make_unique<Bench>(sw::default_device(), gpu_bytes);
    if (host_bytes > 0) host_ = std::make_unique<Bench>(sw::Device::host(), host_bytes);
  }

  std::vector<Measurement> run() && {
    const Stopwatch watch;
    compile_all();
    const double compiling = watch.seconds();
    for (Measurement& result : results_)
      if (result.failure.empty()) result.failure = failure_of([&] { check_and_time(result); });
    fmt::print("{} kernels compiled in {:.1f} s; {} cases run in {:.1f} s\n", sw::cache_stats().compilations, compiling,
               results_.size(), watch.seconds() - compiling);
    return std::move(results_);
  }

 private:
  static bool is_on_gpu(const Case& drawn) { return !drawn.on_host && !sw::default_device().is_host(); }
  [[nodiscard]] bool is_checked(const Case& drawn) const { return check_ && is_on_gpu(drawn); }
  [[nodiscard]] const Bench& bench_for(const Case& drawn) const { return is_on_gpu(drawn) ? *gpu_ : *host_; }

  // Wide items take longest to compile, so they start first.
  void compile_all() {
    struct Task {
      Measurement* result;
      std::function<void()> action;
    };
    std::vector<Task> tasks;
    for (Measurement& result : results_) {
      const Case& drawn = result.drawn;
      const Bench& bench = bench_for(drawn);
      tasks.push_back({&result, [&] { read_plan(result, bench.compile(drawn)); }});
      if (is_checked(drawn)) tasks.push_back({&result, [&] { bench.compile(for_check(drawn)); }});
      if (drawn.scales) tasks.push_back({&result, [&] { bench.compile(tenth_of(drawn)); }});
    }
    std::ranges::sort(tasks, std::greater{}, [](const Task& task) { return operations_of(task.result->drawn); });

    std::atomic<std::size_t> next = 0;
    std::mutex failures;
    std::vector<std::jthread> threads(std::max(std::thread::hardware_concurrency(), 1U));
    for (std::jthread& thread : threads)
      thread = std::jthread([&] {
        for (std::size_t i = next++; i < tasks.size(); i = next++)
          if (std::string failure = failure_of(tasks[i].action); !failure.empty()) {
            const std::lock_guard lock(failures);
            tasks[i].result->failure = std::move(failure);
          }
      });
  }

  void check_and_time(Measurement& result) const {
    const Case& drawn = result.drawn;
    const Bench& bench = bench_for(drawn);
    if (is_checked(drawn)) {
      const Case small = for_check(drawn);
      const std::string failure =
          failure_of([&] { require_same(drawn.result, bench.outputs_of(small), host_->outputs_of(small)); });
      if (!failure.empty()) throw std::runtime_error(fmt::format("{}, for {}", failure, description_of(small)));
    }
    const Bench::Timing whole = bench.time(drawn);
    result.seconds = whole.seconds;
    result.share = whole.share;
    if (!drawn.scales) return;
    const Case tenth = tenth_of(drawn);
    const double fraction = static_cast<double>(tenth.items()) / static_cast<double>(drawn.items());
    result.growth = 10 * fraction * whole.seconds / bench.time(tenth).seconds;
  }

  bool check_;
  std::vector<Measurement> results_;
  std::unique_ptr<Bench> gpu_;
  std::unique_ptr<Bench> host_;
};

}  // namespace

std::vector<Measurement> measure(const std::vector<Case>& cases, bool check) { return Survey(cases, check).run(); }

// Nothing touches the memory, so the system never maps it.
std::string source_of(const Case& drawn) {
  const sw::DeviceScope scope(sw::Device::host());
  const auto memory = sw::allocate<std::uint8_t>(Buffers(drawn).bytes);
  const Work pipeline = pipeline_of(drawn, {imagined_gpu(), reinterpret_cast<std::byte*>(memory.data())});
  return fmt::format("/* {}\n{}*/\n{}", description_of(drawn), pipeline.explain(), pipeline.source());
}

}  // namespace survey
