// The engine's Draft, as a record of the log.
//
// The image of what gets a name may be of any size, so it goes ahead in records of its own. It
// means nothing to a replay until the Bind comes, which is in the draft's own record.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "server/durable/books.h"
#include "server/durable/record_buffer.h"
#include "server/engine/journal.h"

namespace hearth::server::durable {

class LogDraft final : public Draft {
 public:
  LogDraft(store::LogWriter& log, Books& books, const Services& services, const Author& author);
  LogDraft(const LogDraft&) = delete;
  LogDraft& operator=(const LogDraft&) = delete;
  ~LogDraft() override;

  absl::Status Reserve(uint64_t bytes, Waiter& waiter) override;
  void AddQueueCall(const std::shared_ptr<Structure>& queue, const Call& call,
                    Waiter& waiter) override;
  void AddLapses(const std::shared_ptr<Structure>& queue,
                 std::span<const uint64_t> claims) override;
  void AddTableCall(const std::shared_ptr<Structure>& table, const Call& call,
                    Waiter& waiter) override;
  void AddVectorWrite(const std::shared_ptr<Structure>& vector, uint64_t offset,
                      const Value& values, Waiter& waiter) override;
  absl::Status AddSettings(const std::shared_ptr<Structure>& manager, const SettingsChange& what,
                           Waiter& waiter) override;
  void AddResult(uint32_t instruction, bool packed, std::span<const Value* const> columns,
                 uint64_t claim, Waiter& waiter) override;
  absl::Status ChangeNames(std::span<const NameChange> changes, Stopper& stopper) override;
  uint64_t Commit() override;

 private:
  // A structure that gets names in one call of ChangeNames.
  struct Naming {
    std::shared_ptr<Structure> structure;
    uint64_t id;
    std::vector<ExportedName> names;
    // What the first of them stood for until now, if anything.
    std::shared_ptr<Access> replaced;
  };

  // log_draft.cc
  absl::Status CheckRecordLimit(uint64_t more_bytes) const;
  // An effect on a structure that the record changes.
  records::Effect NewEffect(const std::shared_ptr<Structure>& structure);
  std::string Download(const Value& value, Waiter& waiter) const;

  // log_draft_names.cc
  std::vector<Naming> GroupByStructure(std::span<const NameChange> changes);
  absl::Status WriteNaming(const Naming& naming, Stopper& stopper);
  absl::Status WriteDrop(const NameChange& change, Waiter& waiter);
  absl::Status AddToRecord(records::Effect effect, Waiter& waiter, store::Urgency urgency);
  absl::Status SendAhead(records::Effect effect, Waiter& waiter);
  void ForgetSentAhead(std::span<const Naming> namings, Waiter& waiter);

  Books& books_;
  const Services services_;
  const Author author_;
  RecordBuffer record_;
  // The end of the images, which has not gone ahead yet; and how many records have.
  RecordBuffer ahead_;
  uint64_t records_ahead_ = 0;
  Charge host_memory_;
  std::vector<Receipts::Shared> receipts_;
  // May have a structure many times.
  std::vector<std::shared_ptr<Structure>> changed_;
  // Managers whose settings the record changes. A diagram shows those, so it cannot go ahead.
  absl::flat_hash_set<const Structure*> with_new_settings_;
  bool inside_gate_ = false;
};

}  // namespace hearth::server::durable
