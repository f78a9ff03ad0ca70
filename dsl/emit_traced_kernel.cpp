// A traced body as a CUDA kernel.
#include <algorithm>
#include <cctype>
#include <ranges>

#include "dsl/contract_text.hpp"
#include "dsl/digest.hpp"
#include "dsl/digest_cache.hpp"
#include "dsl/emit_function.hpp"
#include "dsl/emit_values.hpp"
#include "dsl/faults.hpp"
#include "sweep/detail/kernel_code.hpp"

namespace sweep::dsl {
namespace {

const Layout* layout_in(const Instruction& instruction) {
  return reinterpret_cast<const Layout*>(instruction.bits);  // NOLINT(performance-no-int-to-ptr)
}

// The effects, and whatever they depend on. Naming an item reads it, so most of those reads go here.
std::vector<bool> find_live(std::span<const Instruction> body) {
  std::vector<std::uint32_t> own;  // without the embedded functions
  for (std::uint32_t index = 0; index < body.size(); ++index) {
    own.push_back(index);
    if (body[index].opcode == Opcode::embedded) index += body[index].bits;
  }
  std::vector<bool> live(body.size());
  for (const std::uint32_t index : std::views::reverse(own)) {
    const Instruction& instruction = body[index];
    if (instruction.opcode >= Opcode::set_leaf) live[index] = true;
    for (int i = 0; live[index] && i < instruction.operand_count; ++i) live[instruction.operands[i]] = true;
  }
  return live;
}

class KernelEmitter {
 public:
  KernelEmitter(const Contract& contract, const Code& code)
      : contract_(contract),
        code_(code),
        body_(code.instructions),
        values_(lines_, declarations_, body_, true),
        shared_end_(contract.shared_bytes) {
    lines_.indent();
  }

  Module emit() && {
    const std::vector<bool> live = find_live(body_);
    for (std::uint32_t index = 0; index < body_.size(); ++index)
      if (live[index]) emit_instruction(index);

    Module module;
    module.prologue = "#define SWEEP_ANY_BLOCK_SHAPE\n";
    module.entry = "sweep_";
    for (const char c : contract_.name)
      module.entry += std::isalnum(static_cast<unsigned char>(c)) != 0 && c > 0 ? c : '_';
    Lines head;
    head.add("extern \"C\" __global__ void{}{} {}(const Arguments arguments) {{", launch_bounds(contract_),
             cluster_dims(contract_), module.entry);
    for (int axis = 0; contract_.has_exact_block() && axis < 3; ++axis)
      head.add("__builtin_assume(threadIdx.{0} < {1} && blockDim.{0} == {1});", "xyz"[axis], contract_.block[axis]);
    module.reserved_shared_bytes = declare_shared(head);
    declarations_.finish(module, "kernel", describe(contract_),
                         functions_.text() + head.text() + lines_.text() + "}\n");
    return module;
  }

 private:
  // The struct, and then the collectives' room. Static memory cannot opt in, so more than 48 KiB of it goes at the
  // front of dynamic shared memory. Gives the bytes that it takes there.
  std::int64_t declare_shared(Lines& head) const {
    const std::int64_t alignment = std::max<std::int64_t>(contract_.shared_alignment, 16);
    const std::int64_t dynamic_alignment = contract_.dynamic_shared.alignment;
    const std::int64_t padded =
        round_up(static_cast<int>(shared_end_),
                 static_cast<int>(contract_.dynamic_shared.max_bytes > 0 ? dynamic_alignment : 1));
    const std::int64_t reserved = padded > DeviceLimits{}.shared_bytes_portable ? padded : 0;
    if (reserved > 0 || uses_dynamic_)
      head.add("extern __shared__ __align__({}) char dynamic_memory[];",
               std::max(dynamic_alignment, reserved > 0 ? alignment : 1));
    if (reserved > 0) head.add("char* const shared = dynamic_memory;");
    else if (shared_end_ > 0) head.add("__shared__ __align__({}) char shared[{}];", alignment, padded);
    if (uses_dynamic_) {
      head.add("char* const dynamic = dynamic_memory + {};", reserved);
      head.add("const u32 dynamic_bytes = dynamic_shared_size() - {};", reserved);
    }
    return reserved;
  }

