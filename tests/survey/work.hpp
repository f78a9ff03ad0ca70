// From buffers to views, and from results to Work.
#pragma once

#include <sweep/sweep.hpp>

#include "pipeline.hpp"

namespace survey {

/// A plan for host memory copies it to the GPU, aligned and in chunks. So the view takes the arena's word for its
/// device.
template <sw::Element T, int Rank = 1>
sw::View<T, Rank> view_of(const Buffer& buffer, const Arena& arena) {
  typename sw::View<T, Rank>::Indices extents{};
  typename sw::View<T, Rank>::Indices strides{};
  std::copy(buffer.extents.end() - Rank, buffer.extents.end(), extents.begin());
  std::copy(buffer.strides.end() - Rank, buffer.strides.end(), strides.begin());
  auto region = sw::View<T, Rank>(reinterpret_cast<T*>(arena.data + buffer.first), extents, strides).region();
  region.device = arena.device;
  return sw::View<T, Rank>(region);
}

/// `count` items of the default device's memory, `step` items apart.
Written written_at(const void* data, std::int64_t count, std::int64_t item_bytes, std::int64_t step,
                   std::shared_ptr<const void> owner = {});

/// Reads what `into` gives.
struct IntoReader {
  std::vector<Written> operator()(std::span<const std::int64_t> counts) const;
  std::vector<Written> operator()(std::int64_t count) const { return (*this)(std::span(&count, 1)); }

  template <std::integral... Counts>
  std::vector<Written> operator()(const std::tuple<Counts...>& counts) const {
    return (*this)(std::apply([](auto... each) { return std::array{each...}; }, counts));
  }

  std::vector<Buffer> outputs;
  Arena arena;
};

/// Calls `make` when its value is first wanted. Copies share that value.
template <std::invocable Make>
auto on_first_call(Make make) {
  using Value = std::invoke_result_t<Make>;
  return [make, made = std::make_shared<std::unique_ptr<Value>>()]() -> const Value& {
    if (!*made) *made = std::make_unique<Value>(make());
    return **made;
  };
}

/// `read` turns what the result gives into what it wrote.
template <sw::Operation Result, std::invocable<sw::ResultOf<Result>> Read>
Work work_of(const Result& result, const Read& read, bool prepared = false) {
  const auto prepare = [result] { return sw::prepare([result] { return result; }); };
  std::function<Result()> operation = [result] { return result; };
  if (prepared) operation = [step = on_first_call(prepare)] { return step()(); };
  return {prepare, [result] { return sw::explain(result); }, [result] { return sw::source(result, sw::sm(90)); },
          [operation, read](const sw::Stream& stream) { return read(operation().sync_on(stream)); },
          [operation](const sw::Stream& stream) { operation().async_on(stream); }};
}

}  // namespace survey
