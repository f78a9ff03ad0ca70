#pragma once

#include <cstdint>
#include <optional>

namespace sweep {

/// Caps the bytes that sweep's arrays, temporaries and copies of host data take on each GPU, for the whole process.
/// Pipelines over host data stream in chunks that fit. `std::nullopt` lifts the cap.
void set_memory_limit(std::optional<std::int64_t> bytes);

/// The last one that was set; at first, that of SWEEP_MEMORY_LIMIT.
std::optional<std::int64_t> memory_limit();

}  // namespace sweep
