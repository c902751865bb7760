// Small pieces of the protocol's encoding that several parts of the client need.
#pragma once

#include <hearth/name.h>
#include <hearth/operand.h>

#include <cstddef>
#include <string_view>

#include "absl/status/status.h"
#include "hearth/v1/program.pb.h"

namespace hearth::internal {

size_t ElementBytes(ElementType type);

// Values of one type, as they lie in memory that is another's.
struct Elements {
  static Elements Of(const Operand::Packed& values) {
    return {values.type,
            {static_cast<const char*>(values.data), values.length * ElementBytes(values.type)}};
  }
  size_t length() const { return bytes.size() / ElementBytes(type); }

  ElementType type;
  std::string_view bytes;
};

void SetPacked(const Elements& elements, v1::PackedColumn& packed);

// protobuf encodes a string that is not UTF-8, and then refuses to decode the message.
absl::Status CheckName(std::string_view name);

// Of a program that failed.
bool LeftNoEffect(const v1::Program& program, const v1::Results& reply);

NameInfo DecodeName(const v1::NameInfo& info);

}  // namespace hearth::internal
