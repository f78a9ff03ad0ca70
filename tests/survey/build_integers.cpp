#include "build.hpp"

namespace survey {

Work integer_pipeline(const Case& drawn, const Arena& arena) {
  switch (drawn.accumulator) {
    case Type::u8: return Builder<std::uint8_t>(drawn, arena).build();
    case Type::i16: return Builder<std::int16_t>(drawn, arena).build();
    case Type::i32: return Builder<std::int32_t>(drawn, arena).build();
    default: return Builder<std::int64_t>(drawn, arena).build();
  }
}

}  // namespace survey
