// The structures, names and results that a program mentions.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "hearth/v1/program.pb.h"

namespace hearth::server {

// Each is sorted, without repeats. The names point into the program.
struct References {
  std::vector<uint64_t> handles;
  std::vector<const std::string*> names;
};

References ReferencesOf(const v1::Program& program);

// At any depth in the message.
void ForEachResultRef(const google::protobuf::Message& message,
                      absl::FunctionRef<void(const v1::ResultRef&)> visit);

}  // namespace hearth::server
