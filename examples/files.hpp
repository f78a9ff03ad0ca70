// Reading and writing the examples' files. An error gives the cause, and its catcher adds the path.
#pragma once

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>

namespace examples {

[[noreturn]] inline void throw_errno() { throw std::runtime_error(std::generic_category().message(errno)); }

/// The line, from 1, of a byte of the text. LF, CRLF and a lone CR each end one.
inline std::int64_t line_of(std::string_view text, const char* place) {
  std::int64_t line = 1;
  for (const char* byte = text.data(); byte != place; ++byte)
    line += *byte == '\n' || (*byte == '\r' && byte[1] != '\n');
  return line;
}

/// A file's content, less a UTF-8 byte-order mark. It refuses UTF-16 that has one.
///
/// A regular file is mapped, and must not shrink meanwhile. What cannot be mapped, such as a pipe, is read.
class InputFile {
 public:
  explicit InputFile(const std::string& path) {
    const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
    if (!file) throw_errno();
    if (!map(fileno(file.get()))) read(file.get());
    if (text_.starts_with("\xFF\xFE") || text_.starts_with("\xFE\xFF"))
      throw std::runtime_error("this is UTF-16; save it as UTF-8, as with iconv -f UTF-16 -t UTF-8");
    if (text_.starts_with("\xEF\xBB\xBF")) text_.remove_prefix(3);
  }

  [[nodiscard]] std::string_view bytes() const { return text_.substr(0, text_.size() - 1); }

  /// The bytes, and a line break in case the last line has none. It refuses a NUL.
  [[nodiscard]] std::string_view text() const {
    if (const std::size_t nul = text_.find('\0'); nul != std::string_view::npos)
      throw std::runtime_error("line " + std::to_string(line_of(text_, &text_[nul])) +
                               " has a NUL byte, so this is UTF-16 or not text; save it as UTF-8");
    return text_;
  }

 private:
  // The file is laid over a blank mapping that is one byte longer. Writing the line break there copies one page at
  // most.
  bool map(int descriptor) {
    struct stat status = {};
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0) return false;
    const std::size_t size = status.st_size;
    void* blank = mmap(nullptr, size + 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (blank == MAP_FAILED) return false;
    owner_ = std::shared_ptr<void>(blank, [size](void* pages) { munmap(pages, size + 1); });
    if (mmap(blank, size, PROT_READ, MAP_PRIVATE | MAP_FIXED, descriptor, 0) == MAP_FAILED) return false;

    char* start = static_cast<char*>(blank);
    const std::size_t page = sysconf(_SC_PAGESIZE);
    if (mprotect(start + size / page * page, page, PROT_READ | PROT_WRITE) != 0) return false;
    start[size] = '\n';
    text_ = {start, size + 1};
    return true;
  }

  void read(FILE* file) {
    const auto content = std::make_shared<std::string>();
    std::array<char, 1 << 16> chunk{};
    while (!std::feof(file)) {
      const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file);
      if (std::ferror(file)) throw_errno();
      content->append(chunk.data(), count);
    }
    *content += '\n';
    text_ = *content;
    owner_ = content;
  }

  std::shared_ptr<void> owner_;
  std::string_view text_;  // ends with the added line break
};

inline std::string read_file(const std::string& path) { return std::string(InputFile(path).bytes()); }

inline std::string read_text(const std::string& path) { return std::string(InputFile(path).text()); }

/// Writes a new file beside the old one and renames it, so that a failure leaves the old one whole.
inline void write_file(const std::string& path, std::string_view bytes) {
  namespace fs = std::filesystem;
  const auto write = [](const fs::path& place, std::string_view content, std::ios::openmode mode) {
    std::ofstream file(place, std::ios::binary | mode);
    file << content;
    file.close();
    if (!file) throw_errno();
  };
  const fs::file_status old = fs::status(path);
  if (fs::exists(old) && !fs::is_regular_file(old)) return write(path, bytes, std::ios::out);  // a pipe or a device
  if (fs::exists(old)) write(path, "", std::ios::app);  // a rename would replace even a read-only file

  const fs::path target = fs::weakly_canonical(path);
  const fs::path draft = target.parent_path() / (".draft-" + std::to_string(std::random_device()()));
  try {
    write(draft, bytes, std::ios::out);
    if (fs::exists(old)) fs::permissions(draft, old.permissions());
    fs::rename(draft, target);
  } catch (...) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw;
  }
}

inline std::string counted(std::size_t count, const std::string& noun) {
  return std::to_string(count) + ' ' + noun + (count == 1 ? "" : "s");
}

}  // namespace examples
