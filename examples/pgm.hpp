// Netpbm's grey images: P2 has decimal samples, and P5 binary ones of one or two bytes, the high one first.
#pragma once

#include <algorithm>
#include <charconv>
#include <limits>
#include <utility>
#include <vector>

#include "files.hpp"

namespace examples {

struct Pgm {
  bool is_binary = true;
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::int64_t white = 0;
  std::vector<std::uint16_t> samples;

  [[nodiscard]] bool has_wide_samples() const { return white > 255; }
};

class PgmParser {
 public:
  explicit PgmParser(std::string_view file) : file_(file), rest_(file) {}

  Pgm parse() {
    require_pgm();
    Pgm image;
    image.is_binary = file_[1] == '5';
    rest_.remove_prefix(2);
    image.width = number("the width", 1, std::numeric_limits<int>::max());
    image.height = number("the height", 1, std::numeric_limits<int>::max());
    image.white = number("the maximum value", 1, 65535);
    if (image.is_binary) read_binary(image);
    else read_decimal(image);

    const std::string size = std::to_string(image.width) + " x " + std::to_string(image.height);
    if (std::ssize(image.samples) < image.width * image.height)
      throw std::runtime_error("the file is truncated: it has " + std::to_string(image.samples.size()) + " of " + size +
                               " samples");
    if (rest_.find_first_not_of(spaces) != std::string_view::npos)
      throw std::runtime_error("more follows the " + size +
                               " samples: the size is wrong, there is a second image, or a "
                               "copy in text mode changed the file");
    return image;
  }

 private:
  static constexpr std::string_view spaces = " \t\n\v\f\r";

  void require_pgm() const {
    if (file_.empty()) throw std::runtime_error("the file is empty");
    if (file_.starts_with("P2") || file_.starts_with("P5")) return;
    constexpr std::array<std::pair<std::string_view, std::string_view>, 6> others{{{"P1", "a PBM bitmap"},
                                                                                   {"P4", "a PBM bitmap"},
                                                                                   {"P3", "a colour PPM"},
                                                                                   {"P6", "a colour PPM"},
                                                                                   {"\x89PNG", "a PNG"},
                                                                                   {"\xFF\xD8\xFF", "a JPEG"}}};
    for (const auto& [signature, name] : others)
      if (file_.starts_with(signature))
        throw std::runtime_error("this is " + std::string(name) + "; convert it to PGM");
    throw std::runtime_error("this is not a PGM image, which starts with P2 or P5");
  }

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  void skip_comment() {
    if (rest_.starts_with('#')) take(rest_.find_first_of("\r\n"));
  }

  /// Moves past spaces and comments.
  bool has_word() {
    for (take(rest_.find_first_not_of(spaces)); rest_.starts_with('#'); take(rest_.find_first_not_of(spaces)))
      skip_comment();
    return !rest_.empty();
  }

  std::int64_t number(std::string_view what, std::int64_t least, std::int64_t most) {
    if (!has_word()) throw std::runtime_error("the file is truncated: it ends before " + std::string(what));
    const auto ends_word = [](char byte) { return byte == '#' || spaces.find(byte) != std::string_view::npos; };
    const std::string_view word = take(std::ranges::find_if(rest_, ends_word) - rest_.begin());
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error == std::errc() && end == rest_.data() && value >= least && value <= most) return value;

    std::string shown(word.substr(0, 20));
    std::ranges::replace_if(shown, [](char byte) { return byte < ' ' || byte > '~'; }, '?');
    throw std::runtime_error("line " + std::to_string(line_of(file_, &word.front())) + ": " + std::string(what) +
                             " is \"" + shown + "\", not a whole number from " + std::to_string(least) + " to " +
                             std::to_string(most));
  }

  void read_decimal(Pgm& image) {
    while (has_word() && std::ssize(image.samples) < image.width * image.height)
      image.samples.push_back(number("a sample", 0, image.white));
  }

  void read_binary(Pgm& image) {
    // One space or line break ends the header. Where lines end in a lone CR, an LF after it is a sample.
    const bool has_lone_cr = file_[2] == '\r' && file_[3] != '\n';
    skip_comment();
    take(rest_.starts_with("\r\n") && !has_lone_cr ? 2 : 1);

    const std::size_t bytes = image.has_wide_samples() ? 2 : 1;
    while (rest_.size() >= bytes && std::ssize(image.samples) < image.width * image.height) {
      int sample = 0;
      for (const unsigned char byte : take(bytes)) sample = sample << 8 | byte;
      if (sample > image.white)
        throw std::runtime_error("sample " + std::to_string(image.samples.size()) + " is " + std::to_string(sample) +
                                 ", above the maximum value of " + std::to_string(image.white));
      image.samples.push_back(sample);
    }
  }

  std::string_view file_;
  std::string_view rest_;
};

inline Pgm read_pgm(const std::string& path) { return PgmParser(read_file(path)).parse(); }

inline void write_pgm(const std::string& path, const Pgm& image) {
  constexpr int samples_per_line = 11;  // the format allows 70 characters
  std::string file = (image.is_binary ? "P5\n" : "P2\n") + std::to_string(image.width) + ' ' +
                     std::to_string(image.height) + '\n' + std::to_string(image.white) + '\n';
  for (std::int64_t i = 0; i < std::ssize(image.samples); ++i) {
    const std::uint16_t sample = image.samples[i];
    if (image.is_binary) {
      if (image.has_wide_samples()) file += static_cast<char>(sample >> 8);
      file += static_cast<char>(sample);
    } else {
      const std::int64_t written = i % image.width + 1;
      file += std::to_string(sample) + (written == image.width || written % samples_per_line == 0 ? '\n' : ' ');
    }
  }
  write_file(path, file);
}

}  // namespace examples
