// Program's builders for loop nests.
#include <hearth/program.h>

#include <algorithm>

#include "client/cpp/draft.h"

namespace hearth {
namespace {

// What each of a result's columns may lose to alignment in a shared buffer.
constexpr uint64_t kColumnPaddingBytes = 256;

void EncodeStep(const NestStep& step, v1::NestStep& wire) {
  wire.set_operation(static_cast<v1::NestOperation>(step.operation));
  wire.set_type(static_cast<v1::NestType>(step.type));
  wire.set_a(step.a);
  wire.set_b(step.b);
  wire.set_c(step.c);
  wire.set_number(step.number);
  if (step.when) wire.set_when(*step.when);
}

// The most rows that a memory has, and the most bytes in each.
internal::Draft::Shape EncodeMemory(internal::Draft& draft, const NestMemory& memory,
                                    v1::NestMemory& wire) {
  wire.set_writable(memory.writable);
  if (!memory.values) {
    wire.set_zeros(memory.zeros);
    return {memory.zeros, 1};
  }
  const auto* packed = std::get_if<Operand::Packed>(&memory.values->source());
  return {draft.SetList(*memory.values, wire.mutable_values()),
          packed != nullptr ? static_cast<uint32_t>(internal::ElementBytes(packed->type))
                            : internal::kWordBytes};
}

}  // namespace

ResultRef Program::NestCreate(absl::Span<const NestStep> steps, Delivery delivery) {
  auto& wire = *draft_->Add(delivery).mutable_nest_create();
  for (const NestStep& step : steps) EncodeStep(step, *wire.add_steps());
  return draft_->SmallResult();
}

ResultRef Program::NestCall(const StructureRef& nest, absl::Span<const uint64_t> parameters,
                            absl::Span<const NestMemory> memories,
                            absl::Span<const NestArrayPlace> arrays, const NestOptions& options,
                            Delivery delivery) {
  using internal::Draft;
  auto& wire = *draft_->Add(delivery).mutable_nest_call();
  draft_->Set(nest, wire.mutable_nest());
  wire.mutable_parameters()->Assign(parameters.begin(), parameters.end());
  wire.set_check_only(options.check_only);
  if (options.budget != absl::InfiniteDuration()) {
    wire.set_budget_nanos(std::max<int64_t>(absl::ToInt64Nanoseconds(options.budget), 1));
  }
  for (const NestArrayPlace& place : arrays) {
    v1::NestArray& array = *wire.add_arrays();
    array.set_memory(place.memory);
    array.set_start_bytes(place.start_bytes);
    array.set_bytes(place.bytes);
    array.set_first_offset(place.first_offset);
  }
  bool lengths_are_given = true;
  uint64_t longest = 0;
  uint64_t bytes = kColumnPaddingBytes;
  for (const NestMemory& memory : memories) {
    const Draft::Shape shape = EncodeMemory(*draft_, memory, *wire.add_memories());
    if (!memory.writable || options.check_only) continue;
    const uint64_t rows = std::min(shape.rows, Draft::kUnboundedRows);
    lengths_are_given &=
        !memory.values || std::holds_alternative<Operand::Packed>(memory.values->source());
    longest = std::max(longest, rows);
    bytes += rows * shape.row_bytes + kColumnPaddingBytes;
  }
  // The bound is spread over at least as many rows as any column has, the results' included.
  longest = std::max<uint64_t>(longest, kColumnPaddingBytes / internal::kWordBytes);
  const uint64_t row_bytes = bytes / longest;
  const uint64_t rows = (bytes + row_bytes - 1) / row_bytes;
  if (lengths_are_given) draft_->NoteLength(rows);
  return draft_->Result({rows, static_cast<uint32_t>(row_bytes)});
}

}  // namespace hearth
