#include "bench/hearth_workloads.h"

#include <gmpxx.h>
#include <hearth/bdd.h>

#include <random>
#include <vector>

#include "absl/strings/str_cat.h"
#include "bench/exchange.h"
#include "bench/timing.h"
#include "bench/workloads.h"
#include "client/logic/reach.h"
#include "client/status_macros.h"

namespace hearth::bench {
namespace {

constexpr uint32_t kCheckedProducts = 1000;

class Runner {
 public:
  Runner(const Client& client, const Workload& workload, const Source& source,
         const CallOptions& call)
      : client_(client), workload_(workload), source_(source), call_(call) {}

  const std::vector<double>& seconds() const { return seconds_; }

  absl::StatusOr<Answer> Repetition() {
    // Of the last manager, which would otherwise be freed on this one's time.
    HEARTH_CLIENT_TRY(client_.FlushReleases());
    if (workload_.kind == Workload::Kind::kReach) return Reach();
    // As for the peers. This manager has no tables yet, so they are made on the clock.
    HEARTH_CLIENT_LET(manager, BddManager::Create(client_, source_.circuit.input_count(), call_));
    const Stopwatch stopwatch;
    HEARTH_CLIENT_LET(outputs, source_.cubes ? manager.Build(*source_.cubes, call_)
                                             : manager.Build(source_.circuit, call_));
    if (workload_.kind == Workload::Kind::kSift) return Sift(manager, outputs);
    if (workload_.kind == Workload::Kind::kAndExists) return AndExists(manager, outputs);
    seconds_.push_back(stopwatch.Seconds());
    if (workload_.kind == Workload::Kind::kMultiplier) {
      HEARTH_CLIENT_TRY(CheckProducts(manager, outputs));
    }
    return Count(manager, outputs);
  }

 private:
  absl::StatusOr<Answer> Count(const BddManager& manager, const Functions& functions) const {
    HEARTH_CLIENT_LET(nodes, manager.NodeCount(functions, call_));
    HEARTH_CLIENT_LET(counts, manager.ModelCount(functions, call_));
    mpz_class models;
    for (const std::string& count : counts) models += mpz_class(count);
    return Answer{.nodes = nodes, .models = models.get_str()};
  }

  absl::Status CheckProducts(const BddManager& manager, const Functions& bits) const {
    const uint32_t width = workload_.size;
    std::mt19937_64 random(seconds_.size());
    std::vector<uint8_t> assignments;
    std::vector<uint64_t> products;
    while (products.size() < kCheckedProducts) {
      const uint64_t a = random() >> (64 - width);
      const uint64_t b = random() >> (64 - width);
      products.push_back(a * b);
      for (uint32_t bit = 0; bit < width; ++bit) {
        assignments.push_back(a >> bit & 1);
        assignments.push_back(b >> bit & 1);
      }
    }
    for (size_t bit = 0; bit < bits.size(); ++bit) {
      HEARTH_CLIENT_LET(values, manager.Evaluate(bits[bit], Domain::All(), assignments, call_));
      const auto right = [&](uint8_t value, uint64_t whole) { return value == (whole >> bit & 1); };
      if (!std::ranges::equal(values, products, right)) {
        return absl::DataLossError(absl::StrCat("WRONG ANSWER: bit ", bit, " of a product"));
      }
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Answer> Sift(const BddManager& manager, const Functions& outputs) {
    HEARTH_CLIENT_LET(nodes, manager.NodeCount(outputs, call_));
    HEARTH_CLIENT_TRY(manager.Collect(call_).status());
    const Stopwatch stopwatch;
    HEARTH_CLIENT_TRY(manager.Sift(/*converge=*/false, call_).status());
    seconds_.push_back(stopwatch.Seconds());
    HEARTH_CLIENT_LET(after, Count(manager, outputs));
    return Answer{.nodes = nodes, .models = after.models, .sifted_nodes = after.nodes};
  }

  absl::StatusOr<Answer> AndExists(const BddManager& manager, const Functions& operands) {
    const std::vector<uint32_t> quantified = EveryThirdDiagonal(workload_.size);
    HEARTH_CLIENT_TRY(manager.Collect(call_).status());
    const Stopwatch stopwatch;
    HEARTH_CLIENT_LET(joined, manager.AndExists(operands[0], operands[1], quantified, call_));
    seconds_.push_back(stopwatch.Seconds());
    return Count(manager, joined);
  }

  absl::StatusOr<Answer> Reach() {
    const formats::Netlist netlist = ExchangeList(workload_.size).Netlist();
    const Stopwatch stopwatch;
    HEARTH_CLIENT_LET(reached, logic::Reach(client_, netlist, {}, logic::Job(call_)));
    seconds_.push_back(stopwatch.Seconds());
    return Answer{.models = reached.states, .depth = reached.depth};
  }

  const Client& client_;
  const Workload& workload_;
  const Source& source_;
  CallOptions call_;
  std::vector<double> seconds_;
};

}  // namespace

absl::StatusOr<Measurement> MeasureHearth(const Client& client, const Workload& workload,
                                          const Source& source, uint32_t repetitions,
                                          const CallOptions& call) {
  Runner runner(client, workload, source, call);
  HEARTH_CLIENT_LET(first, runner.Repetition());
  for (uint32_t done = 1; done < repetitions; ++done) {
    HEARTH_CLIENT_LET(answer, runner.Repetition());
    HEARTH_CLIENT_TRY(Compare(answer, first));
  }
  return Measurement{runner.seconds(), first};
}

}  // namespace hearth::bench
