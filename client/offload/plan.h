// What profiling learnt, as it is kept in a file. docs/offload.md describes the format, which every
// later release must read. It holds no lifted code: a plan only says where to look, and what to
// expect of the time, so nothing in it can make a result wrong.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace hearth::offload {

// A function's calls whose work is within a factor of two.
struct CallProfile {
  uint64_t calls = 0;
  double seconds = 0;
  // Of the quickest call, for each step of its work. 0 if none was timed.
  double nanos_per_step = 0;

  // The rest are of the first of them.
  uint64_t work = 0;
  // The bits of the registers that the function reads, by their names.
  std::map<std::string, uint64_t> arguments;
  uint64_t input_bytes = 0;
  uint64_t result_bytes = 0;
  uint64_t staging_bytes = 0;
  // Why it could not have been offloaded, if that was plain.
  std::string declined;
};

struct PlannedFunction {
  std::string name;
  std::string object;
  // As ObjectFile::identity gives it.
  std::string object_id;
  uint64_t address = 0;
  std::string code_sha256;
  // Timed if it has a profile, and else sampled.
  double seconds = 0;
  std::vector<CallProfile> profile;
};

struct Plan {
  // Its errors name the file, and the place in it.
  static absl::StatusOr<Plan> Read(const std::string& path);
  std::string ToText() const;

  std::string program;
  // Those that were lifted come first, in the order of their first calls.
  std::vector<PlannedFunction> functions;
};

}  // namespace hearth::offload
