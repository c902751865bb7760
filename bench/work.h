// The BDD workloads: what a command line names, and what Hearth and its peers are then given.
#pragma once

#include <hearth/circuit.h>

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"

namespace hearth::bench {

struct Workload {
  enum class Kind : uint32_t {
    kQueens,
    kMultiplier,
    kFile,       // Builds its outputs, in the declared order.
    kSift,       // One pass over that build.
    kAndExists,  // Of QueenQuarters.
    kReach,      // The states of an ExchangeList.
  };

  // Whether the time is that of a build.
  bool builds() const { return kind <= Kind::kFile; }
  std::string Name() const;

  Kind kind = Kind::kQueens;
  uint32_t size = 0;  // Of those that are generated.
  std::string path;   // Of the others.
};

// What a workload builds, whether or not that is the part to be timed.
struct Source {
  Circuit circuit;
  std::optional<CubeList> cubes;  // For a PLA: the same functions, as its file has them.
};

absl::StatusOr<Source> Load(const Workload& workload);

}  // namespace hearth::bench
