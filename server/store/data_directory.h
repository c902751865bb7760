// A data directory: `snapshot-N` stands for all records below N, and `log-N` holds those from N on.
// Open it, recover, and then begin writing. Until that last step nothing in it changes.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "server/store/log_writer.h"
#include "server/store/options.h"

namespace hearth::server::store {

class Directory;
struct LogEnd;

// An error from either stops the recovery, and comes back with the file and offset.
struct Replay {
  std::function<absl::Status(std::string_view record)> snapshot_record;
  std::function<absl::Status(uint64_t number, std::string_view record)> log_record;
};

struct TornTail {
  std::string file;
  uint64_t offset = 0;
  uint64_t bytes = 0;
};

struct Recovery {
  uint64_t snapshot_records = 0;
  uint64_t snapshot_bytes = 0;
  uint64_t log_records = 0;
  uint64_t log_bytes = 0;
  // What the next record will be given.
  uint64_t next_number = 1;
  // BeginWriting drops it, and logs that.
  std::optional<TornTail> torn_tail;
};

// A snapshot being written. If it is destroyed before it is published, it leaves no trace.
class SnapshotWriter {
 public:
  virtual ~SnapshotWriter() = default;

  // Recovery will give this snapshot and then the log from this number on. So it must hold the
  // effect of every earlier record. It may hold that of later ones, if the caller can skip those.
  virtual uint64_t first_number() const = 0;
  virtual uint64_t bytes() const = 0;

  // A failure, such as ResourceExhausted for a full disk, spoils only this snapshot.
  virtual absl::Status Add(std::string_view record) = 0;
  // Syncs the log, so that the snapshot is never ahead of it; makes the snapshot durable; and
  // removes the files that it replaces.
  virtual absl::Status Publish() = 0;
};

class DataDirectory {
 public:
  // Makes it if it is missing, and locks it until this is destroyed.
  static absl::StatusOr<std::unique_ptr<DataDirectory>> Open(const std::string& path,
                                                             Options options = {});
  ~DataDirectory();

  // Gives the newest snapshot's records, then the log's. Errors name the file and offset: DataLoss
  // for damage or a missing file, FailedPrecondition for a newer format.
  absl::StatusOr<Recovery> Recover(const Replay& replay);

  // Once, after Recover has succeeded. It works on a full disk, unless the directory is new.
  absl::Status BeginWriting();

  // The rest need BeginWriting.
  LogWriter& log() { return *log_; }
  // Rotates the log, so it blocks. One at a time, and it must not outlive this.
  absl::StatusOr<std::unique_ptr<SnapshotWriter>> BeginSnapshot();

 private:
  DataDirectory(std::unique_ptr<Directory> directory, Options options);

  const std::unique_ptr<Directory> directory_;
  const Options options_;
  std::unique_ptr<LogEnd> recovered_;
  std::unique_ptr<LogWriter> log_;
};

}  // namespace hearth::server::store
