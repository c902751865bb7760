// If-then-else on three edges, to which every operator comes down.
#pragma once

#include "kernels/bdd/layout.h"

namespace hearth::kernels::bdd {

// Once simplified, its f is not a constant, nor is an if-then-else's g.
struct Request {
  HEARTH_FN bool operator==(const Request& other) const {
    return f == other.f && g == other.g && h == other.h;
  }

  HEARTH_FN uint64_t hash() const { return Hash(f.bits, g.bits, h.bits); }

  Edge f;
  Edge g;
  Edge h;
};

// A request in the one form that all its equivalents share, or its answer if that is plain.
struct Simplified {
  Request request;  // If `answered`, the answer is f.
  bool answered;
  bool negate;
};

HEARTH_FN inline Simplified Answer(Edge edge) { return {{edge, {}, {}}, true, false}; }

HEARTH_FN inline Simplified Conjunction(Edge a, Edge b, bool negate) {
  return {{{Min(a.bits, b.bits)}, {Max(a.bits, b.bits)}, Edge::False()}, false, negate};
}

HEARTH_FN inline Simplified Simplify(Edge f, Edge g, Edge h) {
  if (f.constant()) return Answer(f == Edge::True() ? g : h);
  if (g.node() == f.node()) g = Edge::False() ^ (g == f);
  if (h.node() == f.node()) h = Edge::True() ^ (h == f);
  if (g == h) return Answer(g);
  if (g.constant() && h.constant()) return Answer(f ^ h.negated());
  if (h.constant()) return Conjunction(f, g ^ h.negated(), h.negated());
  if (g.constant()) return Conjunction(!f, h ^ g.negated(), g.negated());
  if (g == !h) {  // Exclusive or.
    const Edge second = Edge::To(Max(f.node(), h.node()));
    return {
        {Edge::To(Min(f.node(), h.node())), !second, second}, false, f.negated() != h.negated()};
  }
  const Edge then = f.negated() ? h : g;
  const Edge otherwise = f.negated() ? g : h;
  const bool negate = otherwise.negated();
  return {{Edge::To(f.node()), then ^ negate, otherwise ^ negate}, false, negate};
}

HEARTH_FN inline Simplified Simplify(const Request& request) {
  return Simplify(request.f, request.g, request.h);
}

// An edge's node, or one at kTerminalLevel for a constant.
HEARTH_FN inline Node NodeOf(Span<const Node> nodes, Edge edge) {
  Node node{.level = kTerminalLevel};
  if (!edge.constant()) node = nodes[edge.node()];
  return node;
}

// A request's top level, and its two cofactors there.
struct Split {
  struct Operands {
    Node f, g, h;
  };
  HEARTH_FN static Operands Read(Span<const Node> nodes, const Request& request) {
    return {NodeOf(nodes, request.f), NodeOf(nodes, request.g), NodeOf(nodes, request.h)};
  }

  HEARTH_FN Split(const Operands& operands, const Request& request) {
    const Node& f = operands.f;
    const Node& g = operands.g;
    const Node& h = operands.h;
    level = Min(f.level, Min(g.level, h.level));
    const auto cofactor = [&](bool value) {
      return Request{f.level == level ? f.Child(request.f, value) : request.f,
                     g.level == level ? g.Child(request.g, value) : request.g,
                     h.level == level ? h.Child(request.h, value) : request.h};
    };
    low = cofactor(false);
    high = cofactor(true);
  }

  Level level;
  Request low;
  Request high;
};

// `f op g`, where bit 2f + g of the truth table is the value at (f, g).
HEARTH_FN inline Request BinaryRequest(uint32_t truth_table, Edge f, Edge g) {
  const auto branch = [&](uint32_t bits) {
    const bool at_false = (bits & 1) != 0;
    const bool at_true = (bits & 2) != 0;
    return (at_false == at_true ? Edge::False() : g) ^ at_false;
  };
  return {f, branch(truth_table >> 2), branch(truth_table)};
}

}  // namespace hearth::kernels::bdd
