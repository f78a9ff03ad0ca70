#include "dsl/tuning.hpp"

#include <gmock/gmock.h>

#include "sweep/error.hpp"

namespace {

using sweep::dsl::Tuning;
using sweep::dsl::tuning_with;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Tuning, ChangesOnlyTheNamedNumbers) {
  const Tuning changed = tuning_with("tile_bytes=half, round_bytes=double");
  EXPECT_EQ(changed.tile_bytes, Tuning().tile_bytes / 2);
  EXPECT_EQ(changed.round_bytes, Tuning().round_bytes * 2);
  EXPECT_EQ(changed.group_bytes, Tuning().group_bytes);
}

TEST(Tuning, RefusesAnyOtherChange) {
  for (const char* change : {"tile_bites=half", "tile_bytes=0", "tile_bytes", "round_bytes=half"})
    EXPECT_THAT([&] { tuning_with(std::string("round_bytes=half,") + change); },
                ThrowsMessage<sweep::Error>(HasSubstr(change)));
}

}  // namespace
