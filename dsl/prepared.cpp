// Binds a planned job to another call's arrays and scalars.
#include "sweep/detail/prepared.hpp"

#include <algorithm>
#include <cstring>

#include "sweep/detail/make_node.hpp"
#include "sweep/detail/plan.hpp"

namespace sweep::detail {

struct PreparedJob {
  struct Example {
    Region region;  // without its owner
    FlatRegion::Span span{};
    std::uint64_t scalar = 0;
    bool pinned = false;  // the plan depends on this scalar's value, or this array's address
  };

  Job pattern;  // its one owner is the example's job, so that a copy counts one reference
  Device device;
  bool follows_default_device;  // no array decides the device
  std::vector<Example> examples;
  std::vector<FlatRegion::Span> captured;  // the job's other memory
};

namespace {

std::intptr_t address(const Region& region) { return reinterpret_cast<std::intptr_t>(region.data); }

// The span of an array that has the example's shape and strides.
FlatRegion::Span span_of(const Region& given, const PreparedJob::Example& example) {
  const std::intptr_t distance = given.shape.size() > 0 ? address(given) - address(example.region) : 0;
  return {example.span.first + distance, example.span.end + distance};
}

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
  const PreparedJob::Example& example = prepared.examples[index];
  const Region& given = *call[index].region;
  const FlatRegion::Span span = span_of(given, example);
  const std::intptr_t distance = address(given) - address(example.region);
  if (distance != 0 && (example.pinned || meets_captured(prepared, span))) return false;
  for (std::size_t other = 0; other < index; ++other) {
    const PreparedJob::Example& other_example = prepared.examples[other];
    if (!call[other].region || address(*call[other].region) - address(other_example.region) == distance) continue;
    if (span.meets(span_of(*call[other].region, other_example)) || example.span.meets(other_example.span)) return false;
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
  return !prepared.follows_default_device || prepared.device == default_device();
}

}  // namespace

std::shared_ptr<const PreparedJob> prepare_job(std::shared_ptr<const Job> job, Device device,
                                               std::span<const CallArgument> call, const ScalarReads& reads) {
  PreparedJob prepared{*job, device, !device_of(*job), {}, {}};
  prepared.pattern.prepared_for = device;
  prepared.pattern.owners = {std::move(job)};
  for (const FlatRegion& region : prepared.pattern.regions)
    if (region.argument == none) prepared.captured.push_back(region.span());
  for (const CallArgument& argument : call) {
    PreparedJob::Example& example = prepared.examples.emplace_back();
    if (argument.region) {
      example.region = *argument.region;
      example.region.owner.reset();
      example.span = FlatRegion(example.region, argument.item_bytes).span();
      example.pinned = meets_captured(prepared, example.span);
    } else {
      example.scalar = bits_of(argument);
    }
  }
  for (const int read : reads.arguments) prepared.examples[read].pinned = true;
  return std::make_shared<const PreparedJob>(std::move(prepared));
}

std::shared_ptr<const Job> rebind(const PreparedJob& prepared, std::span<const CallArgument> call) {
  if (!fits(prepared, call)) return nullptr;
  auto job = std::make_shared<Job>(prepared.pattern);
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

std::shared_ptr<const Job> with_outputs(std::shared_ptr<const Job> prepared, const Request& request) {
  const std::size_t first = prepared->regions.size() - request.outputs.size();
  const auto is_fresh = [](const FlatRegion& region) { return !region.data && region.size > 0; };
  if (std::ranges::none_of(std::span(prepared->regions.data() + first, request.outputs.size()), is_fresh))
    return prepared;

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
