#include "jit/report.hpp"

#include <fmt/format.h>

#include <cstring>

#include "jit/memory.hpp"
#include "sweep/detail/request.hpp"

namespace sweep::jit {
namespace {

using detail::Fault;

[[noreturn]] void throw_fault(const detail::Status& status, std::string_view kernel) {
  const std::string place = !kernel.empty()     ? fmt::format("kernel {:?}: ", kernel)
                            : status.place >= 0 ? fmt::format("item {}: ", status.place)
                                                : "";
  const std::string offset = fmt::format("offsets[{}] is {}", status.place, status.left);
  switch (static_cast<Fault>(status.fault)) {
    case Fault::lengths_differ:
      throw ShapeError(fmt::format(
          "operands of shapes ({}) and ({}) do not match: a length that depends on the data never broadcasts",
          status.left, status.right));
    case Fault::small_destination: detail::throw_small_destination(status.left, status.right);
    case Fault::slice_out_of_range:
      throw ShapeError(fmt::format("a slice that ends at {} is outside shape ({})", status.left, status.right));
    case Fault::last_of_nothing:
      throw ShapeError("last, or a reduction with no identity and no init, needs an item, and its filter kept none");
    case Fault::offset_falls: throw DataError(fmt::format("{}, below the offset {} before it", offset, status.right));
    case Fault::offset_out_of_range:
      throw DataError(fmt::format("{}, outside the {} items that it cuts", offset, status.right));
    case Fault::first_offset: throw DataError(offset + ", and the first offset must be 0");
    case Fault::last_offset:
      throw DataError(fmt::format("{}, and the last offset must be the length, {}", offset, status.right));
    case Fault::no_offsets: throw ShapeError("by_offsets needs at least one offset, and its filter kept none");
    case Fault::index_out_of_range:
      throw DataError(fmt::format("{}index {} is outside an extent of {}", place, status.left, status.right));
    default:
      throw DataError(place + "integer division by zero; guard it with sweep::where(divisor != 0, a / divisor, other)");
  }
}

}  // namespace

Report::Report(Device device, int length_slots, std::string_view kernel) : kernel_(kernel) {
  const std::size_t bytes = detail::Status::bytes_with(length_slots);
  const std::shared_ptr<std::byte> memory =
      device.is_host() ? allocate(device, nullptr, 1, bytes) : allocate_pinned(device, bytes);
  std::memset(memory.get(), 0, bytes);
  status_ = std::reinterpret_pointer_cast<detail::Status>(memory);
}

std::exception_ptr Report::error() const {
  if (status_->fault == 0) return nullptr;
  try {
    throw_fault(*status_, kernel_);
  } catch (...) {
    return std::current_exception();
  }
}

}  // namespace sweep::jit
