// What a later release has added to a record must not be passed over.
#pragma once

#include <google/protobuf/message.h>

#include "absl/status/status.h"

namespace hearth::server::images {

// Refuses a field that this release does not know, at any depth.
absl::Status CheckKnownFields(const google::protobuf::Message& message);

}  // namespace hearth::server::images
