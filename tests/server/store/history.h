// The simplest user of a data directory: its state is the list of all the records ever logged.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "server/status_macros.h"
#include "server/store/data_directory.h"
#include "server/store/system.h"
#include "tests/server/store/folder.h"

namespace hearth::store_test {

namespace store = server::store;
using Records = std::vector<std::string>;

// GoogleTest reports the exception as the test's failure.
inline void Must(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}
template <typename T>
T Must(absl::StatusOr<T> result) {
  Must(result.status());
  return *std::move(result);
}

// With no zeros, so that none of it looks like a sector that was never written.
inline std::string Noise(std::mt19937_64& random, size_t bytes) {
  std::string noise(bytes, '\0');
  for (char& byte : noise) byte = static_cast<char>(1 + random() % 255);
  return noise;
}

class FixedWaiter final : public server::Waiter {
 public:
  explicit FixedWaiter(bool stop) : stop_(stop) {}
  bool Poll() override { return stop_; }

 private:
  const bool stop_;
};
inline FixedWaiter patient(false);

// For tests that open thousands of directories.
inline store::Options WithoutSyncs() {
  static struct : store::System {
    int SyncFile(int /*file*/) override { return 0; }
    int SyncDirectory(int /*directory*/) override { return 0; }
  } system;
  return {.chunk_bytes = 0, .emergency_bytes = 0, .spare_bytes = 0, .system = &system};
}

class History {
 public:
  static absl::StatusOr<History> Open(const std::string& path,
                                      const store::Options& options = WithoutSyncs()) {
    History history;
    Records& records = history.records_;
    HEARTH_ASSIGN_OR_RETURN(history.directory_, store::DataDirectory::Open(path, options));
    const auto add = [&](std::string_view record) {
      records.emplace_back(record);
      return absl::OkStatus();
    };
    const auto add_numbered = [&](uint64_t number, std::string_view record) {
      EXPECT_EQ(number, records.size() + 1);
      return add(record);
    };
    HEARTH_ASSIGN_OR_RETURN(history.recovery_, history.directory_->Recover({add, add_numbered}));
    HEARTH_RETURN_IF_ERROR(history.directory_->BeginWriting());
    return history;
  }

  const Records& records() const { return records_; }
  const store::Recovery& recovery() const { return recovery_; }
  store::DataDirectory& directory() { return *directory_; }
  store::LogWriter& log() { return directory_->log(); }

  absl::Status Append(const std::string& record,
                      store::Urgency urgency = store::Urgency::kOrdinary) {
    HEARTH_ASSIGN_OR_RETURN(store::Reservation room,
                            log().Reserve(record.size(), patient, urgency));
    records_.push_back(record);
    EXPECT_EQ(log().Append(std::move(room), record), records_.size());
    return absl::OkStatus();
  }

  absl::Status Commit(const std::string& record,
                      store::Urgency urgency = store::Urgency::kOrdinary) {
    HEARTH_RETURN_IF_ERROR(Append(record, urgency));
    return log().AwaitDurable(records_.size(), patient);
  }

  absl::StatusOr<std::unique_ptr<store::SnapshotWriter>> DraftSnapshot() {
    HEARTH_ASSIGN_OR_RETURN(auto snapshot, directory_->BeginSnapshot());
    EXPECT_EQ(snapshot->first_number(), records_.size() + 1);
    for (const std::string& record : records_) HEARTH_RETURN_IF_ERROR(snapshot->Add(record));
    return snapshot;
  }

  absl::Status Snapshot() {
    HEARTH_ASSIGN_OR_RETURN(const auto snapshot, DraftSnapshot());
    return snapshot->Publish();
  }

 private:
  std::unique_ptr<store::DataDirectory> directory_;
  store::Recovery recovery_;
  Records records_;
};

// What the folder holds. It must also take one more record, and keep it.
inline Records RecoverAndGoOn(const Folder& folder) {
  Records records;
  {
    History history = Must(History::Open(folder.path()));
    records = history.records();
    Must(history.Commit("next"));
  }
  const History again = Must(History::Open(folder.path()));
  records.emplace_back("next");
  EXPECT_TRUE(again.records() == records);
  EXPECT_FALSE(again.recovery().torn_tail.has_value());
  records.pop_back();
  return records;
}

}  // namespace hearth::store_test
