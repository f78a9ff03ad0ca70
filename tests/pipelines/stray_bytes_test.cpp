// After a failed check a GPU's later passes still run, on temporaries that nothing has written.
#include "support/support.hpp"

namespace test {
namespace {

using GpuOnlyStrayBytes = OnGpu;

TEST_F(GpuOnlyStrayBytes, AMaskKeepsNoMoreItemsThanThereAre) {
  const sw::Array<std::uint8_t> bytes = upload(std::vector<std::uint8_t>(many, 255));
  const auto mask = sw::view(reinterpret_cast<const bool*>(bytes.data()), many);
  const auto destination = sw::allocate<std::int64_t>(many);
  EXPECT_EQ(sw::into(destination, sw::filter(sw::iota(many), mask)).sync(), many);
}

}  // namespace
}  // namespace test
