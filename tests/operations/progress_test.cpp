// Progress, cancelling, and the memory limit's setting.
#include <cstdlib>
#include <thread>

#include "support/memory_limit.hpp"
#include "support/support.hpp"

namespace test {
namespace {

using testing::Each;
using testing::Field;
using Word = std::uint32_t;
using Reports = std::vector<sw::Progress>;

constexpr std::int64_t size = (3 << 20) + 17;

/// A scan that reports several times on either device.
class Progress : public OnEachDevice {
 protected:
  auto sums() const { return sw::scan(sw::from(words), compose_words); }
  auto scan() { return sw::into(out, sums()); }
  std::vector<Word> wanted() const { return inclusive<Word>(words, compose_words); }

  const std::vector<Word> words = random_words(size);
  std::vector<Word> out = std::vector<Word>(size);

 private:
  MemoryLimit limit_{4 << 20};
};

INSTANTIATE_TEST_SUITE_P(, Progress, testing::Values(On::host, On::gpu), testing::PrintToStringParamName());

sw::ProgressScope recording(Reports& reports) {
  return sw::ProgressScope([&reports](sw::Progress progress) {
    reports.push_back(progress);
    return true;
  });
}

sw::ProgressScope cancelling() {
  return sw::ProgressScope([](sw::Progress) { return false; });
}

void expect_rise_to(std::int64_t total, const Reports& reports) {
  ASSERT_GE(reports.size(), 4);
  EXPECT_THAT(reports, Each(Field(&sw::Progress::total, total)));
  EXPECT_TRUE(std::ranges::is_sorted(reports, {}, &sw::Progress::done));
  EXPECT_GT(reports.front().done, 0);
  EXPECT_LE(reports.front().done, 1 << 20);
  EXPECT_EQ(reports.back().done, total);
}

TEST_P(Progress, RisesToTheItemsOfAllPasses) {
  Reports reports;
  const auto scope = recording(reports);
  run(scan());
  expect_rise_to(size, reports);
  EXPECT_SAME(out, wanted());

  reports.clear();
  run(sw::into(out, sw::scan(sums(), compose_words, sw::reverse)));
  expect_rise_to(2 * size, reports);
}

TEST_P(Progress, AGpuReportsOnlyWhatItStreams) {
  Reports reports;
  const auto scope = recording(reports);
  run(sw::to_vector(sw::scan(sw::from(random_words(1000)), compose_words)));
  EXPECT_EQ(reports.size(), on_gpu() ? 0 : 1);
}

TEST_P(Progress, AnAsynchronousRunKeepsTheCallbackItStartedWith) {
  Reports reports;
  const sw::Stream stream;
  {
    const auto scope = recording(reports);
    scan().async_on(stream);
  }
  stream.synchronize();
  expect_rise_to(size, reports);
}

TEST_P(Progress, CancellingStopsTheRunAndTheNextWorks) {
  ASSERT_NE(wanted().back(), 0);
  {
    const auto scope = cancelling();
    EXPECT_THROW(scan().sync(), sw::Cancelled);
    EXPECT_EQ(out.back(), 0);
    EXPECT_THROW(scan().async_on(sw::Stream()).wait(), sw::Cancelled);
    EXPECT_EQ(out.back(), 0);
  }
  run(scan());
  EXPECT_SAME(out, wanted());
}

TEST_P(Progress, WhatTheCallbackThrowsEndsTheRun) {
  {
    const sw::ProgressScope scope([](sw::Progress) -> bool { throw std::domain_error("enough"); });
    EXPECT_THAT([&] { scan().sync(); }, throws<std::domain_error>("enough"));
    EXPECT_THAT([&] { scan().async_on(sw::Stream()).wait(); }, throws<std::domain_error>("enough"));
  }
  run(scan());
  EXPECT_SAME(out, wanted());
}

TEST_P(Progress, ARunThatOverwritesItsInputCannotBeCancelled) {
  out = words;
  const auto scope = cancelling();
  run(sw::into(out, sw::scan(sw::from(out), compose_words)));
  EXPECT_SAME(out, wanted());
}

TEST_P(Progress, OnlyTheInnermostScopeHears) {
  Reports outer;
  Reports inner;
  const auto outer_scope = recording(outer);
  {
    const auto inner_scope = recording(inner);
    run(scan());
  }
  EXPECT_TRUE(outer.empty());
  run(scan());
  expect_rise_to(size, outer);
  expect_rise_to(size, inner);
}

TEST_P(Progress, AScopeIsForOneThread) {
  const auto scope = cancelling();
  const sw::Stream stream;
  std::jthread([&] { EXPECT_NO_THROW(scan().sync_on(stream)); }).join();
  EXPECT_SAME(out, wanted());
}

TEST(MemoryLimits, CanBeSetAndLiftedButMustBePositive) {
  const MemoryLimit limit(12'345);
  EXPECT_THROW(sw::set_memory_limit(0), sw::Error);
  EXPECT_THROW(sw::set_memory_limit(-1), sw::Error);
  EXPECT_EQ(sw::memory_limit(), 12'345);
  sw::set_memory_limit(std::nullopt);
  EXPECT_EQ(sw::memory_limit(), std::nullopt);
}

// The variable is read once, so each value needs a process of its own.
void expect_limit(const char* variable, const std::string& printed) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto print_limit = [&] {
    setenv("SWEEP_MEMORY_LIMIT", variable, 1);
    try {
      std::cerr << sw::memory_limit().value_or(-1);
    } catch (const sw::Error& error) {
      std::cerr << error.what();
    }
    std::exit(0);
  };
  EXPECT_EXIT(print_limit(), testing::ExitedWithCode(0), printed) << variable;
}

TEST(MemoryLimits, TheVariableTakesBytesOrAUnit) {
  expect_limit("12345", "^12345$");
  expect_limit("64K", "^65536$");
  expect_limit("3M", "^3145728$");
  expect_limit("5G", "^5368709120$");
}

TEST(MemoryLimits, AnythingElseNamesTheVariable) {
  for (const char* bad : {"much", "G", "1.5G", "1GB", "0", "-1", "9999999999999G"})
    expect_limit(bad, "SWEEP_MEMORY_LIMIT");
}

}  // namespace
}  // namespace test
