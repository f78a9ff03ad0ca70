#include "work.hpp"

#include <bit>

#include "build.hpp"

namespace survey {

Written written_at(const void* data, std::int64_t count, std::int64_t item_bytes, std::int64_t step,
                   std::shared_ptr<const void> owner) {
  return {count, [=, owner = std::move(owner)] {
            const std::int64_t span = count == 0 ? 0 : ((count - 1) * step + 1) * item_bytes;
            std::vector bytes = sw::to_vector(sw::view(static_cast<const std::uint8_t*>(data), span)).sync();
            for (std::int64_t i = 1; step > 1 && i < count; ++i)
              std::copy_n(&bytes[i * step * item_bytes], item_bytes, &bytes[i * item_bytes]);
            bytes.resize(count * item_bytes);
            return bytes;
          }};
}

std::vector<Written> IntoReader::operator()(std::span<const std::int64_t> counts) const {
  std::vector<Written> written;
  written.reserve(outputs.size());
  for (const Buffer& output : outputs)
    written.push_back(written_at(arena.data + output.first, counts[written.size()], facts_of(output.type).bytes,
                                 output.strides.back()));
  return written;
}

Work pipeline_of(const Case& drawn, const Arena& arena) {
  if (is_struct(drawn.accumulator)) return struct_pipeline(drawn, arena);
  return is_floating(drawn.accumulator) ? floating_pipeline(drawn, arena) : integer_pipeline(drawn, arena);
}

// Device::cuda names only a GPU that is present.
sw::Device imagined_gpu() { return std::bit_cast<sw::Device>(0); }

}  // namespace survey
