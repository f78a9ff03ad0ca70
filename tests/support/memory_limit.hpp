#pragma once

#include <sweep/memory_limit.hpp>

namespace test {

/// Sets the memory limit while it lives.
class MemoryLimit {
 public:
  [[nodiscard]] explicit MemoryLimit(std::optional<std::int64_t> bytes) { sweep::set_memory_limit(bytes); }
  MemoryLimit(const MemoryLimit&) = delete;
  MemoryLimit& operator=(const MemoryLimit&) = delete;
  ~MemoryLimit() { sweep::set_memory_limit(outer_); }

 private:
  std::optional<std::int64_t> outer_ = sweep::memory_limit();
};

}  // namespace test
