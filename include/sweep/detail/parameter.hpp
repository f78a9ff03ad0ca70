#pragma once

#include <memory>
#include <vector>

#include "sweep/detail/lifted.hpp"

namespace sweep {
namespace detail {

/// The scalar arguments whose values a prepared function looked at. Its plan holds for those values alone.
struct ScalarReads {
  std::vector<int> arguments;
};

}  // namespace detail

/// A prepared function's scalar argument. In an expression it stays open for each call to set. Anywhere else it is
/// its number, and another value traces the function again.
template <class T>
class Parameter {
 public:
  using parameter_type = T;

  Parameter(T value, int index, std::weak_ptr<detail::ScalarReads> reads)
      : value_(value), index_(index), reads_(std::move(reads)) {}

  operator T() const {
    if (const auto reads = reads_.lock()) reads->arguments.push_back(index_);
    return value_;
  }

  [[nodiscard]] int index() const { return index_; }
  [[nodiscard]] const T& example() const { return value_; }

 private:
  T value_;
  int index_;
  std::weak_ptr<detail::ScalarReads> reads_;
};

template <class T>
struct detail::Lower<Parameter<T>> : Lower<T> {};

}  // namespace sweep
