// Program's builders for the instructions on hash tables.
#include <hearth/program.h>

#include "client/cpp/draft.h"

namespace hearth {
namespace {

using internal::Columns;
using internal::Draft;
using internal::kFlagBytes;
using internal::kWordBytes;

// Sets an instruction's table and keys, and returns an upper bound on its rows.
template <typename Wire>
uint64_t SetTableKeys(Draft& draft, const StructureRef& table, const Operand& keys, Wire* wire) {
  draft.Set(table, wire->mutable_table());
  return draft.SetList(keys, wire->mutable_keys());
}

}  // namespace

ResultRef Program::TableCreate(TableKind kind, ElementType key_type, ElementType value_type,
                               uint64_t capacity, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_table_create();
  wire.set_kind(static_cast<v1::TableKind>(kind));
  wire.set_key_type(static_cast<v1::ElementType>(key_type));
  wire.set_value_type(static_cast<v1::ElementType>(value_type));
  wire.set_capacity(capacity);
  return draft_->SmallResult();
}

ResultRef Program::TableInsert(const StructureRef& table, const Operand& keys,
                               const Operand& values, Keep keep, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_table_insert();
  draft_->Set(table, wire.mutable_table());
  // Only a map takes a choice.
  if (keep != Keep::kLast) wire.set_keep(static_cast<v1::Keep>(keep));
  return draft_->Result(
      {draft_->SetBatch({{keys, wire.mutable_keys()}, {values, wire.mutable_values()}}),
       kFlagBytes});
}

Program::IdRefs Program::TableAssignIds(const StructureRef& table, const Operand& keys,
                                        Delivery delivery) {
  auto* wire = draft_->Add(delivery).mutable_table_insert();
  return Columns<IdRefs>(
      draft_->Result({SetTableKeys(*draft_, table, keys, wire), kFlagBytes + kWordBytes}));
}

Program::LookupRefs Program::TableFind(const StructureRef& table, const Operand& keys,
                                       Delivery delivery) {
  auto* wire = draft_->Add(delivery).mutable_table_find();
  return Columns<LookupRefs>(
      draft_->Result({SetTableKeys(*draft_, table, keys, wire), kWordBytes + kFlagBytes}));
}

Program::MatchRefs Program::TableFindAll(const StructureRef& table, const Operand& keys,
                                         Delivery delivery) {
  SetTableKeys(*draft_, table, keys, draft_->Add(delivery).mutable_table_find());
  return Columns<MatchRefs>(draft_->UnboundedResult());
}

ResultRef Program::TableErase(const StructureRef& table, const Operand& keys, Delivery delivery) {
  auto* wire = draft_->Add(delivery).mutable_table_erase();
  return draft_->Result({SetTableKeys(*draft_, table, keys, wire), kFlagBytes});
}

Program::PairRefs Program::TableSize(const StructureRef& table, Delivery delivery) {
  draft_->Set(table, draft_->Add(delivery).mutable_table_size()->mutable_table());
  return Columns<PairRefs>(draft_->SmallResult());
}

Program::PairRefs Program::TableEntries(const StructureRef& table, Delivery delivery) {
  draft_->Set(table, draft_->Add(delivery).mutable_table_entries()->mutable_table());
  return Columns<PairRefs>(draft_->UnboundedResult());
}

}  // namespace hearth
