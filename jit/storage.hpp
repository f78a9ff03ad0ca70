#pragma once

#include "jit/memory.hpp"
#include "jit/work.hpp"
#include "sweep/detail/flat_region.hpp"
#include "sweep/operations/context.hpp"

namespace sweep::jit {

/// An Array's memory, and the Works that have used it.
class Storage : public std::enable_shared_from_this<Storage> {
 public:
  explicit Storage(Memory memory) : memory_(std::move(memory)) {}
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  /// Never waits: the memory goes once its last use has ended.
  ~Storage();

  [[nodiscard]] std::byte* data() const { return memory_.get(); }

  /// Puts `work` after the uses that conflict with this one. Reading what failed work wrote fails too.
  void use(const std::shared_ptr<Work>& work, detail::FlatRegion::Span span, detail::Use use);

  void wait_for_uses();

 private:
  struct Entry {
    std::shared_ptr<Work> work;
    detail::FlatRegion::Span span;
    bool writes;
  };

  Memory memory_;
  boost::container::small_vector<Entry, 2> uses_;
};

}  // namespace sweep::jit
