#include "server/rpc/wire_check.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format.h>

#include <algorithm>
#include <bit>
#include <climits>
#include <cstring>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "hearth/v1/service.pb.h"
#include "server/engine/error.h"
#include "server/images/records.h"

namespace hearth::server {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::internal::WireFormat;
using google::protobuf::internal::WireFormatLite;
using google::protobuf::io::CodedInputStream;

// A parsed message, with what the engine keeps for it.
constexpr uint64_t kBytesPerMessage = 192;
// An element of a list: in an array that grows by doubling, and converted for the device.
constexpr uint64_t kBytesPerElement = 24;

// A message's fields by number, in a form that is quicker to consult than its descriptor.
struct Schema {
  struct Field {
    const FieldDescriptor* descriptor = nullptr;
    FieldDescriptor::Type type;
    WireFormatLite::WireType wire;
    bool repeated;
    bool packable;
    const Schema* message;
    uint64_t small_values;  // Of an enum: a bit for each that is under 64.
  };
  const Descriptor* descriptor;
  std::vector<Field> fields;
};
using Schemas = absl::node_hash_map<const Descriptor*, Schema>;

uint64_t SmallValues(const FieldDescriptor& field) {
  uint64_t bits = 0;
  for (int value = 0; field.enum_type() != nullptr && value < 64; ++value) {
    if (field.enum_type()->FindValueByNumber(value) != nullptr) bits |= uint64_t{1} << value;
  }
  return bits;
}

bool IsInEnum(const Schema::Field& field, uint64_t value) {
  if (value < 64) return (field.small_values >> value & 1) != 0;
  return value <= INT32_MAX &&
         field.descriptor->enum_type()->FindValueByNumber(static_cast<int>(value)) != nullptr;
}

// Elements at the start of a packed list that need no closer look.
struct PlainRun {
  int bytes = 0;
  int elements = 0;
};

PlainRun KnownEnums(const uint8_t* data, int size, uint64_t small_values) {
  int count = 0;
  while (count < size && data[count] < 64 && (small_values >> data[count] & 1) != 0) ++count;
  return {count, count};
}

// Varints of up to four bytes, which fit any integer type. It reads a word at a time.
PlainRun ShortVarints(const uint8_t* data, int size) {
  static_assert(std::endian::native == std::endian::little);
  constexpr uint64_t kLowBits = 0x0101010101010101;
  PlainRun run;
  while (size - run.bytes >= 8) {
    uint64_t word = 0;
    std::memcpy(&word, data + run.bytes, sizeof word);
    const uint64_t continued = word >> 7 & kLowBits;
    if (continued == 0) {
      run = {run.bytes + 8, run.elements + 8};
      continue;
    }
    if ((continued & continued >> 8 & continued >> 16 & continued >> 24) != 0) break;
    const uint64_t ends = continued ^ kLowBits;
    run.bytes += 8 - std::countl_zero(ends) / 8;
    run.elements += static_cast<int>(ends * kLowBits >> 56);  // Adds up the bytes.
  }
  return run;
}

const Schema& AddSchema(const Descriptor& type, Schemas& schemas) {
  const auto [entry, added] = schemas.try_emplace(&type, Schema{&type});
  Schema& schema = entry->second;
  for (int i = 0; added && i < type.field_count(); ++i) {
    const FieldDescriptor& field = *type.field(i);
    schema.fields.resize(std::max<size_t>(schema.fields.size(), field.number() + 1));
    schema.fields[field.number()] = {
        &field,
        field.type(),
        WireFormat::WireTypeForFieldType(field.type()),
        field.is_repeated(),
        field.is_packable(),
        field.message_type() == nullptr ? nullptr : &AddSchema(*field.message_type(), schemas),
        SmallValues(field)};
  }
  return schema;
}

const Schema& SchemaOf(const Descriptor& request_type) {
  static const Schemas* const kSchemas = [] {
    auto* schemas = new Schemas;
    const auto& service = *v1::InfoRequest::descriptor()->file()->service(0);
    for (int i = 0; i < service.method_count(); ++i)
      AddSchema(*service.method(i)->input_type(), *schemas);
    AddSchema(*records::Record::descriptor(), *schemas);
    return schemas;
  }();
  return kSchemas->at(&request_type);
}

// Each method is false if the encoding is broken, and cannot be read further. Recursion is bounded,
// since no message of the protocol contains itself. They pass down the position at which the
// enclosing field ends, since the stream's own limits cost more than all the rest of a small
// message.
class Checker {
 public:
  explicit Checker(google::protobuf::io::ZeroCopyInputStream& encoding) : input_(&encoding) {}

  WireReport Check(const Descriptor& type) && {
    if (!Message(SchemaOf(type), kEndOfStream)) {
      Note(Error(v1::REASON_INVALID_ARGUMENT, "the request is not an encoding of ",
                 type.full_name()));
    }
    report_.host_bytes += 2 * static_cast<uint64_t>(input_.CurrentPosition());
    return std::move(report_);
  }

 private:
  static constexpr int kEndOfStream = INT_MAX;

