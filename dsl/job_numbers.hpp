// The numbers of one run go to its job. The graph keeps their places, and what a plan may know of them.
#pragma once

#include "dsl/graph.hpp"

namespace sweep::dsl {

class JobNumbers {
 public:
  JobNumbers(Graph& graph, Job& job, bool on_gpu);

  int number(std::int64_t value);

  /// Equal lengths share a number.
  int length(std::int64_t value);

  int line(Along along, std::int64_t items);

  /// `start` is the address of the first item, or its distance from an aligned one.
  Addressing addressing(const Axes& axes, std::intptr_t start, std::int64_t item_bytes);

  /// Works out how the lines relate to each other, and to each addressing, once all are known.
  void relate_lines();

 private:
  void find_even_lines(Addressing& addressing) const;

  Graph& graph_;
  Job& job_;
  bool on_gpu_;
  boost::container::small_vector<int, 8> lengths_;
};

}  // namespace sweep::dsl
