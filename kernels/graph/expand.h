// The work of a search's round: following the arcs of a batch's entries.
//
// An entry is a piece of a vertex's row. The pieces of a long row form a tree, and each pushes its
// children with its own key. So no item is long, and a hub is spread over the team and over steps.
#pragma once

#include "kernels/combinators/burst.h"
#include "kernels/graph/search.h"

namespace hearth::kernels::graph {

class Expander {
 public:
  using Entry = heap::Frontier::Item;

  HEARTH_FN Expander(Frame frame, Search& search)
      : graph_(frame),
        counts_zeros_(search.measure == Measure::kZeros),
        labels_(counts_zeros_ ? frame.region<uint64_t>(kZeroCounts) : graph_.distances),
        is_tight_(frame.header<Header>()),
        overflowed_(&search.overflowed) {}

  HEARTH_FN static Entry MakeEntry(uint64_t label, Vertex vertex, uint32_t piece = 0) {
    return {uint64_t{piece} << 32 | vertex, label};
  }
  HEARTH_FN static Vertex VertexOf(Entry entry) { return static_cast<Vertex>(entry.payload); }
  // The most that expanding one entry pushes.
  HEARTH_FN static Index MostPushes(const Header& header) {
    return Min(header.most_degree, kPieceArcs + kPieceChildren);
  }

  HEARTH_FN Span<uint64_t> labels() const { return labels_; }

  // Expands [begin, end) of the batch, and returns how many vertices this thread was the first to
  // reach. No barrier follows.
  HEARTH_FN uint32_t Expand(Team team, const heap::Frontier& frontier, uint32_t begin,
                            uint32_t end) const {
    using Entries = Burst<1>;
    const Span<const Entry> batch = frontier.batch();
    uint32_t reached = 0;
    ForEachBurst<Entries>(team, begin, end, [&](Entries burst) {
      Piece pieces[Entries::kItems];
      burst.Each([&](uint32_t k) {
        pieces[k].entry = batch[burst[k]];
        PrefetchForCpu(labels_[VertexOf(pieces[k].entry)]);
        PrefetchForCpu(graph_.offsets[VertexOf(pieces[k].entry)]);
      });
      burst.Each([&](uint32_t k) { Open(pieces[k], burst.Has(k)); });
      if constexpr (Entries::kItems > 1) burst.Each([&](uint32_t k) { PrefetchHeads(pieces[k]); });
      burst.Each([&](uint32_t k) {
        const Piece& piece = pieces[k];
        for (uint32_t done = 0; AnyInWarp(done < piece.arcs + piece.children); done += kAtOnce) {
          Entry successors[kAtOnce] = {};
          const uint32_t made = done < piece.arcs ? Relax(piece, done, successors, reached)
                                                  : Branch(piece, done - piece.arcs, successors);
          frontier.PushTogether(successors, made);
        }
      });
    });
    return reached;
  }

 private:
  // More children make for fewer rounds under a hub, and a longer item.
  static constexpr uint32_t kPieceChildren = 16;
  // Arcs whose reads a thread has in flight together. More would slow the rounds of sparse graphs.
  static constexpr uint32_t kAtOnce = 4;
  static_assert(kPieceArcs % kAtOnce == 0, "only a full piece has children, which follow its arcs");

  // A stale one has no arcs and no children.
  struct Piece {
    Entry entry;
    uint32_t first_arc;
    uint32_t arcs;
    uint32_t first_child;
    uint32_t children;
  };

  HEARTH_FN void Open(Piece& piece, bool present) const {
    const Vertex vertex = VertexOf(piece.entry);
    const auto number = static_cast<uint32_t>(piece.entry.payload >> 32);
    const uint32_t begin = graph_.offsets[vertex];
    const uint32_t end = graph_.offsets[Index{vertex} + 1];
    const bool live = AtomicLoad(labels_[vertex]) == piece.entry.key && present;
    const uint32_t count = (end - begin + kPieceArcs - 1) / kPieceArcs;
    piece.first_arc = begin + number * kPieceArcs;
    piece.arcs = live ? Min(end - piece.first_arc, kPieceArcs) : 0;
    piece.first_child = Min(number * kPieceChildren + 1, count);
    piece.children = live ? Min(count - piece.first_child, kPieceChildren) : 0;
    if (piece.arcs != 0) PrefetchForCpu(graph_.arcs[piece.first_arc]);
  }

  HEARTH_FN void PrefetchHeads(const Piece& piece) const {
    for (uint32_t i = 0; i < piece.arcs; ++i) {
      PrefetchForCpu(labels_[graph_.arcs[piece.first_arc + i].head]);
    }
  }

  // These two return a bit for each successor that they make.

  HEARTH_FN uint32_t Relax(const Piece& piece, uint32_t done, Entry (&successors)[kAtOnce],
                           uint32_t& reached) const {
    // An arc past the piece's end reads as its last, so that reads need no branch.
    const auto place = [&](uint32_t i) { return piece.first_arc + Min(done + i, piece.arcs - 1); };
    Arc arcs[kAtOnce];
    uint64_t held[kAtOnce];
    HEARTH_UNROLL
    for (uint32_t i = 0; i < kAtOnce; ++i) arcs[i] = graph_.arcs[place(i)];
    HEARTH_UNROLL
    for (uint32_t i = 0; i < kAtOnce; ++i) held[i] = AtomicLoad(labels_[arcs[i].head]);
    HEARTH_UNROLL
    for (uint32_t i = 0; i < kAtOnce; ++i) {
      const uint64_t label = Offer(piece.entry, arcs[i].head, graph_.Weight(place(i), arcs[i]));
      successors[i] = MakeEntry(done + i < piece.arcs ? label : kNoPath, arcs[i].head);
    }
    HEARTH_UNROLL
    for (uint32_t i = 0; i < kAtOnce; ++i) {
      const uint64_t label = successors[i].key;
      if (label < held[i]) held[i] = AtomicMin(labels_[arcs[i].head], label);
    }
    uint32_t made = 0;
    HEARTH_UNROLL
    for (uint32_t i = 0; i < kAtOnce; ++i) {
      const bool lowered = successors[i].key < held[i];
      made |= (lowered ? 1U : 0U) << i;
      reached += lowered && held[i] == kNoPath ? 1 : 0;
    }
    return made;
  }

  HEARTH_FN static uint32_t Branch(const Piece& piece, uint32_t done,
                                   Entry (&successors)[kAtOnce]) {
    if (done >= piece.children) return 0;
    HEARTH_UNROLL
    for (uint32_t i = 0; i < kAtOnce; ++i) {
      successors[i] =
          MakeEntry(piece.entry.key, VertexOf(piece.entry), piece.first_child + done + i);
    }
    return (1U << Min(piece.children - done, kAtOnce)) - 1;
  }

  // The label that an arc offers its head, or kNoPath.
  HEARTH_FN uint64_t Offer(Entry from, Vertex head, uint64_t weight) const {
    if (counts_zeros_) {
      const bool tight =
          is_tight_(graph_.distances[VertexOf(from)], weight, graph_.distances[head]);
      return tight ? from.key + (weight == 0 ? 1 : 0) : kNoPath;
    }
    const uint64_t distance = Extend(from.key, weight);
    if (distance == kNoPath) AtomicStore(*overflowed_, 1);
    return distance;
  }

  Graph graph_;
  bool counts_zeros_;
  Span<uint64_t> labels_;
  Tightness is_tight_;
  uint32_t* overflowed_;
};

}  // namespace hearth::kernels::graph