  bool Message(const Schema& schema, int end) {
    report_.host_bytes += kBytesPerMessage;
    while (input_.CurrentPosition() < end) {
      const uint32_t tag = input_.ReadTag();
      if (tag == 0) return end == kEndOfStream && input_.ConsumedEntireMessage();
      const size_t number = WireFormatLite::GetTagFieldNumber(tag);
      const WireFormatLite::WireType wire = WireFormatLite::GetTagWireType(tag);
      const bool known =
          number < schema.fields.size() && schema.fields[number].descriptor != nullptr;
      const Schema::Field* field = known ? &schema.fields[number] : nullptr;
      bool read = false;
      if (known && wire == field->wire) {
        read = Value(*field, end);
      } else if (known && field->packable && wire == WireFormatLite::WIRETYPE_LENGTH_DELIMITED) {
        read = Delimited(end, [&](int list_end) { return PackedValues(*field, list_end); });
      } else {
        NoteUnknown(*schema.descriptor, number);
        read = WireFormatLite::SkipField(&input_, tag);
      }
      if (!read) return false;
    }
    return true;
  }

  template <typename F>
  bool Delimited(int outer_end, F read) {
    int length = 0;
    if (!input_.ReadVarintSizeAsInt(&length)) return false;
    const int64_t end = int64_t{input_.CurrentPosition()} + length;
    return end <= outer_end && end < kEndOfStream && read(static_cast<int>(end)) &&
           input_.CurrentPosition() == end;
  }

  bool PackedValues(const Schema::Field& field, int end) {
    while (input_.CurrentPosition() < end) {
      if (!Value(field, end)) return false;
      if (field.wire == WireFormatLite::WIRETYPE_VARINT) SkipPlainRun(field, end);
    }
    return true;
  }

  void SkipPlainRun(const Schema::Field& field, int end) {
    const void* buffer = nullptr;
    int size = 0;
    input_.GetDirectBufferPointerInline(&buffer, &size);
    size = std::min(size, end - input_.CurrentPosition());
    const auto* data = static_cast<const uint8_t*>(buffer);
    const PlainRun run = field.type == FieldDescriptor::TYPE_ENUM
                             ? KnownEnums(data, size, field.small_values)
                             : ShortVarints(data, size);
    input_.Skip(run.bytes);
    report_.host_bytes += run.elements * kBytesPerElement;
  }

  bool Value(const Schema::Field& field, int end) {
    if (field.repeated) report_.host_bytes += kBytesPerElement;
    switch (field.type) {
      case FieldDescriptor::TYPE_MESSAGE:
        return Nested(*field.message, end);
      case FieldDescriptor::TYPE_STRING:
      case FieldDescriptor::TYPE_BYTES:
        report_.host_bytes += kBytesPerElement;
        return Delimited(
            end, [&](int text_end) { return input_.Skip(text_end - input_.CurrentPosition()); });
      case FieldDescriptor::TYPE_DOUBLE:
      case FieldDescriptor::TYPE_FIXED64:
        return input_.Skip(sizeof(uint64_t));
      default:  // The protocol's other types are all varints.
        return Varint(field);
    }
  }

  bool Nested(const Schema& schema, int outer_end) {
    const bool instruction = schema.descriptor == instruction_type_;
    if (instruction) instruction_ = report_.instructions++;
    const bool read = Delimited(outer_end, [&](int end) { return Message(schema, end); });
    if (instruction && read) instruction_.reset();
    return read;
  }

  bool Varint(const Schema::Field& field) {
    uint64_t value = 0;
    if (!input_.ReadVarint64(&value)) return false;
    if (field.descriptor->containing_type() == program_type_) {
      const int number = field.descriptor->number();
      if (number == v1::Program::kLeaseFieldNumber) report_.lease = value;
      if (number == v1::Program::kSequenceFieldNumber) report_.sequence = value;
      if (number == v1::Program::kTagFieldNumber) report_.tag = value;
    }
    if (!report_.status.ok()) return true;
    if (field.type == FieldDescriptor::TYPE_UINT32 && value > UINT32_MAX) {
      Note(Error(v1::REASON_OUT_OF_RANGE, field.descriptor->full_name(), " cannot be ", value));
    }
    if (field.type == FieldDescriptor::TYPE_ENUM && !IsInEnum(field, value)) {
      Note(Error(v1::REASON_UNSUPPORTED, "unknown value ", static_cast<int64_t>(value), " of ",
                 field.descriptor->enum_type()->full_name()));
    }
    return true;
  }

  void NoteUnknown(const Descriptor& type, size_t number) {
    if (!report_.status.ok()) return;
    Note(Error(v1::REASON_UNSUPPORTED, &type == instruction_type_ ? "unknown instruction: " : "",
               "this daemon does not know field ", number, " of ", type.full_name(),
               " (Info lists what it runs)"));
  }

  void Note(absl::Status status) {
    if (!report_.status.ok()) return;
    report_.status = std::move(status);
    report_.faulty_instruction = instruction_;
  }

  const Descriptor* const instruction_type_ = v1::Instruction::descriptor();
  const Descriptor* const program_type_ = v1::Program::descriptor();
  CodedInputStream input_;
  WireReport report_;
  std::optional<uint32_t> instruction_;
};

}  // namespace

WireReport CheckWire(google::protobuf::io::ZeroCopyInputStream& encoding, const Descriptor& type) {
  return Checker(encoding).Check(type);
}

}  // namespace hearth::server
