#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "sweep/detail/module.hpp"

namespace sweep::jit {

/// One file for each key: the key, a checksum, and the bytes. Any trouble is a miss, and never an error.
class DiskCache {
 public:
  DiskCache(std::filesystem::path folder, std::uintmax_t most_bytes)
      : folder_(std::move(folder)), most_bytes_(most_bytes) {}

  /// The cache that the environment names, unless it switches the cache off.
  static std::optional<DiskCache> from_environment();

  [[nodiscard]] std::optional<std::string> load(const detail::Digest& key) const;

  /// Then evicts the least recently used entries that are over the bound.
  void store(const detail::Digest& key, std::string_view bytes) const;

 private:
  [[nodiscard]] std::filesystem::path file_of(const detail::Digest& key) const;
  void evict() const;

  std::filesystem::path folder_;
  std::uintmax_t most_bytes_;
};

detail::Digest digest_of(std::string_view bytes);

}  // namespace sweep::jit
