#include "tests/fuzz/message_mutator.h"

#include <array>
#include <bit>
#include <cstring>
#include <iterator>
#include <utility>

namespace hearth::fuzz {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

std::vector<const FieldDescriptor*> PresentFields(const Message& message) {
  std::vector<const FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  return fields;
}

std::unique_ptr<Message> CopyOf(const Message& message) {
  std::unique_ptr<Message> copy(message.New());
  copy->CopyFrom(message);
  return copy;
}

}  // namespace

std::vector<Message*> PartsOf(Message& message) {
  std::vector<Message*> parts{&message};
  for (size_t next = 0; next < parts.size(); ++next) {
    Message* const part = parts[next];
    const auto& access = *part->GetReflection();
    for (const FieldDescriptor* field : PresentFields(*part)) {
      if (field->message_type() == nullptr) continue;
      if (!field->is_repeated()) parts.push_back(access.MutableMessage(part, field));
      for (int i = 0; field->is_repeated() && i < access.FieldSize(*part, field); ++i) {
        parts.push_back(access.MutableRepeatedMessage(part, field, i));
      }
    }
  }
  return parts;
}

MessageMutator::MessageMutator(const Message& type, const std::vector<std::string>& seeds)
    : type_(type) {
  for (const std::string& seed : seeds) {
    Message& parsed = *seeds_.emplace_back(type.New());
    Require(parsed.ParseFromString(seed));
    for (const Message* part : PartsOf(parsed)) seed_parts_[part->GetDescriptor()].push_back(part);
  }
}

std::string MessageMutator::Mutate(const std::string& input, size_t most, Random& random) {
  random_.seed(random());
  const std::unique_ptr<Message> message(type_.New());
  if (Below(16) == 0 || !message->ParseFromString(input)) return MutateBytes(input, most);
  message->DiscardUnknownFields();
  const std::vector<Message*> parts = PartsOf(*message);
  own_parts_.clear();
  for (const Message* part : parts) {
    for (const Field* field : PresentFields(*part)) {
      if (field->message_type() == nullptr || field->is_repeated()) continue;
      own_parts_.emplace(field->name(), CopyOf(part->GetReflection()->GetMessage(*part, field)));
    }
  }
  Message& part = Below(5) == 0 ? *message : *parts[Below(parts.size())];
  const auto& type = *part.GetDescriptor();
  const std::vector<const Field*> present = PresentFields(part);
  if (!present.empty() && Below(3) != 0) {
    Change(part, *present[Below(present.size())]);
  } else if (type.field_count() > 0) {
    Change(part, *type.field(Below(type.field_count())));
  }
  return message->SerializeAsString();
}

void MessageMutator::Change(Message& message, const Field& field) {
  const auto& access = *message.GetReflection();
  if (Below(16) == 0) return access.ClearField(&message, &field);
  if (!field.is_repeated()) return Set(message, field, -1);
  const int size = access.FieldSize(message, &field);
  const int index = Below(size + 1);
  const uint64_t choice = index == size ? 0 : Below(4);
  if (choice == 0) {
    const bool many = field.message_type() == nullptr && Below(8) == 0;
    for (int i = many ? Below(300) : 0; i >= 0; --i) {
      Set(message, field, access.FieldSize(message, &field));
    }
    for (int i = size; i > index; --i) access.SwapElements(&message, &field, i, i - 1);
  } else if (choice == 1) {
    for (int i = index + 1; i < size; ++i) access.SwapElements(&message, &field, i, i - 1);
    access.RemoveLast(&message, &field);
  } else if (choice == 2) {
    access.SwapElements(&message, &field, index, Below(size));
  } else {
    Set(message, field, index);
  }
}

