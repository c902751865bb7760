// A daemon inside the test process, on the back end that HEARTH_TEST_BACKEND names (`cpu`, the
// default, or `cuda`). HEARTH_TEST_RUN_TO_COMPLETION=1 sets that mode, for compute-sanitizer.
// A GPU runs one daemon's kernel at a time, so a test keeps at most one daemon busy.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "server/engine/options.h"

namespace hearth::server {
class Daemon;
struct DaemonOptions;
}  // namespace hearth::server

namespace hearth::testing {

struct DaemonOptions {
  uint64_t memory_bytes = uint64_t{2} << 30;
  // Tiny tables, steps and slices, and shuffled order on the CPU: a few hundred elements then
  // force growth, collection, pausing and both sizes of team.
  bool tiny = false;
  bool run_to_completion = false;
  // Parks the kernel between slices this often, as under a display watchdog. 0: never.
  uint64_t resident_millis = 0;
  // How long the kernel stays resident with nothing to do. Absent: the back end's own choice.
  std::optional<uint64_t> idle_millis;
  server::Limits limits;
  // For every namespace.
  server::Quota quota;
  // Listens on a Unix socket in a folder of its own, and not on loopback.
  bool unix_socket = false;
  // Empty: the daemon is a cache.
  std::filesystem::path data_directory;
  // If not, it only listens, until the test calls Recover.
  bool recover = true;
  // Changes the daemon's settings last, for what the fields above do not cover.
  std::function<void(server::DaemonOptions&)> adjust;
};

class TestDaemon {
 public:
  // Ends the process if the daemon does not start.
  explicit TestDaemon(const DaemonOptions& options = {});
  ~TestDaemon();

  // The first that it listens on.
  std::string address() const;
  server::Daemon& daemon() const { return *daemon_; }

  // The sum of the samples at /metrics whose lines start with `prefix`, such as
  // `hearth_kernel_launches_total` or `hearth_memory_bytes{kind="queue"}`.
  double Metric(std::string_view prefix) const;

 private:
  std::filesystem::path socket_folder_;
  std::unique_ptr<server::Daemon> daemon_;
};

// `cpu` or `cuda`.
std::string Backend();

// A program in the folder of the test binary, such as `hearthd`.
std::filesystem::path BinaryPath(std::string_view name);

// The checkout, or HEARTH_TEST_SOURCE.
std::filesystem::path SourcePath();

// The public test data: HEARTH_TEST_DATA, or ../shared/data beside the checkout. A test that finds
// none skips.
std::optional<std::filesystem::path> DataPath();

}  // namespace hearth::testing
