// Single lookups in one namespace, while another builds the queens' diagram on the whole device.
#include <hearth/hearth.h>

#include <future>

#include "absl/strings/str_format.h"
#include "bench/service/chain.h"
#include "bench/service/service.h"
#include "bench/timing.h"
#include "bench/work.h"

namespace hearth::bench {
namespace {

constexpr double kTargetTailMicros = 2000;
constexpr double kTargetSlowdown = 0.25;
constexpr int kBuildsOfEachKind = 5;
// Back to back, most lookups fall where the build has left the device free, and hide the rest. So
// they are also timed at a steady pace, from when each was due.
constexpr double kPaceSeconds = 0.002;

class Contest {
 public:
  Contest(const Daemon& daemon, uint32_t queens)
      : builder_(daemon.ConnectOnSameHost("builder")),
        reader_(daemon.ConnectOnSameHost("reader")),
        source_(Must(Load({.kind = Workload::Kind::kQueens, .size = queens}))) {
    Chain::MakeNamed(reader_);
    chain_ = Must(Array::Open(reader_, Chain::kName));
  }

  // The median time of the builds. With a `pace`, it adds the times of lookups to `micros`.
  double Run(std::optional<double> pace, std::vector<double>& micros) {
    std::vector<double> seconds;
    while (seconds.size() < kBuildsOfEachKind) {
      Must(builder_.FlushReleases());
      const BddManager manager = Must(BddManager::Create(builder_, source_.circuit.input_count()));
      std::future<Functions> board = std::async(std::launch::async, [&] {
        const Stopwatch stopwatch;
        Functions built = Must(manager.Build(source_.circuit));
        seconds.push_back(stopwatch.Seconds());
        return built;
      });
      const Stopwatch clock;
      for (double due = 0;
           pace && board.wait_for(std::chrono::seconds(0)) != std::future_status::ready;) {
        due = *pace == 0 ? clock.Seconds() : due + *pace;
        while (clock.Seconds() < due) {
        }
        Chain::CheckLookup(*chain_, micros.size() % Chain::kIndices);
        micros.push_back(1e6 * (clock.Seconds() - due));
      }
      const std::string models = Must(manager.ModelCount(board.get())).front();
      if (models_.empty()) models_ = models;
      Check(models == models_, "the queens' solutions differ between builds");
    }
    return Median(seconds);
  }

  const std::string& models() const { return models_; }

 private:
  Client builder_;
  Client reader_;
  Source source_;
  std::optional<OpenedArray> chain_;
  std::string models_;
};

}  // namespace

void TimeLookupsBesideBuild(const Daemon& daemon, const ServiceFlags& flags) {
  Contest contest(daemon, flags.queens);
  std::vector<double> micros;
  const double alone = contest.Run(std::nullopt, micros);
  absl::PrintF("Queens %d, %s solutions: %.3f s alone\n", flags.queens, contest.models(), alone);
  for (const double pace : {0.0, kPaceSeconds}) {
    micros.clear();
    const double slowdown = contest.Run(pace, micros) / alone - 1;
    if (micros.empty()) Fail("the builds ended before a lookup began");
    const double tail = Quantile(micros, 0.99);
    absl::PrintF(
        "  %6d lookups %-13s median %.0f us, p99 %.0f us  target %.0f: %s;"
        " the build %.0f%% slower  target %.0f%%: %s\n",
        micros.size(), pace == 0 ? "back to back:" : "every 2 ms:", Median(micros), tail,
        kTargetTailMicros, Verdict(tail <= kTargetTailMicros), 100 * slowdown,
        100 * kTargetSlowdown, Verdict(slowdown <= kTargetSlowdown));
  }
}

}  // namespace hearth::bench
