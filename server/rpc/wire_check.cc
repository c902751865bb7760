#include "server/rpc/wire_check.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format.h>

#include "server/engine/error.h"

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

// Each method is false if the encoding is broken, and cannot be read further. Recursion is bounded,
// since no message of the protocol contains itself.
class Checker {
 public:
  explicit Checker(google::protobuf::io::ZeroCopyInputStream& encoding) : input_(&encoding) {}

  WireReport Check(const Descriptor& type) && {
    if (!Message(type)) {
      Note(Error(v1::REASON_INVALID_ARGUMENT, "the request is not an encoding of ",
                 type.full_name()));
    }
    report_.host_bytes += 2 * static_cast<uint64_t>(input_.CurrentPosition());
    return std::move(report_);
  }

 private:
  bool Message(const Descriptor& type) {
    report_.host_bytes += kBytesPerMessage;
    while (const uint32_t tag = input_.ReadTag()) {
      const int number = WireFormatLite::GetTagFieldNumber(tag);
      const WireFormatLite::WireType wire = WireFormatLite::GetTagWireType(tag);
      const FieldDescriptor* field = type.FindFieldByNumber(number);
      bool read = false;
      if (field != nullptr && wire == WireFormat::WireTypeForFieldType(field->type())) {
        read = Value(*field);
      } else if (field != nullptr && field->is_packable() &&
                 wire == WireFormatLite::WIRETYPE_LENGTH_DELIMITED) {
        read = Delimited([&] { return PackedValues(*field); });
      } else {
        NoteUnknown(type, number);
        read = WireFormatLite::SkipField(&input_, tag);
      }
      if (!read) return false;
    }
    return input_.ConsumedEntireMessage();
  }

  template <typename F>
  bool Delimited(F read) {
    int length = 0;
    if (!input_.ReadVarintSizeAsInt(&length)) return false;
    const CodedInputStream::Limit outer = input_.PushLimit(length);
    const bool whole = read() && input_.BytesUntilLimit() == 0;
    input_.PopLimit(outer);
    return whole;
  }

  bool PackedValues(const FieldDescriptor& field) {
    while (input_.BytesUntilLimit() > 0) {
      if (!Value(field)) return false;
    }
    return true;
  }

  bool Value(const FieldDescriptor& field) {
    if (field.is_repeated()) report_.host_bytes += kBytesPerElement;
    switch (field.type()) {
      case FieldDescriptor::TYPE_MESSAGE:
        return Nested(*field.message_type());
      case FieldDescriptor::TYPE_STRING:
      case FieldDescriptor::TYPE_BYTES:
        report_.host_bytes += kBytesPerElement;
        return Delimited([&] { return input_.Skip(input_.BytesUntilLimit()); });
      case FieldDescriptor::TYPE_DOUBLE:
        return input_.Skip(sizeof(double));
      default:  // The protocol's other types are all varints.
        return Varint(field);
    }
  }

  bool Nested(const Descriptor& type) {
    const bool instruction = &type == instruction_type_;
    if (instruction) instruction_ = report_.instructions++;
    const bool read = Delimited([&] { return Message(type); });
    if (instruction && read) instruction_.reset();
    return read;
  }

  bool Varint(const FieldDescriptor& field) {
    uint64_t value = 0;
    if (!input_.ReadVarint64(&value)) return false;
    if (&field == tag_field_) report_.tag = value;
    if (!report_.status.ok()) return true;
    if (field.type() == FieldDescriptor::TYPE_UINT32 && value > UINT32_MAX) {
      Note(Error(v1::REASON_OUT_OF_RANGE, field.full_name(), " cannot be ", value));
    }
    if (field.type() == FieldDescriptor::TYPE_ENUM &&
        (value > INT32_MAX ||
         field.enum_type()->FindValueByNumber(static_cast<int>(value)) == nullptr)) {
      Note(Error(v1::REASON_UNSUPPORTED, "unknown value ", static_cast<int64_t>(value), " of ",
                 field.enum_type()->full_name()));
    }
    return true;
  }

  void NoteUnknown(const Descriptor& type, int number) {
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
  const FieldDescriptor* const tag_field_ =
      v1::Program::descriptor()->FindFieldByNumber(v1::Program::kTagFieldNumber);
  CodedInputStream input_;
  WireReport report_;
  std::optional<uint32_t> instruction_;
};

}  // namespace

WireReport CheckWire(google::protobuf::io::ZeroCopyInputStream& encoding, const Descriptor& type) {
  return Checker(encoding).Check(type);
}

}  // namespace hearth::server
