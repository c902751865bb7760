// A draft's effects on the contents of structures, its receipts, and its commit.
#include "server/durable/log_draft.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "kernels/table/form.h"
#include "server/durable/unstoppable.h"
#include "server/engine/claim_table.h"
#include "server/engine/error.h"
#include "server/images/settings.h"

namespace hearth::server::durable {
namespace {

// Up to here with no exception, and short of the program itself.
uint64_t ReceivedWithoutGaps(const v1::Program& program) {
  uint64_t through = std::min(program.received_through(), program.sequence() - 1);
  for (const uint64_t awaited : program.awaited()) through = std::min(through, awaited - 1);
  return through;
}

}  // namespace

LogDraft::LogDraft(store::LogWriter& log, Books& books, const Services& services,
                   const Author& author)
    : books_(books),
      services_(services),
      author_(author),
      record_(log),
      ahead_(log),
      host_memory_(services.host_memory) {}

LogDraft::~LogDraft() {
  if (inside_gate_) books_.gate.Leave();
}

absl::Status LogDraft::CheckRecordLimit(uint64_t more_bytes) const {
  const uint64_t most = services_.limits.record_bytes;
  if (record_.size() + more_bytes <= most) return absl::OkStatus();
  return Error(v1::REASON_LIMIT_EXCEEDED, "one instruction or atomic program adds at most ", most,
               " bytes to the log (limit record_bytes)");
}

absl::Status LogDraft::Reserve(uint64_t bytes, Waiter& waiter) {
  HEARTH_RETURN_IF_ERROR(CheckRecordLimit(bytes));
  const uint64_t total = record_.size() + bytes;
  if (total > host_memory_.amount() && !host_memory_.Add(total - host_memory_.amount())) {
    return HostMemoryError(services_.host_memory);
  }
  return record_.Reserve(bytes, waiter);
}

records::Effect LogDraft::NewEffect(const std::shared_ptr<Structure>& structure) {
  if (changed_.empty() || changed_.back() != structure) changed_.push_back(structure);
  records::Effect effect;
  effect.set_structure(structure->journal_id());
  return effect;
}

std::string LogDraft::Download(const Value& value, Waiter& waiter) const {
  std::string bytes(value.bytes(), 0);
  const std::span<std::byte> to = std::as_writable_bytes(std::span(bytes));
  if (!value.on_device()) {
    std::ranges::copy(value.host_data().first(to.size()), to.begin());
  } else if (!to.empty()) {
    services_.device.Download(to, value.device_data(), waiter);
  }
  return bytes;
}

void LogDraft::AddQueueCall(const std::shared_ptr<Structure>& queue, const Call& call,
                            Waiter& waiter) {
  records::Effect effect = NewEffect(queue);
  const Claim* claim = call.claim.get();
  if (call.opcode == kernels::Opcode::kHeapDeleteMin) {
    effect.mutable_queue_delete()->set_count(call.outputs.front().value->length);
    effect.mutable_queue_delete()->set_claim(claim == nullptr ? 0 : claim->id);
  } else if (call.opcode == kernels::Opcode::kHeapDiscard) {
    effect.mutable_queue_discard()->set_after(Download(*call.operands[0].value, waiter));
  } else if (claim != nullptr && call.operands[0].value == &claim->keys) {
    effect.mutable_queue_return()->set_claim(claim->id);
  } else {
    if (claim != nullptr) {
      effect.mutable_queue_acknowledge()->set_claim(claim->id);
      record_.Add(effect);
    }
    if (call.outcome.rows == 0) return;
    effect.mutable_queue_insert()->set_keys(Download(*call.operands[0].value, waiter));
    effect.mutable_queue_insert()->set_payloads(Download(*call.operands[1].value, waiter));
  }
  record_.Add(std::move(effect));
}

void LogDraft::AddLapses(const std::shared_ptr<Structure>& queue,
                         std::span<const uint64_t> claims) {
  for (const uint64_t claim : claims) {
    records::Effect effect = NewEffect(queue);
    effect.mutable_queue_return()->set_claim(claim);
    record_.Add(std::move(effect));
  }
}

void LogDraft::AddTableCall(const std::shared_ptr<Structure>& table, const Call& call,
                            Waiter& waiter) {
  records::Effect effect = NewEffect(table);
  std::string keys = Download(*call.operands[0].value, waiter);
  const uint64_t room = call.outcome.immediates[kernels::table::kFinalRoom];
  if (call.opcode == kernels::Opcode::kTableErase) {
    effect.mutable_table_erase()->set_keys(std::move(keys));
    effect.mutable_table_erase()->set_room(room);
  } else {
    records::TableInsert& insert = *effect.mutable_table_insert();
    insert.set_keys(std::move(keys));
    if (call.operands.size() > 1) insert.set_values(Download(*call.operands[1].value, waiter));
    insert.set_keep(static_cast<records::TableInsert::Keep>(call.immediates[0]));
    insert.set_room(room);
  }
  record_.Add(std::move(effect));
}

void LogDraft::AddVectorWrite(const std::shared_ptr<Structure>& vector, uint64_t offset,
                              const Value& values, Waiter& waiter) {
  records::Effect effect = NewEffect(vector);
  effect.mutable_vector_write()->set_offset(offset);
  effect.mutable_vector_write()->set_values(Download(values, waiter));
  record_.Add(std::move(effect));
}

absl::Status LogDraft::AddSettings(const std::shared_ptr<Structure>& manager,
                                   const SettingsChange& what, Waiter& waiter) {
  Unstoppable unstoppable(waiter);
  const uint64_t id = NewEffect(manager).structure();
  HEARTH_ASSIGN_OR_RETURN(
      records::Effect effect,
      SettingsEffect({services_, unstoppable, manager, id, /*locked=*/true}, what));
  record_.Add(std::move(effect));
  with_new_settings_.insert(manager.get());
  return absl::OkStatus();
}

void LogDraft::AddResult(uint32_t instruction, bool packed, std::span<const Value* const> columns,
                         uint64_t claim, Waiter& waiter) {
  if (author_.entry == nullptr) return;
  // Only a loop goes back, and one receipt from it tells a retry all that it can be told.
  const auto& earlier = receipts_.empty() ? author_.entry->receipts : receipts_;
  if (!earlier.empty() && instruction <= earlier.back()->stored.instruction()) return;
  v1::Result result;
  result.set_claim(claim);
  for (const Value* column : columns) {
    Value copy{.type = column->type, .length = column->length, .owned = Download(*column, waiter)};
    WriteColumn(copy, packed, *result.add_columns());
  }
  auto receipt = std::make_shared<Receipt>();
  records::Receipt& stored = receipt->stored;
  stored.set_space(services_.tenant.name());
  stored.set_lease(author_.program->lease());
  stored.set_lease_millis(author_.lease_millis);
  stored.set_sequence(author_.program->sequence());
  stored.set_received_through(ReceivedWithoutGaps(*author_.program));
  stored.set_instruction(instruction);
  stored.set_result(result.SerializeAsString());
  record_.Add(stored);
  // It outlives the draft, and takes over a part of its charge. If another program takes that in
  // between, the budget is spent, and lets in no more receipts.
  const uint64_t bytes = std::min<uint64_t>(stored.result().size(), host_memory_.amount());
  host_memory_.Refund(bytes);
  static_cast<void>(receipt->charge.emplace(services_.host_memory).Add(bytes));
  receipts_.push_back(std::move(receipt));
}

uint64_t LogDraft::Commit() {
  record_.Prepend(ahead_);
  const uint64_t number = books_.receipts.Log(receipts_, [&] { return record_.Append(); });
  for (Receipts::Shared& receipt : std::exchange(receipts_, {})) {
    author_.entry->receipts.push_back(std::move(receipt));
  }
  for (const std::shared_ptr<Structure>& structure : std::exchange(changed_, {})) {
    if (number != 0) structure->set_last_record(number);
    if (inside_gate_) books_.ledger.EndIfUnnamed(*structure);
  }
  with_new_settings_.clear();
  host_memory_.Refund(host_memory_.amount());
  return number;
}

}  // namespace hearth::server::durable
