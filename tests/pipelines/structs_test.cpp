#include "support/support.hpp"

namespace test {
namespace {

SWEEP_TEST_ON_EACH_DEVICE(Structs);

using Word = std::uint32_t;

template <class T>
struct Affine {
  T a, b;
  bool operator==(const Affine&) const = default;
};

struct Padded {
  std::uint8_t tag;
  double sum;
  std::int16_t low;
  bool operator==(const Padded&) const = default;
};

template <class T, std::size_t N>
struct Matrix {
  std::array<std::array<T, N>, N> cells;
  bool operator==(const Matrix&) const = default;
};

template <class T>
struct Tagged {
  Affine<T> map;
  bool odd;
  bool operator==(const Tagged&) const = default;
};

struct WithCArray {
  int values[2];  // NOLINT(modernize-avoid-c-arrays)
};

static_assert(sw::Element<Padded> && sw::Element<Tagged<sw::half>> && sw::Element<std::array<Padded, 2>>);
static_assert(!sw::Element<WithCArray> && !sw::Element<Affine<int*>> && !sw::Element<long double> &&
              !sw::Element<std::string>);

constexpr auto compose = [](auto l, auto r) { return Affine{l.a * r.a, l.b * r.a + r.b}; };

std::vector<Affine<Word>> random_maps(std::size_t count) {
  return transformed(random_words(count), [](Word w) { return Affine<Word>{w | 1, w >> 7}; });
}

TEST_P(Structs, ATemplateKeepsItsFieldNames) {
  for (const std::size_t size : boundary_sizes()) {
    const auto maps = random_maps(size);
    const auto monoid = sw::monoid(compose, Affine{1U, 0U});
    ASSERT_SAME(items(sw::exclusive_scan(sw::from(maps), monoid)), exclusive(maps, compose, Affine{1U, 0U}));
  }
}

TEST_P(Structs, AreMadeFromExpressionsAndTakenApart) {
  const auto x = sw::from({1.F, 2.F, 3.F});
  const auto monoid = sw::monoid(compose, Affine{1.F, 0.F});
  const auto offsets = sw::scan(monoid) | sw::map([](auto map) { return map.b; });
  EXPECT_THAT(items(sw::make<Affine<float>>(0.5, x) | offsets), testing::ElementsAre(1, 2.5, 4.25));
  EXPECT_THAT(items(sw::make<Affine>(x, x) | offsets), testing::ElementsAre(1, 4, 15));
  EXPECT_THAT(items(sw::cast<Affine<int>>(sw::where(x > 2, sw::make<Affine>(x, x), Affine{7.F, 8.F}))),
              testing::ElementsAre(Affine{7, 8}, Affine{7, 8}, Affine{3, 3}));
}

TEST_P(Structs, MayHavePadding) {
  const auto values = transformed(random_items<int>(many, -30000, 30000),
                                  [](int n) { return Padded{std::uint8_t(n), double(n), std::int16_t(n)}; });
  const auto op = [](auto l, auto r) {
    const auto [l_tag, l_sum, l_low] = l;
    const auto [r_tag, r_sum, r_low] = r;
    return sw::make<Padded>(l_tag + r_tag, l_sum + r_sum, sw::min(l_low, r_low));
  };
  const auto reference = [](Padded l, Padded r) {
    return Padded{std::uint8_t(l.tag + r.tag), l.sum + r.sum, std::min(l.low, r.low)};
  };
  EXPECT_SAME(items(sw::scan(sw::from(values), op)), inclusive<Padded>(values, reference));
  EXPECT_SAME(items(sw::scan(sw::from(values), op, sw::init(Padded{1, 2, 3}))),
              inclusive<Padded>(values, reference, Padded{1, 2, 3}));
}

TEST_P(Structs, Nest) {
  const auto values =
      transformed(random_maps(many), [](Affine<Word> map) { return Tagged<Word>{map, map.b % 2 == 1}; });
  const auto op = [](auto l, auto r) {
    const auto [l_map, l_odd] = l;
    const auto [r_map, r_odd] = r;
    return sw::make<Tagged<Word>>(compose(l_map, r_map), l_odd != r_odd);
  };
  const auto is_odd = [](auto item) {
    const auto [map, odd] = item;
    return odd;
  };
  const auto reference = [](Tagged<Word> l, Tagged<Word> r) {
    return Tagged<Word>{compose(l.map, r.map), l.odd != r.odd};
  };
  EXPECT_SAME(items(sw::from(values) | sw::scan(op) | sw::filter(is_odd)),
              kept(inclusive<Tagged<Word>>(values, reference), is_odd));
}

template <class T, std::size_t N>
void check_matrix_products(std::size_t count) {
  const auto multiply = [](const auto& l, const auto& r) {
    std::remove_cvref_t<decltype(l)> product{};
    for (std::size_t i = 0; i < N; ++i)
      for (std::size_t j = 0; j < N; ++j)
        for (std::size_t k = 0; k < N; ++k) product.cells[i][j] += l.cells[i][k] * r.cells[k][j];
    return product;
  };
  // Odd on the diagonal and even below it: invertible, so that no product forgets a factor.
  std::vector<Matrix<T, N>> matrices(count);
  const std::vector<Word> words = random_words(count * N * N);
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::size_t row = i / N % N;
    const std::size_t column = i % N;
    matrices[i / (N * N)].cells[row][column] = T(row == column  ? words[i] | 1
                                                 : row > column ? words[i] & ~1U
                                                                : words[i]);
  }
  EXPECT_SAME(items(sw::scan(sw::from(matrices), multiply)), inclusive<Matrix<T, N>>(matrices, multiply));
}

TEST_P(Structs, OfNineBytes) { check_matrix_products<std::uint8_t, 3>(many); }
TEST_P(Structs, OfThirtySixBytes) { check_matrix_products<Word, 3>(many); }

TEST_P(Structs, Of256Bytes) {
  static_assert(sizeof(Matrix<Word, 8>) == 256);
  check_matrix_products<Word, 8>(20'011);
}

}  // namespace
}  // namespace test
