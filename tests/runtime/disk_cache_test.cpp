// The disk cache, as one process after another sees it.
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <future>

#include "jit/nvrtc.hpp"
#include "support/support.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;
using testing::EndsWith;
using testing::HasSubstr;

class DiskCache : public testing::Test {
 protected:
  void SetUp() override {
    std::string name = fs::temp_directory_path() / "sweep-cache-XXXXXX";
    ASSERT_NE(mkdtemp(name.data()), nullptr);
    home_ = name;
  }

  void TearDown() override { fs::remove_all(home_); }

  [[nodiscard]] const fs::path& home() const { return home_; }
  [[nodiscard]] fs::path folder() const { return home_ / ".cache/sweep"; }

  /// The probe's output. `settings` are shell words before the command.
  std::string probe(const std::string& arguments,
                    const std::string& settings = "") const {  // NOLINT(modernize-use-nodiscard)
    const fs::path program = fs::read_symlink("/proc/self/exe").replace_filename("cache_probe");
    const std::string command = "unset SWEEP_CACHE_DIR XDG_CACHE_HOME; export HOME='" + home_.string() + "'; " +
                                settings + " '" + program.string() + "' " + arguments + " 2>&1";
    FILE* pipe = popen(command.c_str(), "r");
    std::string output(4096, '\0');
    output.resize(std::fread(output.data(), 1, output.size(), pipe));
    EXPECT_EQ(pclose(pipe), 0) << output;
    return output;
  }

  [[nodiscard]] std::vector<fs::path> entries() const {
    return {fs::directory_iterator(folder()), fs::directory_iterator()};
  }

  static std::string as_found(const std::string& compiled) { return compiled.substr(0, compiled.find(' ')) + " found"; }

 private:
  fs::path home_;
};

TEST_F(DiskCache, IsOnByDefaultAndPrivate) {
  const std::string first = probe("1");
  EXPECT_THAT(first, EndsWith("compiled"));
  EXPECT_EQ(probe("1"), as_found(first));
  EXPECT_EQ(fs::status(folder()).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(entries().at(0)).permissions(), fs::perms::owner_read | fs::perms::owner_write);

  fs::permissions(entries().at(0), fs::perms::others_write, fs::perm_options::add);
  EXPECT_EQ(probe("1"), first);
}

TEST_F(DiskCache, GoesWhereTheEnvironmentSays) {
  EXPECT_THAT(probe("1", "SWEEP_CACHE_DIR="), EndsWith("compiled"));
  EXPECT_TRUE(fs::is_empty(home()));
  probe("1", "XDG_CACHE_HOME=$HOME/xdg");
  EXPECT_THAT(probe("1", "SWEEP_LOG=1 SWEEP_CACHE_DIR=$HOME/xdg/sweep"),
              HasSubstr("sweep: found a pipeline for sm_90 on disk"));
  EXPECT_THAT(probe("1", "SWEEP_LOG=1"), HasSubstr("sweep: compiled a pipeline for sm_90 in"));
}

TEST_F(DiskCache, NeverGivesADamagedOrMisplacedEntry) {
  const std::string right = probe("1");
  const fs::path entry = entries().at(0);
  for (const std::uintmax_t size : {std::uintmax_t{0}, std::uintmax_t{70}, fs::file_size(entry) + 1}) {
    fs::resize_file(entry, size);
    EXPECT_EQ(probe("1"), right);
  }
  std::fstream(entry, std::ios::in | std::ios::out | std::ios::binary).seekp(500).write("damage", 6);
  EXPECT_EQ(probe("1"), right);

  fs::remove(entry);
  probe("2");
  fs::rename(entries().at(0), entry);
  EXPECT_EQ(probe("1"), right);
  EXPECT_EQ(probe("1"), as_found(right));
}

TEST_F(DiskCache, ServesEightProcessesAtOnce) {
  const std::string right = probe("1", "SWEEP_CACHE_DIR=");
  std::vector<std::future<std::string>> outputs(8);
  for (auto& output : outputs) output = std::async(std::launch::async, [&] { return probe("1"); });
  for (auto& output : outputs) EXPECT_THAT(output.get(), testing::AnyOf(right, as_found(right)));
  EXPECT_EQ(entries().size(), 1);
}

