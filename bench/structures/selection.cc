// The rows of `hearth_bench selection`.
#include "absl/strings/str_format.h"
#include "bench/structures/median_work.h"
#include "bench/structures/suite.h"

namespace hearth::bench {
namespace {

constexpr uint64_t kKeys = 1 << 28;

class SelectionRows {
 public:
  explicit SelectionRows(Rig& rig) : rig_(rig), size_(rig.Scaled(kKeys)) {}

  absl::Status operator()(const std::string& piece) {
    const KeyOrder order = piece == "random"     ? KeyOrder::kRandom
                           : piece == "sorted"   ? KeyOrder::kSorted
                           : piece == "reversed" ? KeyOrder::kReversed
                                                 : KeyOrder::kEqual;
    MedianWork work(order, size_);
    Times times;
    for (uint32_t left = rig_.flags().repetitions; left > 0; --left) {
      HEARTH_CLIENT_LET(stages, work.InStages(rig_, /*last=*/left == 1));
      times.create.Add(stages.create);
      times.median.Add(stages.median);
      times.both.Add(stages.create + stages.median);
      times.next.Add(stages.next);
    }
    rig_.Report(piece + " create", Describe(times.create, size_));
    if (order == KeyOrder::kRandom) return ReportRandom(work, times);
    const double ratio = times.median.best.wall / random_seconds_;
    const std::string beside_random =
        absl::StrFormat("  %.2f times random's%s", ratio, rig_.Target("2", ratio <= 2));
    rig_.Report(piece + " median",
                Describe(times.median, size_) + (random_seconds_ > 0 ? beside_random : ""));
    rig_.Report(piece + " next rank", Describe(times.next, 0));
    return absl::OkStatus();
  }

 private:
  struct Times {
    Timings create;
    Timings median;
    Timings both;
    Timings next;
  };

  absl::Status ReportRandom(const MedianWork& work, const Times& times) {
    const Timing& median = times.median.best;
    random_seconds_ = median.wall;
    HEARTH_CLIENT_LET(peer, rig_.peers() ? work.NthElement() : PeerTime());
    rig_.Report("random median",
                Describe(times.median, size_) + rig_.Against(peer, median.wall, 300));
    rig_.Report("random create and median",
                Describe(times.both, size_) + Beside(peer, times.both.best.wall));
    rig_.Report("random next rank",
                absl::StrFormat("%s%s  on the device %.0fx", Describe(times.next, 0),
                                rig_.Against({"the median", median.wall}, times.next.best.wall, 50),
                                median.device / times.next.best.device));
    if (!rig_.grpc()) return absl::OkStatus();
    HEARTH_CLIENT_LET(sending, work.Send(rig_));
    const Timing total{sending.wall + times.both.best.wall, 0, sending.sampled};
    rig_.Report("random by gRPC", Describe(total, size_) + Beside(peer, total.wall));
    return absl::OkStatus();
  }

  Rig& rig_;
  uint64_t size_;
  double random_seconds_ = 0;
};

}  // namespace

Suite SelectionSuite() {
  return {"selection",
          "Time the median of 2^28 keys, and the next rank",
          {"random", "sorted", "reversed", "equal"},
          [](Rig& rig) -> Suite::Runner { return SelectionRows(rig); }};
}

}  // namespace hearth::bench
