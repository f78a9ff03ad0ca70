#include "sweep/kernels/relation.hpp"

#include <fmt/format.h>

#include <cmath>
#include <compare>

namespace sweep {
namespace {

using Operator = Term::Operator;

std::string_view symbol_of(Operator op) {
  constexpr std::array symbols{"+", "-", "*", "/", "%", "==", "!=", "<", "<=", ">", ">="};
  return symbols[static_cast<std::size_t>(op)];
}

// Returns whether the result does not exist or does not fit.
bool overflows(std::int64_t a, Operator op, std::int64_t b, std::int64_t& result) {
  if (op == Operator::add) return __builtin_add_overflow(a, b, &result);
  if (op == Operator::subtract) return __builtin_sub_overflow(a, b, &result);
  if (op == Operator::multiply) return __builtin_mul_overflow(a, b, &result);
  if (b == 0 || (a == INT64_MIN && b == -1)) return true;
  result = op == Operator::divide ? a / b : a % b;
  return false;
}

double computed(double a, Operator op, double b) {
  switch (op) {
    case Operator::add: return a + b;
    case Operator::subtract: return a - b;
    case Operator::multiply: return a * b;
    case Operator::divide: return a / b;
    default: return std::fmod(a, b);
  }
}

bool satisfies(std::partial_ordering order, Operator op) {
  switch (op) {
    case Operator::equal: return std::is_eq(order);
    case Operator::not_equal: return std::is_neq(order);
    case Operator::less: return std::is_lt(order);
    case Operator::less_equal: return std::is_lteq(order);
    case Operator::greater: return std::is_gt(order);
    default: return std::is_gteq(order);
  }
}

}  // namespace

std::string Term::value_text() const {
  return overflowed_ ? "an overflow" : is_real_ ? fmt::to_string(real_) : fmt::to_string(integer_);
}

Term Term::combine(const Term& a, Operator op, const Term& b) {
  Term result = a.is_real_ || b.is_real_ ? Term(computed(a.as_real(), op, b.as_real())) : Term(0);
  result.overflowed_ =
      a.overflowed_ || b.overflowed_ || (!result.is_real_ && overflows(a.integer_, op, b.integer_, result.integer_));
  if (!a.text_.empty() || !b.text_.empty()) result.text_ = fmt::format("({} {} {})", a.text(), symbol_of(op), b.text());
  return result;
}

Relation::Relation(const Term& a, Operator op, const Term& b)
    : holds_(satisfies(
          a.is_real_ || b.is_real_ ? a.as_real() <=> b.as_real() : std::partial_ordering(a.integer_ <=> b.integer_),
          op)),
      overflowed_(a.overflowed_ || b.overflowed_) {
  if (!a.text_.empty() || !b.text_.empty())
    text_ = fmt::format("{} {} {}, whose sides are {} and {}", a.text(), symbol_of(op), b.text(), a.value_text(),
                        b.value_text());
}

Relation Relation::both(const Relation& a, const Relation& b) { return a.holds() ? b : a; }

Relation Relation::either(const Relation& a, const Relation& b) {
  if (a.holds_ || a.overflowed_) return a;
  Relation result = b;
  if (!a.text_.empty()) result.text_ = fmt::format("{}; or {}", a.text_, b.text_);
  return result;
}

Relation Relation::opposite(Relation a) {
  a.holds_ = !a.holds_;
  if (!a.text_.empty()) a.text_ = "the opposite of " + a.text_;
  return a;
}

}  // namespace sweep
