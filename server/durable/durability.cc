#include "server/durable/durability.h"

#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "server/durable/books.h"
#include "server/durable/log_draft.h"
#include "server/durable/restore.h"
#include "server/durable/snapshotter.h"
#include "server/engine/engine.h"
#include "server/engine/journal.h"
#include "server/log.h"
#include "server/store/data_directory.h"

namespace hearth::server {
namespace {

// Memory is then ahead of the log for good, and only a restart brings the two together again.
void EndIfLogFailed(const absl::Status& status) {
  if (!status.ok()) Fatal(std::string(status.message()));
}

}  // namespace

class Durability::State final : public Journal {
 public:
  State(Engine& engine, DurabilityOptions options, std::unique_ptr<store::DataDirectory> directory)
      : engine_(engine), options_(std::move(options)), directory_(std::move(directory)) {
    engine_.BeginRecovery();
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    Close();
    engine_.DetachJournal();
  }

  absl::Status Recover() {
    HEARTH_ASSIGN_OR_RETURN(const store::Recovery recovery,
                            durable::Restore(*directory_, engine_, books_));
    Log(Severity::kInfo, "recovered",
        {{"directory", options_.directory},
         {"snapshot_bytes", recovery.snapshot_bytes},
         {"log_records", recovery.log_records},
         {"log_bytes", recovery.log_bytes}});
    snapshotter_.emplace(*directory_, engine_, books_, options_, recovery);
    engine_.EndRecovery(*this);
    return absl::OkStatus();
  }

  void Sync() { EndIfLogFailed(directory_->log().Sync()); }

  void Close() {
    if (snapshotter_) snapshotter_->Stop();
    const std::lock_guard lock(closing_);
    if (snapshotter_ && directory_ != nullptr) last_counters_ = directory_->log().counters();
    directory_.reset();
  }

  const char* mode() const override {
    return options_.store.sync == store::SyncPolicy::kAlways ? "always" : "everysec";
  }

  void Report(Readings& readings) const override {
    const std::lock_guard lock(closing_);
    const store::LogCounters counters =
        directory_ == nullptr ? last_counters_ : directory_->log().counters();
    readings.log_bytes = counters.bytes;
    readings.log_syncs = counters.syncs;
    readings.snapshots = snapshotter_->completed();
    readings.snapshot_failures = snapshotter_->failed();
  }

  std::unique_ptr<Draft> NewDraft(const Services& services, const Author& author) override {
    return std::make_unique<durable::LogDraft>(directory_->log(), books_, services, author);
  }

  uint64_t last_record() const override { return directory_->log().last_appended(); }

  void AwaitDurable(uint64_t record, Waiter& waiter) override {
    EndIfLogFailed(directory_->log().AwaitDurable(record, waiter));
  }

  std::optional<v1::Results> Recall(const std::string& space,
                                    const v1::Program& program) const override {
    return books_.receipts.Recall(space, program);
  }

 private:
  Engine& engine_;
  const DurabilityOptions options_;
  durable::Books books_;
  // Keeps Report from the directory while that is closed.
  mutable std::mutex closing_;
  std::unique_ptr<store::DataDirectory> directory_;
  store::LogCounters last_counters_;
  std::optional<durable::Snapshotter> snapshotter_;
};

absl::StatusOr<std::unique_ptr<Durability>> Durability::Open(Engine& engine,
                                                             const DurabilityOptions& options) {
  store::Options store = options.store;
  store.on_fatal = EndIfLogFailed;
  HEARTH_ASSIGN_OR_RETURN(std::unique_ptr<store::DataDirectory> directory,
                          store::DataDirectory::Open(options.directory, std::move(store)));
  return std::unique_ptr<Durability>(
      new Durability(std::make_unique<State>(engine, options, std::move(directory))));
}

Durability::Durability(std::unique_ptr<State> state) : state_(std::move(state)) {}
Durability::~Durability() = default;

absl::Status Durability::Recover() { return state_->Recover(); }
void Durability::Sync() { state_->Sync(); }
void Durability::Close() { state_->Close(); }

}  // namespace hearth::server
