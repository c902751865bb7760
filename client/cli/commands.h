// The commands. Each checks its arguments before it changes anything.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/answer.h"
#include "client/cli/invocation.h"

namespace hearth::cli {

// As typed. Each command reads the fields that its usage has.
struct Arguments {
  std::string name;  // Of a structure or a file, or a prefix of names.
  std::vector<std::string> numbers;
  std::string count = "1";
  std::string key_type;
  DaemonFlags daemon;
};

using Command = absl::StatusOr<Answer>(Invocation& invocation, const Arguments& arguments);

Command Info, List, Drop;
Command QueuePush, QueuePop, QueuePeek, QueueSize;
Command ArraySet, ArrayGet;
Command BddStats;

}  // namespace hearth::cli
