#include "build.hpp"

namespace survey {

Work floating_pipeline(const Case& drawn, const Arena& arena) {
  switch (drawn.result) {
    case Type::f16: return Builder<float>(drawn, arena).build<sw::half>();
    case Type::f32: return Builder<float>(drawn, arena).build();
    default: return Builder<double>(drawn, arena).build();
  }
}

}  // namespace survey
