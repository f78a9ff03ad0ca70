#include "jit/progress.hpp"

#include <fmt/format.h>

#include "sweep/error.hpp"

namespace sweep {
namespace {

thread_local std::shared_ptr<const ProgressScope::Callback> innermost;

}  // namespace

ProgressScope::ProgressScope(Callback callback)
    : outer_(std::exchange(innermost, callback ? std::make_shared<const Callback>(std::move(callback)) : nullptr)) {}

ProgressScope::~ProgressScope() { innermost = std::move(outer_); }

namespace jit {

// A run that stopped halfway through its own input would leave neither the input nor the result.
std::shared_ptr<ProgressMeter> ProgressMeter::for_run(const detail::Plan& plan, std::int64_t total) {
  if (!innermost) return nullptr;
  return std::make_shared<ProgressMeter>(innermost, total, !plan.overwrites_input);
}

void ProgressMeter::advance(std::int64_t items) {
  const std::lock_guard lock(mutex_);
  if (stopped_ || items == 0) return;
  done_ += items;
  try {
    if (!thrown_ && !(*callback_)({done_, total_}) && may_stop_)
      throw Cancelled(fmt::format("the progress callback cancelled the run after {} of {} items", done_, total_));
  } catch (...) {
    thrown_ = std::current_exception();
  }
  if (!thrown_ || (!may_stop_ && done_ < total_)) return;
  stopped_ = may_stop_;
  std::rethrow_exception(thrown_);
}

}  // namespace jit
}  // namespace sweep
