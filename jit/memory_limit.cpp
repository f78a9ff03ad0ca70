#include "sweep/memory_limit.hpp"

#include <fmt/format.h>

#include <atomic>
#include <limits>

#include "sweep/detail/environment.hpp"
#include "sweep/detail/region.hpp"
#include "sweep/error.hpp"

namespace sweep {
namespace {

constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t unread = 0;

std::atomic<std::int64_t> limit = unread;

std::int64_t limit_in_environment() {
  const std::string_view text = detail::environment("SWEEP_MEMORY_LIMIT");
  if (text.empty()) return unlimited;
  const std::size_t unit = std::string_view("KMG").find(text.back());
  const int shift = unit == std::string_view::npos ? 0 : 10 * (static_cast<int>(unit) + 1);
  const auto number = detail::whole_number<std::int64_t>(text.substr(0, text.size() - (shift > 0 ? 1 : 0)));
  if (!number || *number <= 0 || *number > unlimited >> shift)
    throw Error(
        fmt::format("SWEEP_MEMORY_LIMIT is \"{}\"; write a number of bytes above 0, or one such as 512M or 8G", text));
  return *number << shift;
}

}  // namespace

void set_memory_limit(std::optional<std::int64_t> bytes) {
  if (bytes && *bytes <= 0) throw Error(fmt::format("a memory limit must be above 0 bytes, and is {}", *bytes));
  limit = bytes.value_or(unlimited);
}

std::optional<std::int64_t> memory_limit() {
  if (std::int64_t expected = unread; limit == unread) limit.compare_exchange_strong(expected, limit_in_environment());
  const std::int64_t bytes = limit;
  return bytes == unlimited ? std::nullopt : std::optional(bytes);
}

std::int64_t detail::streaming_threshold() {
  constexpr std::int64_t worth_overlapping = std::int64_t{64} << 20;
  return std::min(worth_overlapping, memory_limit().value_or(unlimited) / 4);
}

}  // namespace sweep
