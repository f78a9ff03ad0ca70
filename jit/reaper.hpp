// One thread settles the GPUs' finished Works. It polls events, since a host function never fires after a kernel
// faults.
#pragma once

#include "sweep/stream.hpp"

namespace sweep::jit {

/// The stream has Works in flight.
void reap_soon(const Stream& stream);

/// Someone has begun to wait for a callback.
void hurry_reaper();

/// Waits for what is in flight on every stream, and settles it.
void reap_all();

}  // namespace sweep::jit
