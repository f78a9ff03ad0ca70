// Blelloch's scan in two kernels, for any operator, type and kind, checked against sweep's own scan.
#include <array>
#include <cstdint>
#include <iostream>
#include <limits>
#include <random>
#include <stdexcept>
#include <string>
#include <sweep/sweep.hpp>
#include <vector>

#include "needs_gpu.hpp"

namespace sw = sweep;

namespace {

constexpr int threads = 128;
constexpr int block_items = 2 * threads;

enum class Kind { inclusive, exclusive };

template <class T>
struct Tree {
  std::array<T, block_items> nodes;
};

/// Scans each block's items on their own, and writes the block's total. `out` may be `in`.
template <class T, class Op, Kind ScanKind>
constexpr auto scan_blocks = sw::kernel<"scan_blocks">(
    sw::block<threads>, sw::shared<Tree<T>>, sw::params<sw::View<const T>, sw::View<T>, sw::View<T>, T>,
    [](auto thread, auto in, auto out, auto totals, auto identity) {
      auto [nodes] = thread.shared();
      const auto join = [](auto earlier, auto later) { return sw::cast<T>(Op{}(earlier, later)); };
      const auto first = thread.block_index() * block_items;
      const std::array slots{thread.index(), thread.index() + threads};

      // One level of the tree: a thread takes two subtrees of `width` items, each by its last node.
      const auto on_each_pair = [&](int width, auto f) {
        const auto right = (thread.index() + 1) * 2 * width - 1;
        sw::when(right < block_items, [&] { f(right - width, right); });
        thread.sync_block();
      };

      for (const auto& slot : slots) nodes(slot) = sw::where(first + slot < in.size(), in(first + slot), identity);
      thread.sync_block();

      // Up: each subtree's last node becomes its total.
      for (int width = 1; width < block_items; width *= 2)
        on_each_pair(width, [&](auto left, auto right) { nodes(right) = join(nodes(left), nodes(right)); });

      sw::when(thread.index() == 0, [&] {
        totals(thread.block_index()) = nodes(block_items - 1);
        nodes(block_items - 1) = identity;
      });

      // Down: each subtree's last node becomes the total of all that is before it. Thread 0 alone has the first level.
      for (int width = threads; width > 0; width /= 2)
        on_each_pair(width, [&](auto left, auto right) {
          const auto before = nodes(right);
          nodes(right) = join(before, nodes(left));
          nodes(left) = before;
        });

      for (const auto& slot : slots)
        sw::when(first + slot < out.size(), [&] {
          if constexpr (ScanKind == Kind::inclusive) out(first + slot) = join(nodes(slot), in(first + slot));
          else out(first + slot) = nodes(slot);
        });
    });

/// Puts the total of the earlier blocks before each item.
template <class T, class Op>
constexpr auto propagate = sw::kernel<"propagate">(
    sw::block<block_items>, sw::params<sw::View<const T>, sw::View<T>>, [](auto thread, auto before, auto items) {
      const auto i = thread.global_index();
      sw::when(i < items.size(), [&] { items(i) = sw::cast<T>(Op{}(before(thread.block_index()), items(i))); });
    });

/// The whole scan, as an operation made of three others: a launch, a smaller scan, and a launch.
template <class T, class Op, Kind ScanKind>
class Blelloch : public sw::Runnable<Blelloch<T, Op, ScanKind>> {
 public:
  Blelloch(sw::View<const T> in, sw::View<T> out, T identity)
      : in_(std::move(in)), out_(std::move(out)), identity_(identity) {}

  void enqueue(sw::Context& context) const {
    const sw::DeviceScope scope(context.device());
    const std::int64_t blocks = (in_.size() + block_items - 1) / block_items;
    const auto totals = sw::allocate<T>(blocks);  // it lives until the launches that use it are done
    sw::launch(scan_blocks<T, Op, ScanKind>, sw::cover(blocks * threads), in_, out_, totals, identity_)
        .enqueue(context);
    if (blocks <= 1) return;
    Blelloch<T, Op, Kind::exclusive>(totals, totals, identity_).enqueue(context);
    sw::launch(propagate<T, Op>, sw::grid(blocks), totals, out_).enqueue(context);
  }

 private:
  sw::View<const T> in_;
  sw::View<T> out_;
  T identity_;
};

/// The map `x -> a * x + b`.
template <class T>
struct Affine {
  T a, b;
  bool operator==(const Affine&) const = default;
};

/// One map and then another, so the order matters.
struct Compose {
  auto operator()(const auto& earlier, const auto& later) const {
    return sw::make<Affine>(earlier.a * later.a, earlier.b * later.a + later.b);
  }
};

using Map = Affine<std::uint32_t>;

constexpr auto contract = sw::contract_of<decltype(scan_blocks<Map, Compose, Kind::inclusive>)>;
static_assert(contract.rank == 1 && contract.block == sw::Extents{128});
static_assert(contract.shared_bytes == 256 * sizeof(Map) && contract.shared_offsets[0] == 0);
static_assert(sw::contract_of<decltype(propagate<Map, Compose>)>.block == sw::Extents{256});

// Each side of one block, and of two levels of them.
constexpr std::array sizes{0, 1, 255, 256, 257, 512, 1000, 65'535, 65'536, 65'537, 200'003};

/// Compares both kinds at each size. `draw` makes an item of random bits.
template <class T, class Op>
void check(const std::string& name, Op op, T identity, auto draw) {
  if (!examples::can_run("blelloch with " + name, scan_blocks<T, Op, Kind::inclusive>,
                         scan_blocks<T, Op, Kind::exclusive>, propagate<T, Op>))
    return;

  std::mt19937_64 random;
  for (const int size : sizes) {
    std::vector<T> items(size);
    for (T& item : items) item = draw(random());
    const auto in = sw::to_array(sw::from(items)).sync();
    const auto out = sw::allocate<T>(size);
    const auto compare = [&](const auto& blelloch, const auto& scan) {
      if (blelloch.and_then([&] { return sw::to_vector(out); }).sync() != sw::to_vector(scan).sync())
        throw std::runtime_error(name + " differs from sweep's scan at " + std::to_string(size) + " items");
    };
    compare(Blelloch<T, Op, Kind::inclusive>(in, out, identity), sw::scan<T>(in, op));
    compare(Blelloch<T, Op, Kind::exclusive>(in, out, identity), sw::exclusive_scan<T>(in, op, sw::init(identity)));
  }
  std::cout << name << ": both kinds agree with sweep's scan, from 0 to " << sizes.back() << " items\n";
}

}  // namespace

int main() try {
  check("sums of int64", sw::plus, std::int64_t{0}, [](auto bits) { return static_cast<std::int32_t>(bits); });
  check("maxima of floats", sw::maximum, -std::numeric_limits<float>::infinity(),
        [](auto bits) { return static_cast<float>(bits); });
  check("xors of bytes", sw::bit_xor, std::uint8_t{0}, [](auto bits) { return static_cast<std::uint8_t>(bits); });
  check("affine maps", Compose{}, Map{1, 0},
        [](auto bits) { return Map{static_cast<std::uint32_t>(bits | 1), static_cast<std::uint32_t>(bits >> 32)}; });
} catch (const std::exception& error) {
  std::cerr << "blelloch: " << error.what() << '\n';
  return 1;
}
