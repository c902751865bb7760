#include "server/images/workshop.h"

#include <algorithm>

#include "server/engine/vector.h"

namespace hearth::server::images {

uint64_t Workshop::RowsPerChunk(uint64_t row_bytes) const {
  const uint64_t chunk_bytes = services_.device.traits().tuning.tiny ? 512 : 2 << 20;
  return std::max<uint64_t>(chunk_bytes / row_bytes, 1);
}

uint64_t Workshop::RowsToGather(uint64_t row_bytes) const {
  constexpr uint64_t kAmpleBytes = 64 << 20;
  const uint64_t rows = RowsPerChunk(row_bytes);
  if (services_.device.memory().available() >= kAmpleBytes) return rows;
  return std::min(rows, kInlineBytes / 2 / row_bytes);
}

absl::Status Workshop::Do(absl::FunctionRef<absl::Status(Execution&)> work) const {
  HEARTH_RETURN_IF_ERROR(CheckNotStopped());
  Lease lease(services_.limits, services_.tenant);
  Execution execution(services_, lease, stopper_, Rights::kWrite);
  if (locked_ != nullptr) execution.AssumeLocked(*locked_);
  return execution.Perform([&] { return work(execution); });
}

absl::StatusOr<std::vector<Value>> Workshop::Call(const std::shared_ptr<Access>& target,
                                                  CallSpec spec) const {
  spec.internal = true;
  std::vector<Value> values;
  HEARTH_RETURN_IF_ERROR(Do([&](Execution& execution) {
    HEARTH_ASSIGN_OR_RETURN(const Execution::Outputs outputs, execution.EmitNow(target, spec));
    for (const Value* output : outputs) values.push_back(*output);
    return absl::OkStatus();
  }));
  return values;
}

absl::StatusOr<std::shared_ptr<Structure>> Workshop::Create(v1::Instruction& instruction,
                                                            std::span<const Staged> columns) const {
  Lease lease(services_.limits, services_.tenant);
  for (const auto& [column, value] : columns) {
    if (!lease.PayForHandles(1)) return HandlesError(services_.tenant.handles());
    column->mutable_vector()->mutable_vector()->set_handle(
        lease.AddHandle(lease.AccessTo(std::make_shared<Vector>(value))));
  }
  v1::Program program;
  *program.add_instructions() = instruction;
  v1::Results results;
  results.ParseFromString(
      Execution(services_, lease, stopper_, Rights::kWrite).Execute(program).bytes);
  if (results.has_failure()) return Error(results.failure().reason(), results.failure().message());
  HEARTH_ASSIGN_OR_RETURN(const auto access,
                          lease.Find(results.results(0).columns(0).unsigned_list().values(0)));
  return access->structure();
}

absl::StatusOr<Value> Workshop::CopyRegion(const std::shared_ptr<Access>& target, int region,
                                           uint64_t offset, uint64_t bytes) const {
  const uint64_t words = kernels::DivideUp(bytes, sizeof(uint32_t));
  HEARTH_ASSIGN_OR_RETURN(std::vector<Value> outputs,
                          Call(target, {.opcode = kernels::Opcode::kReadRegion,
                                        .outputs = {{kU32, words}},
                                        .immediates = {static_cast<uint64_t>(region),
                                                       offset / sizeof(uint32_t), words}}));
  return std::move(outputs.front());
}

absl::StatusOr<std::string> Workshop::ReadRegion(const std::shared_ptr<Access>& target, int region,
                                                 uint64_t offset, uint64_t bytes) const {
  HEARTH_ASSIGN_OR_RETURN(const Value copy, CopyRegion(target, region, offset, bytes));
  std::string read = Read(copy);
  read.resize(bytes);
  return read;
}

std::string Workshop::Read(const Value& value, uint64_t offset, uint64_t bytes) const {
  std::string read(bytes, 0);
  const std::span<std::byte> to = std::as_writable_bytes(std::span(read));
  if (!value.on_device()) {
    std::ranges::copy(value.host_data().subspan(offset, bytes), to.begin());
  } else if (bytes != 0) {
    services_.device.Download(to, value.device_data() + offset, stopper_);
  }
  return read;
}

absl::Status ForEachChunk(const Workshop& workshop, uint64_t rows, uint64_t row_bytes,
                          absl::FunctionRef<absl::Status(uint64_t, uint64_t)> visit) {
  const uint64_t most = workshop.RowsPerChunk(row_bytes);
  for (uint64_t first = 0; first < rows; first += most) {
    HEARTH_RETURN_IF_ERROR(workshop.CheckNotStopped());
    HEARTH_RETURN_IF_ERROR(visit(first, std::min(most, rows - first)));
  }
  return absl::OkStatus();
}

absl::Status WhileLocked(const ExportSource& source,
                         absl::FunctionRef<absl::Status(const ExportSource&)> work) {
  if (source.locked) return work(source);
  const StructureLock lock(source.structure, source.stopper);
  if (!lock) return source.stopper.Why();
  ExportSource held = source;
  held.locked = true;
  return work(held);
}

}  // namespace hearth::server::images
