#include "server/durable/restore.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "server/durable/record_buffer.h"
#include "server/engine/engine.h"
#include "server/engine/queue.h"
#include "server/images/plain_stopper.h"
#include "server/images/replay.h"

namespace hearth::server::durable {
namespace {

// Takes a directory's records.
class Restorer {
 public:
  Restorer(Engine& engine, Books& books) : books_(books), replay_(engine, stopper_) {}

  // `number` is 0 in a snapshot.
  absl::Status Take(uint64_t number, std::string_view bytes) {
    records::Record record;
    if (!record.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
      return absl::DataLossError("the record cannot be decoded");
    }
    HEARTH_RETURN_IF_ERROR(replay_.Apply(record, number));
    if (record.has_checkpoint()) checkpoint_ = record.checkpoint();
    for (records::Receipt& receipt : *record.mutable_receipts()) {
      HEARTH_RETURN_IF_ERROR(books_.receipts.Restore(std::move(receipt)));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Replayed> Finish() {
    HEARTH_ASSIGN_OR_RETURN(Replayed replayed, std::move(replay_).Finish());
    books_.ledger.Resume(std::max(replayed.last_structure, checkpoint_.last_structure()),
                         std::max(replayed.last_member, checkpoint_.last_member()));
    return replayed;
  }

 private:
  Books& books_;
  PlainStopper stopper_;
  Replay replay_;
  records::Checkpoint checkpoint_;
};

void PublishNames(const Replayed& replayed, Catalog& catalog, Ledger& ledger) {
  std::map<uint64_t, std::vector<uint64_t>> lapsed;
  for (const auto& [structure, claim] : replayed.returned_claims) {
    lapsed[structure].push_back(claim);
  }
  for (const ReplayedName& name : replayed.names) {
    Structure& structure = *name.access->structure();
    structure.NoteShared();
    structure.set_journal_id(name.structure);
    if (auto claims = lapsed.extract(name.structure)) {
      static_cast<Queue&>(structure).NoteLapsed(std::move(claims.mapped()));
    }
    ledger.AddName(name.access, name.member);
    catalog.Apply(name.tenant->name(), {{name.name, {name.access, name.revision}}}, 0);
  }
}

// It only spares the next replay some memory, so it stops if there is no room.
void ForgetUnnamed(const Replayed& replayed, store::LogWriter& log) {
  RecordBuffer record(log);
  PlainStopper waiter;
  for (const uint64_t structure : replayed.unnamed_structures) {
    records::Effect effect;
    effect.set_structure(structure);
    effect.mutable_forget();
    if (!record.Reserve(effect.ByteSizeLong() + RecordBuffer::kFramingBytes, waiter).ok()) break;
    record.Add(std::move(effect));
  }
  record.Append();
}

}  // namespace

absl::StatusOr<store::Recovery> Restore(store::DataDirectory& directory, Engine& engine,
                                        Books& books) {
  Restorer restorer(engine, books);
  const store::Replay replay{
      .snapshot_record = [&](std::string_view bytes) { return restorer.Take(0, bytes); },
      .log_record = [&](uint64_t number,
                        std::string_view bytes) { return restorer.Take(number, bytes); }};
  HEARTH_ASSIGN_OR_RETURN(store::Recovery recovery, directory.Recover(replay));
  const absl::StatusOr<Replayed> replayed = restorer.Finish();
  if (!replayed.ok()) {
    return absl::Status(
        replayed.status().code(),
        absl::StrCat("at the end of the data directory's log: ", replayed.status().message()));
  }
  HEARTH_RETURN_IF_ERROR(directory.BeginWriting());
  PublishNames(*replayed, engine.catalog(), books.ledger);
  ForgetUnnamed(*replayed, directory.log());
  books.receipts.StartClock();
  return recovery;
}

}  // namespace hearth::server::durable
