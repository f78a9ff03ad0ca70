// Loops over a chunk on the host that the library compiles: at a user's -O2 they would not be vectorised.
#pragma once

#include <cstddef>
#include <type_traits>

namespace sweep::detail {

/// The most items that a vector register holds on a baseline processor.
inline constexpr int vector_items = 16;

struct ScanChunk;

namespace primitives {
struct sqrt;
struct smaller;
struct larger;
}  // namespace primitives

// Each gives the same bits as its primitive.
void primitive_loop(std::type_identity<primitives::sqrt>, float* results, int count, const float* x);
void primitive_loop(std::type_identity<primitives::sqrt>, double* results, int count, const double* x);
void primitive_loop(std::type_identity<primitives::smaller>, float* results, int count, const float* a, const float* b);
void primitive_loop(std::type_identity<primitives::smaller>, double* results, int count, const double* a,
                    const double* b);
void primitive_loop(std::type_identity<primitives::larger>, float* results, int count, const float* a, const float* b);
void primitive_loop(std::type_identity<primitives::larger>, double* results, int count, const double* a,
                    const double* b);

bool has_infinity(const float* items, int count);

/// Adds the items to `sum` in order. If a result is infinite it gives false, and leaves `sum` as it was.
bool running_sum(double& sum, float* results, int count, const float* items);

/// Turns one line's inclusive results, of `size` bytes each, into exclusive ones. `first` is the state before them.
void make_exclusive(const ScanChunk& chunk, const void* first, std::size_t size);

}  // namespace sweep::detail
