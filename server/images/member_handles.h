// Moves members between owners. An instruction accepts the handles of one owner, and each name is
// an owner of its own.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "server/images/workshop.h"

namespace hearth::server::images {

struct MemberCopy {
  std::shared_ptr<Access> from;
  uint64_t handle;
  Access* to;
};

// The new handles. All are to members of one structure.
absl::StatusOr<std::vector<uint64_t>> CopyMembers(const Workshop& workshop,
                                                  std::span<const MemberCopy> copies);

// They go before the structure's next job.
void ReleaseMembers(const Access& owner, std::span<const uint64_t> handles);

// Calls `work` with one owner's handles to the members that the names stand for.
absl::Status WithMembers(
    const ExportSource& source, std::span<const ExportedName> names,
    absl::FunctionRef<absl::Status(const std::shared_ptr<Access>&, std::span<const uint64_t>)>
        work);

}  // namespace hearth::server::images
