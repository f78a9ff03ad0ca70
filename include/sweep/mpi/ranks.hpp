// Every call into MPI.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <concepts>
#include <limits>
#include <memory>

#include "sweep/mpi/failure.hpp"
#include "sweep/mpi/message.hpp"

namespace sweep::detail::shards {

/// The processes of a communicator, which it borrows.
class Ranks {
 public:
  explicit Ranks(MPI_Comm communicator) : communicator_(communicator) {
    int started = 0;
    int finished = 0;
    check(MPI_Initialized(&started));
    check(MPI_Finalized(&finished));
    if (started == 0 || finished != 0) throw Error("shards run between MPI_Init and MPI_Finalize");
    int joins_two_groups = 0;
    if (communicator != MPI_COMM_NULL) check(MPI_Comm_test_inter(communicator, &joins_two_groups));
    if (communicator == MPI_COMM_NULL || joins_two_groups != 0)
      throw Error("shards need an intracommunicator that this process belongs to");
    check(MPI_Comm_rank(communicator, &own_));
    check(MPI_Comm_size(communicator, &count_));
  }

  [[nodiscard]] int own() const { return own_; }

  /// This rank among those that share its machine. The first call is collective, and the communicator keeps the answer.
  [[nodiscard]] int own_on_node() const {
    static const int key = [] {
      int made = 0;
      check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget_place, &made, nullptr));
      return made;
    }();
    int* known = nullptr;
    int found = 0;
    check(MPI_Comm_get_attr(communicator_, key, static_cast<void*>(&known), &found));
    if (found != 0) return *known;

    MPI_Comm node = MPI_COMM_NULL;
    auto place = std::make_unique<int>();
    check(MPI_Comm_split_type(communicator_, MPI_COMM_TYPE_SHARED, own_, MPI_INFO_NULL, &node));
    check(MPI_Comm_rank(node, place.get()));
    check(MPI_Comm_free(&node));
    check(MPI_Comm_set_attr(communicator_, key, place.get()));
    return *place.release();
  }

  /// Gives the Message that `work` returned on each rank. If it threw on any, all throw the error of the lowest.
  ///
  /// Ranks that are at the same point of the same work have the same `signature`.
  template <std::invocable Work>
  [[nodiscard]] std::vector<Message> round(std::uint32_t signature, const Work& work) const {
    Envelope envelope{.signature = signature};
    Bytes contents;
    try {
      contents = packed(work());
    } catch (...) {
      const Failure failure = Failure::current();
      envelope.error_class = static_cast<std::int32_t>(failure.error_class);
      append(contents, std::as_bytes(std::span(failure.text)));
    }
    return deliver(envelope, contents);
  }

 private:
  // Its size is fixed, so that ranks which disagree about everything else still meet in the same collective.
  struct Envelope {
    static constexpr std::size_t room = 112;

    std::uint64_t size = 0;
    std::uint32_t signature = 0;
    std::int32_t error_class = -1;
    std::array<std::byte, room> start{};

    [[nodiscard]] std::size_t held() const { return std::min<std::size_t>(size, room); }
  };

  static void check(int status) {
    if (status == MPI_SUCCESS) return;
    std::array<char, MPI_MAX_ERROR_STRING> text{};
    int length = 0;
    MPI_Error_string(status, text.data(), &length);
    throw Error("MPI failed: " + std::string(text.data(), length));
  }

  static int forget_place(MPI_Comm /*communicator*/, int /*key*/, void* place, void* /*state*/) {
    delete static_cast<int*>(place);
    return MPI_SUCCESS;
  }

  [[nodiscard]] std::vector<Message> deliver(Envelope envelope, const Bytes& contents) const {
    envelope.size = contents.size();
    std::copy_n(contents.begin(), envelope.held(), envelope.start.begin());
    std::vector<Envelope> envelopes(count_);
    check(MPI_Allgather(&envelope, sizeof(Envelope), MPI_BYTE, envelopes.data(), sizeof(Envelope), MPI_BYTE,
                        communicator_));
    const std::vector<Bytes> gathered = with_rest(envelopes, std::span(contents).subspan(envelope.held()));

    for (int rank = 0; rank < count_; ++rank) {
      if (envelopes[rank].error_class < 0) continue;
      const std::string text(reinterpret_cast<const char*>(gathered[rank].data()), gathered[rank].size());
      Failure{static_cast<std::size_t>(envelopes[rank].error_class), text}.raise_from(rank);
    }
    std::vector<Message> messages(count_);
    for (int rank = 0; rank < count_; ++rank) {
      if (envelopes[rank].signature != envelopes[0].signature)
        throw Error("ranks 0 and " + std::to_string(rank) + " run different expressions; all must run the same one");
      messages[rank] = unpacked(gathered[rank]);
    }
    return messages;
  }

  // What did not fit in an envelope follows in a second collective.
  [[nodiscard]] std::vector<Bytes> with_rest(const std::vector<Envelope>& envelopes,
                                             std::span<const std::byte> own_rest) const {
    std::vector<int> sizes(count_);
    std::vector<int> starts(count_);
    int total = 0;
    for (int rank = 0; rank < count_; ++rank) {
      const std::uint64_t size = envelopes[rank].size - envelopes[rank].held();
      if (size > static_cast<std::uint64_t>(std::numeric_limits<int>::max() - total))
        throw ShapeError("the ranks would exchange 2 GiB or more in one round; shift by less, or use shorter rows");
      sizes[rank] = static_cast<int>(size);
      starts[rank] = total;
      total += sizes[rank];
    }
    Bytes rests(total);
    if (total > 0)
      check(MPI_Allgatherv(own_rest.data(), sizes[own_], MPI_BYTE, rests.data(), sizes.data(), starts.data(), MPI_BYTE,
                           communicator_));

    std::vector<Bytes> gathered(count_);
    for (int rank = 0; rank < count_; ++rank) {
      append(gathered[rank], std::span(envelopes[rank].start).first(envelopes[rank].held()));
      append(gathered[rank], std::span(rests).subspan(starts[rank], sizes[rank]));
    }
    return gathered;
  }

  MPI_Comm communicator_;
  int own_ = 0;
  int count_ = 0;
};

}  // namespace sweep::detail::shards
