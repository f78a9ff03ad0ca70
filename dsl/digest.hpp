#pragma once

#include <xxhash.h>

#include <span>

#include "sweep/detail/module.hpp"

namespace sweep::dsl {

template <class T>
detail::Digest digest_of(std::span<const T> items, std::uint64_t seed = 0) {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(items.data(), items.size_bytes(), seed);
  return {hash.low64, hash.high64};
}

}  // namespace sweep::dsl
