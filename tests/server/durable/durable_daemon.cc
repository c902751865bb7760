#include "tests/server/durable/durable_daemon.h"

#include <stdexcept>

#include "server/daemon.h"

namespace hearth::server_test {

DirectoryFiles ReadFiles(const std::filesystem::path& folder) {
  DirectoryFiles files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    files[entry.path().filename()] = client_test::ReadFile(entry.path());
  }
  return files;
}

TestDaemon& DurableDaemon::daemon() {
  if (daemon_ == nullptr) client_test::Must(TryStart());
  return *daemon_;
}

Peer& DurableDaemon::peer() { return peer_ ? *peer_ : peer_.emplace(daemon()); }

absl::Status DurableDaemon::TryStart() {
  testing::DaemonOptions settings = options;
  settings.recover = false;
  storage.directory = path();
  settings.adjust = [this](server::DaemonOptions& all) { all.durability = storage; };
  daemon_ = std::make_unique<TestDaemon>(settings);
  absl::Status status = daemon_->daemon().Recover();
  if (!status.ok()) daemon_.reset();
  return status;
}

void DurableDaemon::Stop() {
  peer_.reset();
  daemon_.reset();
}

void DurableDaemon::Crash() { SetFiles(ReadFiles(path())); }

void DurableDaemon::SetFiles(const DirectoryFiles& files) {
  Stop();
  std::filesystem::remove_all(path());
  std::filesystem::create_directory(path());
  for (const auto& [name, contents] : files) client_test::WriteFile(path() / name, contents);
}

void DurableDaemon::LengthenLog() {
  Peer(daemon(), {.spaces = {"filler"}, .lease_millis = std::nullopt})
      .Do("atomic: true; vector_create { type: ELEMENT_TYPE_U8 length: $0 };"
          "bind { name: 'filler' structure @0 };"
          "vector_write { vector @0 values { vector { vector @0 } } }; drop { name: 'filler' }",
          kSnapshotAfterBytes);
}

void DurableDaemon::AwaitSnapshot() {
  const double before = daemon().Metric("hearth_snapshots_total");
  LengthenLog();
  if (!Eventually([&] { return daemon().Metric("hearth_snapshots_total") > before; })) {
    throw std::runtime_error("no snapshot was taken");
  }
}

}  // namespace hearth::server_test
