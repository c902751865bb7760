// One structure, as a replay makes it.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "server/images/columns.h"
#include "server/images/workshop.h"

namespace hearth::server::images {

class MemberTable;

// Where a replay makes a tenant's structures.
struct Site {
  Workshop workshop;
  // Pays for what the replay itself keeps on the host.
  Budget& host_memory;
};

inline absl::Status Pay(Charge& charge, uint64_t bytes) {
  return charge.Add(bytes) ? absl::OkStatus() : HostMemoryError(charge.budget());
}

class Rebuild {
 public:
  virtual ~Rebuild() = default;

  // Null until it is complete.
  virtual std::shared_ptr<Structure> structure() const = 0;
  // Null unless it is an array or a manager.
  virtual MemberTable* members() { return nullptr; }

  // An effect on its contents, which it may gather with others until Flush.
  virtual absl::Status Apply(const records::Effect& effect) = 0;
  virtual uint64_t gathered_bytes() const { return 0; }
  virtual absl::Status Flush() { return absl::OkStatus(); }

  // After the last effect. It adds the claims whose entries it has queued again.
  virtual absl::Status Finish(std::vector<uint64_t>& /*returned_claims*/) {
    return absl::OkStatus();
  }

 protected:
  static absl::Status WrongKind(const records::Effect& effect, const char* kind) {
    return Malformed("an effect with field ", static_cast<int>(effect.change_case()),
                     " cannot apply to ", kind);
  }
};

using NewRebuild = absl::StatusOr<std::unique_ptr<Rebuild>>;

// The site outlives what these make.
NewRebuild RebuildQueue(const Site& site, const records::Create::Queue& create);
NewRebuild RebuildVector(const Site& site, const records::Create::Vector& create);
NewRebuild RebuildTable(const Site& site, const records::Create::Table& create);
NewRebuild RebuildSelection(const Site& site, const records::Create::Selection& create);
NewRebuild RebuildGraph(const Site& site, const records::Create::Graph& create);
NewRebuild RebuildGrid(const Site& site, const records::Create::Grid& create);
NewRebuild RebuildArray(const Site& site);
NewRebuild RebuildManager(const Site& site);

}  // namespace hearth::server::images
