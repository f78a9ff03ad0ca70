// What a kernel needs of a launch, and the checks that hold it against a device. No launch skips them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "sweep/error.hpp"
#include "sweep/limits.hpp"

namespace sweep {

struct Contract {
  std::string_view name;
  int threads = 0;
  std::int64_t dynamic_shared_bytes = 0;
};

struct Violation {
  enum class Kind : std::uint8_t { grid_too_large, too_many_threads, too_much_shared_memory };

  Kind kind;
  std::int64_t asked;
  std::int64_t limit;
};

/// A launch that was refused before it reached the driver.
class LaunchError : public Error {
 public:
  LaunchError(std::string_view kernel, const Violation& violation);

  [[nodiscard]] Violation::Kind kind() const { return kind_; }

 private:
  Violation::Kind kind_;
};

// 227 KiB fits an H100; one byte more does not.
constexpr std::optional<Violation> check_shared_bytes(std::int64_t bytes, std::int64_t limit) {
  if (bytes > limit) return Violation{Violation::Kind::too_much_shared_memory, bytes, limit};
  return std::nullopt;
}

constexpr std::optional<Violation> check_launch(const Contract& contract, std::int64_t blocks,
                                                const DeviceLimits& limits) {
  if (blocks > limits.grid_blocks) return Violation{Violation::Kind::grid_too_large, blocks, limits.grid_blocks};
  if (contract.threads > limits.threads_per_block)
    return Violation{Violation::Kind::too_many_threads, contract.threads, limits.threads_per_block};
  return check_shared_bytes(contract.dynamic_shared_bytes, limits.shared_bytes_opt_in);
}

}  // namespace sweep
