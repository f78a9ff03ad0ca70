// The build compiles this file with -O3, and without errno and floating-point traps. Neither changes a result.
#include "sweep/detail/host_loops.hpp"

#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>

#include "jit/host_items.hpp"
#include "sweep/detail/arithmetic.hpp"
#include "sweep/detail/node.hpp"

namespace sweep::detail {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

#ifdef __x86_64__
template <auto Loop>
[[gnu::target("avx2"), gnu::flatten]] auto with_avx2(auto... arguments) {
  return Loop(arguments...);
}
#endif

// Runs a loop with the wider vectors, if this processor has them.
template <auto Loop>
auto widest(auto... arguments) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return with_avx2<Loop>(arguments...);
#endif
  return Loop(arguments...);
}

template <class T>
void square_roots(T* __restrict results, int count, const T* x) {
  for (int i = 0; i < count; ++i) results[i] = std::sqrt(x[i]);
}

// Without a NaN, a comparison's two orders differ only on zeros of opposite signs, and the sign bits settle that.
template <bool Larger, class T>
void extremes(T* __restrict results, int count, const T* a, const T* b) {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  const auto pick = [](T x, T y) { return std::bit_cast<Bits>((Larger ? x > y : x < y) ? x : y); };
  Bits has_nan = 0;
  for (int i = 0; i < count; ++i) {
    const Bits one = pick(a[i], b[i]);
    const Bits other = pick(b[i], a[i]);
    results[i] = std::bit_cast<T>(Larger ? one & other : one | other);
    has_nan |= std::isunordered(a[i], b[i]) ? ~Bits{} : 0;
  }
  if (has_nan != 0)
    for (int i = 0; i < count; ++i) results[i] = arithmetic::extreme<Larger>(a[i], b[i]);
}

bool find_infinity(const float* items, int count) {
  int found = 0;
  for (int i = 0; i < count; ++i) found |= std::fabs(items[i]) == infinity ? -1 : 0;
  return found != 0;
}

// Conversions compete with the additions for the same units, so they are done four at a time.
bool add_in_order(double* sum, float* results, int count, const float* items) {
  using Floats [[gnu::vector_size(16)]] = float;
  using Doubles [[gnu::vector_size(32)]] = double;
  using Flags [[gnu::vector_size(16)]] = std::int32_t;
  double state = *sum;
  Flags infinite{};
  int i = 0;
  for (; i + 4 <= count; i += 4) {
    Floats four;
    std::memcpy(&four, items + i, sizeof(four));
    const auto wide = __builtin_convertvector(four, Doubles);
    const double first = state + wide[0];
    const double second = first + wide[1];
    const double third = second + wide[2];
    state = third + wide[3];
    four = __builtin_convertvector((Doubles{first, second, third, state}), Floats);
    std::memcpy(results + i, &four, sizeof(four));
    infinite |= (std::bit_cast<Flags>(four) & INT32_MAX) == std::bit_cast<std::int32_t>(infinity);
  }
  for (int rest = i; rest < count; ++rest) results[rest] = static_cast<float>(state += items[rest]);
  if ((infinite[0] | infinite[1] | infinite[2] | infinite[3]) != 0 || find_infinity(results + i, count - i))
    return false;
  *sum = state;
  return true;
}

}  // namespace

void primitive_loop(std::type_identity<primitives::sqrt>, float* results, int count, const float* x) {
  widest<square_roots<float>>(results, count, x);
}
void primitive_loop(std::type_identity<primitives::sqrt>, double* results, int count, const double* x) {
  widest<square_roots<double>>(results, count, x);
}
void primitive_loop(std::type_identity<primitives::smaller>, float* results, int count, const float* a,
                    const float* b) {
  widest<extremes<false, float>>(results, count, a, b);
}
void primitive_loop(std::type_identity<primitives::smaller>, double* results, int count, const double* a,
                    const double* b) {
  widest<extremes<false, double>>(results, count, a, b);
}
void primitive_loop(std::type_identity<primitives::larger>, float* results, int count, const float* a, const float* b) {
  widest<extremes<true, float>>(results, count, a, b);
}
void primitive_loop(std::type_identity<primitives::larger>, double* results, int count, const double* a,
                    const double* b) {
  widest<extremes<true, double>>(results, count, a, b);
}

bool has_infinity(const float* items, int count) { return widest<find_infinity>(items, count); }

bool running_sum(double& sum, float* results, int count, const float* items) {
  return widest<add_in_order>(&sum, results, count, items);
}

void make_exclusive(const ScanChunk& chunk, const void* first, std::size_t size) {
  auto* results = static_cast<std::byte*>(chunk.results);
  const std::size_t moved = (chunk.count - 1) * size;
  if (chunk.form.reverse) std::memmove(results, results + size, moved);
  else std::memmove(results + size, results, moved);
  std::memcpy(chunk.form.reverse ? results + moved : results, first, size);
  if (chunk.heads) jit::copy_where(results, chunk.inits, chunk.heads, chunk.count, size);
}

}  // namespace sweep::detail
