#include "server/metrics/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/exposer.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <exception>

#include "absl/strings/str_cat.h"

namespace hearth::server {
namespace {

using prometheus::Counter;
using prometheus::Histogram;

Histogram::BucketBoundaries Powers(double first, double factor, int count) {
  Histogram::BucketBoundaries bounds{first};
  while (--count > 0) bounds.push_back(bounds.back() * factor);
  return bounds;
}

auto& Counters(prometheus::Registry& registry, const char* name, const char* help) {
  return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
}

auto& Gauges(prometheus::Registry& registry, const char* name, const char* help) {
  return prometheus::BuildGauge().Name(name).Help(help).Register(registry);
}

auto& Histograms(prometheus::Registry& registry, const char* name, const char* help) {
  return prometheus::BuildHistogram().Name(name).Help(help).Register(registry);
}

// The counted metrics, with the readings of the moment after them.
class Source final : public prometheus::Collectable {
 public:
  explicit Source(std::function<Readings()> read) : read_(std::move(read)) {}

  prometheus::Registry& counted() { return counted_; }

  std::vector<prometheus::MetricFamily> Collect() const override {
    const Readings readings = read_();
    prometheus::Registry now;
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
  std::function<Readings()> read_;
};

struct OpcodeMetrics {
  Counter* instructions;
  Counter* elements;
  Histogram* running;
  Histogram* batch;
};

}  // namespace

struct Metrics::State {
  std::shared_ptr<Source> source;
  std::vector<OpcodeMetrics> opcodes;
  std::vector<Counter*> errors;
  Histogram* waiting;
  Histogram* merged;
  Counter* expiries;
  Counter* claim_expiries;
  std::unique_ptr<prometheus::Exposer> exposer;
};

Metrics::Metrics(const std::vector<std::string>& opcodes,
                 const std::vector<std::string>& error_codes, std::function<Readings()> read)
    : state_(std::make_unique<State>()) {
  state_->source = std::make_shared<Source>(std::move(read));
  prometheus::Registry& registry = state_->source->counted();
  const auto seconds = Powers(1e-6, 4, 14);

  auto& instructions = Counters(registry, "hearth_instructions_total", "Instructions completed.");
  auto& elements = Counters(registry, "hearth_elements_total", "Rows in those instructions.");
  auto& running = Histograms(registry, "hearth_running_seconds", "Time an instruction ran.");
  auto& batch = Histograms(registry, "hearth_batch_size", "Rows in an instruction.");
  for (const std::string& opcode : opcodes) {
    const prometheus::Labels labels{{"opcode", opcode}};
    state_->opcodes.push_back({&instructions.Add(labels), &elements.Add(labels),
                               &running.Add(labels, seconds),
                               &batch.Add(labels, Powers(1, 8, 10))});
  }
  auto& errors = Counters(registry, "hearth_errors_total", "Failed programs, by reason.");
  for (const std::string& code : error_codes)
    state_->errors.push_back(&errors.Add({{"code", code}}));

  state_->waiting =
      &Histograms(registry, "hearth_waiting_seconds", "Time a request waited for its structure.")
           .Add({}, seconds);
  state_->merged = &Histograms(registry, "hearth_merged_requests",
                               "Requests that went to the device as one job.")
                        .Add({}, Powers(1, 2, 8));
  state_->expiries =
      &Counters(registry, "hearth_leases_expired_total", "Leases that were not renewed in time.")
           .Add({});
  state_->claim_expiries = &Counters(registry, "hearth_claims_expired_total",
                                     "Claims that timed out, or whose lease ended.")
                                .Add({});
}

Metrics::~Metrics() = default;

void Metrics::RecordInstruction(size_t opcode, uint64_t elements, double running_seconds) {
  const OpcodeMetrics& metrics = state_->opcodes[opcode];
  metrics.instructions->Increment();
  metrics.elements->Increment(elements);
  metrics.running->Observe(running_seconds);
  metrics.batch->Observe(elements);
}

void Metrics::RecordError(size_t code) { state_->errors[code]->Increment(); }
void Metrics::RecordJob(size_t runs) { state_->merged->Observe(runs); }
void Metrics::RecordWait(double seconds) { state_->waiting->Observe(seconds); }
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
