#include "dsl/pass_arguments.hpp"

#include "sweep/detail/launch_numbers.hpp"

namespace sweep::dsl {
namespace {

std::string_view fault_name(Fault fault) {
  constexpr std::array names{"no_fault",          "division_by_zero",   "lengths_differ",
                             "small_destination", "slice_out_of_range", "last_of_nothing"};
  return names.at(static_cast<std::size_t>(fault));
}

std::string global(const std::string& address, bool in_vectors, const std::string& spacing) {
  return fmt::format("{}({}{})", in_vectors ? "aligned" : "item_by_item", address,
                     spacing == "Packed{}" ? "" : ", " + spacing);
}

}  // namespace

PassArguments::PassArguments(const Graph& graph, const Plan& plan, const Pass& pass, Declarations& declarations)
    : plan_(plan), pass_(pass), declarations_(declarations), narrow_(graph.size_classes[pass.bound] <= 1U << 31) {}

std::string PassArguments::name_of(int step) const {
  constexpr std::array names{"input", "position", "mapped", "scanned", "selected", "edge", "marked"};  // by Step::Kind
  return fmt::format("{}{}", names[static_cast<std::size_t>(pass_.steps[step].kind)], step);
}

std::string PassArguments::load_address(int step) {
  const Step& load = pass_.steps[step];
  return declarations_.argument(
      fmt::format("const {}*", declarations_.type(plan_.buffers[load.buffer].element)), name_of(step),
      {.kind = KernelArgument::Kind::address, .index = load.buffer, .first = load.first, .user = step});
}

std::string PassArguments::store_address(int store) {
  const int buffer = pass_.stores[store].buffer;
  return declarations_.argument(
      declarations_.type(plan_.buffers[buffer].element) + "*", fmt::format("output{}", store),
      {.kind = KernelArgument::Kind::address, .index = buffer, .user = static_cast<int>(pass_.steps.size()) + store});
}

std::string PassArguments::input(int step) {
  const Step& load = pass_.steps[step];
  const std::string address = load_address(step);
  return global(address, moves_vectors(load.addressing.access) && load.shift == none, spacing(step));
}

std::string PassArguments::output(int store) {
  const Addressing& addressing = plan_.buffers[pass_.stores[store].buffer].addressing;
  const std::string address = store_address(store);
  const bool is_narrow = narrow_ && pass_.stores[store].kind != Store::Kind::scatter;  // whose places are no indices
  return global(address, moves_vectors(addressing.access),
                spacing(addressing, fmt::format("output{}", store), is_narrow));
}

std::string PassArguments::spacing(int step) {
  const Step& read = pass_.steps[step];
  std::string plain = spacing(read.addressing, name_of(step), narrow_);
  if (read.shift == none) return plain;
  const std::string shift = declarations_.number(read.shift, "shift");
  return fmt::format("shifted({}, {}, {})", plain, shift, quantity(read.count));
}

std::string PassArguments::spacing(const Addressing& addressing, const std::string& name, bool is_narrow) {
  if (addressing.is_packed()) return "Packed{}";
  if (addressing.access == Access::strided)
    return declarations_.argument("i64", name + "_stride", {KernelArgument::Kind::stride, addressing.axes});
  return declarations_.argument(
      fmt::format("Spread<{}, {}>", addressing.rank, is_narrow ? "u32" : "u64"), name + "_axes",
      {KernelArgument::Kind::axes, addressing.axes, none, addressing.rank * static_cast<int>(sizeof(AxisStep))});
}

std::string PassArguments::divisor(int number) {
  return declarations_.numbered("Divisor", "divisor", {KernelArgument::Kind::divisor, number, none, sizeof(Divisor)});
}

std::string PassArguments::chunk() {
  return declarations_.argument("Chunk", "chunk", {KernelArgument::Kind::chunk, none, none, sizeof(Chunk)});
}

std::string PassArguments::status() {
  return declarations_.argument("Status*", "status", {KernelArgument::Kind::status});
}

std::string PassArguments::error_word() {
  const std::string on_host = declarations_.report();
  return fmt::format("{{{}, {}}}", on_host, plan_.guards_inputs() ? status() : "nullptr");
}

std::string PassArguments::quantity(Quantity quantity) {
  return quantity.on_device ? fmt::format("{}->length({})", status(), quantity.index)
                            : declarations_.number(quantity.index, "length");
}

void PassArguments::declare_tables() {
  for (int order = 0; const int number : pass_.tables) {
    const StoredTable& table = plan_.tables[number];
    Declarations::Table& declared = declarations_.tables[number];
    declared.element = plan_.buffers[table.buffer].element;
    declared.items =
        declarations_.argument(fmt::format("const {}*", declarations_.type(declared.element)),
                               fmt::format("table{}", order++), {KernelArgument::Kind::address, table.buffer});
    if (table.length.on_device) declared.length = quantity(table.length);
  }
}

void PassArguments::emit_checks(Lines& lines, const std::vector<Check>& checks, std::string_view on_failure) {
  for (const Check& check : checks) {
    const std::string state = error_word();
    const std::string left = quantity(check.left);
    const std::string call =
        fmt::format("check({}, Fault::{}, {}, {})", state, fault_name(check.fault), left, quantity(check.right));
    if (on_failure.empty()) lines.add("{};", call);
    else lines.add("if (!{}) {}", call, on_failure);
  }
}

}  // namespace sweep::dsl
