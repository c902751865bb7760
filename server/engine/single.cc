#include "server/engine/single.h"

#include <cstring>
#include <utility>

namespace hearth::server {
namespace {

enum class WireType : uint8_t { kVarint = 0, kDelimited = 2 };

constexpr uint64_t TagOf(int field, WireType type) {
  return static_cast<uint64_t>(field) << 3 | static_cast<uint64_t>(type);
}

// Takes fields from the front of a message. One that is not next, or is cut short, is left there,
// and so a message has been understood only if nothing is left.
class FieldReader {
 public:
  explicit FieldReader(std::span<const uint8_t> bytes) : rest_(bytes) {}

  bool done() const { return rest_.empty(); }
  std::span<const uint8_t> rest() const { return rest_; }

  std::optional<uint64_t> Varint() {
    if (rest_.empty() || rest_.front() >= 0x80) return LongVarint();
    return std::exchange(rest_, rest_.subspan(1)).front();
  }

  // 0 if it is absent.
  uint64_t Number(int field) {
    FieldReader ahead = *this;
    if (ahead.Varint() != TagOf(field, WireType::kVarint)) return 0;
    const std::optional<uint64_t> number = ahead.Varint();
    if (number) *this = ahead;
    return number.value_or(0);
  }

  std::optional<FieldReader> Part(int field) {
    FieldReader ahead = *this;
    if (ahead.Varint() != TagOf(field, WireType::kDelimited)) return std::nullopt;
    const std::optional<uint64_t> length = ahead.Varint();
    if (!length || *length > ahead.rest_.size()) return std::nullopt;
    rest_ = ahead.rest_.subspan(*length);
    return FieldReader(ahead.rest_.first(*length));
  }

 private:
  std::optional<uint64_t> LongVarint() {
    constexpr size_t kMostVarintBytes = 10;
    uint64_t number = 0;
    for (size_t i = 0; i < rest_.size() && i < kMostVarintBytes; ++i) {
      if (i == kMostVarintBytes - 1 && rest_[i] > 1) break;
      number |= uint64_t{rest_[i] & 0x7fU} << 7 * i;
      if (rest_[i] >= 0x80) continue;
      if (i != 0 && rest_[i] == 0) break;
      rest_ = rest_.subspan(i + 1);
      return number;
    }
    return std::nullopt;
  }

