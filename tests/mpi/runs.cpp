// Results, devices and errors. Rank r has r + 1 items unless a test says otherwise.
#include "mpi/splits.hpp"

namespace {

using test::is_last_rank;
using test::own_rank;
using test::rank_count;
using test::shard;
using test::throws;

std::int64_t items_before(std::int64_t rank) { return rank * (rank + 1) / 2; }

std::vector<int> ones(int count = own_rank() + 1) { return std::vector(count, 1); }

std::vector<std::int64_t> own_places() {
  std::vector<std::int64_t> places(own_rank() + 1);
  std::iota(places.begin(), places.end(), items_before(own_rank()) + 1);
  return places;
}

std::string from_last_rank(const std::string& text) { return "rank " + std::to_string(rank_count() - 1) + ": " + text; }

TEST(ShardedResults, AnArrayKnowsItsPlaceAndCanBeShardedAgain) {
  const auto [array, offset, total] = (shard(sw::from(ones())) | sw::scan(sw::plus) | sw::to_array()).sync();
  EXPECT_EQ(offset, items_before(own_rank()));
  EXPECT_EQ(total, items_before(rank_count()));
  EXPECT_EQ(sw::to_vector(array).sync(), own_places());
  EXPECT_EQ(sw::to_value(sw::reduce(shard(array), sw::plus)).sync(), total * (total + 1) / 2);
}

TEST(ShardedResults, EachRunReadsItsInputsAgainAndMayOverwriteThem) {
  std::vector<std::int64_t> items(own_rank() + 1);
  const auto in_place = sw::into(items, sw::scan(shard(sw::from(items)), sw::plus));
  EXPECT_EQ(in_place.sync().local, own_rank() + 1);
  std::ranges::fill(items, 1);
  EXPECT_EQ(in_place.sync().offset, items_before(own_rank()));
  EXPECT_EQ(items, own_places());
}

TEST(ShardedResults, EachPartOfAZipHasItsOwnPlace) {
  const auto x = shard(sw::from(own_places()));
  std::vector<std::int64_t> even(own_rank() + 1);
  std::vector<std::int64_t> number(1);
  const auto [kept, counted] =
      (sw::zip(sw::filter(x, x % 2 == 0), sw::count(x)) | sw::into(std::tie(even, number))).sync();
  EXPECT_EQ(kept.offset, items_before(own_rank()) / 2);
  EXPECT_EQ(kept.total, items_before(rank_count()) / 2);
  even.resize(kept.local);
  EXPECT_EQ(even, test::kept(own_places(), [](std::int64_t place) { return place % 2 == 0; }));
  EXPECT_EQ(std::tuple(number[0], counted.offset, counted.total), std::tuple(items_before(rank_count()), 0, 1));
}

TEST(ShardedResults, KeepToTheirCommunicator) {
  const auto alone = sw::mpi::shard(MPI_COMM_SELF, sw::from(ones()));
  EXPECT_EQ(sw::to_vector(sw::scan(alone, sw::plus)).sync().local.back(), own_rank() + 1);
  EXPECT_THAT([&] { sw::to_vector(alone + shard(sw::from(ones()))).sync(); },
              throws<sw::Error>("share a communicator"));
  EXPECT_THAT([] { sw::to_vector(sw::mpi::shard(MPI_COMM_NULL, sw::from(ones()))).sync(); },
              throws<sw::Error>("intracommunicator"));
}

TEST(ShardedDevices, FollowTheRankUnlessChosen) {
  const auto device_of = [](const auto& x) { return sw::to_array(x).sync().local.device(); };
  const bool by_rank = test::has_gpu() && !sw::detail::is_default_device_chosen();
  const sw::Device own = by_rank ? sw::Device::cuda(own_rank() % sw::Device::cuda_count()) : sw::default_device();
  EXPECT_EQ(sw::mpi::device_for(MPI_COMM_WORLD), own);
  EXPECT_EQ(device_of(shard(sw::from(ones()))), own);
  EXPECT_EQ(device_of(sw::mpi::shard(MPI_COMM_WORLD, sw::from(ones()), sw::Device::host())), sw::Device::host());

  const auto array = test::upload(ones());
  const sw::DeviceScope scope(sw::Device::host());
  EXPECT_TRUE(sw::detail::is_default_device_chosen());
  EXPECT_EQ(device_of(shard(sw::from(ones()))), sw::Device::host());
  EXPECT_EQ(device_of(shard(array)), array.device());
}

TEST(ShardedErrors, AFaultOnOneRankReachesAllAndLaterRunsWork) {
  std::vector<int> divisors = ones();
  const auto quotients = 1 / shard(sw::from(divisors));
  if (is_last_rank()) divisors.back() = 0;
  const auto fails =
      testing::AllOf(throws<sw::DataError>(from_last_rank("")), throws<sw::DataError>("division by zero"));
  EXPECT_THAT([&] { sw::to_vector(quotients).sync(); }, fails);
  EXPECT_THAT([&] { sw::to_vector(sw::scan(quotients, sw::plus)).sync(); }, fails);
  divisors.back() = 1;
  EXPECT_EQ(sw::to_vector(sw::scan(quotients, sw::plus)).sync().local, own_places());
}

TEST(ShardedErrors, OneSmallDestinationFailsAll) {
  std::vector<std::int64_t> room(is_last_rank() ? own_rank() : own_rank() + 1);
  EXPECT_THAT([&] { sw::into(room, sw::scan(shard(sw::from(ones())), sw::plus)).sync(); },
              throws<sw::ShapeError>(from_last_rank("the destination is too small")));
}

TEST(ShardedErrors, AShardOfOneItemDoesNotBroadcast) {
  const auto x = shard(sw::from(ones(3)));
  const auto y = shard(sw::from(ones(is_last_rank() ? 1 : 3)));
  const auto fails = throws<sw::ShapeError>(from_last_rank("operands are split differently"));
  EXPECT_THAT([&] { sw::to_vector(x + y).sync(); }, fails);
  EXPECT_THAT([&] { sw::to_vector(sw::scan(x, sw::plus, sw::by_flags(y))).sync(); }, fails);
  EXPECT_THAT([&] { sw::to_vector(sw::filter(x, x) + y).sync(); },
              throws<sw::ShapeError>("only one of them is filtered"));
}

TEST(ShardedErrors, AnOrdinaryOperandHasOneRow) {
  const auto rows = sw::from(ones(6), 2, 3);
  EXPECT_THAT([&] { sw::to_vector(shard(rows) + rows).sync(); }, throws<sw::ShapeError>("shape (2, 3) is no shard"));
  EXPECT_THAT([&] { static_cast<void>(sw::scan(shard(rows), sw::plus, sw::axis<0>, sw::init(shard(rows)))); },
              throws<sw::ShapeError>("must be whole on each"));
}

TEST(ShardedErrors, AReductionOfNothingNeedsAStart) {
  const auto nothing = shard(sw::from(ones(0)));
  EXPECT_EQ(sw::to_value(sw::reduce(nothing, sw::plus)).sync(), 0);
  EXPECT_THAT([&] { sw::to_value(sw::reduce(nothing, [](auto earlier, auto) { return earlier; })).sync(); },
              throws<sw::ShapeError>("needs an item"));
}

TEST(ShardedErrors, RanksMustAgreeOnRowsAndOnTheExpression) {
  if (rank_count() == 1) GTEST_SKIP() << "one rank cannot disagree";
  const auto uneven = shard(sw::from(ones(6), is_last_rank() ? 3 : 2, is_last_rank() ? 2 : 3));
  EXPECT_THAT(
      [&] { sw::to_vector(sw::scan(uneven, sw::plus, sw::axis<0>)).sync(); },
      throws<sw::ShapeError>("rank 0 has rows of (3), and rank " + std::to_string(rank_count() - 1) + " of (2)"));

  auto x = shard(sw::from(own_places()));
  if (is_last_rank()) x = sw::scan(x, sw::plus);
  EXPECT_THAT([&] { sw::to_vector(x).sync(); }, throws<sw::Error>("different expressions"));
}

}  // namespace
