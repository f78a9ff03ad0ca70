#pragma once

#include "sweep/items/operators.hpp"

namespace sweep {
namespace detail {

/// Whether an index lies within an extent, and the index, which is faulty if it does not.
template <class Mode>
auto checked_index(const Value<std::int64_t, Mode>& index, const Value<std::int64_t, Mode>& extent) {
  return std::pair(cast<std::uint64_t>(index) < cast<std::uint64_t>(extent),
                   Value<std::int64_t, Mode>(Mode::bounded(index.cell(), extent.cell())));
}

/// A table's items, as a function of items sees them.
template <class Table, class Mode>
class TableReader;

template <class Table>
class TableReader<Table, Traced> {
  using Index = Value<std::int64_t, Traced>;

 public:
  explicit TableReader(const Table& table) : number_(Trace::current().table(table.node())) {}

  [[nodiscard]] Index extent(int axis) const {
    return Index(Index::Cell{Trace::current().table_extent(number_, axis)});
  }
  [[nodiscard]] Index stride(int axis) const {
    return Index(Index::Cell{Trace::current().table_stride(number_, axis)});
  }

  [[nodiscard]] auto item(const Index& offset, const Value<bool, Traced>& readable) const {
    std::uint64_t leaf = 0;
    return rebuild<Lifted<typename Table::value_type, Traced>>([&]<class V>(std::type_identity<V>) {
      return V(typename V::Cell{Trace::current().record(Opcode::look_up, scalar_type_of<typename V::value_type>(),
                                                        {Traced::id_of(offset.cell()), Traced::id_of(readable.cell())},
                                                        {}, leaf++ << 32 | number_)});
    });
  }

 private:
  std::uint32_t number_;
};

template <class Table>
class TableReader<Table, Direct> {
  using Index = Value<std::int64_t, Direct>;
  using T = typename Table::value_type;

 public:
  explicit TableReader(const Table& table) {
    if constexpr (requires { table.region(); }) read(table.region());
    else if (const Node& node = *table.node(); node.kind == Node::Kind::source) read(node.region);
    else read(node);
  }

  [[nodiscard]] Index extent(int axis) const { return extents_[axis]; }
  [[nodiscard]] Index stride(int axis) const { return strides_[axis]; }

  [[nodiscard]] auto item(const Index& offset, const Value<bool, Direct>& readable) const {
    static constexpr T nothing{};
    return host_item<T>(readable.cell().value ? items_ + offset.cell().value : &nothing, 0, offset.cell().fault);
  }

 private:
  void read(const Region& region) {
    items_ = static_cast<const T*>(host_table({region.data, region.argument}).items);
    extents_ = region.shape.extents().data();
    strides_ = region.strides.data();
  }

  void read(const Node& node) {
    const HostTable& stored = host_table({&node});
    items_ = static_cast<const T*>(stored.items);
    extents_ = node.data_dependent ? &stored.length : node.shape.extents().data();
    strides_ = stored.strides.data();
  }

  const T* items_;
  const std::int64_t* extents_;
  const std::int64_t* strides_;
};

template <class Table>
struct LookUp {
  Table table;

  template <class... Indices>
  auto operator()(const Indices&... indices) const {
    using Mode = ModeOf<Indices...>;
    const TableReader<std::remove_cvref_t<Table>, Mode> reader(table);
    Value<std::int64_t, Mode> offset = c<0>;
    Value<bool, Mode> readable = c<true>;
    int axis = 0;
    const auto add = [&](const Value<std::int64_t, Mode>& index) {
      const auto [within, checked] = checked_index(index, reader.extent(axis));
      readable = readable & within;
      offset = offset + checked * reader.stride(axis++);
    };
    (add(lift<std::int64_t, Mode>(indices)), ...);
    return reader.item(offset, readable);
  }
};

template <bool Fits, bool InPipeline>
void require_look_up() {
  static_assert(Fits, "sweep: at takes one integer index for each axis; write sweep::at(table, row, column)");
  static_assert(!Fits || InPipeline,
                "sweep: in a kernel's body, pass the table as a view parameter, and write table(i)");
}

}  // namespace detail

/// The item of an array, a view or any expression at some indices, one for each axis. Inside a lambda, which may
/// capture the table, they are traced values; outside, expressions or numbers. One out of range is a fault.
template <AnyExpression Table, detail::Operand... Indices>
auto at(const Table& table, const Indices&... indices) {
  using namespace detail;
  using T = typename Table::value_type;
  using Mode = ModeOf<Indices...>;
  constexpr bool fits = Table::rank > 0 && sizeof...(Indices) == Table::rank && (Integer<ElementOf<Indices>> && ...);
  constexpr bool in_pipeline = std::is_void_v<Mode> || std::same_as<Mode, Traced> || std::same_as<Mode, Direct>;
  require_look_up<fits, in_pipeline>();
  if constexpr (fits && std::is_void_v<Mode>)
    return map_expressions(LookUp<Expression<T, Table::rank>>{table}, as_expression<std::int64_t>(indices)...);
  else if constexpr (fits && in_pipeline) return LookUp<const Table&>{table}(indices...);
  else if constexpr (std::is_void_v<Mode>) return Expression<T>();
  else return Lifted<T, Mode>{};
}

}  // namespace sweep
