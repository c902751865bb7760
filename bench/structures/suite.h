// The benchmarks of every structure but the diagrams. A suite is a subcommand, made of pieces that
// can each be run alone.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "bench/daemon.h"

namespace hearth::bench {

class Rig;

struct SuiteFlags {
  std::vector<std::string> pieces;  // Empty: all.
  double scale = 1;
  uint32_t repetitions = 3;
  bool no_peers = false;
  double grpc_seconds = 1;  // 0 leaves out the figures through gRPC.
  double cap_seconds = 60;
  std::string data = "../shared/data";
  std::string map = "maze512-32-0";  // For routes.
  // For arrays.
  uint32_t pairs = 200'000;
  uint32_t pair_calls = 70'000;
  uint32_t window_batch = 10'000;
};

struct Suite {
  // Runs one piece. It holds the inputs that pieces share, which last no longer than the rig.
  using Runner = std::function<absl::Status(const std::string& piece)>;

  std::string name;
  std::string help;
  std::vector<std::string> pieces;
  Runner (*start)(Rig& rig);
};

Suite QueueSuite();
Suite ArraySuite();
Suite SelectionSuite();
Suite PathsSuite();
Suite RoutesSuite();
Suite KnapsackSuite();
Suite SweepSuite();
Suite VectorsSuite();
Suite NestsSuite();

// After a piece that fails it goes on with a new daemon, and fails at the end.
void RunSuite(const Suite& suite, const DaemonFlags& daemon, const SuiteFlags& flags);

}  // namespace hearth::bench
