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

void SetPacked(const Operand::Packed& values, v1::Column& column);

// protobuf encodes a string that is not UTF-8, and then refuses to decode the message.
absl::Status CheckName(std::string_view name);

NameInfo DecodeName(const v1::NameInfo& info);

}  // namespace hearth::internal
