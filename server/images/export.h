// Writes structures and their members as effects, a few MiB at a time. Any thread may call these,
// and so may an instruction that has flushed its run. They take device memory from the tenant for a
// copy of a queue, of an array or of a diagram, and fail if there is none. They hold no lock of
// their own while a sink runs.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "server/engine/access.h"
#include "server/engine/stopper.h"
#include "server/images/records.h"

namespace hearth::server {

struct Services;

// A sink's error stops the export, which returns it.
using EffectSink = absl::FunctionRef<absl::Status(records::Effect)>;
using RecordSink = absl::FunctionRef<absl::Status(const records::Record&)>;

// The structure to export.
struct ExportSource {
  // Its tenant's.
  const Services& services;
  Stopper& stopper;
  std::shared_ptr<Structure> structure;
  // For Effect.structure.
  uint64_t id;
  // The caller holds the structure's lock throughout the call. If not, it is taken when needed.
  bool locked = false;
};

// A structure as it was at one moment, without its members or its names.
class Image {
 public:
  using Filler = std::function<absl::Status(const ExportSource&, EffectSink)>;

  Image(records::Create create, Filler fill) : create_(std::move(create)), fill_(std::move(fill)) {}

  // The quick step, and the only one that needs the structure to stand still. Like any job, it may
  // first put back a queue's claims that are due.
  static absl::StatusOr<Image> Capture(const ExportSource& source);

  // A Create, with `includes_through`, and the effects that fill the structure.
  absl::Status Write(const ExportSource& source, uint64_t includes_through, EffectSink sink) const;

 private:
  records::Create create_;
  Filler fill_;
};

struct ExportedName {
  std::string name;
  // The name's own, with its named member.
  std::shared_ptr<Access> access;
  uint64_t revision = 0;
  // 0 unless it names a member. Else below 2^63, and that of no other name of the structure.
  uint64_t member = 0;
};

// Writes the member that is about to get a name, but no Bind. A version is written as its
// difference from the nearest of `candidates`, a few members that a replay will have when it meets
// the first effect, or from the empty version.
absl::Status ExportMember(const ExportSource& source, const ExportedName& name,
                          std::span<const ExportedName> candidates, EffectSink sink);

// Writes all of one structure's names: their members, with what those share written once, and then
// the Binds.
absl::Status ExportNames(const ExportSource& source, std::span<const ExportedName> names,
                         EffectSink sink);

// Writes names of one tenant and all that they stand for, with ids of its own choosing. Each
// structure is as it was at some moment of the call.
absl::Status ExportNamespace(const Services& services, Stopper& stopper,
                             std::vector<ExportedName> names, RecordSink sink);

// Gathers effects into records of a MiB or more.
class RecordPacker {
 public:
  // The sink must outlive it.
  explicit RecordPacker(RecordSink sink) : sink_(sink) {}

  absl::Status Add(records::Effect effect);
  absl::Status Flush();

 private:
  RecordSink sink_;
  records::Record record_;
  uint64_t bytes_ = 0;
};

}  // namespace hearth::server
