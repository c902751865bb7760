// Ownership of handles, which works alike for every kind of structure.
//
// These objects are cheap to copy, like std::shared_ptr, and the last copy releases the handles
// without waiting for the daemon. Any thread may call their methods.
#pragma once

#include <hearth/client.h>
#include <hearth/name.h>
#include <hearth/operand.h>
#include <hearth/options.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

namespace hearth {

// How far the instruction that is running on a structure has got. All but the memory are 0 if none
// is, or it has nothing to report.
struct ProgressReport {
  // Gates of up to three fan-ins, variables or groups sifted, a graph's vertices, or routes.
  uint64_t done = 0;
  uint64_t total = 0;
  // A manager's nodes, among them any that have died since its last collection.
  uint64_t nodes = 0;
  // Device memory that the structure and the instruction hold.
  uint64_t memory_bytes = 0;
};

// A queue, a vector, a table, a selection, a graph, a grid, an array, a BDD manager or a nest.
class Structure {
 public:
  const Client& client() const;
  Handle handle() const;
  // NOLINTNEXTLINE(google-explicit-constructor): a structure is an argument to Program's methods.
  operator StructureRef() const { return handle(); }

  // Names the structure, which then stays until the name is dropped. Returns the name's revision.
  absl::StatusOr<uint64_t> Bind(std::string_view name, Replace replace = Replace::Never(),
                                const CallOptions& call = {}) const;

  // Does not wait its turn, so one thread can watch another's long call.
  absl::StatusOr<ProgressReport> Progress() const;

 protected:
  struct Opened;

  Structure(const Client& client, Handle handle);

  // Fails with Reason::kWrongType if the name is of another kind, or another element type.
  static absl::StatusOr<Opened> OpenAs(const Client& client, std::string_view name,
                                       StructureKind kind, ElementType type,
                                       const CallOptions& call);

  // Queues a member or a claim to be given up, as destructors do.
  void ReleaseLater(StructureKind kind, uint64_t member) const;

 private:
  class Owner;

  std::shared_ptr<const Owner> owner_;
};

struct Structure::Opened {
  Structure structure;
  std::vector<Handle> member;  // One or none, and not yet owned.
  NameInfo info;
};

// A batch of versions or of BDD functions. It keeps its structure alive. As an operand, a batch of
// one stands for every row.
class Members {
 public:
  size_t size() const { return handles_.size(); }
  bool empty() const { return handles_.empty(); }
  absl::Span<const Handle> handles() const { return handles_; }
  // NOLINTNEXTLINE(google-explicit-constructor): a batch is an argument to Program's methods.
  operator Operand() const { return size() == 1 ? Repeat(handles_) : Operand(handles_); }

  // Names the member of a batch of one, which then stays, with its structure, until the name is
  // dropped. Returns the name's revision.
  absl::StatusOr<uint64_t> Bind(std::string_view name, Replace replace = Replace::Never(),
                                const CallOptions& call = {}) const;

 protected:
  Members() = default;
  Members(const Structure& structure, StructureKind kind, std::vector<Handle> handles);

  void Narrow(size_t offset, size_t length);

 private:
  class Owner;

  std::shared_ptr<const Owner> owner_;
  absl::Span<const Handle> handles_;
};

template <StructureKind kKind>
class MembersOf : public Members {
 public:
  MembersOf() = default;

  // Takes over handles that a Program returned.
  static MembersOf Adopt(const Structure& structure, std::vector<Handle> handles) {
    return MembersOf(structure, kKind, std::move(handles));
  }

  // Part of the batch, cut short at its end. A part keeps the whole batch alive.
  MembersOf Slice(size_t offset, size_t length) const {
    MembersOf part = *this;
    part.Narrow(offset, length);
    return part;
  }
  MembersOf operator[](size_t row) const { return Slice(row, 1); }

 private:
  using Members::Members;
};

}  // namespace hearth
