#pragma once

#include <cstddef>
#include <cstdint>

namespace sweep::jit {

/// A memcpy on several threads, since one cannot keep up with a GPU's bus. A null `from` stands for zeros.
void copy_on_threads(std::byte* to, const std::byte* from, std::int64_t bytes);

}  // namespace sweep::jit
