// What a traced body can do.
#include "support/support.hpp"

namespace test {
namespace {

using testing::ElementsAre;
using Word = std::uint32_t;
using Long = std::int64_t;

template <class T>
sw::Array<T> zeros(std::size_t count) {
  return upload(std::vector<T>(count));
}

struct Mixed {
  bool flag;
  std::array<std::array<float, 17>, 16> cells;
  alignas(64) Long count;
};

constexpr auto flip =
    sw::kernel<"flip">(sw::block<16, 16>, sw::shared<Mixed>, sw::params<sw::View<const float, 2>, sw::View<float, 2>>,
                       [](auto thread, auto in, auto out) {
                         auto [flag, cells, count] = thread.shared();
                         auto [x, y] = thread.index();
                         auto [column, row] = thread.global_index();
                         sw::when(row < in.extent(0) && column < in.extent(1), [&] { cells(y, x) = in(row, column); });
                         thread.sync_block();
                         sw::when(column - x + y < out.extent(0) && row - y + x < out.extent(1),
                                  [&] { out(column - x + y, row - y + x) = cells(x, y); });
                       });

constexpr auto flip_contract = sw::contract_of<decltype(flip)>;
static_assert(flip_contract.name == "flip" && flip_contract.rank == 2 && flip_contract.block == sw::Extents{16, 16});
static_assert(flip_contract.shared_bytes == sizeof(Mixed) && flip_contract.parameter_count == 2);
static_assert(flip_contract.shared_offsets ==
              std::array{offsetof(Mixed, flag), offsetof(Mixed, cells), offsetof(Mixed, count)});
static_assert(!flip_contract.cluster && !flip_contract.cooperative && flip_contract.dynamic_shared.max_bytes == 0);

TEST(Bodies, TransposeThroughSharedMemory) {
  EXPECT_THAT(sw::ptx(flip, sw::sm(75)), testing::HasSubstr(".maxntid 256"));
  SWEEP_NEEDS_GPU_FOR(flip);
  const std::vector<float> values = random_items<float>(std::size_t{37} * 50, 0, 9999);
  const auto in = run(sw::to_array(sw::from(values, 37, 50)));
  const auto out = sw::allocate<float>(50, 37);
  sw::launch(flip, sw::cover(50, 37), in, out).sync();
  const std::vector<float> got = items(out);
  for (std::size_t i = 0; i < values.size(); ++i) ASSERT_EQ(got[i % 50 * 37 + i / 50], values[i]);

  sw::launch(flip, sw::grid(4, 3), sw::View<float, 2>(out.data(), {37, 50}, {1, 37}),
             sw::View<float, 2>(in.data(), {50, 37}, {1, 50}))
      .sync();
  EXPECT_SAME(items(in), values);
}

TEST(Bodies, IndexThreeAxes) {
  constexpr auto number = sw::kernel<"number">(
      sw::max_threads<64, 3>, sw::u32_coordinates, sw::params<sw::View<Word, 3>>, [](auto thread, auto out) {
        auto [x, y, z] = thread.global_index();
        static_assert(std::same_as<typename decltype(x)::value_type, Word>);
        const auto width = thread.grid_extent()[0] * thread.block_extent()[0];
        out(z, y, x) = (z * 6 + thread.block_index()[1] * 2 + thread.index()[1]) * width + x;
      });
  SWEEP_NEEDS_GPU_FOR(number);
  const auto out = sw::allocate<Word>(10, 6, 6);
  sw::launch(number, sw::grid(2, 3, 2).threads(3, 2, 5), out).sync();
  EXPECT_SAME(items(out), items(sw::cast<Word>(sw::iota(360))));
}

TEST(Bodies, BranchLoopAndAssign) {
  constexpr auto collatz = sw::kernel<"collatz">(
      sw::block<8>, sw::params<sw::View<int>, sw::View<Long>>, [](auto thread, auto steps, auto sums) {
        const auto i = thread.index();
        auto n = sw::var(i + 1);
        auto count = sw::var(0);
        const auto first = n;
        sw::loop([&] { return n != 1; },
                 [&] {
                   sw::when(n % 2 == 0, [&] { n /= 2; }, [&] { n = 3 * n + 1; });
                   ++count;
                 });
        steps(i) = count;
        sums(i) = 0;
        sw::loop(0, first, [&](auto row) { sw::loop(0, 6, 2, [&](auto column) { sums(i) += row + column; }); });
      });
  SWEEP_NEEDS_GPU_FOR(collatz);
  const auto steps = sw::allocate<int>(8);
  const auto sums = sw::allocate<Long>(8);
  sw::launch(collatz, sw::grid(1), steps, sums).sync();
  EXPECT_THAT(items(steps), ElementsAre(0, 1, 7, 2, 5, 8, 16, 3));
  EXPECT_THAT(items(sums), ElementsAre(6, 15, 27, 42, 60, 81, 105, 132));
}

template <class T>
struct Affine {
  T a, b;
  bool operator==(const Affine&) const = default;
};

struct Point {
  std::uint8_t tag;
  double x;
  bool operator==(const Point&) const = default;
};

TEST(Bodies, ReadAnItemWhenItIsNamed) {
  constexpr auto swap = sw::kernel<"swap">(sw::block<1>, sw::params<sw::View<Affine<int>>, sw::View<Point, 0>, Point>,
                                           [](auto, auto maps, auto point, auto step) {
                                             const auto first = maps(0);
                                             maps(0) = maps(1);
                                             maps(1) = Affine{first.b, first.a};
                                             const auto [tag, x] = point();
                                             const auto [more, further] = step;
                                             point = sw::make<Point>(tag + more, x + further);
                                           });
  SWEEP_NEEDS_GPU_FOR(swap);
  const auto maps = upload(std::vector{Affine{1, 2}, Affine{3, 4}});
  const auto point = upload(std::vector{Point{1, 2}});
  sw::launch(swap, sw::grid(1), maps, sw::view(point.data()), Point{10, 0.5}).sync();
  EXPECT_THAT(items(maps), ElementsAre(Affine{3, 4}, Affine{2, 1}));
  EXPECT_THAT(items(point), ElementsAre(Point{11, 2.5}));
}

TEST(Bodies, TakeCapturesAsArguments) {
  const auto filler = [](int value) {
    return sw::kernel<"fill \"it\"\n*/ \\">(sw::block<2>, sw::params<sw::View<int>>,
                                            [value](auto thread, auto out) { out(thread.index()) = value; });
  };
  SWEEP_NEEDS_GPU_FOR(filler(0));
  const auto out = sw::allocate<int>(2);
  sw::launch(filler(0), sw::grid(1), out).sync();
  const std::int64_t built = kernels_built();
  for (const int value : {5, 6}) {
    sw::launch(filler(value), sw::grid(1), out).sync();
    EXPECT_THAT(items(out), ElementsAre(value, value));
  }
  EXPECT_EQ(kernels_built(), built);
}

TEST(Bodies, UpdateAtomically) {
  constexpr auto tally = sw::kernel<"tally">(
      sw::block<256>, sw::shared<std::array<int, 1>>,
      sw::params<sw::View<Long>, sw::View<float>, sw::View<std::uint8_t>, sw::View<double>, sw::View<int>>,
      [](auto thread, auto longs, auto floats, auto bytes, auto doubles, auto tickets) {
        const auto i = thread.global_index();
        auto [in_block] = thread.shared();
        sw::when(thread.index() == 0, [&] { in_block(0) = 0; });
        thread.sync_block();
        sw::atomic(sw::plus, tickets(sw::atomic(sw::plus, in_block(0), 1)), 1);
        sw::atomic(sw::plus, longs(0), -i);
        sw::atomic(sw::minimum, longs(1), -i);
        sw::atomic(sw::bit_or, longs(2), i);
        sw::atomic(sw::plus, floats(0), 0.5);
        sw::atomic(sw::maximum, floats(1), i);
        sw::atomic(sw::plus, bytes(i % 3), 1);
        sw::atomic([](auto a, auto b) { return a + 2 * b; }, doubles(0), 1);
      });
  SWEEP_NEEDS_GPU_FOR(tally);
  const auto [longs, floats, bytes, doubles, tickets] =
      std::tuple(zeros<Long>(3), zeros<float>(2), zeros<std::uint8_t>(4), zeros<double>(1), zeros<int>(256));
  sw::launch(tally, sw::grid(4), longs, floats, bytes, doubles, tickets).sync();
  EXPECT_THAT(items(longs), ElementsAre(-1024 * 1023 / 2, -1023, 1023));
  EXPECT_THAT(items(floats), ElementsAre(512, 1023));
  EXPECT_THAT(items(bytes), ElementsAre(342 % 256, 341 % 256, 341 % 256, 0));
  EXPECT_THAT(items(doubles), ElementsAre(2048));
  EXPECT_THAT(items(tickets), testing::Each(4));
}

constexpr auto collect = [](auto thread, auto in, auto scans, auto warp_scans, auto totals) {
  auto [x, y] = thread.index();
  const auto i = y * thread.block_extent()[0] + x;
  sw::loop(0, 2, [&](auto) { scans(i) = thread.block_scan(in(i), compose_words); });
  warp_scans(i) = thread.warp_scan(in(i), compose_words);
  totals(i) = thread.block_reduce(in(i) % 2 == 1, sw::plus);
};

void check_collectives(const auto& kernel, int width, int height) {
  const std::size_t size = std::size_t(width) * height;
  const std::vector<Word> words = random_words(size);
  const auto [scans, warp_scans, totals] = std::tuple(zeros<Word>(size), zeros<Word>(size), zeros<int>(size));
  sw::launch(kernel, sw::grid(1, 1).threads(width, height), upload(words), scans, warp_scans, totals).sync();
  std::vector<Word> by_warp = words;
  for (std::size_t i = 0; i < size; ++i)
    if (i % 32 != 0) by_warp[i] = compose_words(by_warp[i - 1], words[i]);
  EXPECT_SAME(items(scans), inclusive<Word>(words, compose_words));
  EXPECT_SAME(items(warp_scans), by_warp);
  EXPECT_THAT(items(totals), testing::Each(std::ranges::count_if(words, [](Word w) { return w % 2 == 1; })));
}

TEST(Bodies, ScanAndReduceBlocksOfAnyShape) {
  constexpr auto parameters = sw::params<sw::View<const Word>, sw::View<Word>, sw::View<Word>, sw::View<int>>;
  constexpr auto any = sw::kernel<"any">(parameters, sw::max_threads<1024, 2>, collect);
  SWEEP_NEEDS_GPU_FOR(any);
  for (const auto& [width, height] : {std::pair(1, 1), {31, 1}, {3, 11}, {32, 2}, {10, 10}, {341, 3}, {32, 32}})
    check_collectives(any, width, height);
  check_collectives(sw::kernel<"whole">(parameters, sw::block<12, 8>, collect), 12, 8);
  check_collectives(sw::kernel<"ragged">(parameters, sw::block<7, 7>, collect), 7, 7);
}

// Writes all of its static and dynamic shared memory, and reads it back reversed.
template <std::size_t StaticWords>
constexpr auto mirror =
    sw::kernel<"mirror">(sw::block<256>, sw::shared<std::array<int, StaticWords>>, sw::dynamic_shared<0, 65536, 256>,
                         sw::params<sw::View<Long>>, [](auto thread, auto sums) {
                           auto [fixed] = thread.shared();
                           auto chosen = thread.dynamic_shared(sw::of<Long>);
                           sw::loop(thread.index(), fixed.size(), 256, [&](auto i) { fixed(i) = 1; });
                           sw::loop(thread.index(), chosen.size(), 256, [&](auto i) { chosen(i) = 2; });
                           thread.sync_block();
                           sw::loop(thread.index(), fixed.size(), 256,
                                    [&](auto i) { sw::atomic(sw::plus, sums(0), fixed(fixed.size() - 1 - i)); });
                           sw::loop(thread.index(), chosen.size(), 256,
                                    [&](auto i) { sw::atomic(sw::plus, sums(1), chosen(chosen.size() - 1 - i)); });
                           sums(2) = thread.block_reduce(thread.index(), sw::maximum);
                         });

template <std::size_t StaticWords>
void check_mirror() {
  for (const int bytes : {0, 12, 48 * 1024, 65536}) {
    const auto sums = zeros<Long>(3);
    sw::launch(mirror<StaticWords>, sw::grid(1).shared_bytes(bytes), sums).sync();
    EXPECT_THAT(items(sums), ElementsAre(StaticWords, bytes / 8 * 2, 255));
  }
}

TEST(Bodies, HaveStaticAndDynamicSharedMemoryOnEachSideOf48KiB) {
  SWEEP_NEEDS_GPU_FOR(mirror<12289>);
  check_mirror<1>();
  check_mirror<12288>();
  check_mirror<12289>();
  check_mirror<40'000>();
}

TEST(Bodies, MeetAtGridAndClusterBarriers) {
  constexpr auto relay = [](auto sync) {
    return [](auto thread, auto cells, auto group) {
      const auto block = thread.block_index();
      sw::loop(0, 100, [&](auto) {
        const auto next = cells(block / group * group + (block + 1) % group);
        decltype(sync){}(thread);
        sw::when(thread.index() == 0, [&] { cells(block) = next + 1; });
        decltype(sync){}(thread);
      });
    };
  };
  constexpr auto parameters = sw::params<sw::View<Long>, Long>;
  constexpr auto by_grid =
      sw::kernel<"by_grid">(sw::block<64>, sw::cooperative, parameters, relay([](auto thread) { thread.sync_grid(); }));
  constexpr auto by_cluster = sw::kernel<"by_cluster">(sw::block<64>, sw::cluster<4>, parameters,
                                                       relay([](auto thread) { thread.sync_cluster(); }));
  EXPECT_THAT(sw::ptx(by_cluster, sw::sm(90)), testing::HasSubstr(".reqnctapercluster 4, 1, 1"));
  SWEEP_NEEDS_GPU_FOR(by_grid);

  const auto index = sw::iota(32);
  const auto cells = run(sw::to_array(index * 1000));
  sw::launch(by_grid, sw::grid(32), cells, 32).sync();
  EXPECT_SAME(items(cells), items((index + 100) % 32 * 1000 + 100));
  if (!has_clusters()) GTEST_SKIP() << "the cluster's half needs sm_90";
  run(sw::into(cells, index * 1000));
  sw::launch(by_cluster, sw::clusters(8), cells, 4).sync();
  EXPECT_SAME(items(cells), items(index * 1000 + 100));
}

TEST(Bodies, RaiseAnIndexOutOfRangeAndTouchNothing) {
  constexpr auto move = sw::kernel<"move">(sw::block<4>, sw::params<sw::View<const int>, sw::View<int>, int, int>,
                                           [](auto thread, auto in, auto out, auto shift, auto divisor) {
                                             const auto i = thread.index();
                                             out(i + shift) = sw::where(i < in.size(), in(i), -1) / divisor;
                                           });
  SWEEP_NEEDS_GPU_FOR(move);
  const auto in = upload(std::vector{7, 8});
  const auto room = zeros<int>(6);
  EXPECT_THAT([&] { sw::launch(move, sw::grid(1), in, room.slice(1, 4), 1, 1).sync(); },
              throws<sw::DataError>("kernel \"move\": index 4 is outside an extent of 4"));
  EXPECT_THAT([&] { sw::launch(move, sw::grid(1), in, room.slice(1, 4), -1, 1).sync(); },
              throws<sw::DataError>("index -1"));
  EXPECT_THAT([&] { sw::launch(move, sw::grid(1), in, room.slice(1, 4), 0, 0).sync(); },
              throws<sw::DataError>("division by zero"));
  sw::launch(move, sw::grid(1), in, room.slice(1, 4), 0, 1).sync();
  EXPECT_THAT(items(room), ElementsAre(0, 7, 8, -1, -1, 0));
}

}  // namespace
}  // namespace test
