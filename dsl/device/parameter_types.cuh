// Follows a user's CUDA source, to hold its kernel's parameters against the contract's.
#pragma once

namespace sweep_contract {

/// 'b' for bool, 'i' and 'u' for wider integers, 'c' for those of one byte, 'f' for floats, and 's' for anything else.
struct Type {
  char kind;
  unsigned long size;
  bool is_pointer = false;
  bool is_const = false;
};

// clang-format off
template <class T> struct Describe { static constexpr Type type{__is_enum(T) ? 'e' : 's', sizeof(T)}; };
template <class T> requires(!__is_class(T) && !__is_union(T) && !__is_enum(T) && requires { T(0.5) * T(1); })
struct Describe<T> { static constexpr Type type{T(0.5) != T(0) ? 'f' : sizeof(T) == 1 ? 'c' : T(-1) < T(0) ? 'i' : 'u', sizeof(T)}; };
template <> struct Describe<bool> { static constexpr Type type{'b', 1}; };
template <> struct Describe<void> { static constexpr Type type{'v', 0}; };

template <class T> struct Pointee { static constexpr Type type{Describe<T>::type.kind, Describe<T>::type.size, true}; };
template <class T> struct Pointee<volatile T> : Pointee<T> {};
template <class T> struct Pointee<const T> { static constexpr Type type{Pointee<T>::type.kind, Pointee<T>::type.size, true, true}; };
template <class T> struct Pointee<const volatile T> : Pointee<const T> {};

template <class T> struct Parameter : Describe<T> {};
template <class T> struct Parameter<T*> : Pointee<T> {};
// clang-format on

template <class Kernel>
struct Signature;

template <class... Ts>
struct Signature<void (*)(Ts...)> {
  static constexpr int count = sizeof...(Ts);

  /// True for a parameter that is missing, which the count reports.
  static constexpr bool takes(int index, Type declared) {
    constexpr Type types[] = {Parameter<Ts>::type..., {}};
    if (index >= count) return true;
    const Type actual = types[index];
    if (actual.is_pointer != declared.is_pointer || (declared.is_const && !actual.is_const)) return false;
    const bool is_enum_for_integer = actual.kind == 'e' && declared.kind != 'f' && declared.kind != 's';
    return actual.kind == 'v' || declared.kind == 'v' ||
           (actual.size == declared.size && (actual.kind == declared.kind || is_enum_for_integer));
  }
};

}  // namespace sweep_contract
