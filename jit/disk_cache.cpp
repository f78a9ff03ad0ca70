#include "jit/disk_cache.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <cstdio>

#include "jit/log.hpp"
#include "sweep/detail/environment.hpp"

namespace sweep::jit {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view suffix = ".sweep";
constexpr std::size_t key_digits = 32;
constexpr std::uintmax_t default_bytes = std::uintmax_t{256} << 20;

std::string hexadecimal(const detail::Digest& digest) { return fmt::format("{:016x}{:016x}", digest[0], digest[1]); }

std::string header_of(const detail::Digest& key, std::string_view bytes) {
  return hexadecimal(key) + hexadecimal(digest_of(bytes));
}

/// Closes its descriptor.
class File {
 public:
  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  ~File() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  operator int() const { return descriptor_; }

 private:
  int descriptor_;
};

// An entry, or the temporary file of one. The folder may hold others' files too.
bool is_ours(const fs::path& file) {
  const std::string name = file.filename();
  return name.find_first_not_of("0123456789abcdef") == key_digits &&
         name.compare(key_digits, suffix.size(), suffix) == 0;
}

}  // namespace

detail::Digest digest_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

std::optional<DiskCache> DiskCache::from_environment() {
  fs::path folder;
  if (const char* named = std::getenv("SWEEP_CACHE_DIR")) folder = named;
  else if (const fs::path base = detail::environment("XDG_CACHE_HOME"); base.is_absolute()) folder = base / "sweep";
  else if (const fs::path home = detail::environment("HOME"); !home.empty()) folder = home / ".cache/sweep";
  if (folder.empty()) return std::nullopt;

  const std::string_view bound = detail::environment("SWEEP_CACHE_BYTES");
  const std::optional<std::uintmax_t> bytes = detail::whole_number<std::uintmax_t>(bound);
  if (!bytes && !bound.empty())
    log("SWEEP_CACHE_BYTES is not a whole number, so the cache keeps {} bytes", default_bytes);
  return DiskCache(folder, bytes.value_or(default_bytes));
}

fs::path DiskCache::file_of(const detail::Digest& key) const {
  return folder_ / (hexadecimal(key) + std::string(suffix));
}

std::optional<std::string> DiskCache::load(const detail::Digest& key) const {
  const File file(open(file_of(key).c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  struct stat facts{};
  // An entry is code that will run, so nobody else may have been able to write it.
  if (fstat(file, &facts) != 0 || !S_ISREG(facts.st_mode) || facts.st_uid != geteuid() ||
      (facts.st_mode & (S_IWGRP | S_IWOTH)) != 0)
    return std::nullopt;
  const auto size = static_cast<std::size_t>(facts.st_size);
  if (size < 2 * key_digits || size > std::max(most_bytes_, default_bytes)) return std::nullopt;

  std::string content(size, '\0');
  if (read(file, content.data(), size) != facts.st_size) return std::nullopt;
  std::string bytes = content.substr(2 * key_digits);
  if (!content.starts_with(header_of(key, bytes))) return std::nullopt;
  futimens(file, nullptr);  // its latest use
  return bytes;
}

// A reader sees a whole entry or none. One that a crash has torn fails its checksum.
void DiskCache::store(const detail::Digest& key, std::string_view bytes) const {
  std::error_code error;
  if (fs::create_directories(folder_, error)) fs::permissions(folder_, fs::perms::owner_all, error);
  const std::string content = header_of(key, bytes).append(bytes);
  std::string temporary = file_of(key).string() + ".XXXXXX";
  const File file(mkostemp(temporary.data(), O_CLOEXEC));
  if (write(file, content.data(), content.size()) == std::ssize(content) &&
      std::rename(temporary.c_str(), file_of(key).c_str()) == 0)
    return evict();
  log("cannot write to the cache in {}", folder_.string());
  if (file >= 0) unlink(temporary.c_str());
}

void DiskCache::evict() const {
  struct Entry {
    fs::file_time_type used;
    std::uintmax_t bytes;
    fs::path file;
  };
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator found(folder_, error), end; found != end; found.increment(error)) {
    std::error_code vanished;  // another process may be evicting too
    const std::uintmax_t bytes = is_ours(found->path()) ? found->file_size(vanished) : 0;
    if (bytes > 0 && !vanished) entries.push_back({found->last_write_time(vanished), bytes, found->path()});
  }
  std::ranges::sort(entries, std::greater{}, &Entry::used);
  std::uintmax_t kept = 0;
  for (const Entry& entry : entries) {
    kept += entry.bytes;
    if (kept > most_bytes_) fs::remove(entry.file, error);
  }
}

}  // namespace sweep::jit
