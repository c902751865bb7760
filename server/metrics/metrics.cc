#include "server/metrics/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/exposer.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <exception>

#include "absl/strings/str_cat.h"
#include "server/metrics/tally.h"

namespace hearth::server {
namespace {

using prometheus::Counter;

constexpr Tally::Scale kNanoseconds{.first = 1000, .factor = 4, .bounds = 14, .in_unit = 1e9};

auto& Counters(prometheus::Registry& registry, const char* name, const char* help) {
  return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
}

auto& Gauges(prometheus::Registry& registry, const char* name, const char* help) {
  return prometheus::BuildGauge().Name(name).Help(help).Register(registry);
}

auto& Histograms(prometheus::Registry& registry, const char* name, const char* help) {
  return prometheus::BuildHistogram().Name(name).Help(help).Register(registry);
}

// What every request adds to.
struct Tallies {
  struct Opcode {
    std::string name;
    Tally running{kNanoseconds};
    Tally batch{{.first = 1, .factor = 8, .bounds = 10}};
  };

  void Export(prometheus::Registry& registry) const {
    auto& instructions = Counters(registry, "hearth_instructions_total", "Instructions completed.");
    auto& elements = Counters(registry, "hearth_elements_total", "Rows in those instructions.");
    auto& running = Histograms(registry, "hearth_running_seconds", "Time an instruction ran.");
    auto& batch = Histograms(registry, "hearth_batch_size", "Rows in an instruction.");
    for (const Opcode& opcode : opcodes) {
      const prometheus::Labels labels{{"opcode", opcode.name}};
      opcode.running.Export(running, labels);
      instructions.Add(labels).Increment(opcode.batch.Export(batch, labels));
      elements.Add(labels).Increment(opcode.batch.sum());
    }
    waiting.Export(
        Histograms(registry, "hearth_waiting_seconds", "Time a request waited for its structure."),
        {});
    merged.Export(Histograms(registry, "hearth_merged_requests",
                             "Requests that went to the device as one job."),
                  {});
  }

  std::vector<Opcode> opcodes;
  Tally waiting{kNanoseconds};
  Tally merged{{.first = 1, .factor = 2, .bounds = 8}};
};

// The counted metrics, with the readings of the moment after them.
class Source final : public prometheus::Collectable {
 public:
  explicit Source(std::function<Readings()> read) : read_(std::move(read)) {}

  prometheus::Registry& counted() { return counted_; }
  Tallies& tallies() { return tallies_; }

  std::vector<prometheus::MetricFamily> Collect() const override {
    const Readings readings = read_();
    prometheus::Registry now;
    tallies_.Export(now);
    auto& memory =
        Gauges(now, "hearth_memory_bytes", "Device memory in use, by kind of structure.");
    for (const auto& [kind, bytes] : readings.memory_bytes_by_kind) {
      memory.Add({{"kind", kind}}).Set(bytes);
    }
    Gauges(now, "hearth_memory_limit_bytes", "The most device memory that may be used.")
        .Add({})
        .Set(readings.memory_limit_bytes);
    Gauges(now, "hearth_host_memory_bytes", "Host memory for programs, kept replies and claims.")
        .Add({})
        .Set(readings.host_memory_bytes);
    Gauges(now, "hearth_leases", "Leases that are open.").Add({}).Set(readings.leases);
    Gauges(now, "hearth_claims", "Claims on queues' entries.").Add({}).Set(readings.claims);
    Gauges(now, "hearth_waiting_deletes", "Running programs that have waited for entries.")
        .Add({})
        .Set(readings.waiting_deletes);
    Counters(now, "hearth_kernel_busy_seconds_total", "Time that the kernel has spent on jobs.")
        .Add({})
        .Increment(readings.kernel_busy_seconds);
    Counters(now, "hearth_kernel_launches_total", "Times that the kernel has been launched.")
        .Add({})
        .Increment(readings.kernel_launches);
    Counters(now, "hearth_log_bytes_total", "Bytes added to the data directory's log.")
        .Add({})
        .Increment(readings.log_bytes);
    Counters(now, "hearth_log_syncs_total", "Times that the log has been flushed to disk.")
        .Add({})
        .Increment(readings.log_syncs);
    Counters(now, "hearth_snapshots_total", "Snapshots completed.")
        .Add({})
        .Increment(readings.snapshots);
    Counters(now, "hearth_snapshot_failures_total", "Snapshots that failed, and will be retried.")
        .Add({})
        .Increment(readings.snapshot_failures);

    std::vector<prometheus::MetricFamily> families = counted_.Collect();
    for (prometheus::MetricFamily& family : now.Collect()) families.push_back(std::move(family));
    return families;
  }

 private:
  prometheus::Registry counted_;
  Tallies tallies_;
  std::function<Readings()> read_;
};

}  // namespace

struct Metrics::State {
  std::shared_ptr<Source> source;
  std::vector<Counter*> errors;
  Counter* expiries;
  Counter* claim_expiries;
  std::unique_ptr<prometheus::Exposer> exposer;
};

Metrics::Metrics(const std::vector<std::string>& opcodes,
                 const std::vector<std::string>& error_codes, std::function<Readings()> read)
    : state_(std::make_unique<State>()) {
  state_->source = std::make_shared<Source>(std::move(read));
  prometheus::Registry& registry = state_->source->counted();
  for (const std::string& opcode : opcodes) state_->source->tallies().opcodes.push_back({opcode});
  auto& errors = Counters(registry, "hearth_errors_total", "Failed programs, by reason.");
  for (const std::string& code : error_codes)
    state_->errors.push_back(&errors.Add({{"code", code}}));

  state_->expiries =
      &Counters(registry, "hearth_leases_expired_total", "Leases that were not renewed in time.")
           .Add({});
  state_->claim_expiries = &Counters(registry, "hearth_claims_expired_total",
                                     "Claims that timed out, or whose lease ended.")
                                .Add({});
}

Metrics::~Metrics() = default;

void Metrics::RecordInstruction(size_t opcode, uint64_t elements, uint64_t running_nanos) {
  Tallies::Opcode& tallies = state_->source->tallies().opcodes[opcode];
  tallies.running.Observe(running_nanos);
  tallies.batch.Observe(elements);
}

void Metrics::RecordError(size_t code) { state_->errors[code]->Increment(); }
void Metrics::RecordJob(size_t requests) { state_->source->tallies().merged.Observe(requests); }
void Metrics::RecordWait(uint64_t nanos) { state_->source->tallies().waiting.Observe(nanos); }
void Metrics::RecordLeaseExpiry() { state_->expiries->Increment(); }
void Metrics::RecordClaimExpiry() { state_->claim_expiries->Increment(); }

absl::StatusOr<std::string> Metrics::Serve(const std::string& address) {
  try {
    state_->exposer = std::make_unique<prometheus::Exposer>(address);
  } catch (const std::exception&) {
    return absl::UnavailableError(absl::StrCat("cannot serve metrics on ", address));
  }
  state_->exposer->RegisterCollectable(state_->source);
  return absl::StrCat(address.substr(0, address.rfind(':')), ":",
                      state_->exposer->GetListeningPorts().front());
}

void Metrics::StopServing() { state_->exposer.reset(); }

std::string Metrics::Text() const {
  return prometheus::TextSerializer().Serialize(state_->source->Collect());
}

}  // namespace hearth::server
