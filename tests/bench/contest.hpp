// Sets a pipeline against its peer, and compares their results.
#pragma once

#include <fmt/format.h>

#include <sweep/detail/plan.hpp>
#include <tuple>

#include "inputs.hpp"
#include "workload.hpp"

namespace bench {

/// How the first `count` items differ. Empty if they agree.
template <class T, int Rank>
std::string mismatch(const sw::Array<T, Rank>& ours, const sw::Array<T, Rank>& theirs, std::int64_t count) {
  const Memory memory = ours.device().is_host() ? Memory::host : Memory::gpu;
  if constexpr (std::same_as<T, float>) {
    constexpr double tolerance = 2e-3;  // both round, in different groupings
    const double difference = relative_difference(memory, ours.data(), theirs.data(), count);
    return difference <= tolerance ? "" : fmt::format("differs by {:.3g} of the largest value", difference);
  } else {
    return same_bytes(memory, ours.data(), theirs.data(), count * std::int64_t{sizeof(T)}) ? "" : "differs";
  }
}

/// What a pipeline, or one part of a zip, should give: the first `count` of `items`.
template <class T, int Rank>
struct Answer {
  sw::Array<T, Rank> items;
  std::int64_t count = items.size();

  /// A fresh destination with the shape of `items`.
  [[nodiscard]] sw::Array<T, Rank> room() const {
    return [&]<int... Axis>(std::integer_sequence<int, Axis...>) {
      return sw::allocate<T>(items.extent(Axis)...);
    }(std::make_integer_sequence<int, Rank>{});
  }

  [[nodiscard]] std::string mismatch_of(const sw::Array<T, Rank>& ours, std::int64_t written) const {
    return written == count ? mismatch(ours, items, count) : fmt::format("has {} items, not {}", written, count);
  }
};

/// A peer knows only pointers, so this keeps alive the arrays that no pipeline does.
Call holding(const Call& peer, const auto&... arrays) {
  return [peer, arrays...] { peer(); };
}

/// Empty unless the operation makes one pass over 2^24 items or more, on a GPU.
std::optional<double> one_pass_scratch(const sw::detail::Inspectable auto& operation, sw::Device device) {
  if (device.is_host()) return std::nullopt;
  const auto job = sw::detail::plan_of(operation, device.limits());
  const auto& passes = job->plan->passes;
  if (passes.size() != 1 || job->numbers[passes.front().bound] < (1 << 24)) return std::nullopt;
  return static_cast<double>(sw::detail::footprint_of(passes.front(), *job).scratch_bytes);
}

/// Runs the pipeline once. Whatever writes the answers must already be on the stream; the contest keeps them alive.
Contest checked(const sw::Stream& stream, const auto& pipeline, const Call& peer, const auto&... answers) {
  const std::tuple ours{answers.room()...};
  const auto operation = sw::into(ours, pipeline);
  stream.device().synchronize();  // so that the first call does not wait for the peer
  const std::int64_t compilations = sw::cache_stats().compilations;
  std::tuple<decltype(answers.count)...> counts;
  const double seconds = wall_seconds_of([&] { counts = std::tuple{operation.sync_on(stream)}; });
  Overheads overheads{.scratch_bytes = one_pass_scratch(operation, stream.device())};
  if (sw::cache_stats().compilations > compilations) overheads.first_call_seconds = seconds;

  const auto mismatches = [&]<std::size_t... I>(std::index_sequence<I...>) {
    return std::array{answers.mismatch_of(std::get<I>(ours), std::get<I>(counts))...};
  }(std::make_index_sequence<sizeof...(answers)>{});
  const auto first = std::ranges::find_if_not(mismatches, &std::string::empty);
  return {[=] { operation.async_on(stream); }, holding(peer, answers...), first == mismatches.end() ? "" : *first,
          overheads};
}

/// The peer fills `theirs` with what the pipeline should give.
template <class T, int Rank>
Contest contest(const sw::Stream& stream, const auto& pipeline, const Call& peer, const sw::Array<T, Rank>& theirs) {
  peer();
  return checked(stream, pipeline, peer, Answer{theirs});
}

/// The peer writes `peer::kept()` items to each of `theirs`.
Contest selection_contest(const sw::Stream& stream, const auto& pipeline, const Call& peer, const auto&... theirs) {
  peer();
  return checked(stream, pipeline, peer, Answer{theirs, peer::kept()}...);
}

}  // namespace bench
