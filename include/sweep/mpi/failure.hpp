// An exception, in a form that can travel to another rank.
#pragma once

#include <array>
#include <cstdint>
#include <new>
#include <string>

#include "sweep/error.hpp"

namespace sweep::detail::shards {

struct ErrorClass {
  bool (*holds)(const std::exception* error);
  void (*raise)(const std::string& text);
};

template <std::derived_from<std::exception> Caught, std::derived_from<Error> Thrown = Caught>
inline constexpr ErrorClass error_class{
    [](const std::exception* error) { return dynamic_cast<const Caught*>(error) != nullptr; },
    [](const std::string& text) { throw Thrown(text); }};

inline constexpr std::array error_classes{error_class<ShapeError>,   error_class<DataError>,
                                          error_class<OutOfMemory>,  error_class<std::bad_alloc, OutOfMemory>,
                                          error_class<CompileError>, error_class<CaptureError>,
                                          error_class<DeviceError>,  error_class<std::exception, Error>};

struct Failure {
  std::size_t error_class;  // a place in `error_classes`
  std::string text;

  /// The exception that is being handled.
  static Failure current() {
    try {
      throw;
    } catch (const std::exception& error) {
      std::size_t place = 0;
      while (!error_classes[place].holds(&error)) ++place;
      return {place, error.what()};
    } catch (...) {
      return {error_classes.size() - 1, "an exception that is no std::exception"};
    }
  }

  void raise_from(int rank) const { error_classes[error_class].raise("rank " + std::to_string(rank) + ": " + text); }
};

}  // namespace sweep::detail::shards