  std::string type_of(const Instruction& instruction) { return declarations_.type(layout_in(instruction)); }
  const std::string& operand(std::uint32_t index, int which) { return values_.operand(index, which).value; }

  void emit_instruction(std::uint32_t index) {
    const Instruction& instruction = body_[index];
    if (instruction.opcode >= Opcode::store) return emit_effect(index);
    switch (instruction.opcode) {
      case Opcode::built_in:
        uses_dynamic_ |= instruction.name.data() == std::string_view("dynamic_bytes");
        values_.at(index) = {instruction.name.data()};
        break;
      case Opcode::pointer:
        values_.at(index) = {
            declarations_.argument(type_of(instruction) + "*", fmt::format("items{}", instruction.operands[0]),
                                   {KernelArgument::Kind::parameter, static_cast<int>(instruction.operands[0])})};
        break;
      case Opcode::shared:
        values_.define(
            index, "auto*",
            fmt::format("reinterpret_cast<{}*>(shared + {})", type_of(instruction), instruction.operands[0]));
        break;
      case Opcode::dynamic_shared:
        uses_dynamic_ = true;
        values_.define(index, "auto*", fmt::format("reinterpret_cast<{}*>(dynamic)", type_of(instruction)));
        break;
      case Opcode::offset:
        values_.define(index, "auto*", fmt::format("{} + {}", operand(index, 0), operand(index, 1)));
        break;
      case Opcode::load:
        values_.define(index, type_of(instruction), unless_faulty(index, "*" + operand(index, 0)));
        break;
      case Opcode::read: values_.define(index, type_of(instruction), operand(index, 0)); break;
      case Opcode::aggregate:
        if (!layout_in(instruction)->is_scalar) values_.define(index, type_of(instruction), "{}");
        break;
      case Opcode::get_leaf:
        values_.at(index) = values_.operand(index, 0);
        values_.at(index).value =
            leaf_of(operand(index, 0), layout_in(body_[instruction.operands[0]]), instruction.bits);
        break;
      case Opcode::set_leaf: emit_set_leaf(index); break;
      case Opcode::embedded: break;
      default: values_.emit(index);
    }
  }

  std::string unless_faulty(std::uint32_t index, const std::string& access) {
    const std::string fault = values_.operand_faults(index).fault;
    return fault.empty() ? access : fmt::format("{} ? {}{{}} : {}", fault, type_of(body_[index]), access);
  }

  void emit_set_leaf(std::uint32_t index) {
    const Layout* layout = layout_in(body_[body_[index].operands[0]]);
    Emitted whole = values_.operand_faults(index);
    whole.value = operand(index, layout->is_scalar ? 1 : 0);
    if (!layout->is_scalar) lines_.add("{} = {};", leaf_of(whole.value, layout, body_[index].bits), operand(index, 1));
    values_.operand(index, 0) = std::move(whole);
  }

  void emit_raise(const Emitted& faults, bool leaves_loop) {
    lines_.add("if (const Cause cause = {}; __builtin_expect(cause.holds, false)) {{", faults.fault);
    lines_.add("raise({{{}, nullptr}}, cause);", declarations_.report());
    if (leaves_loop) lines_.add("break;");
    lines_.add("}}");
  }

