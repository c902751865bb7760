// Makes new structures from records, which may come from a user's file and are all checked. The
// catalog is not touched, and whatever a replay has not handed over goes with it. One thread uses
// it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/engine/access.h"
#include "server/engine/stopper.h"
#include "server/images/records.h"

namespace hearth::server {

class Engine;
class Tenant;

struct ReplayedName {
  std::shared_ptr<Tenant> tenant;
  std::string name;
  // The name's own, with its named member.
  std::shared_ptr<Access> access;
  uint64_t revision;
  uint64_t structure;
  // 0 if it names the structure.
  uint64_t member;
};

struct ReturnedClaim {
  uint64_t structure;
  uint64_t claim;
};

struct Replayed {
  // By namespace, and then by name.
  std::vector<ReplayedName> names;
  // Those that had not ended, whose entries are queued again. A log that goes on must say so.
  std::vector<ReturnedClaim> returned_claims;
  // Those that never got a name, and are now freed. A log that goes on should forget them.
  std::vector<uint64_t> unnamed_structures;
  // The highest ids that the effects have given, whether or not to something that has a name.
  uint64_t last_structure = 0;
  uint64_t last_member = 0;
};

class Replay {
 public:
  // With `into`, every structure goes to that tenant, which also pays for the host memory of the
  // replay itself. Else each goes to the namespace in its Create, which has no quota meanwhile: one
  // that has been lowered must not cost a namespace its data.
  Replay(Engine& engine, Stopper& stopper, std::shared_ptr<Tenant> into = nullptr);
  ~Replay();

  // Applies a record's effects, and refuses a field or a value that this release does not know
  // anywhere in it. `number` is its place in the log, for Create.includes_through, or 0 if it is
  // not from a log. In a log, effects on a structure that has ended are skipped.
  //
  // Small effects are gathered, so a failure may show in a later call. After one, the replay can
  // only be destroyed.
  absl::Status Apply(const records::Record& record, uint64_t number = 0);

  absl::StatusOr<Replayed> Finish() &&;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace hearth::server
