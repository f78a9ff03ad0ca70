#pragma once

#include <fmt/format.h>

#include <cstdio>

#include "sweep/detail/environment.hpp"

namespace sweep::jit {

/// A line on standard error, if SWEEP_LOG is set to anything but 0.
template <class... Values>
void log(fmt::format_string<Values...> pattern, Values&&... values) {
  static const bool enabled = !detail::environment("SWEEP_LOG").empty() && detail::environment("SWEEP_LOG") != "0";
  if (enabled)
    static_cast<void>(
        std::fputs(("sweep: " + fmt::format(pattern, std::forward<Values>(values)...) + '\n').c_str(), stderr));
}

}  // namespace sweep::jit
