// The ways in which entries move between nodes.
//
// A sift is run by one block, whose threads all branch on entries that they read. They agree
// because MergeInPlace, the only writer, has a barrier on each side of its writes.
#pragma once

#include "kernels/combinators/merge_in_place.h"
#include "kernels/heap/heap.h"

namespace hearth::kernels::heap {

template <typename Word>
HEARTH_FN Entry<Word> Greatest(Span<Entry<Word>> node) {
  return node[node.size() - 1];
}

// Restores the heap's order after its last node has been added.
template <typename Word>
HEARTH_FN void SiftUp(Team block, const Heap<Word>& heap) {
  for (Index child = heap.header().nodes; child > 1; child /= 2) {
    if (!(heap.node(child)[0] < Greatest(heap.node(child / 2)))) return;
    MergeInPlace(block, heap.node(child / 2), heap.node(child));
  }
}

// Orders the subtree at `parent`, given that those of its children are in order.
template <typename Word>
HEARTH_FN void SiftDown(Team block, const Heap<Word>& heap, Index parent) {
  const Index nodes = heap.header().nodes;
  while (2 * parent <= nodes) {
    const Index left = 2 * parent;
    const Index right = Min(left + 1, nodes);
    const Entry<Word> least_below = Min(heap.node(left)[0], heap.node(right)[0]);
    // The sibling takes the greater half of the two. Its greatest entry stays, and so its subtree
    // stays in order.
    const Index child = Greatest(heap.node(right)) < Greatest(heap.node(left)) ? right : left;
    const Index sibling = left + right - child;
    if (!(least_below < Greatest(heap.node(parent)))) return;
    if (sibling != child) MergeInPlace(block, heap.node(child), heap.node(sibling));
    MergeInPlace(block, heap.node(parent), heap.node(child));
    parent = child;
  }
}

// Reverses the slots of nodes that are wholly sorted.
template <typename Word, typename Then>
HEARTH_FN Step ReversePass(Team team, Frame frame, const Heap<Word>& heap, Then then) {
  Header& header = heap.header();
  const Span<Entry<Word>> slots = heap.slots().First(header.nodes * heap.k());
  return MapPass(
      team, frame, slots.size() / 2,
      [&](Index i) {
        const Index mirror = slots.size() - 1 - i;
        const Entry<Word> entry = slots[i];
        slots[i] = slots[mirror];
        slots[mirror] = entry;
      },
      [&] {
        header.reversed = !header.reversed;
        then();
      });
}

}  // namespace hearth::kernels::heap
