// gather and at.
#include <utility>

#include "support/support.hpp"

namespace test {
namespace {

SWEEP_TEST_ON_EACH_DEVICE(Gather);

using testing::ElementsAre;
using testing::IsEmpty;
using Word = std::uint32_t;
using Long = std::int64_t;
using Triple = std::array<Long, 3>;

constexpr auto is_odd = [](auto x) { return (x & 1) == 1; };

template <class T, class Index>
std::vector<T> gathered(const std::vector<T>& table, const std::vector<Index>& indices) {
  return transformed(indices, [&](Index i) { return table.at(i); });
}

template <class T>
std::vector<int> indices_into(const std::vector<T>& table, std::size_t count = many) {
  return random_items<int>(count, 0, std::ssize(table) - 1);
}

auto look_up_in(const auto& table) {
  return sw::map([table](auto i) { return sw::at(table, i); });
}

/// Random items of rank 3, from 0 to below a limit.
struct Cube {
  Cube(Triple shape, Long limit)
      : extents(shape), cells(random_items<int>(shape[0] * shape[1] * shape[2], 0, limit - 1)) {}

  [[nodiscard]] auto expression() const { return sw::from(cells, extents[0], extents[1], extents[2]); }

  /// An extent of 1 broadcasts.
  int operator[](Triple place) const {
    Long offset = 0;
    for (int k = 0; k < 3; ++k) offset = offset * extents[k] + (extents[k] == 1 ? 0 : place[k]);
    return cells[offset];
  }

