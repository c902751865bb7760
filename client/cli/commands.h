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

struct SearchArguments {
  std::string file;
  std::string scenario_file;
  std::string from;
  std::optional<std::string> to;
  bool undirected = false;
  std::optional<std::string> only;  // The number of a query, or of an instance.
  bool routes = false;
  std::optional<std::string> picture_file;
};

struct QueueArguments {
  std::string key_type;
  bool greatest_first = false;
  std::optional<std::string> payload_bytes;
  std::optional<std::string> key;  // To pop up to, or to discard after.
  std::optional<std::string> wait;
};

struct ArrayArguments {
  std::optional<std::string> index;
  std::optional<std::string> last_index;
  std::string value;
};

struct VectorArguments {
  std::optional<std::string> source;  // A file, or for some commands a name.
  std::optional<std::string> source_name;
  std::optional<std::string> x_file;
  std::string type;  // Empty: the source's own.
  std::optional<std::string> output;
  std::string format;  // Empty: the output's name tells it.
  std::optional<std::string> into;
  std::string fold = "sum";
  bool descending = false;
  bool exclusive = false;
  bool backward = false;
};

struct TopArguments {
  std::optional<std::string> interval;
};

struct ArchiveArguments {
  std::string file;
  bool overwrite = false;
};

struct OffloadArguments {
  std::string plan = "hearth-plan.json";
  std::vector<std::string> program;  // With its arguments.
  std::optional<std::string> report;
  bool always = false;
  bool ignore_float_flags = false;
  bool ignore_store_order = false;
  bool quiet = false;
};

// As typed. Each command reads the fields that its usage has.
struct Arguments {
  std::string name;  // Of a structure, or a prefix of names.
  std::string other_name;
  std::vector<std::string> numbers;
  std::optional<std::string> count;
  QueueArguments queue;
  ArrayArguments array;
  VectorArguments vector;
  SearchArguments search;
  CircuitArguments circuit;
  TopArguments top;
  ArchiveArguments archive;
  OffloadArguments offload;
  DaemonFlags daemon;
};

using Command = absl::StatusOr<Answer>(Invocation& invocation, const Arguments& arguments);

Command Info, List, Drop, Save, Load, Top, CancelJobs;
Command QueuePush, QueuePop, QueuePeek, QueueSize, QueueDiscard, QueueMerge;
Command ArraySet, ArrayRemove, ArrayCopy;
Command ArrayGet, ArraySize, ArrayRange, ArrayNext, ArrayPrevious, ArrayFind, ArrayDiff;
Command VectorPut, VectorGet, VectorSort, VectorScan, VectorReduce, MultiplyMatrix;
Command FindPaths, FindRoutes, PackKnapsack;
Command BddStats, BddDraw, BddEquiv, BddReach, BddNetlist;
Command OffloadProfile, OffloadExplain, OffloadRun;

}  // namespace hearth::cli
