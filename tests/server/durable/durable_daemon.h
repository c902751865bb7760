// A daemon in the test process, on a data directory that outlives it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "server/durable/options.h"
#include "tests/client/cli/process.h"
#include "tests/server/peer.h"

namespace hearth::server_test {

// The contents of each file, by name.
using DirectoryFiles = std::map<std::string, std::string>;

DirectoryFiles ReadFiles(const std::filesystem::path& folder);

// It starts when it is first used.
class DurableDaemon {
 public:
  static constexpr uint64_t kSnapshotAfterBytes = 128 << 10;

  // These count from the next start.
  testing::DaemonOptions options;
  server::DurabilityOptions storage{.snapshot_after_bytes = kSnapshotAfterBytes};

  std::filesystem::path path() const { return folder_.path() / "data"; }
  TestDaemon& daemon();
  // In the default namespace, with a lease of the present start.
  Peer& peer();

  absl::Status TryStart();
  void Stop();
  // Leaves the files as a crash at this moment would. No snapshot may be in progress.
  void Crash();
  // Stops, and replaces the directory's contents.
  void SetFiles(const DirectoryFiles& files);

  // Lengthens the log, with nothing that lasts, until there is another snapshot.
  void AwaitSnapshot();
  void LengthenLog();

 private:
  client_test::TemporaryFolder folder_;
  std::unique_ptr<TestDaemon> daemon_;
  std::optional<Peer> peer_;
};

}  // namespace hearth::server_test
