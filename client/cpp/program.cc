#include <hearth/program.h>

#include "client/cpp/draft.h"

namespace hearth {
namespace {

using internal::Columns;
using internal::Draft;
using internal::kFlagBytes;
using internal::kWordBytes;

constexpr uint32_t kEntryBytes = 2 * kWordBytes;

v1::Bind& AddBind(Draft& draft, std::string_view name, const StructureRef& structure,
                  Replace replace) {
  v1::Bind& bind = *draft.Add().mutable_bind();
  bind.set_name(draft.Name(name));
  draft.Set(structure, bind.mutable_structure());
  if (replace.always()) bind.set_overwrite(true);
  if (const auto revision = replace.revision()) bind.set_if_revision(*revision);
  return bind;
}

}  // namespace

Program::Program() : draft_(std::make_unique<Draft>()) {}
Program::Program(Program&& other) noexcept = default;
Program& Program::operator=(Program&& other) noexcept = default;
Program::~Program() = default;

uint32_t Program::size() const { return draft_->wire().instructions_size(); }

void Program::Clear() { draft_ = std::make_unique<Draft>(); }

Program::StructureRefs Program::Open(std::string_view name, Delivery delivery) {
  draft_->Add(delivery).mutable_open()->set_name(draft_->Name(name));
  return Columns<StructureRefs>(draft_->SmallResult());
}

ResultRef Program::Bind(std::string_view name, const StructureRef& structure, Replace replace) {
  AddBind(*draft_, name, structure, replace);
  return draft_->SmallResult();
}

ResultRef Program::BindMember(std::string_view name, const StructureRef& structure,
                              const Operand& member, Replace replace) {
  draft_->SetBatch({{member, AddBind(*draft_, name, structure, replace).mutable_member()}});
  return draft_->SmallResult();
}

void Program::Drop(std::string_view name) {
  draft_->Add().mutable_drop()->set_name(draft_->Name(name));
}

void Program::Release(const Operand& structures) {
  draft_->SetBatch({{structures, draft_->Add().mutable_release()->mutable_handles()}});
}

ResultRef Program::VectorCreate(ElementType type, uint64_t length, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_vector_create();
  wire.set_type(static_cast<v1::ElementType>(type));
  wire.set_length(length);
  return draft_->SmallResult();
}

void Program::VectorWrite(const StructureRef& vector, uint64_t offset, const Operand& values) {
  auto& wire = *draft_->Add().mutable_vector_write();
  draft_->Set(vector, wire.mutable_vector());
  wire.set_offset(offset);
  draft_->SetBatch({{values, wire.mutable_values()}});
}

ResultRef Program::VectorRead(const VectorSlice& slice, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_vector_read();
  return draft_->Result({draft_->Set(slice, wire.mutable_slice()), kWordBytes});
}

ResultRef Program::QueueCreate(ElementType key_type, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_queue_create();
  wire.set_key_type(static_cast<v1::ElementType>(key_type));
  return draft_->SmallResult();
}

ResultRef Program::QueueInsert(const StructureRef& queue, const Operand& keys,
                               const Operand& payloads, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_queue_insert();
  draft_->Set(queue, wire.mutable_queue());
  draft_->SetBatch({{keys, wire.mutable_keys()}, {payloads, wire.mutable_payloads()}});
  return draft_->SmallResult();
}

Program::EntryRefs Program::QueueDeleteMin(const StructureRef& queue, uint64_t count,
                                           Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_queue_delete_min();
  draft_->Set(queue, wire.mutable_queue());
  wire.set_count(count);
  return Columns<EntryRefs>(draft_->Result({count, kEntryBytes}));
}

Program::EntryRefs Program::QueuePeek(const StructureRef& queue, uint64_t count,
                                      Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_queue_peek();
  draft_->Set(queue, wire.mutable_queue());
  wire.set_count(count);
  return Columns<EntryRefs>(draft_->Result({count, kEntryBytes}));
}

ResultRef Program::QueueSize(const StructureRef& queue, Delivery delivery) {
  draft_->Set(queue, draft_->Add(delivery).mutable_queue_size()->mutable_queue());
  return draft_->SmallResult();
}

Program::StructureRefs Program::ArrayCreate(Delivery delivery) {
  draft_->Add(delivery).mutable_array_create();
  return Columns<StructureRefs>(draft_->SmallResult());
}

ResultRef Program::ArrayEmpty(const StructureRef& array, Delivery delivery) {
  draft_->Set(array, draft_->Add(delivery).mutable_array_empty()->mutable_array());
  return draft_->SmallResult();
}

ResultRef Program::ArrayUpdate(const StructureRef& array, const Operand& versions,
                               const Operand& indices, const Operand& values, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_array_update();
  draft_->Set(array, wire.mutable_array());
  const uint64_t rows = draft_->SetBatch({{versions, wire.mutable_versions()},
                                          {indices, wire.mutable_indices()},
                                          {values, wire.mutable_values()}});
  return draft_->Result({rows, kWordBytes});
}

Program::LookupRefs Program::ArrayLookup(const StructureRef& array, const Operand& versions,
                                         const Operand& indices, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_array_lookup();
  draft_->Set(array, wire.mutable_array());
  const uint64_t rows =
      draft_->SetBatch({{versions, wire.mutable_versions()}, {indices, wire.mutable_indices()}});
  return Columns<LookupRefs>(draft_->Result({rows, kWordBytes + kFlagBytes}));
}

void Program::ArrayDelete(const StructureRef& array, const Operand& versions) {
  auto& wire = *draft_->Add().mutable_array_delete();
  draft_->Set(array, wire.mutable_array());
  draft_->SetBatch({{versions, wire.mutable_versions()}});
}

}  // namespace hearth
