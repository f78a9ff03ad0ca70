// A job in words and as source text.
#include <fmt/format.h>

#include "dsl/device_library.hpp"
#include "sweep/detail/plan.hpp"

namespace sweep::detail {
namespace {

std::string counted(std::size_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

std::string explain_pass(const Job& job, const Pass& pass) {
  const std::int64_t items = pass.only_last ? 1 : job.numbers[pass.bound];
  const auto bytes_of = [&](const Step& step, bool one_item) {
    return static_cast<double>(step.element->size) * static_cast<double>(one_item ? 1 : items);
  };
  double read = 0;
  double written = 0;
  std::size_t scans = 0;
  for (const Step& step : pass.steps) {
    if (step.kind == Step::Kind::load) read += bytes_of(step, step.domain == uniform);
    if (step.kind == Step::Kind::scan) ++scans;
  }
  for (const Store& store : pass.stores) written += bytes_of(pass.steps[store.step], store.only_last);

  const std::string_view at_most = pass.length.on_device ? "at most " : "";
  const PassKernel& kernel = pass.kernel;
  const auto tiles = static_cast<std::uint64_t>(kernel.tile.tiles_for(items));
  std::string text =
      fmt::format("{} over {}{} items: {}, {}\n", pass.reverse ? "in reverse" : "forward", at_most, items,
                  counted(scans, "scan", "scans"), counted(pass.domains.size() - 1, "filter", "filters"));
  if (!pass.reason.empty()) text += fmt::format("  separate because {}\n", pass.reason);
  text += fmt::format("  kernel {}: tile {} x {}, {} shared bytes, {} scratch bytes\n", kernel.module.entry,
                      kernel.tile.threads, kernel.tile.items, kernel.shared_bytes, kernel.scratch_bytes(tiles));
  return text + fmt::format("  reads {}{:.0f} bytes, writes {}{:.0f} bytes\n", at_most, read,
                            pass.domains.size() > 1 ? "at most " : at_most, written);
}

}  // namespace

std::string explanation_of(const Job& job) {
  const Plan& plan = *job.plan;
  std::string text = counted(plan.passes.size(), "pass", "passes");
  if (!plan.copies.empty()) text += " and " + counted(plan.copies.size(), "copy", "copies");
  text += '\n';
  for (std::size_t i = 0; i < plan.passes.size(); ++i)
    text += fmt::format("pass {}, {}", i + 1, explain_pass(job, plan.passes[i]));
  return text;
}

Module module_of(const Job& job) {
  Module all;
  all.library = &dsl::device_library();
  for (const Pass& pass : job.plan->passes) all.source += pass.kernel.module.source;
  return all;
}

}  // namespace sweep::detail
