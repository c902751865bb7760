// A function that has been lifted, with all that it takes to hook it and to call its nest.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "client/offload/hook.h"
#include "client/offload/lift/lift.h"
#include "client/offload/object_file.h"
#include "client/offload/plan.h"
#include "nest/definition.h"

namespace hearth::offload {

struct Routine {
  // The message of a failure is the reason to give the user.
  static absl::StatusOr<std::shared_ptr<const Routine>> Lift(ObjectFile& object,
                                                             const FunctionPlace& place);
  // The same, if the object and the code are still those that were profiled.
  static absl::StatusOr<std::shared_ptr<const Routine>> Lift(ObjectFile& object,
                                                             const PlannedFunction& planned);

  FunctionPlace place;
  std::vector<uint8_t> code;
  LiftedFunction lifted;
  nest::Definition definition;
  std::vector<Term> estimate;
  // The size of its code once that is moved, and once it is moved to be timed.
  uint64_t moved_bytes = 0;
  uint64_t timed_bytes = 0;
  bool uses_floats = false;
};

}  // namespace hearth::offload
