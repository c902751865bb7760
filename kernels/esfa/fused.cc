#include "kernels/esfa/fused.h"

#include "kernels/esfa/cells.h"

namespace hearth::kernels::esfa {
namespace fused {
namespace {

// About as many as a job holds. Each new cell walks up through the others.
constexpr uint32_t kMostFused = 160;

enum class Kind : uint8_t { kUnfit, kLookup, kUpdate };

struct Member {
  Content content;
  uint32_t index;
  // Until Number, with `derived`: the place of the update that makes the version.
  Version version;
  bool derived;
  Kind kind;
};

// In the arena. Its updates are a batch, as WriteCell takes one.
struct Window {
  HEARTH_FN uint32_t follows(Index row) const {
    const Member& own = members[updates[row]];
    return own.derived ? static_cast<uint32_t>(first_version + row - own.version) : 0;
  }
  HEARTH_FN Version parent(Index row) const { return members[updates[row]].version; }
  HEARTH_FN uint32_t index(Index row) const { return members[updates[row]].index; }
  HEARTH_FN Content content(Index row) const { return members[updates[row]].content; }

  Member members[kMostFused];
  // The place of each update, and the row of each place that has one.
  uint32_t updates[kMostFused];
  uint32_t rows[kMostFused];
  uint32_t size;
  uint32_t update_count;
  Version first_version;
};

// Reads an operand that has one value, unless that is exposed, or is a result of `first` or a
// later instruction.
template <typename T>
HEARTH_FN bool ReadOne(const Operand& operand, const Instruction* first, T& value) {
  const Output* source = operand.source;
  if (operand.exposed || (source != nullptr && source >= first->outputs)) return false;
  if ((source == nullptr ? operand.length : source->length) != 1) return false;
  value = *static_cast<const T*>(source == nullptr ? operand.data : source->data);
  return true;
}

HEARTH_FN Member Examine(Frame frame, uint32_t place) {
  const Instruction* first = &frame.instruction();
  const Instruction& own = first[place];
  const Operand* operands = own.operands;
  const bool updates = own.opcode == Opcode::kEsfaUpdate;
  Member member{};
  if (!updates && own.opcode != Opcode::kEsfaLookup) return member;
  if (own.outputs[0].capacity == 0 || !ReadOne(operands[1], first, member.index)) return member;
  if (updates) {
    uint32_t follows = 0;
    uint64_t value = 0;
    if (!ReadOne(operands[2], first, value) || !ReadOne(operands[3], first, follows)) return member;
    if (own.immediates[0] == 0) member.content = {value, true};
  } else if (own.outputs[1].capacity == 0) {
    return member;
  }

  uint64_t handle = 0;
  const Output* source = operands[0].source;
  member.derived = source != nullptr && source >= first->outputs;
  if (member.derived) {
    member.version = static_cast<Version>(
        (reinterpret_cast<const char*>(source) - reinterpret_cast<const char*>(first)) /
        sizeof(Instruction));
    if (first[member.version].opcode != Opcode::kEsfaUpdate) return member;
  } else if (!ReadOne(operands[0], first, handle) ||
             !members::HandleTable(frame).Find(handle, member.version, own.owner)) {
    return member;
  }
  member.kind = updates ? Kind::kUpdate : Kind::kLookup;
  return member;
}

// The updates that need no settle and no memory.
HEARTH_FN Index RoomForUpdates(Team block, Frame frame) {
  const Header& header = frame.header<Header>();
  if (header.settle.spread || IsMostlyDead(block, header)) return 0;
  const Index cells = Min(FreshLimit(block, header), frame.region<Cell>(kCellRegion).size());
  const Index slots =
      Min(frame.region<members::Entry>(members::kHandleRegion).size(), members::kMaxHandles);
  return Min(cells - Min<Index>(cells, header.fresh),
             slots - header.handles.slots + header.handles.free_count);
}

// In a Once: ends the window at the first member that does not fit, and numbers the new versions.
HEARTH_FN void Number(Window& window, uint32_t candidates, Index room, Version first_version) {
  uint32_t size = 0;
  uint32_t rows = 0;
  for (; size < candidates; ++size) {
    Member& member = window.members[size];
    if (member.kind == Kind::kUnfit || (member.kind == Kind::kUpdate && rows == room)) break;
    if (member.derived) member.version = first_version + window.rows[member.version];
    if (member.kind != Kind::kUpdate) continue;
    window.rows[size] = rows;
    window.updates[rows++] = size;
  }
  window.size = size;
  window.update_count = rows;
  window.first_version = first_version;
}

template <typename T>
HEARTH_FN void Answer(Output& output, T value) {
  *static_cast<T*>(output.data) = value;
  output.length = 1;
}

}  // namespace
}  // namespace fused

HEARTH_FN bool RunFused(Team block, Frame frame) {
  Instruction* first = &frame.instruction();
  Header& header = frame.header<Header>();
  fused::Window& window = *block.arena<fused::Window>();
  const uint32_t candidates =
      Min<uint32_t>(frame.job().count - frame.job().next, fused::kMostFused);
  ForEach(block, candidates, [&](Index place) {
    window.members[place] = fused::Examine(frame, static_cast<uint32_t>(place));
  });
  block.Once([&] {
    fused::Number(window, candidates, fused::RoomForUpdates(block, frame), header.next_version());
  });
  const uint32_t size = window.size;
  const uint32_t updates = window.update_count;
  ForEach(block, Index{updates} * kLevels, [&](Index item) {
    WriteCell(frame, window, 0, item / kLevels, static_cast<uint32_t>(item % kLevels));
  });
  block.SyncBlock();
  if (size == 0) return false;

  const members::HandleTable handles(frame);
  const Tiers tiers(frame);
  ForEachSearch(block, size, [&](Index place, Searcher search) {
    const fused::Member& member = window.members[place];
    Output* outputs = first[place].outputs;
    first[place].rows = 1;
    if (member.kind == fused::Kind::kUpdate) {
      const uint32_t row = window.rows[place];
      return fused::Answer(outputs[0],
                           handles.Issue(row, window.first_version + row, first[place].owner));
    }
    const Content content = tiers.Read(member.version, member.index, search);
    fused::Answer(outputs[0], content.value);
    fused::Answer<uint8_t>(outputs[1], content.present ? 1 : 0);
  });
  block.Once([&] {
    header.fresh += updates;
    handles.EndIssue(updates);
    frame.progress().fused = size - 1;
  });
  return true;
}

}  // namespace hearth::kernels::esfa
