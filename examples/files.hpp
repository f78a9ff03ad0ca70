// Reading and writing the examples' files. An error gives the cause, and its catcher adds the path.
#pragma once

#include <array>
#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>

namespace examples {

[[noreturn]] inline void throw_errno() { throw std::runtime_error(std::generic_category().message(errno)); }

/// The file's bytes, less a UTF-8 byte-order mark. It refuses UTF-16 that has one.
inline std::string read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  std::array<char, 1 << 16> chunk{};
  while (file.read(chunk.data(), chunk.size()).gcount() > 0) bytes.append(chunk.data(), file.gcount());
  if (!file.eof()) throw_errno();
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
    throw std::runtime_error("this is UTF-16; save it as UTF-8, as with iconv -f UTF-16 -t UTF-8");
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  return bytes;
}

/// The line, from 1, of a byte of the text. LF, CRLF and a lone CR each end one.
inline std::int64_t line_of(std::string_view text, const char* place) {
  std::int64_t line = 1;
  for (const char* byte = text.data(); byte != place; ++byte)
    line += *byte == '\n' || (*byte == '\r' && byte[1] != '\n');
  return line;
}

/// The file's text, and a line break in case its last line has none.
inline std::string read_text(const std::string& path) {
  std::string text = read_file(path);
  if (const std::size_t nul = text.find('\0'); nul != std::string::npos)
    throw std::runtime_error("line " + std::to_string(line_of(text, &text[nul])) +
                             " has a NUL byte, so this is UTF-16 or not text; save it as UTF-8");
  text += '\n';
  return text;
}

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