TEST_F(DiskCache, TroubleNeverFailsARun) {
  const std::string right = probe("1", "SWEEP_CACHE_DIR=");
  EXPECT_EQ(probe("1", "HOME=/dev/null"), right);
  EXPECT_EQ(probe("1", "unset HOME;"), right);
  EXPECT_EQ(probe("1", "trap '' XFSZ; ulimit -f 1;"), right);  // writes stop short, as on a full disk
  EXPECT_THAT(entries(), testing::IsEmpty());
}

TEST_F(DiskCache, EvictsTheLeastRecentlyUsedAndNothingElse) {
  probe("1");
  const std::string room_for_two = "SWEEP_CACHE_BYTES=" + std::to_string(fs::file_size(entries().at(0)) * 5 / 2);
  std::ofstream(folder() / "notes.txt") << std::string(100'000, 'x');
  probe("2", room_for_two);
  probe("1", room_for_two);
  probe("3", room_for_two);
  EXPECT_THAT(probe("1"), EndsWith("found"));
  EXPECT_THAT(probe("2"), EndsWith("compiled"));
  EXPECT_TRUE(fs::exists(folder() / "notes.txt"));
}

TEST_F(DiskCache, KeysOnTheArchitectureAndNvrtcsBuild) {
  probe("1");
  EXPECT_THAT(probe("1 80"), EndsWith("compiled"));

  const std::string settings = sw::jit::settings_of({"", "", sw::sm(90), false});
  const fs::path library = settings.substr(0, settings.find(" of "));
  for (const fs::path& file : fs::directory_iterator(library.parent_path()))
    if (file.filename().string().starts_with("libnvrtc-builtins")) fs::create_symlink(file, home() / file.filename());
  fs::copy_file(library, home() / "libnvrtc.so");
  const std::string other_build = "SWEEP_NVRTC=$HOME/libnvrtc.so";
  probe("1", other_build);
  EXPECT_THAT(probe("1", other_build), EndsWith("found"));
  std::ofstream(home() / "libnvrtc.so", std::ios::app) << "rebuilt";
  EXPECT_THAT(probe("1", other_build), EndsWith("compiled"));
}

TEST_F(DiskCache, LeavesOutSourceThatIncludesItsOwnHeaders) {
  std::ofstream(home() / "own.h") << "// may change";
  const auto entries_after = [&](const std::string& line) {
    const char* const before = std::getenv("SWEEP_CACHE_DIR");
    const std::optional<std::string> outer = before ? std::optional<std::string>(before) : std::nullopt;
    fs::create_directories(folder());
    setenv("SWEEP_CACHE_DIR", folder().c_str(), 1);
    sw::compile(sw::kernel<"f">(sw::block<1>, sw::cuda_source(line + "\n__global__ void f() {}")), sw::sm(90));
    outer ? setenv("SWEEP_CACHE_DIR", outer->c_str(), 1) : unsetenv("SWEEP_CACHE_DIR");
    return entries().size();
  };
  const std::string header = (home() / "own.h").string();
  EXPECT_EQ(entries_after("#  include\t\"" + header + "\""), 0);
  EXPECT_EQ(entries_after("#include <" + header + ">"), 0);
  EXPECT_EQ(entries_after("// this does not include anything"), 1);
}

TEST(CacheKey, CoversTheDeviceTemplatesTheOptionsAndTheContract) {
  const auto builds = [](const sw::detail::Module& module) {
    const std::int64_t before = kernels_built();
    sw::detail::compile_to_cubin(module, sw::sm(90));
    return kernels_built() - before;
  };
  const auto module_with = [](auto clause) {
    return *sw::kernel<"keyed">(sw::block<1>, clause, [](auto) {}).code().module;
  };
  sw::detail::Module module = module_with(sw::dynamic_shared<0, 1>);
  EXPECT_EQ(builds(module), 1);
  EXPECT_EQ(builds(module), 0);
  EXPECT_EQ(builds(module_with(sw::dynamic_shared<0, 2>)), 1);
  module.is_users = true;
  module.entry = "sweep::device::kernel::" + module.entry;
  EXPECT_EQ(builds(module), 1);
  const std::string changed = *module.library + "// changed\n";
  module.library = &changed;
  EXPECT_EQ(builds(module), 1);
}

}  // namespace
}  // namespace test
