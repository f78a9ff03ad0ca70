#pragma once

#include <new>
#include <vector>

#include "sweep/results/result.hpp"

namespace sweep {
namespace detail {

template <class T>
std::vector<T> host_vector(std::int64_t count) {
  require_host_memory(count, sizeof(T));
  try {
    return std::vector<T>(static_cast<std::size_t>(count));
  } catch (const std::bad_alloc&) {
    throw_out_of_memory(Device::host(), count, sizeof(T));
  }
}

template <class T, int Rank>
struct VectorSink {
  using Stored = std::conditional_t<std::same_as<T, bool>, unsigned char, T>;  // std::vector<bool> has no items

  struct Slot {
    Region region;
    std::vector<Stored> items;
    bool taken = false;

    static bool is_on_host() { return true; }

    std::vector<T> take(std::int64_t count) {
      if (std::exchange(taken, true)) throw Error("this vector has already been taken from its future");
      if (region.owner) {
        items = host_vector<Stored>(count);
        download(items.data(), region, items.size() * sizeof(T));
      }
      if constexpr (std::same_as<T, Stored>) return std::move(items);
      else return std::vector<T>(items.begin(), items.end());
    }
  };

  // Items whose number depends on the data wait elsewhere, so that the vector gets just their size.
  static Slot open(const Node& node, Context& context) {
    if (context.is_capturing())
      throw CaptureError("to_vector cannot be captured, since each run needs a new vector; write sweep::into");
    if (node.data_dependent) return {region_for_kept(node, context), {}};
    std::vector<Stored> items = host_vector<Stored>(node.shape.size());
    return {Region::row_major(items.data(), Device::host(), node.shape), std::move(items)};
  }
};

}  // namespace detail

/// The items as a `std::vector`, in row-major order.
template <detail::Data X, detail::AnyTile... Named>
auto to_vector(const X& x, Named... /*tile*/) {
  using detail::fresh_result;
  return fresh_result<detail::VectorSink, Named...>(x);
}

template <detail::AnyTile... Named>
auto to_vector(Named... tile) {
  return Stage([tile...](const auto& x) { return to_vector(x, tile...); });
}

}  // namespace sweep
