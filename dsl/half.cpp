#include "sweep/half.hpp"

#include <bit>

namespace sweep::detail {

unsigned short round_to_half(float value) { return std::bit_cast<unsigned short>(static_cast<_Float16>(value)); }

float widen_half(unsigned short bits) { return static_cast<float>(std::bit_cast<_Float16>(bits)); }

}  // namespace sweep::detail
