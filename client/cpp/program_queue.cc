// Program's builders for the instructions on priority queues.
#include <hearth/program.h>

#include <algorithm>

#include "client/cpp/draft.h"
#include "client/cpp/failure.h"

namespace hearth {
namespace {

using internal::Columns;
using internal::Draft;
using internal::IsNumber;
using internal::kWordBytes;

// Sets an instruction's queue.
template <typename Wire>
Wire& OnQueue(Draft& draft, const StructureRef& queue, Wire* wire) {
  draft.Set(queue, wire->mutable_queue());
  return *wire;
}

// Rounded up, since 0 has a meaning of its own.
uint64_t Micros(absl::Duration time) {
  return std::max<int64_t>(absl::ToInt64Microseconds(absl::Ceil(time, absl::Microseconds(1))), 0);
}

// Finishes an instruction that inserts rows.
template <typename Wire>
ResultRef Insert(Draft& draft, const Operand& keys, const Operand& payloads, Wire& wire) {
  draft.SetBatch({{keys, wire.mutable_keys()},
                  {payloads, IsNumber(payloads, 0) ? nullptr : wire.mutable_payloads()}});
  return draft.SmallResult();
}

Program::EntryRefs Entries(Draft& draft, const QueueRef& queue, uint64_t count) {
  const uint32_t payload_bytes = std::max(queue.payload_bytes(), kWordBytes);
  return Columns<Program::EntryRefs>(draft.Result({count, kWordBytes + payload_bytes}));
}

v1::QueueDeleteMin& AddDelete(Draft& draft, const QueueRef& queue, uint64_t count,
                              const DeleteOptions<Operand>& options, Delivery delivery) {
  auto& wire = OnQueue(draft, queue.structure(), draft.Add(delivery).mutable_queue_delete_min());
  wire.set_count(count);
  if (options.up_to) draft.SetList(*options.up_to, wire.mutable_up_to());
  wire.set_wait_micros(Micros(options.wait));
  wire.set_until_drained(options.until_drained);
  return wire;
}

v1::QueueAcknowledge& AddAcknowledge(Draft& draft, const StructureRef& queue, uint64_t claim,
                                     Delivery delivery) {
  auto& wire = OnQueue(draft, queue, draft.Add(delivery).mutable_queue_acknowledge());
  wire.set_claim(claim);
  return wire;
}

}  // namespace

ResultRef Program::QueueCreate(ElementType key_type, Delivery delivery) {
  return QueueCreate(key_type, QueueOptions(), delivery);
}

ResultRef Program::QueueCreate(ElementType key_type, const QueueOptions& options,
                               Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_queue_create();
  wire.set_key_type(static_cast<v1::ElementType>(key_type));
  wire.set_greatest_first(options.greatest_first);
  wire.set_payload_bytes(options.payload_bytes);
  return draft_->SmallResult();
}

ResultRef Program::QueueInsert(const StructureRef& queue, const Operand& keys,
                               const Operand& payloads, Delivery delivery) {
  auto& wire = OnQueue(*draft_, queue, draft_->Add(delivery).mutable_queue_insert());
  return Insert(*draft_, keys, payloads, wire);
}

Program::EntryRefs Program::QueueDeleteMin(const QueueRef& queue, uint64_t count,
                                           Delivery delivery) {
  return QueueDeleteMin(queue, count, DeleteOptions<Operand>(), delivery);
}

Program::EntryRefs Program::QueueDeleteMin(const QueueRef& queue, uint64_t count,
                                           const DeleteOptions<Operand>& options,
                                           Delivery delivery) {
  AddDelete(*draft_, queue, count, options, delivery);
  return Entries(*draft_, queue, count);
}

Program::EntryRefs Program::QueueClaim(const QueueRef& queue, uint64_t count,
                                       absl::Duration timeout,
                                       const DeleteOptions<Operand>& options, Delivery delivery) {
  // The daemon would take it for a plain delete.
  if (timeout <= absl::ZeroDuration()) {
    draft_->Refuse(internal::FailArgument("a claim's timeout must be more than zero"));
  }
  AddDelete(*draft_, queue, count, options, delivery).set_claim_micros(Micros(timeout));
  return Entries(*draft_, queue, count);
}

ResultRef Program::QueueAcknowledge(const StructureRef& queue, uint64_t claim, Delivery delivery) {
  AddAcknowledge(*draft_, queue, claim, delivery);
  return draft_->SmallResult();
}

ResultRef Program::QueueAcknowledge(const StructureRef& queue, uint64_t claim, const Operand& keys,
                                    const Operand& payloads, Delivery delivery) {
  return Insert(*draft_, keys, payloads, AddAcknowledge(*draft_, queue, claim, delivery));
}

void Program::QueueReturn(const StructureRef& queue, uint64_t claim) {
  OnQueue(*draft_, queue, draft_->Add().mutable_queue_return()).set_claim(claim);
}

Program::EntryRefs Program::QueuePeek(const QueueRef& queue, uint64_t count, Delivery delivery) {
  OnQueue(*draft_, queue.structure(), draft_->Add(delivery).mutable_queue_peek()).set_count(count);
  return Entries(*draft_, queue, count);
}

Program::SizeRefs Program::QueueSize(const StructureRef& queue, Delivery delivery) {
  OnQueue(*draft_, queue, draft_->Add(delivery).mutable_queue_size());
  return Columns<SizeRefs>(draft_->SmallResult());
}

ResultRef Program::QueueDiscard(const StructureRef& queue, const Operand& after,
                                Delivery delivery) {
  auto& wire = OnQueue(*draft_, queue, draft_->Add(delivery).mutable_queue_discard());
  draft_->SetList(after, wire.mutable_after());
  return draft_->SmallResult();
}

ResultRef Program::QueueMerge(const StructureRef& queue, const StructureRef& source,
                              Delivery delivery) {
  auto& wire = OnQueue(*draft_, queue, draft_->Add(delivery).mutable_queue_merge());
  draft_->Set(source, wire.mutable_source());
  return draft_->SmallResult();
}

}  // namespace hearth