  void emit_effect(std::uint32_t index) {
    const Instruction& instruction = body_[index];
    const Emitted faults = values_.operand_faults(index);
    if (!faults.fault.empty()) emit_raise(faults, instruction.opcode == Opcode::exit_unless);
    switch (instruction.opcode) {
      case Opcode::store:
        lines_.add("{}*{} = {};", faults.fault.empty() ? "" : "else ", operand(index, 0), operand(index, 1));
        break;
      case Opcode::variable: define_raised(index, operand(index, 0)); break;
      case Opcode::assign: lines_.add("{} = {};", operand(index, 0), operand(index, 1)); break;
      case Opcode::atomic:
        define_raised(
            index, unless_faulty(
                       index, fmt::format("{}({}, {}{})", instruction.name.data(), operand(index, 0), operand(index, 1),
                                          instruction.operand_count == 3 ? ", " + operator_of(index) : "")));
        break;
      case Opcode::warp_collective:
        define_raised(index, fmt::format("{}({}, {})", instruction.name.data(), operand(index, 0), operator_of(index)));
        break;
      case Opcode::block_collective: emit_block_collective(index); break;
      case Opcode::barrier: lines_.add("{}();", instruction.name.data()); break;
      case Opcode::grid_barrier: lines_.add("sync_grid({});", declarations_.scratch()); break;
      case Opcode::begin_if: lines_.add("if ({}) {{", operand(index, 0)); break;
      case Opcode::otherwise: lines_.add("}} else {{"); break;
      case Opcode::assume: lines_.add("__builtin_assume({});", operand(index, 0)); break;
      case Opcode::begin_loop: lines_.add("for (;;) {{"); break;
      case Opcode::exit_unless: lines_.add("if (!{}) break;", operand(index, 0)); break;
      default: lines_.add("}}");
    }
  }

  // The result of an effect, whose operands' faults have been raised.
  void define_raised(std::uint32_t index, const std::string& text) {
    values_.at(index) = {
        fmt::format("{}{}", body_[index].opcode == Opcode::variable ? "variable" : "result", results_++)};
    lines_.add("{} {} = {};", type_of(body_[index]), values_.at(index).value, text);
  }

  void emit_block_collective(std::uint32_t index) {
    const int threads = static_cast<int>(contract_.max_threads);
    const int room = round_up(static_cast<int>(shared_end_), 4);
    shared_end_ = room + round_up(threads, 32) / 32 * round_up(layout_in(body_[index])->size, 4);
    define_raised(index, fmt::format("{}<{}>({}, {}, reinterpret_cast<u32*>(shared + {}))", body_[index].name.data(),
                                     contract_.has_exact_block() && threads % 32 == 0 ? threads : 0, operand(index, 0),
                                     operator_of(index), room));
  }

  // Emits the embedded function that is an instruction's last operand, and gives a lambda that calls it.
  std::string operator_of(std::uint32_t index) {
    const Instruction& instruction = body_[index];
    const std::uint32_t marker = instruction.operands[instruction.operand_count - 1];
    const Function function{marker + 1, static_cast<std::uint32_t>(body_[marker].bits)};
    const Layout* type = layout_in(instruction);
    const Signature signature{
        fmt::format("join{}", operators_++), type, {{"earlier", type}, {"later", type}}, may_fault(code_, function)};
    emit_function(functions_, declarations_, code_, function, signature);
    const std::string call = signature.reports_faults
                                 ? fmt::format(
                                       "Cause fault; const auto joined = {}(arguments, fault, a, b); if (fault) "
                                       "raise({{{}, nullptr}}, fault); return joined;",
                                       signature.name, declarations_.report())
                                 : fmt::format("return {}(arguments, a, b);", signature.name);
    return fmt::format("[&](const {0}& a, const {0}& b) {{ {1} }}", type_of(instruction), call);
  }

  const Contract& contract_;
  const Code& code_;
  std::span<const Instruction> body_;
  Declarations declarations_;
  Lines functions_;
  Lines lines_;
  ValueEmitter values_;
  std::int64_t shared_end_;
  bool uses_dynamic_ = false;
  int results_ = 0;
  int operators_ = 0;
};

}  // namespace
}  // namespace sweep::dsl

std::shared_ptr<const sweep::detail::Module> sweep::detail::emit_traced_kernel(const Contract& contract,
                                                                               const Code& code) {
  const Digest described = dsl::digest_of(std::span<const char>(dsl::describe(contract)));
  return dsl::cached<Module>(dsl::digest_of(std::span(code.instructions), described[0]),
                             [&] { return dsl::KernelEmitter(contract, code).emit(); });
}
