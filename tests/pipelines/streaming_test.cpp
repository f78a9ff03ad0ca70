// Host ranges under a memory limit so low that a GPU takes them in chunks of a few tiles.
#include <sys/mman.h>

#include <cstdio>
#include <span>

#include "jit/memory.hpp"
#include "support/lines.hpp"
#include "support/memory_limit.hpp"

namespace test {
namespace {

using testing::HasSubstr;
using Word = std::uint32_t;
using Words = std::vector<Word>;

constexpr std::int64_t tiny_limit = 1 << 16;
constexpr auto tiny = sw::tile<32, 2>;
constexpr auto is_odd = [](auto word) { return (word & 1U) == 1U; };

class Streaming : public OnEachDevice {
  MemoryLimit limit_{tiny_limit};
};

INSTANTIATE_TEST_SUITE_P(, Streaming, testing::Values(On::host, On::gpu), testing::PrintToStringParamName());

auto run_in_chunks(const auto& result) {
  EXPECT_THAT(sw::explain(result), HasSubstr("in chunks"));
  return run(result);
}

auto streamed(const auto& x) { return run_in_chunks(sw::to_vector(x, tiny)); }

/// Scans one range into another.
auto scan_into(std::span<Word> out, std::span<const Word> in) {
  return sw::into(out, sw::scan(sw::from(in), compose_words), tiny);
}

Words composed(const Words& words, const Lines<Word>& how = {}) { return scanned(words, compose_words, how); }

/// Sizes at a chunk's boundary, whatever its power of two, and at random.
void for_each_size(const std::function<void(const Words&)>& check) {
  std::vector<Shape> shapes{{8191}, {8192}, {8193}};
  for (const std::int64_t size : random_items<std::int64_t>(4, 5000, 60'000)) shapes.push_back({size});
  for_each_shape(shapes, [&](const Shape&, const Words& words) { check(words); });
}

/// Segments far shorter than a chunk, about as long, and far longer.
constexpr std::array mean_lengths{3, 500, 20'000};

TEST_P(Streaming, AScanCarriesItsStateAcrossChunksOfAnySize) {
  for (const std::int64_t bytes : Shape{1 << 13, 23'456, tiny_limit}) {
    const MemoryLimit limit(bytes);
    for_each_size(
        [](const Words& words) { EXPECT_SAME(streamed(sw::scan(sw::from(words), compose_words)), composed(words)); });
  }
}

TEST_P(Streaming, DefaultTilesGiveTheUnsplitResult) {
  const Words words = random_words(3'000'017);
  const auto result = sw::to_vector(sw::scan(sw::from(words), compose_words));
  const MemoryLimit none(std::nullopt);
  EXPECT_THAT(sw::explain(result), testing::Not(HasSubstr("in chunks")));
  const Words unsplit = run(result);
  const MemoryLimit limit(4 << 20);
  EXPECT_SAME(run_in_chunks(result), unsplit);
}

TEST_P(Streaming, ChainedScansUseInitOnceAndKnowTheirPlaces) {
  for_each_size([](const Words& words) {
    const auto first = sw::exclusive_scan(sw::from(words), compose_words, sw::init(77U));
    Words middle = exclusive<Word>(words, compose_words, 77);
    for (Word i = 0; i < middle.size(); ++i) middle[i] += i;
    EXPECT_SAME(streamed(sw::scan(first + sw::cast<Word>(sw::iota(words.size())), compose_words)), composed(middle));
  });
}

TEST_P(Streaming, ReverseStartsAtTheLastChunk) {
  for_each_size([](const Words& words) {
    EXPECT_SAME(streamed(sw::scan(sw::from(words), compose_words, sw::reverse)), composed(words, {.reverse = true}));
  });
}

TEST_P(Streaming, KeysAndFlagsCrossChunks) {
  for_each_size([](const Words& words) {
    const auto x = sw::from(words);
    for (const int mean_length : mean_lengths) {
      const Words keys = random_keys(words.size(), mean_length);
      const std::vector<bool> heads = changes(keys);
      const auto by_key = sw::by_key(sw::from(keys));
      EXPECT_SAME(streamed(sw::scan(x, compose_words, by_key)), composed(words, {.heads = heads}));
      EXPECT_SAME(streamed(sw::scan(x, compose_words, by_key, sw::reverse)),
                  composed(words, {.reverse = true, .heads = heads}));
      EXPECT_SAME(streamed(sw::exclusive_scan(x, compose_words, sw::by_flags(sw::from(heads)), sw::init(5U))),
                  composed(words, {.exclusive = true, .heads = heads, .init = {5}}));
    }
  });
}

TEST_P(Streaming, OffsetsCrossChunksAndMayMeetTheirBoundaries) {
  for_each_size([](const Words& words) {
    const auto x = sw::from(words);
    const std::int64_t size = std::ssize(words);
    for (const Offsets& cuts :
         {random_offsets(size, 60), random_offsets(size, 3000), Offsets{0, 0, 1024, 1024, 2047, 4097, size, size}}) {
      const auto by_offsets = sw::by_offsets(sw::from(cuts));
      EXPECT_SAME(streamed(sw::scan(x, compose_words, by_offsets)), composed(words, {.offsets = cuts}));
      EXPECT_SAME(streamed(sw::scan(x, compose_words, by_offsets, sw::reverse)),
                  composed(words, {.reverse = true, .offsets = cuts}));
      EXPECT_SAME(streamed(sw::reduce(x, compose_words, by_offsets, sw::init(5U))),
                  reduced(words, compose_words, {.offsets = cuts, .init = {5}}));
    }
  });
}

TEST_P(Streaming, RowsMayBeShorterOrLongerThanAChunk) {
  for_each_shape({{9001, 7}, {301, 250}, {5, 20'011}}, [](const Shape& shape, const Words& words) {
    const auto x = shaped(words, shape);
    EXPECT_SAME(streamed(sw::scan(x, compose_words)), composed(words, {.shape = shape, .axis = 1}));
    EXPECT_SAME(streamed(sw::reduce(x, compose_words)), reduced(words, compose_words, {.shape = shape, .axis = 1}));
  });
}

Words shifted(const Words& words, std::int64_t distance, Word fill) {
  Words results(words.size(), fill);
  for (std::int64_t i = 0; i < std::ssize(words); ++i)
    if (i - distance >= 0 && i - distance < std::ssize(words)) results[i] = words[i - distance];
  return results;
}

TEST_P(Streaming, ShiftsReachIntoOtherChunks) {
  for_each_size([](const Words& words) {
    const auto x = sw::from(words);
    for (const std::int64_t distance : {1, -3, 4099})
      EXPECT_SAME(streamed(sw::shift(x, distance, 9U)), shifted(words, distance, 9));
    EXPECT_SAME(streamed(sw::shift(sw::scan(x, compose_words), 1, 9U)), shifted(composed(words), 1, 9));
  });
}

TEST_P(Streaming, ReductionsAndRunsSpanChunks) {
  for_each_size([](const Words& words) {
    const auto x = sw::from(words);
    EXPECT_EQ(run_in_chunks(sw::to_value(sw::reduce(x, compose_words), tiny)), composed(words).back());
    for (const int mean_length : mean_lengths) {
      const Words keys = random_keys(words.size(), mean_length);
      const auto key = sw::from(keys);
      const auto [names, totals] = streamed(sw::zip(sw::unique(key), sw::reduce(x, compose_words, sw::by_key(key))));
      Words wanted = keys;
      wanted.erase(std::unique(wanted.begin(), wanted.end()), wanted.end());
      EXPECT_SAME(names, wanted);
      EXPECT_SAME(totals, reduced(words, compose_words, {.heads = changes(keys)}));
    }
  });
}

TEST_P(Streaming, SelectionsMayKeepAllSomeOrNoneOfAChunk) {
  for_each_size([](const Words& words) {
    for (const Word bound : {0U, 1U << 21, 1U << 31, ~0U}) {
      const auto is_low = [bound](auto word) { return word < bound; };
      const Words low = kept(words, is_low);
      EXPECT_SAME(streamed(sw::from(words) | sw::filter(is_low) | sw::scan(compose_words)), composed(low));
      const auto [chosen, others] = streamed(sw::partition(sw::from(words), is_low));
      EXPECT_SAME(chosen, low);
      EXPECT_SAME(others, kept(words, std::not_fn(is_low)));
    }
  });
}

TEST_P(Streaming, ALaterPassTakesALengthFromTheData) {
  for_each_size([](const Words& words) {
    const auto backwards = sw::from(words) | sw::filter(is_odd) | sw::scan(compose_words, sw::reverse);
    EXPECT_SAME(streamed(backwards), composed(kept(words, is_odd), {.reverse = true}));
  });
}

TEST_P(Streaming, TemporariesMayBeSmallerOrLargerThanTheLimit) {
  for_each_size([](const Words& words) {
    const auto forwards = sw::scan(sw::from(words), compose_words);
    const Words wanted = composed(words);
    EXPECT_SAME(streamed(sw::scan(forwards, compose_words, sw::reverse)), composed(wanted, {.reverse = true}));
    EXPECT_SAME(streamed(forwards - sw::last(forwards)),
                transformed(wanted, [&](Word word) { return word - wanted.back(); }));
  });
}

TEST_P(Streaming, ADestinationMayOverlapItsInputInAnyWay) {
  const Words words = random_words(many);
  constexpr std::size_t count = many - 5000;
  for (const auto& [from, to] : {std::pair(0, 0), {0, 1}, {1, 0}, {0, 5000}, {5000, 0}}) {
    Words memory = words;
    run_in_chunks(scan_into({&memory[to], count}, {&memory[from], count}));
    Words wanted = words;
    std::ranges::copy(composed(Words(&words[from], &words[from] + count)), &wanted[to]);
    EXPECT_SAME(memory, wanted) << "from " << from << " to " << to;
  }

  Words memory = words;
  memory.resize(run_in_chunks(sw::into(memory, sw::filter(sw::from(memory), is_odd), tiny)));
  EXPECT_SAME(memory, kept(words, is_odd));
}

TEST_P(Streaming, TooSmallADestinationIsAnErrorAndIsNotOverrun) {
  const Words words = random_words(many);
  Words room(many, 2);
  const auto result = sw::into(std::span(room).first(9000), sw::filter(sw::from(words), is_odd), tiny);
  EXPECT_THAT([&] { run_in_chunks(result); }, throws<sw::ShapeError>("room for 9000 items"));
  EXPECT_SAME(Words(room.begin() + 9000, room.end()), Words(many - 9000, 2));
}

TEST_P(Streaming, AFaultNamesItsItemAndLeavesTheInputAlone) {
  const Words table = random_words(500);
  Words indices = random_items<Word>(many, 0, 499);
  const auto in_place = sw::into(indices, sw::gather(sw::from(table), sw::from(indices)), tiny);
  indices[90'001] = 500;
  Words before = indices;
  EXPECT_THAT([&] { run_in_chunks(in_place); }, throws<sw::DataError>("item 90001: index 500"));
  EXPECT_SAME(indices, before);

  indices[90'001] = before[90'001] = 0;
  run_in_chunks(in_place);
  EXPECT_SAME(indices, transformed(before, [&](Word index) { return table[index]; }));
}

TEST_P(Streaming, AScattersItemsStreamIntoABaseThatStays) {
  const MemoryLimit limit(4 << 20);
  const Words indices = random_items<Word>(2'000'003, 0, 99);
  std::vector<int> wanted(100);
  for (const Word index : indices) ++wanted[index];
  EXPECT_SAME(run_in_chunks(sw::to_vector(sw::scatter(1, sw::from(indices), sw::full(0, 100), sw::plus))), wanted);
}

TEST_P(Streaming, WhatCannotStreamMustFit) {
  const Words words = random_words(many);
  const auto columns = [](const Shape& shape) {
    return sw::to_vector(sw::scan(shaped(random_words(size_of(shape)), shape), compose_words, sw::axis<0>), tiny);
  };
  if (on_gpu()) {
    const auto fails = throws_naming<sw::OutOfMemory>("bytes", "free");
    const auto lookup = sw::to_vector(sw::gather(sw::from(words), sw::from(random_items<Word>(many, 0, 9))), tiny);
    EXPECT_THAT([&] { lookup.sync(); }, fails);
    EXPECT_THAT([&] { columns({9001, 7}).sync(); }, fails);
    EXPECT_THAT([] { sw::allocate<char>(tiny_limit + 1); }, fails);
  }
  EXPECT_SAME(run(columns({701, 7})), composed(random_words(size_of({701, 7})), {.shape = {701, 7}}));
  EXPECT_SAME(streamed(sw::scan(sw::from(words), compose_words)), composed(words));
}

TEST_P(Streaming, FloatsRepeatBitForBitWhateverIsFree) {
  const auto values = transformed(random_words(many), [](Word word) { return static_cast<float>(word) * 0x1p-32F; });
  const auto sums = sw::scan(sw::from(values), sw::plus);
  const std::vector<float> first = streamed(sums);
  const std::vector<double> exact = inclusive<double>(values, std::plus{});
  for (std::size_t i = 0; i < many; ++i) ASSERT_NEAR(first[i], exact[i], 1e-4 * exact[i]) << "item " << i;

  const auto ballast = sw::allocate<char>(tiny_limit / 4);
  for (int repeat = 0; repeat < 5; ++repeat) EXPECT_SAME(streamed(sums), first);
}

/// A temporary file of these words, mapped with that protection.
std::shared_ptr<Word> mapped_file(const Words& words, int protection) {
  const std::size_t bytes = words.size() * sizeof(Word);
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::tmpfile(), std::fclose);
  if (!file || std::fwrite(words.data(), 1, bytes, file.get()) != bytes || std::fflush(file.get()) != 0)
    throw std::runtime_error("cannot write a temporary file");
  void* start = mmap(nullptr, bytes, protection, MAP_SHARED, fileno(file.get()), 0);
  if (start == MAP_FAILED) throw std::runtime_error("cannot map a temporary file");
  return {static_cast<Word*>(start), [bytes](Word* first) { munmap(first, bytes); }};
}

TEST_P(Streaming, AMappedFileIsAHostRange) {
  const Words words = random_words(many);
  const auto in = mapped_file(words, PROT_READ);
  const auto out = mapped_file(Words(many), PROT_READ | PROT_WRITE);
  run_in_chunks(scan_into({out.get(), many}, {in.get(), many}));
  EXPECT_SAME(Words(out.get(), out.get() + many), composed(words));
}

/// Runs at once, asynchronously and as a graph, each time on other data.
void check_each_way_to_run(std::span<Word> out, std::span<Word> in) {
  const sw::Stream stream;
  const auto result = scan_into(out, in);
  const auto graph = sw::capture(result);
  const std::vector<std::function<std::int64_t()>> ways{
      [&] { return run_in_chunks(result); }, [&] { return result.async_on(stream).wait(); },
      [&] { return graph.sync(); }, [&] { return graph.async_on(stream).wait(); }};
  for (unsigned way = 0; way < ways.size(); ++way) {
    const Words words = random_words(in.size(), way);
    std::ranges::copy(words, in.begin());
    EXPECT_EQ(ways[way](), std::ssize(in));
    EXPECT_SAME(Words(out.begin(), out.end()), composed(words)) << "way " << way;
  }
}

TEST_P(Streaming, PageableMemoryStreamsHoweverItIsRun) {
  Words in(many);
  Words out(many);
  check_each_way_to_run(out, in);
  check_each_way_to_run(in, in);
}

TEST_P(Streaming, PinnedMemoryStreamsHoweverItIsRun) {
  if (!on_gpu()) GTEST_SKIP() << "only a GPU pins memory";
  const auto memory = sw::jit::allocate_pinned(sw::default_device(), 2 * many * sizeof(Word));
  const std::span pinned(reinterpret_cast<Word*>(memory.get()), 2 * many);
  Words pageable(many);
  check_each_way_to_run(pinned.last(many), pinned.first(many));
  check_each_way_to_run(pinned.last(many), pinned.last(many));
  check_each_way_to_run(pageable, pinned.first(many));
  check_each_way_to_run(pinned.last(many), pageable);
}

TEST_P(Streaming, ARunSeesWhatTheOneBeforeItOnTheStreamWrote) {
  const MemoryLimit limit(2 * tiny_limit);  // room for the windows of both
  const Words words = random_words(many);
  Words middle(many);
  Words out(many);
  const sw::Stream stream;
  scan_into(middle, words).async_on(stream);
  scan_into(out, middle).async_on(stream);
  stream.synchronize();
  EXPECT_SAME(out, composed(composed(words)));
}

TEST_P(Streaming, AReplayFindsItsOwnLength) {
  Words in(many);
  Words out(many);
  const auto graph = sw::capture(sw::into(out, sw::filter(sw::from(in), is_odd), tiny));
  for (const unsigned seed : {1, 2, 3}) {
    std::ranges::copy(random_words(many, seed), in.begin());
    const std::int64_t count = graph.sync();
    EXPECT_SAME(Words(out.begin(), out.begin() + count), kept(in, is_odd));
  }
}

}  // namespace
}  // namespace test
