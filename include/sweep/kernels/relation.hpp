// What a `require` lambda computes with: numbers that notice overflow, and can spell out how they came about.
#pragma once

#include <string>

#include "sweep/detail/shape.hpp"
#include "sweep/element.hpp"

namespace sweep {

/// A 64-bit integer or a double. Its text is built only when a failed relation is evaluated again for its message.
class Term {
 public:
  enum class Operator : std::uint8_t {
    add,
    subtract,
    multiply,
    divide,
    modulo,
    equal,
    not_equal,
    less,
    less_equal,
    greater,
    greater_equal
  };

  template <Scalar T>
  Term(T number, std::string name = {}) : text_(std::move(name)), is_real_(Floating<T>) {
    if constexpr (Floating<T>) real_ = static_cast<double>(number);
    else overflowed_ = __builtin_add_overflow(+number, 0, &integer_);
  }

  friend Term operator+(const Term& a, const Term& b) { return combine(a, Operator::add, b); }
  friend Term operator-(const Term& a, const Term& b) { return combine(a, Operator::subtract, b); }
  friend Term operator*(const Term& a, const Term& b) { return combine(a, Operator::multiply, b); }
  friend Term operator/(const Term& a, const Term& b) { return combine(a, Operator::divide, b); }
  friend Term operator%(const Term& a, const Term& b) { return combine(a, Operator::modulo, b); }
  friend Term operator-(const Term& a) { return combine(0, Operator::subtract, a); }

 private:
  friend class Relation;

  static Term combine(const Term& a, Operator op, const Term& b);
  [[nodiscard]] double as_real() const { return is_real_ ? real_ : static_cast<double>(integer_); }
  [[nodiscard]] std::string value_text() const;
  [[nodiscard]] std::string text() const { return text_.empty() ? value_text() : text_; }

  std::string text_;
  std::int64_t integer_ = 0;
  double real_ = 0;
  bool is_real_;
  bool overflowed_ = false;
};

class Relation {
 public:
  Relation(const Term& a, Term::Operator op, const Term& b);

  /// Whether a term, such as a bool argument, is not zero.
  Relation(const Term& term) : Relation(term, Term::Operator::not_equal, 0) {}

  [[nodiscard]] bool holds() const { return holds_ && !overflowed_; }
  [[nodiscard]] bool overflowed() const { return overflowed_; }
  [[nodiscard]] const std::string& text() const { return text_; }

  // As in C++, a left side that decides the matter discards the right side, and its overflow.
  static Relation both(const Relation& a, const Relation& b);
  static Relation either(const Relation& a, const Relation& b);
  static Relation opposite(Relation a);

 private:
  std::string text_;
  bool holds_ = false;
  bool overflowed_;
};

namespace detail {

template <class... Xs>
concept TermOperands = (std::same_as<Xs, Term> || ...) && (std::convertible_to<Xs, Term> && ...);

template <class... Xs>
concept RelationOperands = ((std::same_as<Xs, Term> || std::same_as<Xs, Relation>) && ...);

}  // namespace detail

#define SWEEP_RELATION(symbol, name)                 \
  template <class A, class B>                        \
    requires detail::TermOperands<A, B>              \
  Relation operator symbol(const A& a, const B& b) { \
    return {a, Term::Operator::name, b};             \
  }

SWEEP_RELATION(==, equal)
SWEEP_RELATION(!=, not_equal)
SWEEP_RELATION(<, less)
SWEEP_RELATION(<=, less_equal)
SWEEP_RELATION(>, greater)
SWEEP_RELATION(>=, greater_equal)
#undef SWEEP_RELATION

template <detail::RelationOperands A, detail::RelationOperands B>
Relation operator&&(const A& a, const B& b) {
  return Relation::both(a, b);
}

template <detail::RelationOperands A, detail::RelationOperands B>
Relation operator||(const A& a, const B& b) {
  return Relation::either(a, b);
}

template <detail::RelationOperands A>
Relation operator!(const A& a) {
  return Relation::opposite(a);
}

/// A view, as a `require` lambda sees it.
class ViewTerms {
 public:
  ViewTerms(const detail::Shape& shape, const detail::Strides& strides, std::string name)
      : shape_(shape), strides_(strides), name_(std::move(name)) {}

  [[nodiscard]] Term extent(int axis) const { return {shape_.extent(axis), named("extent", axis)}; }
  [[nodiscard]] Term size() const { return {shape_.size(), name_.empty() ? name_ : name_ + ".size()"}; }

  [[nodiscard]] Term stride(int axis) const {
    static_cast<void>(shape_.extent(axis));  // checks the axis
    return {strides_[static_cast<std::size_t>(axis)], named("stride", axis)};
  }

 private:
  [[nodiscard]] std::string named(const char* member, int axis) const {
    return name_.empty() ? name_ : name_ + "." + member + "(" + std::to_string(axis) + ")";
  }

  const detail::Shape& shape_;
  const detail::Strides& strides_;
  std::string name_;
};

}  // namespace sweep
