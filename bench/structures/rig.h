// What a suite's pieces share: a daemon, connections to it, the flags and the report.
#pragma once

#include <hearth/client.h>
#include <hearth/structure.h>

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bench/daemon.h"
#include "bench/structures/figures.h"
#include "bench/structures/suite.h"
#include "client/status_macros.h"

namespace hearth::bench {

// A structure of any kind that a program has returned.
class Owned : public Structure {
 public:
  Owned(const Client& client, Handle handle) : Structure(client, handle) {}
};

struct Timed {
  Results results;
  Timing timing;
};

class Rig {
 public:
  Rig(const DaemonFlags& daemon, const SuiteFlags& flags);

  const SuiteFlags& flags() const { return flags_; }
  const Daemon& daemon() const { return daemon_; }
  const Client& client() const { return client_; }
  // A connection for each core, since one carries about a gigabyte a second. Each has a lease of
  // its own, so it reaches structures by name.
  const Client& lane(uint32_t worker) const { return lanes_[worker]; }
  CallOptions call() const { return {.timeout = absl::Seconds(flags_.cap_seconds)}; }

  bool peers() const { return !flags_.no_peers; }
  bool grpc() const { return flags_.grpc_seconds > 0; }
  // Never 0.
  uint64_t Scaled(uint64_t size) const;

  absl::StatusOr<Results> Run(Program& program) const;
  // Runs a program that makes a structure.
  absl::StatusOr<Owned> Create(Program& program, ResultRef structure) const;
  // Times one program, on a daemon that has finished all other work and is awake.
  absl::StatusOr<Timed> Time(Program& program) const;
  // Only the wall time, for one call among many.
  absl::StatusOr<Timed> TimeCall(Program& program) const;

  // Prints a row: its figures, or else its error.
  void Report(const std::string& row, const absl::StatusOr<std::string>& figures);
  // A target and its verdict, or nothing at a scale for which it was not set.
  std::string Target(const std::string& target, bool met) const;
  // The peer's figures, and the target of being `times` as fast.
  std::string Against(const PeerTime& peer, double seconds, double times) const;
  bool failed() const { return failed_; }

 private:
  const SuiteFlags& flags_;
  Daemon daemon_;
  Client client_;
  std::vector<Client> lanes_;
  bool failed_ = false;
};

}  // namespace hearth::bench
