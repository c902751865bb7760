#include "server/images/member_handles.h"

#include <algorithm>

#include "server/images/columns.h"

namespace hearth::server::images {

absl::StatusOr<std::vector<uint64_t>> CopyMembers(const Workshop& workshop,
                                                  std::span<const MemberCopy> copies) {
  std::vector<uint64_t> handles;
  while (!copies.empty()) {
    const auto batch = copies.first(std::min(copies.size(), Workshop::kCallsAtOnce));
    copies = copies.subspan(batch.size());
    HEARTH_RETURN_IF_ERROR(workshop.Do([&](Execution& execution) {
      std::vector<const Value*> made;
      for (const MemberCopy& copy : batch) {
        HEARTH_RETURN_IF_ERROR(execution.Emit(
            copy.from,
            {.opcode = kernels::Opcode::kMemberCopy,
             .operands = {Given("member", *execution.Hold(Value::OfNumber(copy.handle)))},
             .outputs = {kOneNumber},
             .immediates = {copy.to->owner()},
             .internal = true}));
        made.push_back(execution.LastOutputs().front());
      }
      HEARTH_RETURN_IF_ERROR(execution.Flush());
      for (const Value* handle : made) handles.push_back(handle->number(0));
      return absl::OkStatus();
    }));
  }
  return handles;
}

void ReleaseMembers(const Access& owner, std::span<const uint64_t> handles) {
  // Each part travels inside a job.
  constexpr size_t kHandlesAtOnce = kInlineBytes / sizeof(uint64_t);
  for (size_t first = 0; first < handles.size(); first += kHandlesAtOnce) {
    const auto part = handles.subspan(first, std::min(kHandlesAtOnce, handles.size() - first));
    owner.machine_structure().ReleaseLater(owner.owner(), HostValue(kU64, Pack(part)));
  }
}

absl::Status WithMembers(
    const ExportSource& source, std::span<const ExportedName> names,
    absl::FunctionRef<absl::Status(const std::shared_ptr<Access>&, std::span<const uint64_t>)>
        work) {
  const auto borrower = std::make_shared<Access>(source.structure);
  std::vector<MemberCopy> copies;
  for (const ExportedName& name : names) {
    const std::optional<uint64_t> handle = name.access->named_member();
    if (!handle) return Malformed("the name ", Quote(name.name), " stands for no member");
    copies.push_back({name.access, *handle, borrower.get()});
  }
  const auto handles = CopyMembers(Workshop(source), copies);
  if (!handles.ok()) {
    // Which were made is not known, so the whole table is searched when the borrower ends.
    borrower->NoteHandlesIssued();
    return handles.status();
  }
  absl::Status status = work(borrower, *handles);
  ReleaseMembers(*borrower, *handles);
  return status;
}

}  // namespace hearth::server::images
