#include "build.hpp"

namespace survey {
namespace {

struct AddFields {
  auto operator()(const auto& l, const auto& r) const {
    auto sum = l;
    for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += r[i];
    return sum;
  }
};

template <std::size_t Side>
struct MultiplyMatrices {
  auto operator()(const auto& l, const auto& r) const {
    auto product = l;
    for (std::size_t row = 0; row < Side; ++row)
      for (std::size_t column = 0; column < Side; ++column) {
        auto& cell = product[row * Side + column];
        cell = l[row * Side] * r[column];
        for (std::size_t k = 1; k < Side; ++k) cell += l[row * Side + k] * r[k * Side + column];
      }
    return product;
  }
};

template <std::size_t Count>
using Words = std::array<std::uint32_t, Count>;

}  // namespace

Work struct_pipeline(const Case& drawn, const Arena& arena) {
  switch (drawn.accumulator) {
    case Type::words3: return Builder<Words<3>, AddFields>(drawn, arena).build();
    case Type::matrix2: return Builder<Words<4>, MultiplyMatrices<2>>(drawn, arena).build();
    case Type::longs5: return Builder<std::array<std::uint64_t, 5>, AddFields>(drawn, arena).build();
    case Type::matrix4: return Builder<Words<16>, MultiplyMatrices<4>>(drawn, arena).build();
    case Type::words25: return Builder<Words<25>, AddFields>(drawn, arena).build();
    default: return Builder<Words<64>, AddFields>(drawn, arena).build();
  }
}

}  // namespace survey
