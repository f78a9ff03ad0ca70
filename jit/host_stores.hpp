// How a pass on the host writes its results.
#pragma once

#include "jit/host_chunk.hpp"

namespace sweep::jit {

/// Writes a chunk's share, once every step has run on it.
void run_store(const Store& store, const HostChunk& chunk);

/// After the last chunk: writes the result for no items, if there were none.
void finish_store(const Store& store, const HostChunk& chunk);

}  // namespace sweep::jit
