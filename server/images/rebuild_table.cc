// Replays a table. A batch has the effect of its rows in order, so neighbouring effects of one kind
// are gathered into one. The table takes the rooms that the effects say it had, and so fits in the
// memory that it did.
#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kernels/table/layout.h"
#include "server/engine/table.h"
#include "server/images/rebuild.h"

namespace hearth::server::images {
namespace {

using kernels::Opcode;
using kernels::table::Keep;

static_assert(kernels::table::kPlannedRoom == 3);

class TableRebuild final : public Rebuild {
 public:
  TableRebuild(const Site& site, std::shared_ptr<Structure> structure,
               const records::Create::Table& create)
      : workshop_(site.workshop),
        access_(std::make_shared<Access>(std::move(structure))),
        table_(static_cast<const Table&>(*access_->structure())),
        key_bytes_(ElementBytes(table_.element_type())),
        value_bytes_(ElementBytes(table_.value_type())),
        first_new_id_(create.next_id()) {}

  std::shared_ptr<Structure> structure() const override { return access_->structure(); }
  uint64_t gathered_bytes() const override {
    return batches_.size() * sizeof(Batch) + gathered_rows_ * (key_bytes_ + value_bytes_);
  }

  // Makes the room that the table had, or failing that just enough for its image's keys.
  absl::Status Reserve(const records::Create::Table& create) {
    const auto reserve = [&](uint64_t room, uint64_t value_room) {
      return workshop_
          .Call(access_, {.opcode = Opcode::kTableReserve,
                          .immediates = {create.capacity(), first_new_id_, value_room, room}})
          .status();
    };
    absl::Status reserved = reserve(std::max(create.room(), create.keys()), create.value_room());
    if (RanOutOfMemory(reserved)) reserved = reserve(create.keys(), 0);
    HEARTH_RETURN_IF_ERROR(reserved);
    HEARTH_RETURN_IF_ERROR(ReadRoom());
    image_room_ = room_;
    return absl::OkStatus();
  }

  absl::Status Apply(const records::Effect& effect) override {
    if (effect.has_table_insert()) return Insert(effect.table_insert());
    if (!effect.has_table_erase()) return WrongKind(effect, "a table");
    const records::TableErase& erase = effect.table_erase();
    HEARTH_ASSIGN_OR_RETURN(const uint64_t rows, CountRows("keys", erase.keys(), key_bytes_));
    image_room_ = 0;
    return Gather({.opcode = Opcode::kTableErase, .room = erase.room()}, erase.keys(), {}, rows);
  }

  absl::Status Flush() override {
    if (batches_.empty()) return absl::OkStatus();
    std::vector<Batch> batches = std::exchange(batches_, {});
    gathered_rows_ = 0;
    HEARTH_RETURN_IF_ERROR(workshop_.Do([&](Execution& execution) {
      for (Batch& batch : batches) HEARTH_RETURN_IF_ERROR(Emit(execution, batch));
      return absl::OkStatus();
    }));
    return ReadRoom();
  }

  absl::Status Finish(std::vector<uint64_t>& /*returned_claims*/) override { return Flush(); }

 private:
  struct Action {
    Opcode opcode;
    Keep keep = Keep::kFirst;
    bool has_values = false;
    uint64_t room = 0;

    bool operator==(const Action&) const = default;
  };
  struct Batch {
    Action action;
    std::string keys;
    std::string values;
  };

  static bool RanOutOfMemory(const absl::Status& status) {
    return !status.ok() && ToFailure(status, {}).reason() == v1::REASON_OUT_OF_MEMORY;
  }

  bool has_lists() const { return table_.table_kind() == v1::TABLE_KIND_MULTIMAP; }

  absl::Status ReadRoom() {
    using kernels::table::Header;
    HEARTH_ASSIGN_OR_RETURN(
        const std::string scalars,
        workshop_.ReadRegion(access_, kernels::kHeaderRegion, 0, sizeof(Header)));
    const Header header = Unpack<Header>(scalars).front();
    room_ = header.room;
    free_room_ = header.room - header.keys;
    return absl::OkStatus();
  }

  absl::Status Insert(const records::TableInsert& insert) {
    const bool of_ids = table_.table_kind() == v1::TABLE_KIND_IDS;
    HEARTH_ASSIGN_OR_RETURN(uint64_t rows, CountRows("keys", insert.keys(), key_bytes_));
    Action action{.opcode = Opcode::kTableInsert,
                  .has_values = !of_ids || !insert.values().empty(),
                  .room = insert.room() != 0 ? insert.room() : image_room_};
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
    // In parts, lists would move again and again, and leave gaps that they never did.
    if (has_lists() && rows > workshop_.RowsToGather(key_bytes_ + value_bytes_)) {
      HEARTH_RETURN_IF_ERROR(Flush());
      Add(action, insert.keys(), insert.values(), 0, rows);
      if (absl::Status whole = Flush(); !RanOutOfMemory(whole)) return whole;
    }
    return Gather(action, insert.keys(), insert.values(), rows);
  }

  absl::Status Gather(Action action, std::string_view keys, std::string_view values,
                      uint64_t rows) {
    for (uint64_t first = 0, count = 0; first < rows; first += count) {
      const uint64_t chunk = workshop_.RowsToGather(key_bytes_ + value_bytes_);
      count = std::min(chunk, rows - first);
      Add(action, keys, values, first, count);
      if (gathered_rows_ >= chunk || batches_.size() >= Workshop::kCallsAtOnce) {
        HEARTH_RETURN_IF_ERROR(Flush());
      }
    }
    return absl::OkStatus();
  }

  void Add(Action action, std::string_view keys, std::string_view values, uint64_t first,
           uint64_t count) {
    bool joins = !batches_.empty() && batches_.back().action == action;
    if (action.room != room_) free_room_ = 0;
    // A map makes room for each row whose key it lacks, even if another row has the same key.
    if (action.opcode == Opcode::kTableInsert && !has_lists()) {
      joins &= count <= free_room_;
      free_room_ -= std::min(count, free_room_);
    }
    if (!joins) batches_.push_back({action});
    AppendRows(batches_.back().keys, keys, key_bytes_, first, count);
    if (action.has_values) AppendRows(batches_.back().values, values, value_bytes_, first, count);
    gathered_rows_ += count;
  }

  // It takes the batch's columns.
  absl::Status Emit(Execution& execution, Batch& batch) const {
    const auto emit = [&](std::initializer_list<OperandSpec> operands,
                          std::initializer_list<OutputSpec> outputs) {
      return execution.Emit(access_, {.opcode = batch.action.opcode,
                                      .operands = operands,
                                      .outputs = outputs,
                                      .immediates = {static_cast<uint64_t>(batch.action.keep), 0, 0,
                                                     batch.action.room},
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
  uint64_t first_new_id_;
  // For inserts that give none, so that the table does not shrink before its image's keys have
  // come.
  uint64_t image_room_ = 0;
  // As of the last flush, and at least how much of that the batches since leave free.
  uint64_t room_ = 0;
  uint64_t free_room_ = 0;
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
  HEARTH_RETURN_IF_ERROR(rebuild->Reserve(create));
  return rebuild;
}

}  // namespace hearth::server::images
