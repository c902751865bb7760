#include "server/engine/table.h"

#include <bit>
#include <utility>

#include "server/engine/random.h"
#include "server/engine/run_log.h"

namespace hearth::server {
namespace {

uint64_t NewTableShape(v1::TableKind kind, v1::ElementType key_type, v1::ElementType value_type) {
  auto form = std::bit_cast<kernels::table::Form>(RandomBits());
  form.kind = static_cast<kernels::table::Kind>(kind);
  form.key_type = static_cast<kernels::Type>(key_type);
  form.value_type = static_cast<kernels::Type>(value_type);
  return std::bit_cast<uint64_t>(form);
}

bool ChangesTable(const Call& call) {
  return call.opcode == kernels::Opcode::kTableInsert ||
         call.opcode == kernels::Opcode::kTableErase;
}

// No operand of a journalled change is pending.
uint64_t MostBytesOfTableChange(const Call& call) {
  uint64_t bytes = Draft::kEffectBytes;
  for (const CallOperand& operand : call.operands) bytes += operand.value->bytes();
  if (!call.result_is_logged || call.result_is_discarded) return bytes;
  for (const CallOutput& output : call.outputs) {
    bytes += output.value->length * ReplyBytesEach(*output.value, call.result_is_packed);
  }
  return bytes;
}

}  // namespace

Table::Table(Device& device, Metrics& metrics, v1::TableKind table_kind, v1::ElementType key_type,
             v1::ElementType value_type, Block header)
    : MachineStructure(device, metrics, v1::STRUCTURE_KIND_TABLE, key_type,
                       NewTableShape(table_kind, key_type, value_type), std::move(header)),
      table_kind_(table_kind),
      value_type_(value_type) {}

void Table::Describe(v1::NameInfo& info) const {
  info.set_table_kind(table_kind_);
  info.set_value_type(value_type_);
}

void Table::BeforeJob(std::span<Run* const> runs, Waiter& waiter) {
  if (journal_id() == 0) return;
  for (Run* run : runs) {
    if (run->draft == nullptr) continue;
    uint64_t bytes = 0;
    for (size_t i = 0; i < run->calls.size(); ++i) {
      if (!ChangesTable(run->calls[i])) continue;
      bytes += MostBytesOfTableChange(run->calls[i]);
      if (absl::Status reserved = run->draft->Reserve(bytes, waiter); !reserved.ok()) {
        CutShort(*run, i, std::move(reserved));
        break;
      }
    }
  }
}

void Table::AfterJob(std::span<Run* const> runs, Waiter& waiter) {
  if (journal_id() == 0) return;
  for (const Run* run : runs) {
    if (run->draft == nullptr) continue;
    for (const Call& call : Completed(*run)) {
      if (!ChangesTable(call) || call.outcome.rows == 0) continue;
      run->draft->AddTableCall(shared_from_this(), call, waiter);
      LogResult(*run->draft, call, /*claim=*/0, waiter);
    }
    // Whoever holds the lock commits before giving it up.
    if (!run->locked) run->draft->Commit();
  }
}

}  // namespace hearth::server
