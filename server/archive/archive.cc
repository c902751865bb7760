#include "server/archive/archive.h"

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "server/archive/archive_reader.h"
#include "server/engine/engine.h"
#include "server/images/export.h"
#include "server/images/replay.h"
#include "server/store/record_file.h"

namespace hearth::server {

absl::Status SaveNamespace(Engine& engine, Tenant& tenant, Stopper& stopper,
                           store::ByteSink& sink) {
  // A name as it is pinned, grouped and borrowed, without its text.
  constexpr uint64_t kBytesPerName = 256;
  Charge pinned(tenant.host_memory());
  std::vector<ExportedName> names;
  for (Catalog::Entry& entry : engine.catalog().Pin(tenant.name())) {
    if (!pinned.Add(kBytesPerName + entry.name.size())) return HostMemoryError(pinned.budget());
    // A load gives new revisions, so the file has none.
    names.push_back({.name = std::move(entry.name), .access = std::move(entry.binding.access)});
  }
  store::RecordWriter writer(sink, store::FileKind::kSave);
  HEARTH_RETURN_IF_ERROR(ExportNamespace(
      engine.ServicesFor(tenant), stopper, std::move(names),
      [&](const records::Record& record) { return writer.Add(record.SerializeAsString()); }));
  return writer.Close();
}

absl::StatusOr<uint64_t> LoadNamespace(Engine& engine, Tenant& tenant, Stopper& stopper,
                                       store::ByteSource& source, bool overwrite) {
  Replay replay(engine, stopper, tenant.shared_from_this());
  HEARTH_RETURN_IF_ERROR(
      ReadArchive(source, tenant.host_memory(), [&](const records::Record& record) {
        if (record.receipts().empty() && !record.has_checkpoint()) return replay.Apply(record);
        return Error(v1::REASON_INVALID_ARGUMENT, "a record has what only a data directory holds");
      }));
  HEARTH_ASSIGN_OR_RETURN(Replayed replayed, std::move(replay).Finish());
  std::map<std::string, std::shared_ptr<Access>> names;
  for (ReplayedName& name : replayed.names) {
    names.emplace(std::move(name.name), std::move(name.access));
  }
  const uint64_t count = names.size();
  if (stopper.Poll()) return stopper.Why();
  Lease lease(engine.limits(), tenant);
  Execution execution(engine.ServicesFor(tenant), lease, stopper, Rights::kWrite);
  HEARTH_RETURN_IF_ERROR(execution.BindAll(std::move(names), overwrite));
  return count;
}

}  // namespace hearth::server
