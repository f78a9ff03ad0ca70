// Scalar code as data. A generic lambda runs once on traced values and leaves a function in SSA form.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <vector>

#include "sweep/detail/layout.hpp"

namespace sweep::detail {

enum class Opcode : std::uint8_t {
  argument,   // operands: which argument, and which of its leaves
  constant,   // bits: the value
  parameter,  // bits: where the value lies in Code::parameters
  convert,    // to the instruction's type
  call,       // of `name`, from arithmetic.hpp or <cmath>
  division,   // a call that is faulty when its second operand is zero
  select,     // operands: condition, if true, if false. The other side's fault is discarded
  bounded,    // operands: an index, and the extent outside which it is faulty
  look_up,    // operands: an offset in a table, and whether it may be read. bits: the table, and 2^32 times the leaf
  length,     // bits: a table whose length depends on the data
  result,     // the function's next leaf

  // The rest occur only in a kernel's body. Where one concerns a whole element, `bits` is the address of its Layout.
  built_in,        // `name`
  pointer,         // to a view's items. operands: its place in Code::parameters
  shared,          // a pointer. operands: its byte in the shared struct
  dynamic_shared,  // a pointer
  offset,          // operands: a pointer, and a count of items
  load,            // operands: a pointer
  read,            // operands: a variable
  aggregate,       // a whole element, whose leaves are set next
  get_leaf,        // operands: a whole. bits: which leaf
  embedded,        // bits: the number of instructions that follow, which are a function of their own

  // Effects. They happen in the order of the trace, and raise their operands' faults.
  set_leaf,          // operands: an aggregate, and a value. bits: which leaf
  store,             // operands: a pointer, and a whole
  variable,          // operands: its first value
  assign,            // operands: a variable, and a whole
  atomic,            // `name`. operands: a pointer, a whole, and an embedded operator if it needs one
  warp_collective,   // `name`. operands: a whole, and an embedded operator
  block_collective,  // the same
  barrier,           // `name`
  grid_barrier,

  // Regions nest: begin_if [otherwise] end, and begin_loop ... exit_unless ... end.
  begin_if,
  otherwise,
  begin_loop,
  exit_unless,
  end,
  assume,  // a condition that is known to hold
};

using Name = std::array<char, 16>;

/// Has no padding, since the bytes of a graph's instructions are part of its key.
struct Instruction {
  Opcode opcode{};
  ScalarType type{};
  std::uint16_t operand_count = 0;
  std::array<std::uint32_t, 3> operands{};  // earlier instructions, counted from the function's first
  std::uint64_t bits = 0;
  Name name{};
};

struct Node;
using NodePtr = std::shared_ptr<const Node>;

/// Items that `at` reads.
struct Table {
  NodePtr node;
  std::size_t place;  // in Code::parameters: the extent and the stride of each axis
};

/// Instructions keep the order in which they were traced.
struct Code {
  std::vector<Instruction> instructions;
  std::vector<std::byte> parameters;  // the values that are kernel arguments; no part of the key
  std::vector<Table> tables{};
};

/// A run of a Code's instructions.
struct Function {
  std::uint32_t first = 0;
  std::uint32_t count = 0;

  explicit operator bool() const { return count > 0; }
  bool operator==(const Function&) const = default;
};

/// An instruction's result. The default is a zero that belongs to no trace.
struct ValueId {
  std::uint32_t index = 0;
  std::uint32_t trace = 0;
};

/// What becomes of a plain number that meets a traced value.
enum class Literals : std::uint8_t { compiled_in, arguments };

/// While it lives, this thread's traced values record into one function.
class Trace {
 public:
  Trace(Code& code, Literals literals);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace();

  /// Throws outside a trace.
  static Trace& current();

  ValueId argument(ScalarType type, std::uint32_t argument, std::uint32_t leaf);
  ValueId literal(ScalarType type, const void* value, std::size_t bytes);
  ValueId constant(ScalarType type, const void* value, std::size_t bytes);
  ValueId record(Opcode opcode, ScalarType type, std::initializer_list<ValueId> operands, const Name& name = {},
                 std::uint64_t bits = 0);
  ValueId pointer(Opcode opcode, const Layout* element, std::size_t place);

  /// The number of a table among the code's. Equal tables share one.
  std::uint32_t table(const NodePtr& node);
  ValueId table_extent(std::uint32_t table, int axis);
  ValueId table_stride(std::uint32_t table, int axis);

  /// Calls `trace(code)`, which records one function in a Trace of its own.
  template <class F>
  ValueId embed(const F& trace) {
    const ValueId marker = record(Opcode::embedded, ScalarType{}, {});
    trace(code_);
    code_.instructions[first_ + marker.index].bits = function().count - marker.index - 1;
    return marker;
  }

  [[nodiscard]] Function function() const;

 private:
  ValueId append(const Instruction& instruction);

  Code& code_;
  Literals literals_;
  std::uint32_t first_;
  std::uint32_t serial_;
  Trace* outer_;
};

}  // namespace sweep::detail
