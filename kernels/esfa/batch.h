// The rows of an update, a removal or a write. Each makes a version, numbered on from the fresh
// ones. A write is a chain, of which only the last version gets a handle.
#pragma once

#include "kernels/esfa/layout.h"

namespace hearth::kernels::esfa {

class Batch {
 public:
  HEARTH_FN explicit Batch(Frame frame)
      : frame_(frame), is_write_(frame.instruction().opcode == Opcode::kEsfaWrite) {}

  // The last so many rows get handles.
  HEARTH_FN Index results() const { return is_write_ ? 1 : frame_.rows(); }

  // Whether a row may build on another.
  HEARTH_FN bool is_linked() const {
    if (frame_.rows() <= 1) return false;
    if (is_write_) return true;
    const Span<const uint32_t> follows = frame_.operand<uint32_t>(3).values();
    return follows.size() != 1 || follows[0] != 0;
  }

  // How many rows earlier the row's parent is made, or 0 if the row's handle gives it.
  HEARTH_FN uint32_t follows(Index row) const {
    if (row == 0) return 0;
    const uint32_t distance = is_write_ ? 1 : frame_.operand<uint32_t>(3)[row];
    return distance <= row ? distance : 0;
  }

  // Refuses a row whose handle is stale, and then gives the empty version.
  HEARTH_FN Version parent(Index row) const {
    if (follows(row) != 0) {
      return static_cast<Version>(frame_.header<Header>().next_version() + row - follows(row));
    }
    Version version = kEmptyVersion;
    if (members::HandleTable(frame_).Find(frame_.operand<uint64_t>(0)[row], version)) {
      return version;
    }
    frame_.Reject(Error::kStaleHandle, 0, row);
    return kEmptyVersion;
  }

  HEARTH_FN uint32_t index(Index row) const { return frame_.operand<uint32_t>(1)[row]; }

  HEARTH_FN Content content(Index row) const {
    const bool present =
        is_write_ ? frame_.operand<uint8_t>(3)[row] != 0 : frame_.immediate(0) == 0;
    return {present ? frame_.operand<uint64_t>(2)[row] : 0, present};
  }

 private:
  Frame frame_;
  bool is_write_;
};

}  // namespace hearth::kernels::esfa
