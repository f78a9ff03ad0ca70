#include <fmt/format.h>

#include "sweep/contract.hpp"

namespace sweep {
namespace {

std::string describe(const Violation& violation) {
  const auto [kind, asked, limit] = violation;
  switch (kind) {
    case Violation::Kind::grid_too_large:
      return fmt::format("a grid of {} blocks exceeds the device's {}", asked, limit);
    case Violation::Kind::too_many_threads:
      return fmt::format("a block of {} threads exceeds the device's {}", asked, limit);
    case Violation::Kind::too_much_shared_memory:
      return fmt::format("{} bytes of shared memory exceed the device's opt-in limit of {}", asked, limit);
  }
  return {};
}

}  // namespace

LaunchError::LaunchError(std::string_view kernel, const Violation& violation)
    : Error(fmt::format("kernel \"{}\": {}", kernel, describe(violation))), kind_(violation.kind) {}

}  // namespace sweep
