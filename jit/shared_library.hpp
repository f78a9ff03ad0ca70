#pragma once

#include <dlfcn.h>

#include <string>

namespace sweep::jit {

/// A library that stays loaded for the life of the process.
class SharedLibrary {
 public:
  explicit SharedLibrary(const std::string& name, int flags = 0)
      : handle_(dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL | flags)) {
    if (const char* error = handle_ ? nullptr : dlerror()) error_ = error;
  }

  explicit operator bool() const { return handle_ != nullptr; }
  [[nodiscard]] const std::string& error() const { return error_; }

  /// Null if the library lacks it.
  template <class Function>
  Function find(const char* name) const {
    return reinterpret_cast<Function>(dlsym(handle_, name));
  }

 private:
  void* handle_;
  std::string error_;
};

}  // namespace sweep::jit
