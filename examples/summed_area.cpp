// summed_area [IN.pgm OUT.pgm [RADIUS]]: blurs an image, or checks a random one. The pipeline is in summed_area.hpp.
#include "summed_area.hpp"

#include <optional>

#include "checking.hpp"
#include "pgm.hpp"

namespace sw = sweep;

namespace {

constexpr int default_radius = 2;

std::vector<std::uint16_t> blurred(const std::vector<std::uint16_t>& pixels, std::int64_t width, int radius) {
  const auto image = sw::from(pixels, std::ssize(pixels) / width, width);
  return sw::to_vector(examples::box_blur<std::uint16_t>(image, radius)).sync();
}

// The image is bright enough that its table wraps in 32 bits, and that the larger radius needs 64.
void check_random_image() {
  constexpr std::int64_t height = 280, width = 333;
  const auto pixels = examples::Random().uniform<std::uint16_t>(height * width, 50'000, 65'535);
  for (const int radius : {0, default_radius, 150}) {
    std::vector<std::int64_t> wanted(pixels.size());
    for (std::int64_t row = 0; row < height; ++row) {
      const std::int64_t top = std::max<std::int64_t>(row - radius, 0), bottom = std::min(row + radius + 1, height);
      std::vector<std::int64_t> columns(width);
      for (std::int64_t y = top; y < bottom; ++y)
        for (std::int64_t x = 0; x < width; ++x) columns[x] += pixels[y * width + x];
      for (std::int64_t column = 0; column < width; ++column) {
        double sum = 0, area = 0;
        for (auto x = std::max<std::int64_t>(column - radius, 0); x <= column + radius && x < width; ++x) {
          sum += static_cast<double>(columns[x]);
          area += static_cast<double>(bottom - top);
        }
        wanted[row * width + column] = std::llround(sum / area);
      }
    }
    examples::require_same("at radius " + std::to_string(radius) + ", pixels", blurred(pixels, width, radius), wanted);
  }
  std::cout << "blurred " << width << " x " << height << " pixels, as a loop does\n";
}

int blur_file(const std::string& in, const std::string& out, int radius) {
  std::string_view culprit = in;
  try {
    examples::Pgm image = examples::read_pgm(in);
    image.samples = blurred(image.samples, image.width, radius);
    culprit = out;
    if (std::error_code absent; std::filesystem::equivalent(in, out, absent))
      throw std::runtime_error("this is the input; name another file for the output");
    examples::write_pgm(out, image);
    std::cout << "blurred " << image.width << " x " << image.height << " pixels with a radius of " << radius << '\n';
    return 0;
  } catch (const std::exception& error) {
    return examples::failed("summed_area: " + std::string(culprit), error);
  }
}

std::optional<int> parse_radius(std::string_view word) {
  int radius = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), radius);
  return error == std::errc() && end == word.data() + word.size() && radius >= 0 ? std::optional(radius) : std::nullopt;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc == 1) return check_random_image(), 0;
  const std::optional<int> radius = argc == 4 ? parse_radius(argv[3]) : default_radius;
  if (radius && (argc == 3 || argc == 4)) return blur_file(argv[1], argv[2], *radius);
  std::cerr << "usage: summed_area [IN.pgm OUT.pgm [RADIUS]], where RADIUS is a whole number from 0 to 2147483647\n";
  return 2;
} catch (const std::exception& error) {
  return examples::failed("summed_area", error);
}
