#include "server/images/known_fields.h"

#include <google/protobuf/unknown_field_set.h>

#include <vector>

#include "server/images/columns.h"

namespace hearth::server::images {

absl::Status CheckKnownFields(const google::protobuf::Message& message) {
  using google::protobuf::FieldDescriptor;
  std::vector<const google::protobuf::Message*> waiting{&message};
  std::vector<const FieldDescriptor*> fields;
  while (!waiting.empty()) {
    const google::protobuf::Message& part = *waiting.back();
    waiting.pop_back();
    const google::protobuf::Reflection& reflection = *part.GetReflection();
    if (const auto& unknown = reflection.GetUnknownFields(part); !unknown.empty()) {
      return Malformed("field ", unknown.field(0).number(), " of ", part.GetTypeName(),
                       " is not one that this release knows");
    }
    fields.clear();
    reflection.ListFields(part, &fields);
    for (const FieldDescriptor* field : fields) {
      if (field->type() != FieldDescriptor::TYPE_MESSAGE) continue;
      if (!field->is_repeated()) {
        waiting.push_back(&reflection.GetMessage(part, field));
        continue;
      }
      for (int i = 0; i < reflection.FieldSize(part, field); ++i) {
        waiting.push_back(&reflection.GetRepeatedMessage(part, field, i));
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace hearth::server::images
