#include "server/store/data_directory.h"

#include <csignal>
#include <utility>

#include "server/log.h"
#include "server/status_macros.h"
#include "server/store/directory.h"
#include "server/store/file.h"
#include "server/store/record_file.h"
#include "server/store/recovery.h"
#include "server/store/segment.h"
#include "server/store/system.h"

namespace hearth::server::store {
namespace {

class DraftSnapshot final : public SnapshotWriter {
 public:
  DraftSnapshot(Directory& directory, LogWriter& log, File file, uint64_t first_number)
      : directory_(directory),
        log_(log),
        file_(std::move(file)),
        sink_(file_),
        records_(sink_, FileKind::kSnapshot, first_number),
        first_number_(first_number) {}

  ~DraftSnapshot() override {
    if (!published_) directory_.Discard(kDraftSnapshot);
  }

  uint64_t first_number() const override { return first_number_; }
  uint64_t bytes() const override { return sink_.end(); }

  absl::Status Add(std::string_view record) override {
    if (status_.ok()) status_ = records_.Add(record);
    return status_;
  }

  absl::Status Publish() override {
    HEARTH_RETURN_IF_ERROR(
        std::exchange(status_, absl::FailedPreconditionError("the snapshot has ended")));
    HEARTH_RETURN_IF_ERROR(records_.Close());
    HEARTH_RETURN_IF_ERROR(sink_.Flush());
    HEARTH_RETURN_IF_ERROR(file_.Sync());
    HEARTH_RETURN_IF_ERROR(log_.Sync());
    HEARTH_RETURN_IF_ERROR(directory_.Install(kDraftSnapshot, SnapshotName(first_number_)));
    published_ = true;
    directory_.DiscardBefore(first_number_);
    return absl::OkStatus();
  }

 private:
  Directory& directory_;
  LogWriter& log_;
  File file_;
  FileSink sink_;
  RecordWriter records_;
  const uint64_t first_number_;
  // Once a record is missing, the snapshot must never be published.
  absl::Status status_;
  bool published_ = false;
};

absl::StatusOr<std::unique_ptr<Segment>> FirstSegment(Directory& directory) {
  HEARTH_ASSIGN_OR_RETURN(std::unique_ptr<Segment> segment, Segment::Draft(directory, 1, 0));
  HEARTH_RETURN_IF_ERROR(segment->Install());
  return segment;
}

}  // namespace

absl::StatusOr<std::unique_ptr<DataDirectory>> DataDirectory::Open(const std::string& path,
                                                                   Options options) {
  // A write past RLIMIT_FSIZE must fail as one on a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
  if (options.system == nullptr) options.system = &System::Real();
  HEARTH_ASSIGN_OR_RETURN(std::unique_ptr<Directory> directory,
                          Directory::Open(path, *options.system));
  return std::unique_ptr<DataDirectory>(
      new DataDirectory(std::move(directory), std::move(options)));
}

DataDirectory::DataDirectory(std::unique_ptr<Directory> directory, Options options)
    : directory_(std::move(directory)), options_(std::move(options)) {}

DataDirectory::~DataDirectory() = default;

absl::StatusOr<Recovery> DataDirectory::Recover(const Replay& replay) {
  recovered_.reset();
  HEARTH_ASSIGN_OR_RETURN(LogEnd end, ReadDirectory(*directory_, replay));
  recovered_ = std::make_unique<LogEnd>(std::move(end));
  return recovered_->recovery;
}

absl::Status DataDirectory::BeginWriting() {
  if (recovered_ == nullptr || log_ != nullptr) {
    return absl::FailedPreconditionError("writing begins once, after a recovery has succeeded");
  }
  const LogEnd& end = *recovered_;
  HEARTH_ASSIGN_OR_RETURN(
      std::unique_ptr<Segment> segment,
      end.segment == 0 ? FirstSegment(*directory_) : Segment::Resume(*directory_, end));
  if (const std::optional<TornTail>& tail = end.recovery.torn_tail) {
    Log(Severity::kWarning, "torn_tail_dropped",
        {{"file", tail->file}, {"offset", tail->offset}, {"bytes", tail->bytes}});
  }
  // Only now is it certain that what replaces these is durable.
  directory_->Discard(kDraftSegment);
  directory_->Discard(kDraftSnapshot);
  directory_->DiscardBefore(end.first_needed);
  log_ = std::make_unique<LogWriter>(std::move(segment), options_);
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<SnapshotWriter>> DataDirectory::BeginSnapshot() {
  HEARTH_ASSIGN_OR_RETURN(const uint64_t first_number, log_->Rotate());
  HEARTH_ASSIGN_OR_RETURN(File file, directory_->Create(kDraftSnapshot));
  return std::make_unique<DraftSnapshot>(*directory_, *log_, std::move(file), first_number);
}

}  // namespace hearth::server::store
