#include "server/engine/references.h"

#include <algorithm>

#include "server/engine/value.h"

namespace hearth::server {
namespace {

using google::protobuf::FieldDescriptor;

// Goes by reflection, so that a new instruction needs nothing here.
void Gather(const google::protobuf::Message& message, References& found) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  if (const auto* release = google::protobuf::DynamicCastToGenerated<v1::Release>(&message)) {
    const absl::StatusOr<Value> handles = ReadLiteral(release->handles(), kU64);
    for (uint64_t row = 0; handles.ok() && row < handles->length; ++row) {
      found.handles.push_back(handles->number(row));
    }
  }
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    if (field->is_repeated()) {
      if (field->type() != FieldDescriptor::TYPE_MESSAGE) continue;
      for (int i = 0; i < reflection.FieldSize(message, field); ++i) {
        Gather(reflection.GetRepeatedMessage(message, field, i), found);
      }
    } else if (field->type() == FieldDescriptor::TYPE_MESSAGE) {
      Gather(reflection.GetMessage(message, field), found);
    } else if (field->type() == FieldDescriptor::TYPE_UINT64 && field->name() == "handle") {
      found.handles.push_back(reflection.GetUInt64(message, field));
    } else if (field->type() == FieldDescriptor::TYPE_STRING && field->name() == "name") {
      // Generated messages keep their strings whole, so they need no scratch.
      found.names.push_back(&reflection.GetStringReference(message, field, nullptr));
    }
  }
}

template <typename T, typename Key>
void SortAndThin(std::vector<T>& items, Key key) {
  std::ranges::sort(items, {}, key);
  items.erase(std::ranges::unique(items, {}, key).begin(), items.end());
}

}  // namespace

References ReferencesOf(const v1::Program& program) {
  References found;
  for (const v1::Instruction& instruction : program.instructions()) Gather(instruction, found);
  SortAndThin(found.handles, std::identity());
  SortAndThin(found.names, [](const std::string* name) -> const std::string& { return *name; });
  return found;
}

void ForEachResultRef(const google::protobuf::Message& message,
                      absl::FunctionRef<void(const v1::ResultRef&)> visit) {
  if (const auto* ref = google::protobuf::DynamicCastToGenerated<v1::ResultRef>(&message)) {
    visit(*ref);
    return;
  }
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    if (field->type() != FieldDescriptor::TYPE_MESSAGE) continue;
    if (!field->is_repeated()) {
      ForEachResultRef(reflection.GetMessage(message, field), visit);
      continue;
    }
    for (int i = 0; i < reflection.FieldSize(message, field); ++i) {
      ForEachResultRef(reflection.GetRepeatedMessage(message, field, i), visit);
    }
  }
}

}  // namespace hearth::server
