// The daemon's Prometheus metrics, and the endpoint that serves them. Labels come from fixed sets,
// never from clients. Any thread may record.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace hearth::server {

// What is read at each scrape, rather than counted as it happens.
struct Readings {
  std::vector<std::pair<std::string, uint64_t>> memory_bytes_by_kind;
  uint64_t memory_limit_bytes;
  uint64_t host_memory_bytes;
  double kernel_busy_seconds;
  uint64_t kernel_launches;
  uint64_t leases;
  uint64_t claims;
  uint64_t waiting_deletes;
  // Since the start. They stay 0 without a data directory.
  uint64_t log_bytes = 0;
  uint64_t log_syncs = 0;
  uint64_t snapshots = 0;
  uint64_t snapshot_failures = 0;
};

class Metrics {
 public:
  // Instructions and errors are then given by their places in these lists.
  Metrics(const std::vector<std::string>& opcodes, const std::vector<std::string>& error_codes,
          std::function<Readings()> read);
  ~Metrics();

  void RecordInstruction(size_t opcode, uint64_t elements, uint64_t running_nanos);
  void RecordError(size_t code);
  // A job made of so many requests' instructions, and how long one of those waited for it.
  void RecordJob(size_t requests);
  void RecordWait(uint64_t nanos);
  void RecordLeaseExpiry();
  void RecordClaimExpiry();

  // Serves /metrics at `host:port` until told to stop. Returns the address that was bound.
  absl::StatusOr<std::string> Serve(const std::string& address);
  void StopServing();
  // What /metrics would say.
  std::string Text() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hearth::server
