// A BDD manager's memory.
//
//   header       counts, and the size of the unique table
//   handles      each client function's Edge (members/handle_table.h)
//   nodes        Node[1 + header.nodes], in the order made; 0 is the terminal, and is never read
//   unique       an open-addressed table of node ids
//   order        each variable's level and group, and each level's variable (order.h)
//
// Invariants:
//  - A node's low edge is never negated, its two edges differ, and both lead to deeper levels. So
//    two functions are equal exactly when their edges are. The exception is an id that is no longer
//    needed: its node is all zeros, and nothing refers to it. So are all past the last.
//  - If `table_bits` is not 0, the unique table holds all but those. If it is 0, the table is
//    garbage, and is built again before the next node is made. Its region always has a word for
//    each node, which is the only memory that a collection needs.
//  - Only a collection moves or frees nodes, and only a reordering changes their shape. Neither
//    happens while requests are open.
#pragma once

#include "kernels/members/handle_table.h"

namespace hearth::kernels::bdd {

enum RegionId : int {
  kNodeRegion = members::kHandleRegion + 1,
  kUniqueRegion,
  kOrderRegion,

  // The edges that an instruction has computed so far. They are roots.
  kValueRegion = kFirstScratch,
  // The instruction's `variables` (variable_set.h).
  kSetRegion,
  // The rest have one of these users at a time. A flow and a sweep:
  kTaskRegion,
  kScheduleRegion,
  kTallyRegion,
  kBucketRegion,
  kPlaceRegion,
  kDuplicateRegion,
  // A listing, and what is computed over it:
  kReachedRegion = kTaskRegion,
  kLevelStartRegion,
  kByLevelRegion,
  kFoldRegion,
  kWalkRegion,
  kFactorRegion,
  // A reordering:
  kLayerRegion = kTaskRegion,
  kSequenceRegion,
  kMemberRegion,
  kMoverRegion,
  kRivalRegion,
  // A build's cubes:
  kLiteralRegion = kTaskRegion,
};

using Level = uint32_t;
using NodeId = uint32_t;

inline constexpr Level kTerminalLevel = UINT32_MAX;
// Edges have 31 bits for a node, and a flow numbers its tasks after the nodes. The last id is left
// free, so that all ones is no edge.
inline constexpr Index kMaxIds = (Index{1} << 31) - 2;

// A node's function or, if the low bit is set, its negation. The terminal is false.
struct Edge {
  HEARTH_FN static Edge False() { return {0}; }
  HEARTH_FN static Edge True() { return {1}; }
  HEARTH_FN static Edge To(NodeId node) { return {node << 1}; }

  HEARTH_FN NodeId node() const { return bits >> 1; }
  HEARTH_FN bool negated() const { return (bits & 1) != 0; }
  HEARTH_FN bool constant() const { return bits < 2; }
  HEARTH_FN Edge operator!() const { return {bits ^ 1}; }
  HEARTH_FN Edge operator^(bool negate) const { return {bits ^ (negate ? 1U : 0U)}; }
  HEARTH_FN bool operator==(Edge other) const { return bits == other.bits; }

  uint32_t bits;
};

struct alignas(16) Node {
  // The cofactors of `edge`, which leads here.
  HEARTH_FN Edge Child(Edge edge, bool value) const {
    return (value ? high : low) ^ edge.negated();
  }

  Edge low;
  Edge high;
  Level level;
  // Set by a marking that reaches the node (marking.h).
  uint32_t visit;
};

struct Header {
  members::Header handles;
  // Items claim nodes from this, so a pass that makes nodes must not be sized by it.
  uint32_t nodes;
  // Of those, the ids that lost a race to be inserted. Only these differ from run to run.
  uint32_t wasted;
  uint32_t table_bits;
  // Nodes left by the last collection.
  uint32_t survivors;
  // No node's `visit` is above this.
  uint32_t last_visit;
  // How many requests the last if-then-else batch came to, and the last rewriting, as a guess at
  // the next.
  uint32_t recent_requests;
  uint32_t recent_rewrites;
  bool sifts_itself;
  // Nodes left by the last reordering.
  uint32_t reordered_nodes;
  // 0 while each variable's level is its number.
  uint64_t order_changes;
};

HEARTH_FN inline uint32_t VariableCount(Frame frame) {
  return static_cast<uint32_t>(frame.parameters().shape);
}

// The function in a row of an operand whose handles have been checked.
HEARTH_FN inline Edge FunctionAt(Frame frame, int operand, Index row) {
  return {members::HandleTable(frame)[frame.operand<uint64_t>(operand)[row]]};
}

// The least multiple of a Quad that holds this many 32-bit words, in words.
HEARTH_FN constexpr Index WholeQuads(Index words) { return DivideUp(words, 4) * 4; }

// Mixes three words. Every bit of the result depends on them all.
HEARTH_FN inline uint64_t Hash(uint32_t a, uint32_t b, uint32_t c) {
  uint64_t x = (uint64_t{a} << 32 | b) * 0x9e3779b97f4a7c15 + c * 0xc2b2ae3d27d4eb4f;
  x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93;
  return x ^ (x >> 32);
}

}  // namespace hearth::kernels::bdd
