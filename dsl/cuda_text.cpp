#include "dsl/cuda_text.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "dsl/device_library.hpp"
#include "dsl/digest.hpp"
#include "sweep/error.hpp"

namespace sweep::dsl {
namespace {

// The shortest decimal form reads back as the same value; infinities and NaNs go by their bits.
template <class Float, class Bits>
std::string float_literal(Bits bits, std::string_view suffix, std::string_view from_bits) {
  const auto value = std::bit_cast<Float>(bits);
  if (!std::isfinite(value)) return fmt::format("{}({:#x})", from_bits, bits);
  const std::string digits = fmt::format("{}", value);
  return fmt::format("{}{}{}", digits, digits.find_first_of(".e") == std::string::npos ? ".0" : "", suffix);
}

}  // namespace

void Lines::add_line(std::string_view line) {
  if (line.starts_with('}')) --depth_;
  text_.append(2 * static_cast<std::size_t>(depth_), ' ').append(line) += '\n';
  if (line.ends_with('{')) ++depth_;
}

std::string_view type_name(ScalarType type) {
  constexpr std::array names{"bool", "i8",  "i16",  "i32",      "i64",   "u8",    "u16",
                             "u32",  "u64", "half", "bfloat16", "float", "double"};
  return names[static_cast<std::size_t>(type)];
}

std::string literal(ScalarType type, std::uint64_t bits) {
  switch (type) {
    case ScalarType::boolean: return bits != 0 ? "true" : "false";
    case ScalarType::f32: return float_literal<float>(static_cast<std::uint32_t>(bits), "f", "__uint_as_float");
    case ScalarType::f64: return float_literal<double>(bits, "", "__longlong_as_double");
    case ScalarType::f16:
    case ScalarType::bf16: return fmt::format("with_bits<{}>({:#x})", type_name(type), bits);
    default: return fmt::format("{}({}{})", type_name(type), bits, bits >> 31 != 0 ? "ull" : "");
  }
}

std::string Declarations::type(const Layout* layout) {
  if (layout->is_scalar) return std::string(type_name(layout->leaves[0].type));
  const auto [entry, is_new] = struct_names_.try_emplace(layout, fmt::format("Struct{}", struct_names_.size()));
  if (!is_new) return entry->second;

  structs_.add("struct alignas({}) {} {{", layout->alignment, entry->second);
  int end = 0;
  const auto pad_to = [&](int offset) {
    if (offset > end) structs_.add("u8 padding{}[{}];", end, offset - end);
  };
  for (std::size_t i = 0; i < layout->leaves.size(); ++i) {
    const Leaf& leaf = layout->leaves[i];
    if (leaf.offset % size_of(leaf.type) != 0 || layout->alignment < size_of(leaf.type))
      throw Error("a packed struct cannot be an element on a GPU; give each field its natural alignment");
    pad_to(leaf.offset);
    structs_.add("{} field{};", type_name(leaf.type), i);
    end = leaf.offset + size_of(leaf.type);
  }
  pad_to(layout->size);
  structs_.add("}};");
  structs_.blank();
  return entry->second;
}

std::string Declarations::argument(std::string_view type, const std::string& name, KernelArgument argument) {
  if (fields_.insert(name).second) {
    argument.offset = round_up(argument_bytes_, std::min(argument.bytes, 8));
    argument_bytes_ = argument.offset + argument.bytes;
    arguments_.push_back(argument);
    field_declarations_.push_back(fmt::format("{} {};", type, name));
  }
  return "arguments." + name;
}

// Fields are numbered in the order of their use, so that a kernel's text does not depend on the rest of its graph.
std::string Declarations::numbered(std::string_view type, std::string_view role, KernelArgument field) {
  const auto name = numbered_.try_emplace({field.kind, field.index}, fmt::format("{}{}", role, numbered_.size()));
  return argument(type, name.first->second, field);
}

std::string Declarations::number(int index, std::string_view role) {
  return numbered("i64", role, {KernelArgument::Kind::number, index});
}

std::string Declarations::parameter(ScalarType type, std::uint64_t place) {
  return numbered(type_name(type), "scalar",
                  {KernelArgument::Kind::parameter, static_cast<int>(place), none, size_of(type)});
}

void Declarations::finish(Module& module, std::string_view space, std::string_view comment,
                          const std::string& code) const {
  Lines lines = structs_;
  lines.add("struct alignas(8) Arguments {{");
  for (const std::string& field : field_declarations_) lines.add("{}", field);
  lines.add("}};");
  module.library = &device_library();
  module.source =
      fmt::format("\n// {0}\nnamespace sweep::device::{1} {{\n\n{2}\n{3}\n}}  // namespace sweep::device::{1}\n",
                  comment, space, lines.text(), code);
  module.digest = digest_of(std::span<const char>(module.source));
  module.arguments = arguments_;
  module.argument_bytes = round_up(std::max(argument_bytes_, 1), 8);
}

}  // namespace sweep::dsl
