// Where one program's operations on columns run. They belong to no structure, so their runs join
// no line, and their jobs have no header.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "server/device/device.h"
#include "server/engine/run.h"
#include "server/metrics/metrics.h"

namespace hearth::server {

// What the host knows of a column's length before the instruction that makes it has run.
struct Length {
  uint64_t most;
  bool exact = true;
};

inline Length LengthOf(const Value& value) { return {value.length, !value.pending || value.exact}; }

struct ColumnOutput {
  v1::ElementType type;
  Length length;
  // The machine asks for room for the most, however little of it is then filled.
  bool takes_most = false;
};

// An operation on columns, for the machine.
struct ColumnCall {
  static constexpr size_t kMostOutputs = 2;

  kernels::Opcode opcode;
  absl::InlinedVector<CallOperand, kernels::kMaxOperands> operands;
  absl::InlinedVector<ColumnOutput, kMostOutputs> outputs;
  std::array<uint64_t, kernels::kMaxImmediates> immediates{};
  bool needs_scratch = false;
  // Even small operands may keep it busy for long.
  bool lengthy = false;
  // Its outputs are for the host half, and are not the instruction's result.
  bool internal = false;
};

class Workbench {
 public:
  // Columns up to this size that end with the program lie together in slabs.
  static constexpr uint64_t kSmallBytes = 64 * 1024;

  Workbench(Device& device, Metrics& metrics) : device_(device), metrics_(metrics) {}

  // Gives a value room on the device for `capacity` elements. One that is `lasting` may outlive the
  // program, and has a block to itself.
  absl::Status Allocate(Value& value, uint64_t capacity, bool lasting);
  // Takes note of an output of the run that no later call reads, so that one of them may write over
  // it. False if it is too small for that to be worth while.
  bool Recycle(const Value& spent);
  // Gives an output of the next call the room of one of those, if any suits. Nothing else may have
  // that room, since the run has yet to use it.
  bool Overwrite(Value& output, uint64_t capacity);
  // Whether the last run may have written over this output, which then needs no care.
  bool WasRecycled(const Value& value) const { return std::ranges::count(spent_, &value) != 0; }
  // Notes what a call adds to the run.
  void Add(const ColumnCall& call);
  // The run's outputs may take so much memory that it should go before it makes more.
  bool full() const {
    return run_bytes_ > recycled_bytes_ && run_bytes_ - recycled_bytes_ > MemoryShare();
  }
  // False if the waiter stopped the run before it began.
  bool Execute(Run& run, Waiter& waiter);

  // Moves a column that fills little of its block to one of its own size, if it is `lasting`, or if
  // the program has left much memory unfilled.
  void Fit(Value& value, bool lasting, Waiter& waiter);

 private:
  uint64_t MemoryShare() const;

  Device& device_;
  Metrics& metrics_;
  std::shared_ptr<Block> slab_;
  uint64_t slab_used_ = 0;
  uint64_t run_bytes_ = 0;
  uint64_t recycled_bytes_ = 0;
  // Outputs of the run that is being gathered, or once that has gone, of the last.
  std::vector<const Value*> spent_;
  bool gathering_ = false;
  bool run_needs_scratch_ = false;
  uint64_t unfilled_bytes_ = 0;
};

}  // namespace hearth::server
