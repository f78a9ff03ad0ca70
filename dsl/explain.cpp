// A job in words and as source text.
#include <fmt/format.h>

#include <limits>
#include <set>

#include "dsl/device_library.hpp"
#include "sweep/detail/plan.hpp"

namespace sweep::detail {
namespace {

std::string counted(std::size_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

// The items that reading through an addressing touches, of `items` that it hands out.
std::int64_t distinct_items(const Job& job, const Addressing& addressing, std::int64_t items) {
  if (!addressing.repeats) return items;
  const Axes& axes = job.axes[addressing.axes];
  for (int axis = 0; axis < axes.rank; ++axis)
    if (axes.strides[axis] == 0) items /= axes.extents[axis];
  return items;
}

struct Traffic {
  double read = 0;
  double written = 0;
};

Traffic traffic_of(const Job& job, const Pass& pass, std::int64_t items) {
  const auto bytes_of = [&](int buffer, std::int64_t count) {
    const Buffer& memory = job.plan->buffers[buffer];
    return static_cast<double>(memory.element->size) *
           static_cast<double>(std::min(count, job.numbers[memory.capacity]));
  };
  Traffic traffic;
  for (const Step& step : pass.steps) {
    if (step.kind == Step::Kind::marks) traffic.read += bytes_of(step.buffer, std::numeric_limits<std::int64_t>::max());
    if (step.kind == Step::Kind::load && step.beside == none)
      traffic.read += bytes_of(step.buffer, distinct_items(job, step.addressing, items));
  }
  for (const int table : pass.tables) traffic.read += bytes_of(job.plan->tables[table].buffer, items);
  for (const Store& store : pass.stores)
    if (store.buffer != none)
      traffic.written += bytes_of(store.buffer, std::max<std::int64_t>(items, store.kind == Store::Kind::ends ? 1 : 0));
  return traffic;
}

std::string tile_of(const Job& job, const Pass& pass) {
  const PassKernel& kernel = pass.kernel;
  const std::string tile = fmt::format("tile {} x {}", kernel.tile.threads, kernel.tile.items);
  const auto number = [&](int line, int Line::* which) { return job.numbers[job.plan->lines[line].*which]; };
  switch (kernel.schedule) {
    case Schedule::whole_rows: return fmt::format("{} of whole rows of {}", tile, number(kernel.line, &Line::period));
    case Schedule::matrix:
      return fmt::format("{} as {} rows and {} columns of {}", tile, kernel.rows, kernel.columns,
                         number(pass.down, &Line::stride));
    case Schedule::columns:
      return fmt::format("blocks of {} threads, each with {} of {}", kernel.tile.threads,
                         counted(kernel.columns, "whole column", "whole columns"), number(pass.down, &Line::extent));
    case Schedule::striped: return tile + " in stripes";
    default: return pass.chunked ? tile + " in chunks" : tile;
  }
}

std::string work_of(const Pass& pass) {
  if (pass.kind != Pass::Kind::loop)
    return pass.kind == Pass::Kind::digit_counts ? "counts of digits" : "an order by one digit";
  std::string work =
      fmt::format("{}, {}", counted(std::ranges::count(pass.steps, Step::Kind::scan, &Step::kind), "scan", "scans"),
                  counted(pass.domains.size() - 1, "filter", "filters"));
  if (const auto scatters = std::ranges::count(pass.stores, Store::Kind::scatter, &Store::kind); scatters > 0)
    work += ", " + counted(scatters, "scatter", "scatters");
  return work;
}

std::string explain_pass(const Job& job, const Pass& pass) {
  const std::int64_t items = pass.only_last ? 1 : job.numbers[pass.bound];
  const Traffic traffic = traffic_of(job, pass, items);
  const std::string_view at_most = pass.length.on_device ? "at most " : "";
  std::string text =
      fmt::format("{} over {}{} items: {}\n", pass.reverse ? "in reverse" : "forward", at_most, items, work_of(pass));
  if (!pass.reason.empty()) text += fmt::format("  separate because {}\n", pass.reason);
  text += fmt::format("  kernel {}: {}, {} shared bytes, {} scratch bytes\n", pass.kernel.module.entry,
                      tile_of(job, pass), pass.kernel.shared_bytes, footprint_of(pass, job).scratch_bytes);
  return text + fmt::format("  reads {}{:.0f} bytes, writes {}{:.0f} bytes\n", at_most, traffic.read,
                            pass.domains.size() > 1 ? "at most " : at_most, traffic.written);
}

std::string explain_temporaries(const Job& job) {
  const Plan& plan = *job.plan;
  if (plan.rooms.empty()) return "";
  double bytes = 0;
  for (const Room& room : plan.rooms) bytes += static_cast<double>(job.numbers[room.capacity]) * room.item_bytes;
  const auto temporaries = std::ranges::count(plan.buffers, none, &Buffer::region);
  return fmt::format("{} in {}, of {:.0f} bytes in all\n", counted(temporaries, "temporary", "temporaries"),
                     counted(plan.rooms.size(), "allocation", "allocations"), bytes);
}

}  // namespace

std::string explanation_of(const Job& job) {
  const Plan& plan = *job.plan;
  std::string text = counted(plan.passes.size(), "pass", "passes");
  if (!plan.copies.empty()) text += " and " + counted(plan.copies.size(), "copy", "copies");
  text += '\n';
  for (std::size_t i = 0; i < plan.passes.size(); ++i)
    text += fmt::format("pass {}, {}", i + 1, explain_pass(job, plan.passes[i]));
  return text + explain_temporaries(job);
}

Module module_of(const Job& job) {
  Module all;
  all.library = &dsl::device_library();
  std::set<Digest> seen;
  for (const Pass& pass : job.plan->passes)
    if (seen.insert(pass.kernel.module.digest).second) all.source += pass.kernel.module.source;
  return all;
}

}  // namespace sweep::detail
