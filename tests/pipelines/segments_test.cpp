// Scans that restart: by keys, flags and offsets, and the carry from one batch to the next.
#include <span>

#include "support/lines.hpp"

namespace test {
namespace {

SWEEP_TEST_ON_EACH_DEVICE(Segments);

using testing::ElementsAre;
using Word = std::uint32_t;
using Words = std::vector<Word>;

// From a segment for each item to segments that span many tiles.
constexpr std::array mean_lengths{1, 3, 100, 30'000};

TEST_P(Segments, GivePublishedResults) {
  const auto keys = sw::from({0, 0, 0, 1, 1, 2, 3, 3, 3, 3});
  EXPECT_THAT(items(sw::exclusive_scan(sw::from(std::vector(10, 1)), sw::plus, sw::init(5), sw::by_key(keys))),
              ElementsAre(5, 6, 7, 5, 6, 5, 5, 6, 7, 8));
}

/// Scans in both directions by an option that cuts the words as `how` does.
template <class Option>
void check_flat(const Words& words, const Option& segments, Lines<Word> how) {
  const auto x = sw::from(words);
  EXPECT_IN_ONE_PASS(sw::scan(x, compose_words, segments), scanned(words, compose_words, how));
  how.reverse = how.exclusive = true;
  how.init = {7};
  EXPECT_IN_ONE_PASS(x | sw::exclusive_scan(compose_words, sw::reverse, segments, sw::init(7)),
                     scanned(words, compose_words, how));
}

TEST_P(Segments, ByKeyAreRunsOfEqualKeys) {
  for_each_shape({{1}, {33}, {many}}, [](const Shape&, const Words& words) {
    for (const int mean_length : mean_lengths) {
      const Words keys = random_keys(words.size(), mean_length);
      check_flat(words, sw::by_key(sw::from(keys)), {.heads = changes(keys)});
    }
  });
}

TEST_P(Segments, ByFlagsBeginAtEachFlagThatIsNotZero) {
  const Words words = random_words(many);
  for (const int mean_length : mean_lengths) {
    const std::vector<bool> heads = random_heads(many, mean_length);
    const std::vector<int> flags = transformed(heads, [](bool head) { return head ? -256 : 0; });
    check_flat(words, sw::by_flags(sw::from(flags)), {.heads = heads});
  }
}

TEST_P(Segments, ByOffsetsMayBeEmptyOrSkewed) {
  for (const Offsets& offsets : awkward_offsets()) {
    SCOPED_TRACE(testing::Message() << offsets.size() << " offsets");
    check_flat(random_words(offsets.back()), sw::by_offsets(sw::from(offsets)), {.offsets = offsets});
  }
}

TEST_P(Segments, OfMillionsOfItems) {
  const Words words = random_words(3'000'017);
  const Words keys = random_keys(words.size(), 5000);
  const Offsets offsets = random_offsets(std::ssize(words), 30'000);
  check_flat(words, sw::by_key(sw::from(keys)), {.heads = changes(keys)});
  check_flat(words, sw::by_offsets(sw::from(offsets)), {.offsets = offsets});
}

TEST_P(Segments, MayEndAtOrBesideTheEndOfATile) {
  const Words words = random_words(many);
  const auto x = sw::from(words);
  for (const std::int64_t length : {63, 64, 65, 2048, 65'536}) {
    Offsets offsets = places_of({std::ssize(words) / length + 1}, {length});
    offsets.push_back(many);
    const auto by_key = sw::scan(x, compose_words, sw::by_key(sw::iota(many) / length));
    const auto by_offsets = sw::scan(x, compose_words, sw::by_offsets(sw::from(offsets)), sw::reverse);
    EXPECT_SAME(run(sw::to_vector(by_key, sw::tile<32, 2>)), scanned(words, compose_words, {.offsets = offsets}));
    EXPECT_SAME(run(sw::to_vector(by_offsets, sw::tile<32, 2>)),
                scanned(words, compose_words, {.reverse = true, .offsets = offsets}));
  }
}

TEST_P(Segments, OfNothingAreEmpty) {
  const auto none = sw::iota(0);
  EXPECT_THAT(items(sw::scan(none, sw::plus, sw::by_key(none))), testing::IsEmpty());
  EXPECT_THAT(items(sw::scan(none, sw::plus, sw::by_flags(none))), testing::IsEmpty());
  EXPECT_THAT(items(sw::scan(none, sw::plus, sw::by_offsets(sw::from({0, 0, 0})))), testing::IsEmpty());
}

struct Key {
  std::uint8_t shop;
  std::int64_t day;
  bool operator==(const Key&) const = default;
};

TEST_P(Segments, StructsAndSeveralKeysAreEqualIfAllTheirScalarsAre) {
  const Words words = random_words(many);
  const Words shops = random_keys(many, 20);
  const Words days = random_keys(many, 33);
  std::vector<Key> keys(many);
  std::uint8_t padding = 0;
  for (std::byte& byte : std::as_writable_bytes(std::span(keys))) byte = std::byte{padding += 7};
  for (std::size_t i = 0; i < many; ++i) {
    keys[i].shop = static_cast<std::uint8_t>(shops[i]);
    keys[i].day = std::int64_t{days[i]} << 40;
  }
  const Words wanted = scanned(words, compose_words, {.heads = changes(keys)});
  const auto x = sw::from(words);
  EXPECT_IN_ONE_PASS(sw::scan(x, compose_words, sw::by_key(sw::from(keys))), wanted);
  EXPECT_IN_ONE_PASS(sw::scan(x, compose_words, sw::by_key(sw::from(shops), sw::from(days))), wanted);
  EXPECT_IN_ONE_PASS(sw::scan(x, compose_words, sw::by_key(sw::zip(sw::from(shops), sw::from(days)))), wanted);
}

TEST_P(Segments, FloatingKeysAreComparedAsNumbers) {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  EXPECT_THAT(items(sw::scan(sw::full(1, 5), sw::plus, sw::by_key(sw::from({0.F, -0.F, nan, nan, 1.F})))),
              ElementsAre(1, 2, 1, 1, 1));
}

TEST_P(Segments, KeysMayBeComputed) {
  const Words words = random_words(many);
  const auto x = sw::from(words);
  const auto is_rare = [](auto w) { return w % 50U == 0U; };
  check_flat(words, sw::by_key(sw::map(x, is_rare)), {.heads = changes(transformed(words, is_rare))});

  const auto rare_so_far = sw::by_key(x | sw::map(is_rare) | sw::scan(sw::plus));
  const std::vector<bool> heads = transformed(words, is_rare);
  EXPECT_SAME(items(sw::scan(x, compose_words, rare_so_far)), scanned(words, compose_words, {.heads = heads}));
  EXPECT_SAME(items(sw::scan(x, compose_words, rare_so_far, sw::reverse)),
              scanned(words, compose_words, {.reverse = true, .heads = heads}));
}

TEST_P(Segments, AfterAFilterAreThoseOfTheKeptItems) {
  const Words words = random_words(many);
  const auto key_of = [](auto w) { return w % 8U == 0U; };
  for (const Word one_in : {2U, 5001U}) {
    const auto keep = [one_in](auto w) { return w / 8U % one_in == 0U; };
    const Words left = kept(words, keep);
    const std::vector<bool> keys = transformed(left, key_of);
    const Offsets offsets = random_offsets(std::ssize(left), 9);
    const auto x = sw::filter(sw::from(words), keep);
    const auto k = sw::map(x, key_of);
    EXPECT_SAME(items(sw::scan(x, compose_words, sw::by_key(k))),
                scanned(left, compose_words, {.heads = changes(keys)}));
    EXPECT_SAME(items(sw::scan(x, compose_words, sw::by_flags(k), sw::reverse)),
                scanned(left, compose_words, {.reverse = true, .heads = keys}));
    EXPECT_SAME(items(sw::scan(x, compose_words, sw::by_offsets(sw::from(offsets)))),
                scanned(left, compose_words, {.offsets = offsets}));
  }
}

template <class T>
void check_offset_type() {
  const auto length = static_cast<std::int64_t>(std::min<std::uint64_t>(std::numeric_limits<T>::max(), 70'001));
  const Words words = random_words(length);
  const Offsets offsets = random_offsets(length, 40);
  const auto stored = sw::from(std::vector<T>(offsets.begin(), offsets.end()));
  EXPECT_SAME(items(sw::scan(sw::from(words), compose_words, sw::by_offsets(stored))),
              scanned(words, compose_words, {.offsets = offsets}))
      << "offsets of " << sizeof(T) << " bytes up to " << length;
}

TEST_P(Segments, OffsetsMayHaveAnyIntegerType) {
  check_offset_type<std::int8_t>();
  check_offset_type<std::uint8_t>();
  check_offset_type<std::int16_t>();
  check_offset_type<std::uint16_t>();
  check_offset_type<std::int32_t>();
  check_offset_type<std::uint32_t>();
  check_offset_type<std::int64_t>();
  check_offset_type<std::uint64_t>();
}

TEST_P(Segments, OffsetsMayBeComputedOrStrided) {
  const auto ones = sw::full(1, 6);
  const auto stored = upload(std::vector{6, -1, 2, -1, 2, -1, 0});
  EXPECT_THAT(items(sw::scan(ones, sw::plus, sw::by_offsets(sw::offsets(sw::from({2, 0, 4}))))),
              ElementsAre(1, 2, 1, 2, 3, 4));
  EXPECT_THAT(items(sw::scan(ones, sw::plus, sw::by_offsets(sw::View<int>(stored.data() + 6, {4}, {-2})))),
              ElementsAre(1, 2, 1, 2, 3, 4));
}

TEST_P(Segments, BadOffsetsAreNamedAndTheDeviceStaysUsable) {
  const Words words = random_words(100'000);
  const Offsets good = random_offsets(100'000, 9001);
  const auto x = sw::from(words);
  const auto by = [](const Offsets& offsets) { return sw::by_offsets(sw::from(offsets)); };
  // A start that is not 0, falls, and an end that is not the length.
  const std::vector<std::pair<int, std::int64_t>> faults{{0, -19},        {1, -23},
                                                         {4500, 413},     {8000, -(std::int64_t{1} << 62)},
                                                         {9001, 100'017}, {9001, std::int64_t{1} << 40}};
  for (const auto& [entry, value] : faults) {
    Offsets bad = good;
    bad[entry] = value;
    const auto is_named = throws_naming<sw::DataError>("offsets[" + std::to_string(entry) + "]", std::to_string(value));
    EXPECT_THAT([&] { items(sw::scan(x, compose_words, by(bad))); }, is_named);
    EXPECT_THAT([&] { items(sw::reduce(x, compose_words, by(bad), sw::init(7))); }, is_named);
    EXPECT_SAME(items(sw::scan(x, compose_words, by(good))), scanned(words, compose_words, {.offsets = good}));
  }
  const auto scan_by = [&](const Offsets& offsets) { items(sw::scan(x, compose_words, by(offsets))); };
  EXPECT_THAT([&] { scan_by({17, 100'000}); }, throws_naming<sw::DataError>("offsets[0]", "17"));
  EXPECT_THAT([&] { scan_by({0, 5, 99'977}); }, throws_naming<sw::DataError>("offsets[2]", "99977"));
  EXPECT_THAT([&] { scan_by({0, 5'000'000'000, 100'000}); }, throws<sw::DataError>("offsets["));
  EXPECT_THAT([&] { scan_by({0}); }, throws<sw::DataError>("offsets[0]"));
  EXPECT_THAT([&] { scan_by({}); }, throws<sw::Error>("offset"));
  EXPECT_THAT([&] { items(sw::scan(x.slice(0, 0), compose_words, by({0, 37}))); },
              throws_naming<sw::DataError>("offsets[1]", "37"));
}

TEST_P(Segments, KeysAndFlagsOfAnotherShapeAreErrors) {
  const auto x = sw::full(1, 4, 5);
  const auto other = sw::full(1, 5, 4);
  const auto mismatch = throws_naming<sw::ShapeError>("(4, 5)", "(5, 4)");
  EXPECT_THAT([&] { items(sw::scan(x, sw::plus, sw::by_key(other))); }, mismatch);
  EXPECT_THAT([&] { items(sw::scan(x, sw::plus, sw::by_flags(other))); }, mismatch);
}

template <int Axis>
void check_along(const Shape& shape, const Words& words) {
  const auto x = shaped(words, shape);
  const std::vector<bool> heads = random_heads(words.size(), 40);
  const Words keys = transformed(words, [](Word w) { return w % 40 / 39; });
  const Words firsts = random_words(shape[1 - Axis], 2);
  const Offsets offsets = random_offsets(shape[Axis], 12);
  EXPECT_SAME(
      items(sw::scan(x, compose_words, sw::axis<Axis>, sw::by_key(shaped(keys, shape)))),
      scanned(words, compose_words, {.shape = shape, .axis = Axis, .heads = changes(keys, size_of(shape, Axis + 1))}));
  EXPECT_SAME(items(sw::scan(x, compose_words, sw::axis<Axis>, sw::by_flags(shaped(heads, shape)), sw::reverse)),
              scanned(words, compose_words, {.shape = shape, .axis = Axis, .reverse = true, .heads = heads}));
  EXPECT_SAME(items(sw::exclusive_scan(x, compose_words, sw::axis<Axis>, sw::by_offsets(sw::from(offsets)),
                                       sw::init(shaped(firsts, with_extent(shape, Axis, 1))))),
              scanned(words, compose_words,
                      {.shape = shape, .axis = Axis, .exclusive = true, .offsets = offsets, .init = firsts}));
}

TEST_P(Segments, CutEachColumn) { for_each_shape(few_planes, check_along<0>); }
TEST_P(Segments, CutEachRow) { for_each_shape({{301, 250}, {5, 20'011}}, check_along<1>); }

TEST_P(Segments, RunOnAcrossRowsAlongAllAxes) {
  const auto ones = sw::full(1, 2, 3);
  EXPECT_THAT(items(sw::scan(ones, sw::plus, sw::axis<sw::all>, sw::by_key(sw::from({1, 2, 2, 2, 2, 1}, 2, 3)))),
              ElementsAre(1, 1, 2, 3, 4, 1));
  EXPECT_THAT(items(sw::scan(ones, sw::plus, sw::axis<sw::all>, sw::by_offsets(sw::from({0, 1, 5, 6})))),
              ElementsAre(1, 1, 2, 3, 4, 1));
}

TEST_P(Segments, KeysBroadcast) {
  for_each_shape({{301, 250}}, [](const Shape& shape, const Words& words) {
    const auto x = shaped(words, shape);
    const Words keys = random_keys(shape[0], 20);
    const auto one_for_each_row = sw::by_key(shaped(keys, {shape[0], 1}));
    const std::vector<bool> heads = picked(changes(keys), shape, {1, 0});
    EXPECT_SAME(run(sw::to_vector(sw::scan(x, compose_words, one_for_each_row, sw::axis<0>), sw::tile<32, 2>)),
                scanned(words, compose_words, {.shape = shape, .axis = 0, .heads = heads}));
    EXPECT_SAME(items(sw::scan(x, compose_words, one_for_each_row)),
                scanned(words, compose_words, {.shape = shape, .axis = 1}));
  });
}

TEST_P(Segments, RestartARecurrence) {
  for_each_shape({{301, 250}}, [](const Shape& shape, const Words& words) {
    const Words gains = random_gains(words.size());
    const std::vector<bool> heads = random_heads(words.size(), 100);
    const Offsets offsets = random_offsets(std::ssize(words), 300);
    EXPECT_IN_ONE_PASS(
        sw::recurrence<Word>(sw::from(gains), sw::from(words), sw::by_offsets(sw::from(offsets)), sw::init(5)),
        recurred(gains, words, {.offsets = offsets, .init = {5}}));
    EXPECT_SAME(items(sw::recurrence<Word>(shaped(gains, shape), shaped(words, shape), sw::axis<0>, sw::reverse,
                                           sw::by_flags(shaped(heads, shape)))),
                recurred(gains, words, {.shape = shape, .reverse = true, .heads = heads}));
  });
}

TEST_P(Segments, ANaNStaysInItsOwn) {
  std::vector<float> b(many, 1);
  b[0] = std::numeric_limits<float>::quiet_NaN();
  const auto states = sw::recurrence(0.5, sw::from(b), sw::by_key(sw::iota(many) < 40'000));
  EXPECT_EQ(std::ranges::count_if(items(states), [](float h) { return std::isnan(h); }), 40'000);
}

TEST_P(Segments, OfLogAddExp) {
  const std::vector<double> values = random_items<double>(many, 995, 1005);
  const Words keys = random_keys(many, 3000);
  const auto join = [](double a, double b) { return 1000 + std::log(std::exp(a - 1000) + std::exp(b - 1000)); };
  EXPECT_THAT(items(sw::scan(sw::from(values), sw::log_add_exp, sw::by_key(sw::from(keys)))),
              testing::Pointwise(testing::DoubleNear(1e-8), scanned(values, join, {.heads = changes(keys)})));
}

TEST_P(Segments, GiveTheSameBitsOnEveryRun) {
  const auto sums =
      sw::to_vector(sw::scan(upload(std::vector(250'000, 0.1)), sw::plus, sw::by_key(upload(std::vector(250'000, 1)))));
  const std::vector<double> first = run(sums);
  EXPECT_NEAR(first.back(), 25'000, 1e-6);
  for (int repeat = 1; repeat < 100; ++repeat) ASSERT_SAME(sums.sync(), first);
}

TEST_P(Segments, TheDestinationMayBeTheKeys) {
  const Words words = random_words(1'000'003);
  const Words keys = random_keys(words.size(), 100);
  const sw::Array<Word> forward = upload(keys);
  run(sw::into(forward, sw::scan(sw::from(words), compose_words, sw::by_key(forward))));
  EXPECT_SAME(items(forward), scanned(words, compose_words, {.heads = changes(keys)}));

  const sw::Array<Word> both = upload(keys);
  run(sw::into(both, sw::scan(both, compose_words, sw::by_key(both), sw::reverse)));
  EXPECT_SAME(items(both), scanned(keys, compose_words, {.reverse = true, .heads = changes(keys)}));
}

/// Scans by key in batches, of which some begin with a new key and some within a run.
template <class... Init>
void check_batches(const Words& init, const Init&... option) {
  const Words words = random_words(200'000);
  const Words keys = transformed(places_of({200'000}, {1}), [](std::int64_t i) { return Word(i / 60'000); });
  const auto x = upload(words);
  const auto k = upload(keys);
  const auto results = sw::allocate<Word>(200'000);
  constexpr std::int64_t batch = 40'000;
  run(sw::into(results, sw::scan(x.slice(0, batch), compose_words, sw::by_key(k.slice(0, batch)), option...)));
  for (std::int64_t first = batch; first < x.size(); first += batch) {
    const auto carry = sw::carry(sw::last(results.slice(0, first)), sw::last(k.slice(0, first)));
    run(sw::into(results.slice(first, batch),
                 sw::scan(x.slice(first, batch), compose_words, sw::by_key(k.slice(first, batch)), carry, option...)));
  }
  EXPECT_SAME(items(results), scanned(words, compose_words, {.heads = changes(keys), .init = init}));
}

TEST_P(Segments, BatchesGiveWhatOneScanWould) {
  check_batches({});
  check_batches({7}, sw::init(7));
}

TEST_P(Segments, ACarryWithoutKeysStartsTheFirstSegmentAlone) {
  const auto ones = sw::full(1, 5);
  const auto keys = sw::by_key(sw::from({1, 1, 2, 1, 1}));
  const auto heads = sw::by_flags(sw::from({1, 0, 1, 1, 0}));
  const auto add = [](auto a, auto b) { return a + b; };
  EXPECT_THAT(items(sw::scan(ones, sw::plus, keys, sw::carry(10))), ElementsAre(11, 12, 1, 1, 2));
  EXPECT_THAT(items(sw::scan(ones, add, heads, sw::carry(10), sw::reverse)), ElementsAre(2, 1, 1, 12, 11));
  EXPECT_THAT(items(sw::exclusive_scan(ones, add, heads, sw::carry(10), sw::init(5))), ElementsAre(10, 11, 5, 5, 6));
  EXPECT_THAT(items(sw::recurrence(2, ones, keys, sw::carry(10))), ElementsAre(21, 43, 1, 1, 3));
  EXPECT_THAT(items(sw::exclusive_scan(ones, add, sw::carry(10))), ElementsAre(10, 11, 12, 13, 14));
}

TEST_P(Segments, AnEmptyFirstSegmentUsesUpTheCarry) {
  const auto sums = [](const Offsets& offsets) {
    return items(sw::scan(sw::full(1, 3), sw::plus, sw::by_offsets(sw::from(offsets)), sw::carry(10)));
  };
  EXPECT_THAT(sums({0, 2, 2, 3}), ElementsAre(11, 12, 1));
  EXPECT_THAT(sums({0, 0, 2, 3}), ElementsAre(1, 2, 1));
}

TEST_P(Segments, ACarryNeedsEveryKeyToMatch) {
  const auto keys = sw::by_key(sw::from({4, 4, 4}), sw::from(std::vector<Key>{{1, 2}, {1, 2}, {1, 3}}));
  const auto sums = [&](int number, Key key) {
    return items(sw::scan(sw::full(1, 3), sw::plus, keys, sw::carry(10, number, key)));
  };
  EXPECT_THAT(sums(4, {1, 2}), ElementsAre(11, 12, 1));
  EXPECT_THAT(sums(5, {1, 2}), ElementsAre(1, 2, 1));
  EXPECT_THAT(sums(4, {1, 3}), ElementsAre(1, 2, 1));
}

TEST_P(Segments, EachLineMayHaveItsOwnCarryAndKey) {
  for_each_shape({{301, 250}}, [](const Shape& shape, const Words& words) {
    const Shape row{1, shape[1]};
    const Words keys = random_keys(words.size(), 5000);
    const Words states = random_words(shape[1], 2);
    const Words state_keys = random_items<Word>(shape[1], 0, 2);
    std::vector<std::optional<Word>> carry(shape[1]);
    for (std::size_t i = 0; i < carry.size(); ++i)
      if (state_keys[i] == keys[keys.size() - carry.size() + i]) carry[i] = states[i];
    EXPECT_SAME(
        items(sw::scan(shaped(words, shape), compose_words, sw::axis<0>, sw::reverse, sw::by_key(shaped(keys, shape)),
                       sw::carry(shaped(states, row), shaped(state_keys, row)))),
        scanned(words, compose_words,
                {.shape = shape, .reverse = true, .heads = changes(keys, shape[1]), .carry = carry}));
  });
}

}  // namespace
}  // namespace test
