// Program's builders for the instructions on versioned arrays.
#include <hearth/program.h>

#include <algorithm>

#include "client/cpp/draft.h"

namespace hearth {
namespace {

using internal::Columns;
using internal::Draft;
using internal::IsNumber;
using internal::kFlagBytes;
using internal::kNumberBytes;
using internal::kWordBytes;

constexpr uint32_t kEntryBytes = kNumberBytes + kWordBytes;

// Sets an instruction's array.
template <typename Wire>
Wire& OnArray(Draft& draft, const StructureRef& array, Wire* wire) {
  draft.Set(array, wire->mutable_array());
  return *wire;
}

// These two set an instruction's array and its batch, and return an upper bound on its rows.
template <typename Wire>
uint64_t SetRows(Draft& draft, const StructureRef& array, const Operand& versions, Wire* wire) {
  return draft.SetBatch({{versions, OnArray(draft, array, wire).mutable_versions()}});
}

template <typename Wire>
uint64_t SetRows(Draft& draft, const StructureRef& array, const Operand& versions,
                 const Operand& indices, Wire* wire) {
  OnArray(draft, array, wire);
  return draft.SetBatch({{versions, wire->mutable_versions()}, {indices, wire->mutable_indices()}});
}

Program::NeighborRefs Neighbors(Draft& draft, uint64_t rows) {
  return Columns<Program::NeighborRefs>(draft.Result({rows, kEntryBytes + kFlagBytes}));
}

}  // namespace

Program::StructureRefs Program::ArrayCreate(Delivery delivery) {
  draft_->Add(delivery).mutable_array_create();
  return Columns<StructureRefs>(draft_->SmallResult());
}

ResultRef Program::ArrayEmpty(const StructureRef& array, Delivery delivery) {
  OnArray(*draft_, array, draft_->Add(delivery).mutable_array_empty());
  return draft_->SmallResult();
}

ResultRef Program::ArrayUpdate(const StructureRef& array, const Operand& versions,
                               const Operand& indices, const Operand& values, Delivery delivery) {
  return ArrayUpdate(array, versions, indices, values, 0, delivery);
}

ResultRef Program::ArrayUpdate(const StructureRef& array, const Operand& versions,
                               const Operand& indices, const Operand& values,
                               const Operand& follows, Delivery delivery) {
  auto& wire = OnArray(*draft_, array, draft_->Add(delivery).mutable_array_update());
  const uint64_t rows =
      draft_->SetBatch({{versions, wire.mutable_versions()},
                        {indices, wire.mutable_indices()},
                        {values, wire.mutable_values()},
                        {follows, IsNumber(follows, 0) ? nullptr : wire.mutable_follows()}});
  return draft_->Result({rows, kWordBytes});
}

ResultRef Program::ArrayRemove(const StructureRef& array, const Operand& versions,
                               const Operand& indices, const Operand& follows, Delivery delivery) {
  auto& wire = OnArray(*draft_, array, draft_->Add(delivery).mutable_array_remove());
  const uint64_t rows =
      draft_->SetBatch({{versions, wire.mutable_versions()},
                        {indices, wire.mutable_indices()},
                        {follows, IsNumber(follows, 0) ? nullptr : wire.mutable_follows()}});
  return draft_->Result({rows, kWordBytes});
}

ResultRef Program::ArrayWrite(const StructureRef& array, const Operand& version,
                              const Operand& indices, const Operand& values, const Operand& present,
                              Delivery delivery) {
  auto& wire = OnArray(*draft_, array, draft_->Add(delivery).mutable_array_write());
  draft_->SetList(version, wire.mutable_version());
  draft_->SetBatch({{indices, wire.mutable_indices()},
                    {values, wire.mutable_values()},
                    {present, IsNumber(present, 1) ? nullptr : wire.mutable_present()}});
  return draft_->SmallResult();
}

Program::LookupRefs Program::ArrayLookup(const StructureRef& array, const Operand& versions,
                                         const Operand& indices, Delivery delivery) {
  auto* wire = draft_->Add(delivery).mutable_array_lookup();
  const uint64_t rows = SetRows(*draft_, array, versions, indices, wire);
  return Columns<LookupRefs>(draft_->Result({rows, kWordBytes + kFlagBytes}));
}

void Program::ArrayDelete(const StructureRef& array, const Operand& versions) {
  SetRows(*draft_, array, versions, draft_->Add().mutable_array_delete());
}

ResultRef Program::ArrayDuplicate(const StructureRef& array, const Operand& versions,
                                  Delivery delivery) {
  auto* wire = draft_->Add(delivery).mutable_array_duplicate();
  return draft_->Result({SetRows(*draft_, array, versions, wire), kWordBytes});
}

void Program::ArrayRetain(const StructureRef& array, const Operand& versions) {
  SetRows(*draft_, array, versions, draft_->Add().mutable_array_retain());
}

ResultRef Program::ArraySize(const StructureRef& array, const Operand& versions,
                             Delivery delivery) {
  auto* wire = draft_->Add(delivery).mutable_array_size();
  return draft_->Result({SetRows(*draft_, array, versions, wire), kWordBytes});
}

Program::NeighborRefs Program::ArrayFirst(const StructureRef& array, const Operand& versions,
                                          Delivery delivery) {
  auto* wire = draft_->Add(delivery).mutable_array_first();
  return Neighbors(*draft_, SetRows(*draft_, array, versions, wire));
}

Program::NeighborRefs Program::ArrayLast(const StructureRef& array, const Operand& versions,
                                         Delivery delivery) {
  auto* wire = draft_->Add(delivery).mutable_array_last();
  return Neighbors(*draft_, SetRows(*draft_, array, versions, wire));
}

Program::NeighborRefs Program::ArrayNext(const StructureRef& array, const Operand& versions,
                                         const Operand& indices, Delivery delivery) {
  auto* wire = draft_->Add(delivery).mutable_array_next();
  return Neighbors(*draft_, SetRows(*draft_, array, versions, indices, wire));
}

Program::NeighborRefs Program::ArrayPrevious(const StructureRef& array, const Operand& versions,
                                             const Operand& indices, Delivery delivery) {
  auto* wire = draft_->Add(delivery).mutable_array_previous();
  return Neighbors(*draft_, SetRows(*draft_, array, versions, indices, wire));
}

Program::RangeRefs Program::ArrayRange(const StructureRef& array, const Operand& versions,
                                       const Operand& first, const Operand& last, uint64_t limit,
                                       Delivery delivery) {
  auto& wire = OnArray(*draft_, array, draft_->Add(delivery).mutable_array_range());
  if (limit != UINT64_MAX) wire.set_limit(limit);
  const uint64_t rows = draft_->SetBatch({{versions, wire.mutable_versions()},
                                          {first, wire.mutable_first()},
                                          {last, wire.mutable_last()}});
  const uint64_t longest = internal::Product(rows, std::max<uint64_t>(limit, 1));
  return Columns<RangeRefs>(draft_->Result({longest, kWordBytes + kEntryBytes}));
}

Program::FindRefs Program::ArrayFind(const StructureRef& array, const Operand& versions,
                                     const Operand& values, Delivery delivery) {
  auto& wire = OnArray(*draft_, array, draft_->Add(delivery).mutable_array_find());
  draft_->SetBatch({{versions, wire.mutable_versions()}, {values, wire.mutable_values()}});
  return Columns<FindRefs>(draft_->UnboundedResult());
}

Program::DiffRefs Program::ArrayDiff(const StructureRef& array, const Operand& before,
                                     const Operand& after, Delivery delivery) {
  auto& wire = OnArray(*draft_, array, draft_->Add(delivery).mutable_array_diff());
  draft_->SetBatch({{before, wire.mutable_before()}, {after, wire.mutable_after()}});
  return Columns<DiffRefs>(draft_->UnboundedResult());
}

}  // namespace hearth
