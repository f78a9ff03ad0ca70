#include "report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "buffers.hpp"

namespace survey {
namespace {

constexpr std::int64_t least_goal_items = 1 << 24;
constexpr double least_goal_share = 0.6;

// An H100 does about five integer operations in the time that it moves a byte, and a parallel scan applies its
// operator at least twice to each item. One operation for each byte thus leaves over half of the time to spare.
constexpr double most_operations_per_byte = 1;

bool is_memory_bound(const Case& drawn) {
  return static_cast<double>(drawn.items() * operations_of(drawn)) <= most_operations_per_byte * bytes_moved(drawn);
}

enum class Group { goal, costly, passes, small, to_vector, host, failed };

Group group_of(const Measurement& result) {
  const Case& drawn = result.drawn;
  if (!result.failure.empty()) return Group::failed;
  if (drawn.on_host) return Group::host;
  if (drawn.interface == Interface::to_vector) return Group::to_vector;
  if (drawn.items() < least_goal_items) return Group::small;
  if (result.passes > 1) return Group::passes;
  return is_memory_bound(drawn) ? Group::goal : Group::costly;
}

std::string title_of(Group group) {
  switch (group) {
    case Group::goal: return "The goal: one pass, memory-bound, 2^24 items or more, and the result stays on the GPU";
    case Group::costly: return fmt::format("Costly: over {} operation for each byte moved", most_operations_per_byte);
    case Group::passes: return "Several passes";
    case Group::small: return "Under 2^24 items";
    case Group::to_vector: return "to_vector";
    case Group::host: return "On the host, against a copy on the host";
    default: return "Failures";
  }
}

void print_line(const Measurement& result) {
  const Case& drawn = result.drawn;
  if (!result.failure.empty())
    return fmt::print("{:>5}  FAILED  {}: {}\n", drawn.number, description_of(drawn), result.failure);
  fmt::print("{:>5}{:>7.1f}%{:>11.1f}{:>7}  {}{}\n", drawn.number, 100 * result.share, 1e6 * result.seconds,
             result.passes, description_of(drawn),
             drawn.scales ? fmt::format(" ({:.1f}x a tenth)", result.growth) : "");
}

void print_summary(const std::vector<Measurement>& sorted) {
  std::vector<double> shares;
  for (const Measurement& result : sorted)
    if (group_of(result) == Group::goal) shares.push_back(result.share);
  fmt::print("\ngoal: {} cases", shares.size());
  if (!shares.empty())
    fmt::print(", minimum {:.1f}%, median {:.1f}%, {} under {:.0f}%", 100 * shares.front(),
               50 * (shares[(shares.size() - 1) / 2] + shares[shares.size() / 2]),
               std::ranges::lower_bound(shares, least_goal_share) - shares.begin(), 100 * least_goal_share);
  if (const auto scaled = std::ranges::count_if(sorted, [](const Measurement& each) { return each.growth > 0; })) {
    const Measurement& worst = *std::ranges::max_element(sorted, {}, &Measurement::growth);
    fmt::print("\nscaling: {} cases; ten times the items take at worst {:.1f} times as long, in case {}", scaled,
               worst.growth, worst.drawn.number);
  }
  const auto scratch_of = [](const Measurement& each) { return group_of(each) <= Group::costly ? each.scratch : 0; };
  if (const auto most = std::ranges::max_element(sorted, {}, scratch_of); most != sorted.end() && scratch_of(*most) > 0)
    fmt::print("\nscratch: at most {:.1f}% of the bytes that one large pass moves, in case {}", 100 * most->scratch,
               most->drawn.number);
  fmt::print("\nfailed: {}\n", std::ranges::count(sorted, Group::failed, group_of));
}

}  // namespace

void print_report(std::vector<Measurement> results) {
  std::ranges::sort(results, {}, [](const Measurement& result) { return std::pair(group_of(result), result.share); });
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (const Group group = group_of(results[i]); i == 0 || group != group_of(results[i - 1]))
      fmt::print("\n{}\n{:>5}{:>8}{:>11}{:>7}\n", title_of(group), "case", "share", "us", "passes");
    print_line(results[i]);
  }
  print_summary(results);
}

}  // namespace survey