void MessageMutator::Set(Message& message, const Field& field, int index) {
  const auto& access = *message.GetReflection();
  const bool single = !field.is_repeated();
  const bool adds = !single && index == access.FieldSize(message, &field);
  // A new value starts from the one before it.
  const int model = adds ? index - 1 : index;
#define HEARTH_FUZZ_SET(Kind, Type, new_value)                                                \
  {                                                                                           \
    [[maybe_unused]] const Type old = single ? access.Get##Kind(message, &field)              \
                                      : model < 0                                             \
                                          ? decltype(old)()                                   \
                                          : access.GetRepeated##Kind(message, &field, model); \
    if (single) return access.Set##Kind(&message, &field, new_value);                         \
    if (adds) return access.Add##Kind(&message, &field, new_value);                           \
    return access.SetRepeated##Kind(&message, &field, index, new_value);                      \
  }
  switch (field.cpp_type()) {
    case Field::CPPTYPE_UINT32:
      HEARTH_FUZZ_SET(UInt32, uint32_t, Number(old))
    case Field::CPPTYPE_UINT64:
      HEARTH_FUZZ_SET(UInt64, uint64_t, Number(old))
    case Field::CPPTYPE_INT64:
      HEARTH_FUZZ_SET(Int64, int64_t, Number(old))
    case Field::CPPTYPE_DOUBLE:
      HEARTH_FUZZ_SET(Double, double,
                      Below(2) == 0 ? Below(9) / 8.0 : std::bit_cast<double>(Number(0)))
    case Field::CPPTYPE_BOOL:
      HEARTH_FUZZ_SET(Bool, bool, !old)
    case Field::CPPTYPE_ENUM:
      HEARTH_FUZZ_SET(EnumValue, int, Below(field.enum_type()->value_count()))
    case Field::CPPTYPE_STRING:
      HEARTH_FUZZ_SET(String, std::string, Bytes(old, field))
    case Field::CPPTYPE_MESSAGE:
      return Fill(single ? *access.MutableMessage(&message, &field)
                  : adds ? *access.AddMessage(&message, &field)
                         : *access.MutableRepeatedMessage(&message, &field, index),
                  field);
    default:
      Require(false, "no mutation for the type of " + field.full_name());
  }
#undef HEARTH_FUZZ_SET
}

// What a field of the same name holds elsewhere in the input is the likeliest to be live.
void MessageMutator::Fill(Message& message, const Field& field) {
  const auto& type = *message.GetDescriptor();
  const auto [first, last] = own_parts_.equal_range(field.name());
  if (first != last && Below(8) != 0) {
    const Message& own = *std::next(first, Below(std::distance(first, last)))->second;
    if (own.GetDescriptor() == &type) return message.CopyFrom(own);
  }
  const std::vector<const Message*>& seen = seed_parts_[&type];
  const bool holds_operands = type.oneof_decl_count() == 0;
  if (!seen.empty() && Below(holds_operands ? 2 : 4) != 0) {
    return message.CopyFrom(*seen[Below(seen.size())]);
  }
  message.Clear();
  for (int i = 0; i < type.field_count(); ++i) {
    const Field& own = *type.field(i);
    const auto* choice = own.real_containing_oneof();
    if (choice != nullptr) {
      if (own.index_in_oneof() == 0) Change(message, *choice->field(Below(choice->field_count())));
    } else if (holds_operands || Below(8) == 0) {
      Change(message, own);
    }
  }
}

uint64_t MessageMutator::Number(uint64_t old) {
  constexpr std::array kEdges{8, 10, 12, 16, 20, 24, 30, 31, 32, 52, 60, 61, 62, 63};
  switch (Below(8)) {
    case 0:
      return (uint64_t{1} << kEdges[Below(kEdges.size())]) + Below(3) - 1;
    case 1:
      return Below(2) == 0 ? ~Below(3) : Below(5000);
    case 2:
      LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(&old), sizeof old, sizeof old);
      return old;
    case 3:
    case 4:
      return old + Below(5) - 2;
    default:
      return Below(1 + Below(12));
  }
}

// Most fields of bytes are columns, whose length must suit their neighbours'.
std::string MessageMutator::Bytes(std::string old, const Field& field) {
  if (field.type() == Field::TYPE_STRING && Below(8) != 0) {
    return {static_cast<char>('a' + Below(4))};
  }
  const size_t width = std::array{1, 4, 4, 8}[Below(4)];
  if (old.size() < width || Below(4) == 0) return MutateBytes(old, 2 * old.size() + 16);
  const size_t at = Below(old.size() / width) * width;
  if (Below(8) == 0) return old.insert(at, old.substr(at, width));
  if (Below(8) == 0) return old.erase(at, width);
  uint64_t element = 0;
  std::memcpy(&element, &old[at], width);
  element = Number(element);
  std::memcpy(&old[at], &element, width);
  return old;
}

}  // namespace hearth::fuzz
