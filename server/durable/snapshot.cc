#include "server/durable/snapshot.h"

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "server/device/quota_waiver.h"
#include "server/engine/engine.h"
#include "server/images/export.h"

namespace hearth::server::durable {
namespace {

struct PinnedStructure {
  std::string space;
  std::vector<ExportedName> names;
};

// What is fixed at the snapshot's first moment.
struct Cut {
  std::unique_ptr<store::SnapshotWriter> file;
  uint64_t log_bytes = 0;
  records::Checkpoint checkpoint;
  // By the ids that they had then.
  std::map<uint64_t, PinnedStructure> structures;
};

absl::StatusOr<Cut> MakeCut(store::DataDirectory& directory, const Catalog& catalog,
                            const Ledger& ledger) {
  Cut cut;
  HEARTH_ASSIGN_OR_RETURN(cut.file, directory.BeginSnapshot());
  cut.log_bytes = directory.log().counters().bytes;
  cut.checkpoint.set_last_structure(ledger.last_structure());
  cut.checkpoint.set_last_member(ledger.last_member());
  for (const Catalog::Entry& entry : catalog.Pin(std::nullopt)) {
    const std::shared_ptr<Access>& access = entry.binding.access;
    PinnedStructure& pinned = cut.structures[access->structure()->journal_id()];
    pinned.space = entry.space;
    pinned.names.push_back({entry.name, access, entry.binding.revision, ledger.MemberOf(*access)});
  }
  return cut;
}

// Under its lock, every change to a structure is in the log, and none to come is.
absl::StatusOr<std::pair<Image, uint64_t>> CaptureWithLastRecord(ExportSource source,
                                                                 const store::LogWriter& log) {
  const StructureLock lock(source.structure, source.stopper);
  if (!lock) return source.stopper.Why();
  source.locked = true;
  HEARTH_ASSIGN_OR_RETURN(Image image, Image::Capture(source));
  return std::pair(std::move(image), log.last_appended());
}

absl::Status WritePinned(uint64_t id, const PinnedStructure& pinned, Engine& engine,
                         const store::LogWriter& log, Stopper& stopper, EffectSink sink) {
  HEARTH_ASSIGN_OR_RETURN(const std::shared_ptr<Tenant> tenant, engine.FindTenant(pinned.space));
  const Services services = engine.ServicesFor(*tenant);
  const ExportSource source{services, stopper, pinned.names.front().access->structure(), id};
  HEARTH_ASSIGN_OR_RETURN(const auto captured, CaptureWithLastRecord(source, log));
  HEARTH_RETURN_IF_ERROR(captured.first.Write(source, captured.second, sink));
  return ExportNames(source, pinned.names, sink);
}

}  // namespace

absl::StatusOr<SnapshotTaken> TakeSnapshot(store::DataDirectory& directory, Engine& engine,
                                           Books& books, Stopper& stopper) {
  absl::StatusOr<Cut> cut;
  if (!books.gate.WhileEmpty(stopper,
                             [&] { cut = MakeCut(directory, engine.catalog(), books.ledger); })) {
    return stopper.Why();
  }
  HEARTH_RETURN_IF_ERROR(cut.status());
  store::SnapshotWriter& file = *cut->file;
  const auto add_record = [&](const records::Record& record) {
    return stopper.Poll() ? stopper.Why() : file.Add(record.SerializeAsString());
  };
  records::Record first;
  *first.mutable_checkpoint() = cut->checkpoint;
  HEARTH_RETURN_IF_ERROR(add_record(first));

  const QuotaWaiver waiver;
  RecordPacker packer(add_record);
  const auto add_effect = [&](records::Effect effect) { return packer.Add(std::move(effect)); };
  // Each is let go once it is written, since its names may have been dropped.
  while (!cut->structures.empty()) {
    const auto next = cut->structures.extract(cut->structures.begin());
    HEARTH_RETURN_IF_ERROR(
        WritePinned(next.key(), next.mapped(), engine, directory.log(), stopper, add_effect));
  }
  HEARTH_RETURN_IF_ERROR(packer.Flush());

  for (const Receipts::Shared& receipt : books.receipts.All()) {
    records::Record record;
    *record.add_receipts() = receipt->stored;
    HEARTH_RETURN_IF_ERROR(add_record(record));
  }
  HEARTH_RETURN_IF_ERROR(file.Publish());
  return SnapshotTaken{file.first_number(), file.bytes(), cut->log_bytes};
}

}  // namespace hearth::server::durable