  std::span<const uint8_t> rest_;
};

std::optional<uint64_t> OnlyNumberOf(FieldReader list) {
  static_assert(int{v1::UnsignedList::kValuesFieldNumber} == v1::SignedList::kValuesFieldNumber);
  std::optional<FieldReader> values = list.Part(v1::UnsignedList::kValuesFieldNumber);
  if (!values || !list.done()) return std::nullopt;
  const std::optional<uint64_t> number = values->Varint();
  return values->done() ? number : std::nullopt;
}

bool ParsePackedScalar(FieldReader packed, Scalar& scalar) {
  const uint64_t type = packed.Number(v1::PackedColumn::kTypeFieldNumber);
  const std::optional<FieldReader> data = packed.Part(v1::PackedColumn::kDataFieldNumber);
  if (type == 0 || type > v1::ElementType_MAX || !data || !packed.done()) return false;
  scalar.type = static_cast<v1::ElementType>(type);
  if (data->rest().size() != ElementBytes(scalar.type)) return false;
  std::memcpy(&scalar.bits, data->rest().data(), data->rest().size());
  return true;
}

bool ParseScalar(FieldReader column, Scalar& scalar) {
  if (const auto packed = column.Part(v1::Column::kPackedFieldNumber)) {
    scalar.present = ParsePackedScalar(*packed, scalar);
  } else if (const auto naturals = column.Part(v1::Column::kUnsignedListFieldNumber)) {
    const std::optional<uint64_t> number = OnlyNumberOf(*naturals);
    scalar = {.present = number.has_value(), .bits = number.value_or(0)};
  } else if (const auto integers = column.Part(v1::Column::kSignedListFieldNumber)) {
    // Zigzag: the odd codes are the negative numbers.
    const uint64_t code = OnlyNumberOf(*integers).value_or(1);
    scalar = {.present = code % 2 == 0, .bits = code / 2};
  }
  // In a batch of one row it makes no difference.
  const uint64_t repeat = column.Number(v1::Column::kRepeatFieldNumber);
  return scalar.present && repeat <= 1 && column.done();
}

bool ParseOperation(FieldReader op, int columns, Single& single) {
  // In each of the four, the structure is field 1, and its columns or its count come next.
  static_assert(v1::ArrayLookup::kIndicesFieldNumber == 3 &&
                v1::ArrayUpdate::kValuesFieldNumber == 4 &&
                v1::QueueInsert::kPayloadsFieldNumber == 3);
  std::optional<FieldReader> ref = op.Part(1);
  if (!ref) return false;
  single.structure = ref->Number(v1::StructureRef::kHandleFieldNumber);
  if (single.structure == 0 || !ref->done()) return false;
  if (columns == 0 && op.Number(v1::QueueDeleteMin::kCountFieldNumber) != 1) return false;
  for (int which = 0; which < columns; ++which) {
    const std::optional<FieldReader> column = op.Part(2 + which);
    if (column && !ParseScalar(*column, single.operands[which])) return false;
  }
  return op.done();
}

bool ParseInstruction(FieldReader instruction, Single& single) {
  struct Form {
    v1::Instruction::OperationCase operation;
    int columns;
  };
  constexpr Form kForms[] = {{v1::Instruction::kArrayLookup, 2},
                             {v1::Instruction::kArrayUpdate, 3},
                             {v1::Instruction::kQueueInsert, 2},
                             {v1::Instruction::kQueueDeleteMin, 0}};
  if (instruction.Number(v1::Instruction::kDeliveryFieldNumber) != v1::DELIVERY_PACKED) {
    return false;
  }
  for (const Form& form : kForms) {
    if (const std::optional<FieldReader> op = instruction.Part(form.operation)) {
      single.operation = form.operation;
      return instruction.done() && ParseOperation(*op, form.columns, single);
    }
  }
  return false;
}

// 0 for a type that takes no number from a list here.
uint64_t LargestOf(v1::ElementType type) {
  switch (type) {
    case v1::ELEMENT_TYPE_U32:
      return UINT32_MAX;
    case v1::ELEMENT_TYPE_I32:
      return INT32_MAX;
    case v1::ELEMENT_TYPE_U64:
      return UINT64_MAX;
    case v1::ELEMENT_TYPE_I64:
      return INT64_MAX;
    default:
      return 0;
  }
}

}  // namespace

bool Scalar::CopyTo(v1::ElementType to, Value& value) const {
  const bool listed = type == v1::ELEMENT_TYPE_UNSPECIFIED;
  if (!present || (listed ? bits > LargestOf(to) : type != to)) return false;
  value.type = to;
  value.length = 1;
  value.owned.assign(reinterpret_cast<const char*>(&bits), ElementBytes(to));
  return true;
}

std::optional<Single> ParseSingle(std::span<const uint8_t> encoding) {
  FieldReader program(encoding);
  std::optional<Single> single(std::in_place);
  const std::optional<FieldReader> instruction =
      program.Part(v1::Program::kInstructionsFieldNumber);
  if (!instruction || !ParseInstruction(*instruction, *single)) return std::nullopt;
  single->lease = program.Number(v1::Program::kLeaseFieldNumber);
  single->sequence = program.Number(v1::Program::kSequenceFieldNumber);
  single->received_through = program.Number(v1::Program::kReceivedThroughFieldNumber);
  single->timeout_micros = program.Number(v1::Program::kTimeoutMicrosFieldNumber);
  if (std::optional<FieldReader> awaited = program.Part(v1::Program::kAwaitedFieldNumber)) {
    while (const std::optional<uint64_t> sequence = awaited->Varint()) {
      single->awaited.push_back(*sequence);
    }
    if (!awaited->done()) return std::nullopt;
  }
  if (!program.done()) return std::nullopt;
  return single;
}

// Every tag and length here is one byte.
SingleReply::SingleReply(std::span<const Value> columns) {
  const auto put = [&](int field, WireType type, size_t number) {
    bytes_[size_++] = static_cast<char>(TagOf(field, type));
    bytes_[size_++] = static_cast<char>(number);
  };
  put(v1::Results::kResultsFieldNumber, WireType::kDelimited, 0);
  for (const Value& column : columns) {
    const size_t data = column.owned.size();
    const size_t packed = data == 0 ? 2 : 4 + data;
    put(v1::Result::kColumnsFieldNumber, WireType::kDelimited, 2 + packed);
    put(v1::Column::kPackedFieldNumber, WireType::kDelimited, packed);
    put(v1::PackedColumn::kTypeFieldNumber, WireType::kVarint, column.type);
    if (data == 0) continue;
    put(v1::PackedColumn::kDataFieldNumber, WireType::kDelimited, data);
    size_ += column.owned.copy(&bytes_[size_], data);
  }
  bytes_[1] = static_cast<char>(size_ - 2);
}

}  // namespace hearth::server
