// Replays a table. A batch has the effect of its rows in order, so neighbouring effects of one kind
// are gathered into one.
#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "server/engine/table.h"
#include "server/images/rebuild.h"

namespace hearth::server::images {
namespace {

using kernels::Opcode;
using kernels::table::Keep;

class TableRebuild final : public Rebuild {
 public:
  TableRebuild(const Site& site, std::shared_ptr<Structure> structure,
               const records::Create::Table& create)
      : workshop_(site.workshop),
        access_(std::make_shared<Access>(std::move(structure))),
        table_(static_cast<const Table&>(*access_->structure())),
        key_bytes_(ElementBytes(table_.element_type())),
        value_bytes_(ElementBytes(table_.value_type())),
        capacity_(create.capacity()),
        first_new_id_(create.next_id()),
        keys_to_come_(create.keys()) {}

  std::shared_ptr<Structure> structure() const override { return access_->structure(); }
  uint64_t gathered_bytes() const override {
    return batches_.size() * sizeof(Batch) + gathered_rows_ * (key_bytes_ + value_bytes_);
  }

  // It keeps room for all the keys of its image until they have come.
  absl::Status Reserve() const {
    return workshop_
        .Call(access_, {.opcode = Opcode::kTableReserve,
                        .immediates = {std::max(capacity_, keys_to_come_), first_new_id_}})
        .status();
  }

  absl::Status Apply(const records::Effect& effect) override {
    if (effect.has_table_insert()) return Insert(effect.table_insert());
    if (!effect.has_table_erase()) return WrongKind(effect, "a table");
    HEARTH_RETURN_IF_ERROR(EndImage());
    const std::string& keys = effect.table_erase().keys();
    HEARTH_ASSIGN_OR_RETURN(const uint64_t rows, CountRows("keys", keys, key_bytes_));
    return Gather({.opcode = Opcode::kTableErase}, keys, {}, rows);
  }

  absl::Status Flush() override {
    if (batches_.empty()) return absl::OkStatus();
    std::vector<Batch> batches = std::exchange(batches_, {});
    gathered_rows_ = 0;
    return workshop_.Do([&](Execution& execution) {
      for (Batch& batch : batches) HEARTH_RETURN_IF_ERROR(Emit(execution, batch));
      return absl::OkStatus();
    });
  }

  absl::Status Finish(std::vector<uint64_t>& /*returned_claims*/) override {
    HEARTH_RETURN_IF_ERROR(EndImage());
    return Flush();
  }

 private:
  struct Action {
    Opcode opcode;
    Keep keep = Keep::kFirst;
    bool has_values = false;

    bool operator==(const Action&) const = default;
  };
  struct Batch {
    Action action;
    std::string keys;
    std::string values;
  };

  absl::Status EndImage() {
    if (std::exchange(keys_to_come_, 0) <= capacity_) return absl::OkStatus();
    HEARTH_RETURN_IF_ERROR(Flush());
    return Reserve();
  }

  absl::Status Insert(const records::TableInsert& insert) {
    const bool of_ids = table_.table_kind() == v1::TABLE_KIND_IDS;
    HEARTH_ASSIGN_OR_RETURN(uint64_t rows, CountRows("keys", insert.keys(), key_bytes_));
    Action action{.opcode = Opcode::kTableInsert,
                  .has_values = !of_ids || !insert.values().empty()};
    if (action.has_values && rows == 1) {
      HEARTH_ASSIGN_OR_RETURN(rows, CountRows("values", insert.values(), value_bytes_));
    } else if (action.has_values && insert.values().size() != value_bytes_) {
      HEARTH_RETURN_IF_ERROR(CheckRows("values", insert.values(), value_bytes_, rows));
    }
    if (of_ids) {
      for (const uint64_t id : Unpack<uint64_t>(insert.values())) {
        if (id >= first_new_id_) return Malformed("id ", id, " has not been given out");
      }
    }
    if (table_.table_kind() == v1::TABLE_KIND_MAP) {
      const int keep = insert.keep();
      if (keep == 0 || !records::TableInsert::Keep_IsValid(keep)) {
        return Malformed("keep ", keep, " is not one that this release knows");
      }
      action.keep = static_cast<Keep>(keep);
    }
    return Gather(action, insert.keys(), insert.values(), rows);
  }

  absl::Status Gather(Action action, std::string_view keys, std::string_view values,
                      uint64_t rows) {
    for (uint64_t first = 0, count = 0; first < rows; first += count) {
      const uint64_t chunk = workshop_.RowsToGather(key_bytes_ + value_bytes_);
      count = std::min(chunk, rows - first);
      if (batches_.empty() || batches_.back().action != action) batches_.push_back({action});
      AppendRows(batches_.back().keys, keys, key_bytes_, first, count);
      if (action.has_values) AppendRows(batches_.back().values, values, value_bytes_, first, count);
      gathered_rows_ += count;
      if (gathered_rows_ >= chunk || batches_.size() >= Workshop::kCallsAtOnce) {
        HEARTH_RETURN_IF_ERROR(Flush());
      }
    }
    return absl::OkStatus();
  }

  // It takes the batch's columns.
  absl::Status Emit(Execution& execution, Batch& batch) const {
    const auto emit = [&](std::initializer_list<OperandSpec> operands,
                          std::initializer_list<OutputSpec> outputs) {
      return execution.Emit(access_, {.opcode = batch.action.opcode,
                                      .operands = operands,
                                      .outputs = outputs,
                                      .immediates = {static_cast<uint64_t>(batch.action.keep)},
                                      .internal = true});
    };
    const OperandSpec keys =
        Given("keys", *execution.Hold(HostValue(table_.element_type(), std::move(batch.keys))));
    if (batch.action.opcode == Opcode::kTableErase) return emit({keys}, {{kU8}});
    if (!batch.action.has_values) return emit({keys}, {{kU8}, {kU64}});
    const Value& values = *execution.Hold(HostValue(table_.value_type(), std::move(batch.values)));
    return emit({keys, Given("values", values)}, {{kU8}});
  }

  const Workshop& workshop_;
  std::shared_ptr<Access> access_;
  const Table& table_;
  uint64_t key_bytes_;
  uint64_t value_bytes_;
  uint64_t capacity_;
  uint64_t first_new_id_;
  uint64_t keys_to_come_;
  std::vector<Batch> batches_;
  uint64_t gathered_rows_ = 0;
};

}  // namespace

NewRebuild RebuildTable(const Site& site, const records::Create::Table& create) {
  const int kind = create.kind();
  if (kind == 0 || !records::Create::Table::Kind_IsValid(kind)) {
    return Malformed("table kind ", kind, " is not one that this release knows");
  }
  // Ids are given out one at a time, so they never come near wrapping round.
  if (create.next_id() >> 63 != 0) return Malformed("its next id is past any that can be reached");
  HEARTH_ASSIGN_OR_RETURN(const v1::ElementType key_type, ReadType(create.key_type()));
  HEARTH_ASSIGN_OR_RETURN(const v1::ElementType value_type, ReadType(create.value_type()));
  v1::Instruction instruction;
  v1::TableCreate& op = *instruction.mutable_table_create();
  op.set_kind(static_cast<v1::TableKind>(kind));
  op.set_key_type(key_type);
  op.set_value_type(value_type);
  HEARTH_ASSIGN_OR_RETURN(auto table, site.workshop.Create(instruction));
  auto rebuild = std::make_unique<TableRebuild>(site, std::move(table), create);
  HEARTH_RETURN_IF_ERROR(rebuild->Reserve());
  return rebuild;
}

}  // namespace hearth::server::images
