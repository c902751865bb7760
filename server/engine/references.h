// The structures and names that a program mentions.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hearth/v1/program.pb.h"

namespace hearth::server {

// Each is sorted, without repeats. The names point into the program.
struct References {
  std::vector<uint64_t> handles;
  std::vector<const std::string*> names;
};

References ReferencesOf(const v1::Program& program);

}  // namespace hearth::server
