// The rows of `hearth_bench queue`.
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "bench/structures/queue_peers.h"
#include "bench/structures/queue_work.h"
#include "bench/structures/suite.h"

namespace hearth::bench {
namespace {

constexpr uint64_t kEntries = 1 << 26;
constexpr uint64_t kHeld = 1 << 24;
// oneTBB is slow enough that it gets fewer entries, which only raises its rate.
constexpr uint64_t kMostTbbEntries = 1 << 22;

class QueueRows {
 public:
  explicit QueueRows(Rig& rig) : rig_(rig), entries_(rig.Scaled(kEntries)) {}

  absl::Status operator()(const std::string& piece) {
    if (piece == "large") return InThenOut(piece, 1 << 20, 500);
    if (piece == "small") return InThenOut(piece, 1024, 30);
    if (piece == "hold") return Hold(piece, NewKeys::kAfterDeleted);
    if (piece == "uniform") return Hold(piece, NewKeys::kUniform);
    if (rig_.peers() && piece == "tbb") {
      rig_.Report("oneTBB", TbbInThenOut(std::min(entries_.size(), kMostTbbEntries)));
    }
    if (rig_.peers() && piece == "cub") {
      HEARTH_CLIENT_LET(info, rig_.client().Info());
      rig_.Report("CUB sort", info.backend == "cuda" ? CubSort(entries_.size()) : "needs a GPU");
    }
    return absl::OkStatus();
  }

 private:
  absl::Status InThenOut(const std::string& piece, uint64_t batch_rows, double target) {
    const uint64_t rows = entries_.size();
    Timings in;
    Timings out;
    Timings both;
    for (uint32_t repetition = 0; repetition < rig_.flags().repetitions; ++repetition) {
      HEARTH_CLIENT_LET(times, entries_.InThenOut(rig_, {rows, batch_rows}));
      in.Add(times.in);
      out.Add(times.out);
      both.Add(times.in + times.out);
    }
    rig_.Report(piece + " in", Describe(in, rows));
    rig_.Report(piece + " out", Describe(out, rows));
    if (rig_.peers() && peer_.name.empty()) {
      HEARTH_CLIENT_LET(times, StandardInThenOut(entries_, rows));
      peer_ = {"std::priority_queue", (times.in + times.out).wall};
    }
    rig_.Report(piece + " in and out",
                Describe(both, rows) + rig_.Against(peer_, both.best.wall, target));
    if (!rig_.grpc()) return absl::OkStatus();
    HEARTH_CLIENT_LET(calls, entries_.InThenOut(rig_, {rows, batch_rows, Route::kGrpc}));
    rig_.Report(piece + " by gRPC", "in " + Describe(calls.in, rows) + "  out " +
                                        Describe(calls.out, rows) +
                                        Beside(peer_, (calls.in + calls.out).wall));
    return absl::OkStatus();
  }

  absl::Status Hold(const std::string& piece, NewKeys new_keys) {
    HEARTH_CLIENT_LET(record, RecordHold(rig_, rig_.Scaled(kHeld), new_keys));
    HEARTH_CLIENT_LET(timings, ReplayHold(rig_, record));
    HEARTH_CLIENT_LET(peer, rig_.peers() ? StandardHold(record) : PeerTime());
    rig_.Report(absl::StrCat(piece, ", ", record.rounds, " rounds"),
                Describe(timings, record.turnover()) + rig_.Against(peer, timings.best.wall, 200));
    rig_.Report(piece + " by gRPC",
                Describe(record.calls, record.turnover()) + Beside(peer, record.calls.wall));
    return absl::OkStatus();
  }

  Rig& rig_;
  RandomEntries entries_;
  PeerTime peer_;
};

}  // namespace

Suite QueueSuite() {
  return {"queue",
          "Time 2^26 entries in and out, in large and small batches; and rounds that hold 2^24",
          {"large", "small", "hold", "uniform", "tbb", "cub"},
          [](Rig& rig) -> Suite::Runner { return QueueRows(rig); }};
}

}  // namespace hearth::bench
