// Peers whose data is on the host. Each call returns once its work is done.
#pragma once

#include <memory>

#include "peers.hpp"

namespace bench {

/// From cudaMallocHost.
std::shared_ptr<int> pinned_items(std::int64_t size);

namespace peer {

/// Uploads `in` on one stream while it downloads as many items to `out` on another.
Call upload_and_download(const int* in, int* out, std::int64_t size);

/// Thrust's copy to a device_vector that already exists, its sum in place, and its copy back.
Call copy_sum_copy(const int* in, int* out, std::int64_t size);

}  // namespace peer
}  // namespace bench
