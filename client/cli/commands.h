// The commands. Each checks its arguments before it changes anything.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/answer.h"
#include "client/cli/invocation.h"

namespace hearth::cli {

struct CircuitArguments {
  std::vector<std::string> files;
  std::vector<std::string> formulas;
  std::string format;  // Empty: each file's name or content tells it.
  std::string order = "declared";
  bool reorder = false;
  bool by_position = false;
  std::vector<std::string> bad;
  std::vector<std::string> only;
  bool svg = false;
  std::optional<std::string> diagram_file;
  std::optional<std::string> order_file;
  std::optional<std::string> drawing_file;
};

// As typed. Each command reads the fields that its usage has.
struct Arguments {
  std::string name;  // Of a structure, or a prefix of names.
  std::vector<std::string> numbers;
  std::string count = "1";
  std::string key_type;
  CircuitArguments circuit;
  DaemonFlags daemon;
};

using Command = absl::StatusOr<Answer>(Invocation& invocation, const Arguments& arguments);

Command Info, List, Drop;
Command QueuePush, QueuePop, QueuePeek, QueueSize;
Command ArraySet, ArrayGet;
Command BddStats, BddDraw, BddEquiv, BddReach;

}  // namespace hearth::cli
