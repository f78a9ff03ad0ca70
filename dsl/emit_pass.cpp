#include "dsl/emit_pass.hpp"

#include "dsl/matrix_schedule.hpp"

namespace sweep::dsl {
namespace {

// As a profiler shows it: sweep_filter_scan_pass1.
std::string kernel_name(const Pass& pass, int number) {
  constexpr std::size_t longest = 48;
  std::string stages = pass.kind == Pass::Kind::loop ? "" : "_sort";
  for (const Step& step : pass.steps) {
    if (step.kind == Step::Kind::scan && stages.size() < longest) stages += "_scan";
    if (step.kind == Step::Kind::filter && stages.size() < longest) stages += "_filter";
  }
  if (pass.has(Store::Kind::scatter)) stages += "_scatter";
  return fmt::format("sweep{}_pass{}", stages.empty() ? "_map" : stages, number);
}

}  // namespace

int resident_tiles(const DeviceLimits& gpu, int threads, std::int64_t shared_bytes, std::int64_t registers) {
  const std::int64_t tiles =
      std::min(gpu.resident_blocks(threads, shared_bytes), gpu.registers_per_multiprocessor / (registers * threads));
  return static_cast<int>(std::max<std::int64_t>(tiles, 1));
}

int tiles_ahead(const DeviceLimits& gpu, std::int64_t bytes_each, std::int64_t tile_bytes) {
  return static_cast<int>(bytes_each * gpu.multiprocessors / tile_bytes);
}

std::int64_t shared_bytes_of_each(const DeviceLimits& gpu, int tiles) {
  constexpr std::int64_t unit = 256;  // of allocation, on any GPU
  const std::int64_t reserved = gpu.shared_bytes_per_multiprocessor - gpu.shared_bytes_opt_in;
  return gpu.shared_bytes_per_multiprocessor / tiles / unit * unit - reserved;
}

PassKernel emit_pass(const PassTask& task) {
  if (task.pass.kind != Pass::Kind::loop) return emit_digits(task);
  return task.pass.down != none || suits_stripes(task.pass) ? emit_matrix(task) : emit_flat(task);
}

KernelText::KernelText(const PassTask& given) : task(given), arguments(task.graph, task.plan, task.pass, declarations) {
  kernel.module.entry = kernel_name(task.pass, task.number);
  arguments.declare_tables();
}

void KernelText::begin(int resident_tiles) {
  const Pass& pass = task.pass;
  lines.add("extern \"C\" __global__ void __launch_bounds__({}, {}) {}(const Arguments arguments) {{",
            kernel.tile.threads, resident_tiles, kernel.module.entry);
  lines.add("wait_for_earlier_kernel();");
  if (pass.needs_no_fault) lines.add("if ({}->fault != 0) return;", arguments.status());
  lines.add("{}i64 length = {};", pass.checks.empty() ? "const " : "", arguments.quantity(pass.length));
  arguments.emit_checks(lines, pass.checks, "length = 0;");
}

PassKernel KernelText::finish() && {
  lines.add("}}");
  declarations.finish(kernel.module, fmt::format("pass{}", task.number),
                      fmt::format("{} dynamic shared bytes", kernel.shared_bytes), lines.text());
  return std::move(kernel);
}

}  // namespace sweep::dsl
