#pragma once

#include <initializer_list>
#include <iterator>

#include "sweep/expression.hpp"

namespace sweep {

/// A container, a span, a C array or a standard view, in host memory.
template <class R>
concept HostRange = requires(R& range) {
  std::ranges::begin(range);
  std::ranges::end(range);
};

namespace detail {

template <class R>
concept ContiguousRange = HostRange<R> && requires(R& range) {
  std::ranges::data(range);
  std::ranges::size(range);
};

template <HostRange R>
using ItemOf = std::iter_value_t<decltype(std::ranges::begin(std::declval<R&>()))>;

template <ContiguousRange R>
Region borrow_range(R& range, std::shared_ptr<const void> owner = {}) {
  return Region::row_major(std::ranges::data(range), Device::host(), Shape::of(std::ranges::size(range)),
                           std::move(owner));
}

template <class R>
Region host_region(R&& range) {
  using T = ItemOf<R>;
  if constexpr (!ContiguousRange<R>) {
    std::vector<std::array<T, 1>> items;  // unlike std::vector<bool>, always contiguous
    for (auto&& item : range)
      items.push_back({item});  // NOLINT(performance-inefficient-vector-operation): size unknown
    return host_region(std::move(items));
  } else if constexpr (std::is_lvalue_reference_v<R>) {
    return borrow_range(range);
  } else {
    const auto owner = std::make_shared<std::remove_const_t<R>>(std::forward<R>(range));
    return borrow_range(*owner, owner);
  }
}

}  // namespace detail

/// Host items as an expression, of rank 1 unless `extents` say otherwise. A GPU uploads them each time it runs.
///
/// A contiguous lvalue is borrowed, and must outlive the work. An rvalue is owned. Any other range is copied now.
template <HostRange R, std::integral... Extents>
auto from(R&& range, Extents... extents) {
  using T = detail::ElementOr<detail::ItemOf<R>>;
  detail::require_element<detail::ItemOf<R>>();
  detail::Region region = detail::host_region(std::forward<R>(range));
  if constexpr (sizeof...(Extents) > 0) region = detail::reshaped(region, detail::Shape::of(extents...));
  return detail::SourceExpression < T,
         sizeof...(Extents) == 0
             ? 1
             : sizeof...(Extents) > (detail::source_node(detail::layout_of<T>(), std::move(region)));
}

template <class T, std::integral... Extents>
auto from(std::initializer_list<T> items, Extents... extents) {
  return from(std::vector<T>(items), extents...);
}

}  // namespace sweep
