// Pipelines from host memory to host memory.
#include <benchmark/benchmark.h>

#include <atomic>
#include <fstream>
#include <span>
#include <thread>

#include "contest.hpp"
#include "streaming_peers.hpp"
#include "tests/support/memory_limit.hpp"

namespace bench {
namespace {

/// The owners keep `in` and `out` alive.
Contest host_sum(std::span<int> in, std::span<int> out, const Call& peer, const auto&... owners) {
  for (std::size_t i = 0; i < in.size(); ++i) in[i] = static_cast<int>(noise_at(i, 1) % 7) - 3;
  const Call ours = [operation = sw::into(out, sw::scan<int>(sw::from(in), sw::plus))] { operation.sync(); };
  ours();
  bool same = true;
  int sum = 0;
  for (std::size_t i = 0; i < in.size(); ++i) same &= (sum += in[i]) == out[i];
  return {ours, holding(peer, owners...), same ? "" : "differs"};
}

Contest from_pinned(const sw::Stream& /*stream*/) {
  const auto in = pinned_items(large);
  const auto out = pinned_items(large);
  return host_sum({in.get(), large}, {out.get(), large}, peer::upload_and_download(in.get(), out.get(), large), in,
                  out);
}

Contest from_vector(const sw::Stream& /*stream*/) {
  const auto in = std::make_shared<std::vector<int>>(large);
  const auto out = std::make_shared<std::vector<int>>(large);
  return host_sum(*in, *out, peer::copy_sum_copy(in->data(), out->data(), large), in, out);
}

constexpr std::int64_t gibibyte = 1 << 30;
constexpr std::int64_t huge_bytes = 32 * gibibyte;
constexpr std::uint64_t huge = huge_bytes / sizeof(std::uint64_t);

void for_each_huge_index(const auto& visit) {
  const std::uint64_t count = std::clamp(std::thread::hardware_concurrency(), 1U, 32U);
  std::vector<std::jthread> threads(count);
  for (std::uint64_t k = 0; k < count; ++k)
    threads[k] = std::jthread([&, first = huge * k / count, end = huge * (k + 1) / count] {
      for (std::uint64_t i = first; i < end; ++i) visit(i);
    });
}

/// The first n odd numbers add up to n * n.
Contest beyond_the_limit(const sw::Stream& /*stream*/) {
  const std::shared_ptr<std::uint64_t[]> memory = std::make_unique_for_overwrite<std::uint64_t[]>(huge);
  const std::span items(memory.get(), huge);
  for_each_huge_index([items](std::uint64_t i) { items[i] = 2 * i + 1; });
  const Call sum = [items] {
    const test::MemoryLimit limit(gibibyte);
    sw::into(items, sw::scan(sw::from(items), sw::plus)).sync();
  };
  const Call verify = [items] {
    std::atomic<bool> differs = false;
    for_each_huge_index([&](std::uint64_t i) {
      if (items[i] != (i + 1) * (i + 1)) differs.store(true, std::memory_order_relaxed);
    });
    if (differs) throw std::runtime_error("sweep's result differs");
  };
  return {holding(sum, memory), {}, "", {}, {}, verify};
}

/// What the machine can spare, within a container's limit.
std::int64_t available_bytes() {
  std::ifstream memory("/proc/meminfo");
  std::int64_t kibibytes = 0;
  for (std::string word; memory >> word;)
    if (word == "MemAvailable:") memory >> kibibytes;
  std::int64_t bytes = kibibytes << 10;
  for (const char* path : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"})
    if (std::int64_t limit = 0; std::ifstream(path) >> limit) bytes = std::min(bytes, limit);
  return bytes;
}

}  // namespace

std::vector<Workload> streaming_workloads() {
  std::vector<Workload> list{{"stream pinned", 0, from_pinned, Group::other, Timing::wall_clock},
                             {"stream vector", 0, from_vector, Group::other, Timing::wall_clock}};
  if (benchmark::GetBenchmarkFilter().find("GiB") == std::string::npos) return list;
  constexpr std::int64_t needed = huge_bytes + 4 * gibibyte;
  if (const std::int64_t available = available_bytes(); available < needed)
    fmt::print(stderr, "stream 32 GiB is skipped: it needs {} GiB of host memory, and {} GiB are available\n",
               needed / gibibyte, available / gibibyte);
  else list.push_back({"stream 32 GiB", 0, beyond_the_limit, Group::other, Timing::once});
  return list;
}

}  // namespace bench
