#pragma once

#include <stdexcept>

namespace sweep {

/// The base of every exception that sweep throws.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Extents that do not match, a slice out of range, or a destination that is too small.
class ShapeError : public Error {
 public:
  using Error::Error;
};

/// The items themselves are at fault, as in an integer division by zero.
class DataError : public Error {
 public:
  using Error::Error;
};

/// The device or the host has too little memory. Later calls still work.
class OutOfMemory : public Error {
 public:
  using Error::Error;
};

/// NVRTC is missing or rejected a kernel. The message holds its log.
class CompileError : public Error {
 public:
  using Error::Error;
};

/// Work that a CUDA graph cannot hold, or a wait on a stream that is being captured.
class CaptureError : public Error {
 public:
  using Error::Error;
};

/// A progress callback stopped the run. Its destinations hold nothing of meaning.
class Cancelled : public Error {
 public:
  using Error::Error;
};

/// A device is missing, a driver call failed, or data lives on another device than the work.
class DeviceError : public Error {
 public:
  using Error::Error;
};

}  // namespace sweep
