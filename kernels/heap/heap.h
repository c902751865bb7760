// The priority queue's memory: a binary heap whose nodes hold k sorted entries, and a buffer.
//
//   kBufferRegion   | greatest ... least |               fewer than k entries, in descending order
//   kNodesRegion    | taken : root | node 2 | node 3 | ... | node n |         k slots each,
//   ascending
//     if reversed   | greatest ...................... least : taken |
//
// Between instructions:
//  - Node i has children 2i and 2i + 1, and none of its entries is greater than any of theirs.
//  - Every node is full but the root, which has lost its `taken` least entries and is not empty.
//  - The buffer is in no order with the nodes: an insert leaves them alone until it is full, and a
//    delete merges it with the root. A queue that has never held k entries is only a buffer.
//  - A large delete sorts all the nodes and reverses their slots, so that it and later deletes just
//    cut entries off the end. A sorted array is a heap, so reversing again lets a node be added.
//  - The regions have room for the queue's entries however they are divided (BufferRoom, NodeRoom),
//    so entries that were just removed can be put back without asking for memory.
#pragma once

#include "kernels/heap/entry.h"
#include "kernels/machine/pass.h"

namespace hearth::kernels::heap {

inline constexpr int kNodesRegion = 1;
inline constexpr int kBufferRegion = 2;
inline constexpr int kSortRegion = kFirstScratch;

// k: two entries for each thread of a block. More would make sifts rarer, and every insert slower.
inline constexpr Index kNodeEntries = 1024;
inline constexpr Index kTinyNodeEntries = 4;
static_assert(kNodeEntries <= kSortTile && 2 * kNodeEntries <= kMergeTile);

// A batch of this many nodes is large: the grid repays its passes, which cost a few sifts each.
inline constexpr Index kLargeBatchNodes = 8;

struct Header {
  Index nodes;
  Index taken;
  Index buffered;
  // Entries deleted since a node was last added, which tell whether the queue is being drained.
  Index drained;
  bool reversed;
};

// Sorted entries, indexed from the least whichever way they lie.
template <typename Word>
struct Run {
  HEARTH_FN Entry<Word> operator[](Index i) const { return slots[descending ? size() - 1 - i : i]; }
  HEARTH_FN Index size() const { return slots.size(); }

  Span<Entry<Word>> slots;
  bool descending;
};

// A view of a queue, good for one step. It follows the header, which is written only in a Once.
template <typename Word>
class Heap {
 public:
  using Slots = Span<Entry<Word>>;

  HEARTH_FN Heap(Team team, Frame frame)
      : header_(&frame.header<Header>()),
        slots_(frame.region<Entry<Word>>(kNodesRegion)),
        buffer_(frame.region<Entry<Word>>(kBufferRegion)),
        k_(team.tuning().tiny ? Index{kTinyNodeEntries} : Index{kNodeEntries}) {}

  HEARTH_FN Header& header() const { return *header_; }
  HEARTH_FN Index k() const { return k_; }
  HEARTH_FN Index size() const { return in_nodes() + header_->buffered; }
  HEARTH_FN Index in_nodes() const { return header_->nodes * k_ - header_->taken; }
  HEARTH_FN bool IsLargeBatch(Index entries) const { return entries >= kLargeBatchNodes * k_; }

  // All the room that each region has.
  HEARTH_FN Slots slots() const { return slots_; }
  HEARTH_FN Slots buffer() const { return buffer_; }

  // The slots that a queue of this size may come to use.
  HEARTH_FN Index BufferRoom(Index size) const { return Min(size, k_); }
  HEARTH_FN Index NodeRoom(Index size) const { return size < k_ ? 0 : DivideUp(size, k_) * k_; }

  // The entries of node i, counted from 1. Not while the nodes are reversed.
  HEARTH_FN Slots node(Index i) const {
    const Index gone = i == 1 ? header_->taken : 0;
    return slots_.Slice((i - 1) * k_ + gone, k_ - gone);
  }

  // Whether head() is all that the nodes hold.
  HEARTH_FN bool is_sorted() const { return header_->reversed || header_->nodes <= 1; }

  // The least entries of the nodes, as far as they are known to be in order.
  HEARTH_FN Run<Word> head() const {
    if (header_->reversed || header_->nodes == 0) return {slots_.First(in_nodes()), true};
    return {node(1), false};
  }

  HEARTH_FN Run<Word> buffered() const { return {buffer_.First(header_->buffered), true}; }

 private:
  Header* header_;
  Slots slots_;
  Slots buffer_;
  Index k_;
};

}  // namespace hearth::kernels::heap
