// Binds a planned job to another call's arrays and scalars.
#include "sweep/detail/prepared.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "sweep/detail/make_node.hpp"
#include "sweep/detail/plan.hpp"

namespace sweep::detail {

struct PreparedJob {
  struct Example {
    Region region;  // without its owner
    std::uint64_t scalar = 0;
    bool pinned = false;  // the plan depends on this scalar's value, or this array's address
  };

  std::shared_ptr<const Job> job;
  Device device;
  std::vector<Example> examples;
  std::vector<FlatRegion::Span> captured;  // the job's other memory
};

namespace {

std::intptr_t address(const Region& region) { return reinterpret_cast<std::intptr_t>(region.data); }

FlatRegion::Span span_of(const Region& region, std::size_t item_bytes) { return FlatRegion(region, item_bytes).span(); }

std::uint64_t bits_of(const CallArgument& argument) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, argument.scalar, argument.item_bytes);
  return bits;
}

bool meets_captured(const PreparedJob& prepared, FlatRegion::Span span) {
  return std::ranges::any_of(prepared.captured, [&](FlatRegion::Span other) { return other.meets(span); });
}

// Arrays that share memory, in the example or in the call, must lie the same way in both.
bool overlaps_alike(const PreparedJob& prepared, std::span<const CallArgument> call, std::size_t index) {
  const Region& example = prepared.examples[index].region;
  const Region& given = *call[index].region;
  const FlatRegion::Span span = span_of(given, call[index].item_bytes);
  if (address(given) != address(example) && (prepared.examples[index].pinned || meets_captured(prepared, span)))
    return false;
  for (std::size_t other = 0; other < index; ++other) {
    if (!call[other].region) continue;
    const Region& other_example = prepared.examples[other].region;
    if (address(given) - address(*call[other].region) == address(example) - address(other_example)) continue;
    if (span.meets(span_of(*call[other].region, call[other].item_bytes)) ||
        span_of(example, call[index].item_bytes).meets(span_of(other_example, call[other].item_bytes)))
      return false;
  }
  return true;
}

bool fits(const PreparedJob& prepared, std::span<const CallArgument> call) {
  for (std::size_t i = 0; i < call.size(); ++i) {
    const PreparedJob::Example& example = prepared.examples[i];
    const Region* given = call[i].region;
    if (!given
            ? example.pinned && example.scalar != bits_of(call[i])
            : given->shape != example.region.shape || given->strides != example.region.strides ||
                  given->device != example.region.device ||
                  (address(*given) - address(example.region)) % vector_bytes != 0 || !overlaps_alike(prepared, call, i))
      return false;
  }
  return device_of(*prepared.job) || prepared.device == default_device();
}

}  // namespace

std::shared_ptr<const PreparedJob> prepare_job(std::shared_ptr<const Job> job, Device device,
                                               std::span<const CallArgument> call, const ScalarReads& reads) {
  PreparedJob prepared{std::move(job), device, {}, {}};
  for (const FlatRegion& region : prepared.job->regions)
    if (region.argument == none) prepared.captured.push_back(region.span());
  for (const CallArgument& argument : call) {
    PreparedJob::Example& example = prepared.examples.emplace_back();
    if (argument.region) {
      example.region = *argument.region;
      example.region.owner.reset();
      example.pinned = meets_captured(prepared, span_of(example.region, argument.item_bytes));
    } else {
      example.scalar = bits_of(argument);
    }
  }
  for (const int read : reads.arguments) prepared.examples[read].pinned = true;
  return std::make_shared<const PreparedJob>(std::move(prepared));
}

std::shared_ptr<const Job> rebind(const PreparedJob& prepared, std::span<const CallArgument> call) {
  if (!fits(prepared, call)) return nullptr;
  auto job = std::make_shared<Job>(*prepared.job);
  job->prepared_for = prepared.device;
  for (FlatRegion& region : job->regions) {
    if (region.argument == none) continue;
    const Region& given = *call[region.argument].region;
    region.data += address(given) - address(prepared.examples[region.argument].region);
    region.storage = given.storage;
  }
  for (const CallArgument& argument : call)
    if (argument.region) job->owners.push_back(argument.region->owner);
  for (const auto [vertex, place] : job->scalars) {
    const Node& example = *job->nodes[vertex];
    alignas(std::uint64_t) std::array<std::byte, sizeof(std::uint64_t)> value{};
    example.argument.convert(call[example.argument.index].scalar, value.data());
    std::memcpy(&job->parameters[place], value.data(), example.element->size);
    if (!prepared.device.is_host()) continue;
    const NodePtr scalar = scalar_node(example.element, value.data(), Literals::arguments);
    job->nodes[vertex] = scalar.get();
    job->owners.push_back(scalar);
  }
  return job;
}

std::shared_ptr<const Job> with_outputs(std::shared_ptr<const Job> prepared, const Request& request, Device device) {
  if (const Device planned = prepared->prepared_for.value_or(device); planned != device)
    throw DeviceError(
        fmt::format("a pipeline that was prepared for {} cannot run on {}", planned.name(), device.name()));
  const std::size_t first = prepared->regions.size() - request.outputs.size();
  const auto is_fresh = [](const FlatRegion& region) { return !region.data && region.size > 0; };
  if (std::ranges::none_of(std::span(prepared->regions).subspan(first), is_fresh)) return prepared;

  auto job = std::make_shared<Job>(*prepared);
  for (std::size_t i = 0; i < request.outputs.size(); ++i) {
    FlatRegion& region = job->regions[first + i];
    if (!is_fresh(region)) continue;
    region = FlatRegion(request.outputs[i].destination, region.item_bytes);
    job->owners.push_back(request.outputs[i].destination.owner);
  }
  return job;
}

}  // namespace sweep::detail
