// The handles to members that a program has made and may have to release itself: those that it
// discards, and those of a loop's rounds before the last.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "server/engine/access.h"
#include "server/engine/value.h"

namespace hearth::server {

// A carry, by the places of its columns among all of the program's.
struct CarriedColumn {
  size_t from;
  size_t to;
};

class MadeMembers {
 public:
  // The column, which may be pending, stays where it is until a Carry or the end.
  void Add(uint32_t instruction, std::shared_ptr<Access> access, const Value& column, size_t place,
           bool discarded);
  // Those that a loop makes are the ones past its `mark`, which is the size when it begins.
  size_t size() const { return batches_.size(); }

  // At the end of every round, before the columns change. None is pending.
  void Carry(size_t mark, std::span<const CarriedColumn> carries);
  // The loop goes back to this instruction and column. Releases what no carry has kept.
  void Rewind(size_t mark, uint32_t instruction, size_t place);
  // Releases what the instructions before `end` have discarded. If the waiter is null, or stops,
  // that is left for the structure's next job.
  void ReleaseDiscarded(size_t end, Waiter* waiter);

 private:
  struct Batch {
    uint32_t instruction;
    std::shared_ptr<Access> access;
    bool discarded;
    // Null once it has been copied.
    const Value* column;
    Value copy;
    // The places of the columns that have these handles.
    absl::InlinedVector<size_t, 2> holders;
  };

  // In order of instruction. The first few have their own copies.
  std::vector<Batch> batches_;
  size_t copied_ = 0;
};

}  // namespace hearth::server
