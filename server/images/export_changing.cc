// The images of queues, vectors and tables, which go on changing, and so are written from a copy.
#include <algorithm>
#include <vector>

#include "kernels/table/layout.h"
#include "server/engine/queue.h"
#include "server/engine/table.h"
#include "server/engine/vector.h"
#include "server/images/columns.h"
#include "server/images/exporters.h"
#include "server/images/workshop.h"

namespace hearth::server::images {
namespace {

struct CapturedEntries {
  // 0 if they are queued.
  uint64_t claim;
  Value keys;
  Value payloads;
};

absl::Status WriteEntries(const ExportSource& source, const CapturedEntries& entries,
                          EffectSink sink) {
  const uint64_t rows = entries.keys.length;
  if (rows == 0) return absl::OkStatus();
  const Workshop workshop(source);
  const uint64_t key_bytes = ElementBytes(entries.keys.type);
  const uint64_t payload_bytes = entries.payloads.bytes() / rows;
  return ForEachChunk(
      workshop, rows, key_bytes + payload_bytes, [&](uint64_t first, uint64_t count) {
        records::Effect effect = EffectOn(source);
        records::QueueInsert& insert = *effect.mutable_queue_insert();
        insert.set_keys(workshop.Read(entries.keys, first * key_bytes, count * key_bytes));
        insert.set_payloads(
            workshop.Read(entries.payloads, first * payload_bytes, count * payload_bytes));
        insert.set_claim(entries.claim);
        return sink(std::move(effect));
      });
}

absl::Status WriteElements(const ExportSource& source, const Value& elements, EffectSink sink) {
  const Workshop workshop(source);
  const uint64_t width = ElementBytes(elements.type);
  return ForEachChunk(workshop, elements.length, width, [&](uint64_t first, uint64_t count) {
    std::string values = workshop.Read(elements, first * width, count * width);
    if (values.find_first_not_of('\0') == std::string::npos) return absl::OkStatus();
    records::Effect effect = EffectOn(source);
    effect.mutable_vector_write()->set_offset(first);
    effect.mutable_vector_write()->set_values(std::move(values));
    return sink(std::move(effect));
  });
}

absl::Status WriteTable(const ExportSource& source, const Value& keys, const Value& values,
                        EffectSink sink) {
  const Workshop workshop(source);
  const uint64_t key_bytes = ElementBytes(keys.type);
  const uint64_t value_bytes = ElementBytes(values.type);
  return ForEachChunk(
      workshop, keys.length, key_bytes + value_bytes, [&](uint64_t first, uint64_t count) {
        records::Effect effect = EffectOn(source);
        records::TableInsert& insert = *effect.mutable_table_insert();
        insert.set_keys(workshop.Read(keys, first * key_bytes, count * key_bytes));
        insert.set_values(workshop.Read(values, first * value_bytes, count * value_bytes));
        insert.set_keep(records::TableInsert::KEEP_LAST);
        return sink(std::move(effect));
      });
}

}  // namespace

absl::StatusOr<Image::Filler> CaptureQueue(const ExportSource& source, records::Create& create) {
  const auto& queue = static_cast<const Queue&>(*source.structure);
  v1::NameInfo info;
  queue.Describe(info);
  records::Create::Queue& form = *create.mutable_queue();
  form.set_key_type(StoredType(queue.element_type()));
  form.set_greatest_first(info.greatest_first());
  form.set_payload_bytes(info.payload_bytes());

  HEARTH_ASSIGN_OR_RETURN(
      const std::vector<Value> queued,
      Workshop(source).Call(std::make_shared<Access>(source.structure),
                            {.opcode = kernels::Opcode::kHeapList,
                             .outputs = {{queue.element_type(), kMostElements},
                                         {queue.payload_type(), kMostElements}}}));
  std::vector<CapturedEntries> parts{{0, queued[0], queued[1]}};
  // After the job, which may have put some back.
  for (const auto& claim : queue.Claims()) {
    parts.push_back({claim->id, claim->keys, claim->payloads});
  }
  return Image::Filler([parts = std::move(parts)](const ExportSource& later, EffectSink sink) {
    for (const CapturedEntries& part : parts) {
      HEARTH_RETURN_IF_ERROR(WriteEntries(later, part, sink));
    }
    return absl::OkStatus();
  });
}

absl::StatusOr<Image::Filler> CaptureVector(const ExportSource& source, records::Create& create) {
  const auto& vector = static_cast<const Vector&>(*source.structure);
  create.mutable_vector()->set_type(StoredType(vector.element_type()));
  create.mutable_vector()->set_length(vector.length());
  HEARTH_ASSIGN_OR_RETURN(Value elements, vector.Slice(0, std::nullopt));
  return Image::Filler(
      [elements = std::move(elements)](const ExportSource& later, EffectSink sink) {
        return WriteElements(later, elements, sink);
      });
}

absl::StatusOr<Image::Filler> CaptureTable(const ExportSource& source, records::Create& create) {
  using kernels::table::Header;
  const auto& table = static_cast<const Table&>(*source.structure);
  const Workshop workshop(source);
  const auto access = std::make_shared<Access>(source.structure);
  HEARTH_ASSIGN_OR_RETURN(const std::string scalars,
                          workshop.ReadRegion(access, kernels::kHeaderRegion, 0, sizeof(Header)));
  const Header header = Unpack<Header>(scalars).front();
  records::Create::Table& form = *create.mutable_table();
  form.set_kind(static_cast<records::Create::Table::Kind>(table.table_kind()));
  form.set_key_type(StoredType(table.element_type()));
  form.set_value_type(StoredType(table.value_type()));
  form.set_capacity(header.capacity);
  form.set_keys(header.keys);
  form.set_next_id(header.next_id);
  form.set_room(header.room);
  form.set_value_room(header.pool_used);

  HEARTH_ASSIGN_OR_RETURN(
      std::vector<Value> entries,
      workshop.Call(access, {.opcode = kernels::Opcode::kTableList,
                             .outputs = {{table.element_type(), kMostElements},
                                         {table.value_type(), kMostElements}}}));
  return Image::Filler([entries = std::move(entries)](const ExportSource& later, EffectSink sink) {
    return WriteTable(later, entries[0], entries[1], sink);
  });
}

}  // namespace hearth::server::images
