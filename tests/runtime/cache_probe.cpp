// cache_probe NUMBER [ARCHITECTURE]: compiles a pipeline that depends on the number, and prints how that went.
#include <functional>
#include <iostream>
#include <string>
#include <sweep/sweep.hpp>

namespace sw = sweep;

int main(int argc, char** argv) {
  const auto pipeline = sw::iota(3) + sw::constant(std::stoi(argv[1]));
  const std::vector<std::byte> cubin = sw::compile(pipeline, sw::sm(argc > 2 ? std::stoi(argv[2]) : 90));
  const std::string_view bytes(reinterpret_cast<const char*>(cubin.data()), cubin.size());
  std::cout << std::hash<std::string_view>{}(bytes) << (sw::cache_stats().compilations == 1 ? " compiled" : " found");
}