  Triple extents;
  std::vector<int> cells;
};

template <int Axis>
void check_axis(Triple table_extents, Triple index_extents) {
  const Cube table(table_extents, 1 << 30);
  const Cube indices(index_extents, table_extents[Axis]);
  Triple extents{};
  for (int k = 0; k < 3; ++k) extents[k] = std::max(k == Axis ? 1 : table_extents[k], index_extents[k]);

  std::vector<int> wanted;
  for (Long i = 0; i < extents[0]; ++i)
    for (Long j = 0; j < extents[1]; ++j)
      for (Long k = 0; k < extents[2]; ++k) {
        Triple place{i, j, k};
        place[Axis] = indices[place];
        wanted.push_back(table[place]);
      }
  const auto result = table.expression() | sw::gather(indices.expression(), sw::axis<Axis>);
  EXPECT_EQ((Triple{result.extent(0), result.extent(1), result.extent(2)}), extents);
  EXPECT_SAME(items(result), wanted) << "along axis " << Axis;
}

TEST_P(Gather, AnyNumberOfItemsFromATableOfAnySize) {
  for (const std::size_t size : {1, 200, 1'000'003}) {
    const std::vector<Word> table = random_words(size);
    const sw::Array<Word> x = upload(table);
    for (const std::size_t count : around({1, 64, 2048})) {
      const std::vector<int> indices = indices_into(table, count);
      ASSERT_SAME(run(sw::to_vector(sw::gather(x, sw::from(indices)), sw::tile<32, 2>)), gathered(table, indices));
    }
  }
}

TEST_P(Gather, AlongEachAxis) {
  check_axis<0>({5, 37, 67}, {9, 37, 67});
  check_axis<1>({5, 37, 67}, {5, 11, 67});
  check_axis<2>({5, 37, 67}, {5, 37, 300});
}

TEST_P(Gather, TheOtherAxesBroadcast) {
  check_axis<0>({5, 37, 67}, {9, 1, 1});
  check_axis<2>({5, 37, 67}, {5, 1, 1});
  check_axis<1>({1, 37, 67}, {5, 11, 1});

  const auto mismatched = [] { items(sw::gather(sw::allocate<int>(2, 3), sw::full(0, 4, 5))); };
  EXPECT_THAT(mismatched, throws<sw::ShapeError>("(2, 3)"));
  EXPECT_THAT(mismatched, throws<sw::ShapeError>("(4, 5)"));
}

TEST_P(Gather, OverAllAxesCountsRowMajorItemsAndTakesTheShapeOfTheIndices) {
  const auto matrix = sw::from({10, 11, 12, 13, 14, 15}, 2, 3);
  const auto picked = sw::gather(matrix, sw::from({5, 0, 3, 3}, 2, 1, 2), sw::axis<sw::all>);
  EXPECT_EQ((Triple{picked.extent(0), picked.extent(1), picked.extent(2)}), (Triple{2, 1, 2}));
  EXPECT_THAT(items(picked), ElementsAre(15, 10, 13, 13));
  EXPECT_THAT(items(sw::gather(sw::transpose(matrix), sw::from({1, 2, 4}), sw::axis<sw::all>)),
              ElementsAre(13, 11, 12));
  EXPECT_EQ(run(sw::to_value(sw::gather(sw::from({7, 8, 9}), sw::last(sw::from({0, 1}))))), 8);
}

struct Entry {
  std::uint8_t tag;
  double weight;
  bool operator==(const Entry&) const = default;
};

TEST_P(Gather, AZipOfBytesAndStructsByNarrowIndices) {
  const auto bytes = random_items<std::uint8_t>(256, 0, 255);
  const auto entries = transformed(bytes, [](std::uint8_t byte) { return Entry{byte, byte / 4.0}; });
  const auto indices = random_items<std::uint8_t>(many, 0, 255);
  const auto both = sw::zip(sw::from(bytes), sw::from(entries)) | sw::gather(sw::from(indices));
  EXPECT_EQ(passes(both), 1);
  const auto [got_bytes, got_entries] = items(both);
  EXPECT_SAME(got_bytes, gathered(bytes, indices));
  EXPECT_SAME(got_entries, gathered(entries, indices));
}

TEST_P(Gather, OfAnInputSharesAPassWithScans) {
  const std::vector<Word> table = random_words(1024);
  const std::vector<int> steps = indices_into(table);
  const auto result = sw::gather(sw::from(table), sw::scan(sw::from(steps), sw::bit_xor)) | sw::scan(compose_words);
  EXPECT_EQ(passes(result), 1);
  EXPECT_SAME(items(result), inclusive<Word>(gathered(table, inclusive<int>(steps, std::bit_xor{})), compose_words));
}

TEST_P(Gather, FromAComputedTable) {
  const std::vector<Word> words = random_words(many);
  const std::vector<int> indices = indices_into(words);
  const auto pick = sw::gather(sw::from(indices));
  EXPECT_SAME(items(sw::from(words) * 3 | pick), gathered(transformed(words, [](Word w) { return 3 * w; }), indices));

  const auto composed = sw::scan(sw::from(words), compose_words);
  const std::vector<Word> wanted = gathered(inclusive<Word>(words, compose_words), indices);
  EXPECT_SAME(items(composed | pick), wanted);
  EXPECT_SAME(items(sw::from(indices) | look_up_in(composed)), wanted);
}

TEST_P(Gather, AFilteredTableEndsAtItsLastKeptItem) {
  const std::vector<Word> words = random_words(many);
  const std::vector<Word> odd = kept(words, is_odd);
  std::vector<int> indices = indices_into(odd);
  const auto result = sw::from(words) | sw::filter(is_odd) | sw::gather(sw::from(indices));
  indices[9] = static_cast<int>(odd.size()) - 1;
  EXPECT_SAME(items(result), gathered(odd, indices));

  const std::string length = std::to_string(++indices[9]);
  EXPECT_THAT([&] { items(result); },
              throws<sw::DataError>("item 9: index " + length + " is outside an extent of " + length));
}

TEST_P(Gather, AtReadsAnArrayAStridedViewOrAHostRange) {
  const std::vector<Word> table = random_words(1000);
  const std::vector<int> indices = indices_into(table);
  const sw::Array<Word> array = upload(table);
  const sw::View<Word> backwards(array.data() + 999, {1000}, {-1});
  EXPECT_SAME(items(sw::from(indices) | look_up_in(array)), gathered(table, indices));
  EXPECT_SAME(items(sw::from(indices) | look_up_in(backwards)), gathered(reversed(table), indices));
  EXPECT_SAME(items(sw::from(indices) | look_up_in(sw::from(table))), gathered(table, indices));
}

TEST_P(Gather, AtKeepsItsTableAlive) {
  const auto result = sw::from({2, 0}) | look_up_in(upload(std::vector<Word>{7, 8, 9}));
  const auto reuses_freed_memory = upload(std::vector<Word>(3));
  EXPECT_THAT(items(result), ElementsAre(9, 7));
}

TEST_P(Gather, AtTakesOneIndexForEachAxisAndChecksEach) {
  const auto numbers = upload(std::vector{10, 11, 12, 13, 14, 15});
  const sw::View<int, 2> transposed(numbers.data(), {3, 2}, {1, 3});
  std::vector rows{2, 0, 1};
  std::vector columns{0, 1, 1};
  const auto cells = sw::at(transposed, sw::from(rows), sw::from(columns));
  EXPECT_THAT(items(cells), ElementsAre(12, 13, 14));
  EXPECT_EQ(run(sw::to_value(sw::at(transposed, 2, 1))), 15);

  rows[1] = 3;
  columns[1] = 0;
  EXPECT_THAT([&] { items(cells); }, throws<sw::DataError>("item 1: index 3 is outside an extent of 3"));
  rows[1] = 0;
  columns[1] = 2;
  EXPECT_THAT([&] { items(cells); }, throws<sw::DataError>("item 1: index 2 is outside an extent of 2"));
}

TEST_P(Gather, AtNestsAndTakesSeveralTables) {
  const std::vector<Word> table = random_words(1000);
  const std::vector<int> links = indices_into(table, table.size());
  const std::vector<int> indices = indices_into(table);
  const auto follow = [values = upload(table), next = upload(links)](auto i) {
    return sw::at(values, sw::at(next, sw::at(next, i))) - sw::at(values, i);
  };
  EXPECT_SAME(items(sw::map(sw::from(indices), follow)),
              transformed(indices, [&](int i) { return table[links[links[i]]] - table[i]; }));
}

TEST_P(Gather, AtInAScansOperatorSeesOnlyRealItems) {
  // The 20 maps x -> a * x + b modulo 5, each numbered 5 * a + b. A zero from padding would be outside their table.
  const auto compose = [](int l, int r) { return l / 5 * (r / 5) % 5 * 5 + (l % 5 * (r / 5) + r % 5) % 5; };
  std::vector<int> products;
  for (int l = 5; l < 25; ++l)
    for (int r = 5; r < 25; ++r) products.push_back(compose(l, r));
  const auto by_table = [table = sw::from(products, 20, 20)](auto l, auto r) { return sw::at(table, l - 5, r - 5); };

  for (const std::size_t size : around({2, 64, 2048, 65536})) {
    const std::vector<int> maps = random_items<int>(size, 5, 24);
    ASSERT_SAME(run(sw::to_vector(sw::scan(sw::from(maps), by_table), sw::tile<32, 2>)), inclusive<int>(maps, compose));
  }
}

TEST_P(Gather, AnIndexOnTheSideThatIsDiscardedIsNoError) {
  const std::vector<Word> table = random_words(100);
  const std::vector<Long> indices =
      transformed(random_items<Long>(many, -50, 150), [](Long i) { return i % 7 == 0 ? i * 1'000'000'000'000 : i; });
  const auto x = upload(table);
  const auto index = sw::from(indices);
  const auto wanted = transformed(indices, [&](Long i) { return i >= 0 && i < 100 ? table[i] : 2; });
  EXPECT_SAME(items(sw::where(index >= 0 && index < 100, sw::gather(x, index), 2U)), wanted);
  EXPECT_SAME(items(sw::map(index, [x](auto i) { return sw::where(i < 0 || i >= 100, 2U, sw::at(x, i)); })), wanted);
  EXPECT_SAME(items(sw::map(index, [x](auto i) { return i >= 0 && i < 100 && is_odd(sw::at(x, i)); })),
              transformed(wanted, is_odd));
}

TEST_P(Gather, AfterAFilterRunsOnRealItemsOnly) {
  const std::vector<Word> table = random_words(100);
  const std::vector<int> numbers = random_items<int>(many, -1000, 100);
  const auto all = sw::from(numbers);
  for (const int least : {1, 101}) {
    const auto indices = sw::filter(all, all >= least) - 1;
    const auto wanted =
        transformed(kept(numbers, [&](int n) { return n >= least; }), [&](int n) { return table[n - 1]; });
    EXPECT_SAME(items(sw::gather(sw::from(table), indices)), wanted);
    EXPECT_SAME(items(indices | look_up_in(sw::from(table)) | sw::scan(compose_words)),
                inclusive<Word>(wanted, compose_words));
  }
}

TEST_P(Gather, AnIndexOutOfRangeIsNamedAndTheNextRunWorks) {
  const std::vector<Word> table = random_words(100);
  std::vector<Long> indices = random_items<Long>(many, 0, 99);
  const auto result = sw::gather(sw::from(table), sw::from(indices)) | sw::scan(compose_words);
  for (const auto& [item, index] : {std::pair<Long, Long>(0, 100), {54'321, -1}, {many - 1, Long{1} << 40}}) {
    const Long valid = std::exchange(indices[item], index);
    EXPECT_THAT([&] { items(result); }, throws<sw::DataError>("item " + std::to_string(item) + ": index " +
                                                              std::to_string(index) + " is outside an extent of 100"));
    indices[item] = valid;
    EXPECT_SAME(items(result), inclusive<Word>(gathered(table, indices), compose_words));
  }
}

TEST_P(Gather, AnIndexCannotReachIntoTheNextRow) {
  EXPECT_THAT([] { items(sw::gather(sw::from({1, 2, 3, 4, 5, 6}, 2, 3), sw::from({0, 3, 1, 2}, 2, 2))); },
              throws<sw::DataError>("item 1: index 3 is outside an extent of 3"));
}

TEST_P(Gather, AnEmptyTableTakesOnlyEmptyIndices) {
  const auto none = sw::allocate<Word>(0);
  EXPECT_THAT(items(sw::gather(none, sw::iota(0))), IsEmpty());
  EXPECT_THAT([&] { items(sw::gather(none, sw::iota(1))); },
              throws<sw::DataError>("item 0: index 0 is outside an extent of 0"));
}

TEST_P(Gather, TheDestinationMayOverlapTheTableOrTheIndices) {
  const std::vector<int> links = random_items<int>(1'000'003, 0, 1'000'002);
  const std::vector<int> twice = gathered(links, links);
  const sw::Array<int> fixed = upload(links);
  const auto written_over = [&](const auto& gather) {
    const sw::Array<int> x = upload(links);
    run(sw::into(x, gather(x)));
    return items(x);
  };
  EXPECT_SAME(written_over([&](auto x) { return sw::gather(x, fixed); }), twice);
  EXPECT_SAME(written_over([&](auto x) { return sw::gather(fixed, x); }), twice);
  EXPECT_SAME(written_over([](auto x) { return x | look_up_in(x); }), twice);

  const sw::Array<int> x = upload(links);
  const std::vector<int> head(links.begin(), links.end() - 1);
  run(sw::into(x.slice(1, x.size() - 1), sw::from(head) | look_up_in(x)));
  EXPECT_SAME(items(x.slice(1, x.size() - 1)), gathered(links, head));
}

TEST_P(Gather, APreparedCallReadsTheTablesThatItIsGiven) {
  const std::vector<Word> constants = random_words(1000, 9);
  const sw::Array<Word> captured = upload(constants);
  const auto step = sw::prepare(
      [&](auto out, auto table, auto index) {
        return sw::into(out,
                        sw::gather(table, index) + 2 * (index | look_up_in(table)) + (index | look_up_in(captured)));
      },
      sw::allocate<Word>(1000), captured, sw::allocate<int>(1000));

  const std::vector<int> indices = indices_into(constants, 1000);
  unsigned seed = 0;
  for (const auto& [size, in_place] : {std::pair(1000, false), {1000, false}, {1000, true}, {5000, false}}) {
    const std::vector<Word> table = random_words(size, ++seed);
    const sw::Array<Word> x = upload(table);
    const sw::Array<Word> out = in_place ? x : sw::allocate<Word>(1000);
    ASSERT_EQ(step(out, x, upload(indices)).sync(), 1000);
    EXPECT_SAME(items(out), transformed(indices, [&](int i) { return 3 * table[i] + constants[i]; }))
        << "call " << seed;
  }
  EXPECT_THAT([&] { step(sw::allocate<Word>(1000), captured.slice(0, 10), upload(indices)).sync(); },
              throws<sw::DataError>("is outside an extent of 10"));
}

}  // namespace
}  // namespace test
