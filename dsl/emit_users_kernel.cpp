// A user's own CUDA source, between the lines that give it its contract.
#include <algorithm>
#include <cctype>

#include "dsl/contract_text.hpp"
#include "dsl/cuda_text.hpp"
#include "dsl/device_library.hpp"
#include "dsl/digest.hpp"
#include "sweep/detail/kernel_code.hpp"

namespace sweep::detail {
namespace {

bool is_name_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
         std::string_view("_:<>, ").find(c) != std::string_view::npos;
}

// As parameter_types.cuh spells it.
char kind_of(const Layout* element) {
  if (!element) return 'v';
  constexpr std::string_view by_scalar_type = "bciiicuuussff";
  return element->is_scalar ? by_scalar_type[static_cast<std::size_t>(element->leaves[0].type)] : 's';
}

std::string spelt(const ParameterType& type) {
  const std::string element = !type.element             ? "void"
                              : type.element->is_scalar ? std::string(dsl::type_name(type.element->leaves[0].type))
                                                        : fmt::format("a struct of {} bytes", type.element->size);
  return type.is_pointer ? fmt::format("a pointer to {}{}", type.is_const ? "const " : "", element) : element;
}

std::string parameter_checks(std::string_view entry, std::span<const ParameterType> parameters) {
  dsl::Lines lines;
  lines.add("using SweepSignature = sweep_contract::Signature<decltype(&{})>;", entry);
  lines.add(
      "static_assert(SweepSignature::count == {0}, \"sweep: params lists {0} parameters, and {1} has another "
      "number\");",
      parameters.size(), entry);
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const ParameterType& type = parameters[i];
    lines.add(
        "static_assert(SweepSignature::takes({}, {{'{}', {}, {}, {}}}), \"sweep: params says that parameter {} of {} "
        "is {}, and it is not\");",
        i, kind_of(type.element), type.element ? type.element->size : 0, type.is_pointer, type.is_const, i + 1, entry,
        spelt(type));
  }
  return lines.text();
}

}  // namespace

std::shared_ptr<const Module> emit_users_kernel(const Contract& contract, std::string_view text, std::string_view entry,
                                                std::span<const ParameterType> parameters) {
  if (entry.empty()) entry = contract.name;
  if (!std::ranges::all_of(entry, is_name_character))
    throw CompileError(fmt::format(
        "{:?} is not the name of a C++ function; pass the function's name as cuda_source(text, name)", entry));
  if (text.find('\0') != std::string_view::npos)
    throw CompileError("CUDA source cannot hold a NUL byte; if it is UTF-16, save it as UTF-8");
  if (constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF"; text.starts_with(byte_order_mark))
    text.remove_prefix(byte_order_mark.size());

  // An attribute that the text has for itself stands, and the launch checks hold it against the contract.
  const auto unless_in_text = [&](std::string_view word, const std::string& attribute) {
    return text.find(word) == std::string_view::npos ? attribute : "";
  };
  Module module;
  module.entry = entry;
  module.is_users = true;
  module.source = fmt::format(
      "// {}\n#undef __global__\n#define __global__ __attribute__((global)){}{}\n#line 1 \"{}.cu\"\n{}\n\n#line 1 "
      "\"sweep_contract.cu\"\n{}\n{}",
      dsl::describe(contract), unless_in_text("__launch_bounds__", dsl::launch_bounds(contract)),
      unless_in_text("__cluster_dims__", dsl::cluster_dims(contract)), entry, text, dsl::parameter_types_library(),
      parameter_checks(entry, parameters));
  module.digest = dsl::digest_of(std::span<const char>(module.source));
  return std::make_shared<const Module>(std::move(module));
}

}  // namespace sweep::detail
