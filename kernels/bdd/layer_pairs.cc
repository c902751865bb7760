#include "kernels/bdd/layer_pairs.h"

namespace hearth::kernels::bdd::build {
namespace {

// A task's operands fall, and any that it lacks are true. Its fourth is then never false, as an
// if-then-else's is, so the two can share a log.
HEARTH_FN Asked Conjoin(Edge a, Edge b, Edge c, Edge d) {
  const auto sort = [&] {
    const auto order = [](Edge& first, Edge& second) {
      const Edge least{Min(first.bits, second.bits)};
      first = {Max(first.bits, second.bits)};
      second = least;
    };
    order(a, b);
    order(c, d);
    order(a, c);
    order(b, d);
    order(b, c);
  };
  sort();
  if (d == Edge::False() || a == !b || b == !c || c == !d) return Answer(Edge::False());
  if (d == c) d = Edge::True();
  if (c == b) c = Edge::True();
  if (b == a) b = Edge::True();
  sort();
  if (b == Edge::True()) return Answer(a);
  return {{{a, b, c}, false, false}, d};
}

struct ConjunctionRule : MakesNodes {
  struct Split {
    struct Operands {
      Node nodes[4];
    };
    HEARTH_FN static Operands Read(Span<const Node> nodes, const Task::Key& key) {
      return {{NodeOf(nodes, key.f), NodeOf(nodes, key.g), NodeOf(nodes, key.h),
               NodeOf(nodes, key.fourth)}};
    }

    HEARTH_FN Split(const Operands& operands, const Task::Key& key) {
      const Node* nodes = operands.nodes;
      level = Min(Min(nodes[0].level, nodes[1].level), Min(nodes[2].level, nodes[3].level));
      const auto cofactor = [&](bool value) {
        const auto of = [&](const Node& node, Edge edge) {
          return node.level == level ? node.Child(edge, value) : edge;
        };
        return Conjoin(of(nodes[0], key.f), of(nodes[1], key.g), of(nodes[2], key.h),
                       of(nodes[3], key.fourth));
      };
      children = {cofactor(false), cofactor(true), false};
    }

    Level level;
    Cofactors children;
  };

  HEARTH_FN static Cofactors Children(const Split& split) { return split.children; }
};

}  // namespace

HEARTH_FN Step AnswerLayerPair(Team team, Frame frame, Ites& ites, uint32_t layers_done,
                               bool& given_up) {
  const Plan plan(frame);
  const Span<Edge> results = LayerPairValues(frame, plan, layers_done);
  Flow& flow = ites.flow;
  const uint32_t guess = frame.header<Header>().recent_requests;
  // About as many tasks as take the time that a layer's levels do.
  const Index most = Max(team.tuning().step_items / 8, 256);
  const bool too_large = flow.stage == Flow::Stage::kSeed
                             ? Max<Index>(results.size(), 4 * Index{guess}) > most
                             : flow.stage == Flow::Stage::kExpand && TasksSoFar(ites) > most;
  if (too_large) {
    team.Once([&] {
      AbandonFlow(ites);
      given_up = true;
    });
    return Step::kDone;
  }

  const Span<Edge> values = frame.region<Edge>(kValueRegion);
  const Span<const uint32_t> gates = plan.gates();
  const Index first_gate = plan.GatesIn(layers_done);
  const Index first_signal = plan.first_gate() + first_gate;
  const auto seed = [&](Index i) -> Asked {
    const bool in_first = first_gate + i < plan.GatesIn(layers_done + 1);
    if (in_first && plan.last_layers()[first_signal + i] == layers_done + 2) {
      return Answer(Edge::False());
    }
    // A fan-in from the first layer stands for its own two.
    const auto operand = [&](int fanin, int which) {
      const uint32_t literal = gates[3 * (first_gate + i) + fanin];
      if (literal / 2 < first_signal) return ValueOf(values, literal);
      return ValueOf(values, gates[3 * (literal / 2 - plan.first_gate()) + which]);
    };
    return Conjoin(operand(0, 0), operand(0, 1), operand(1, 0), operand(1, 1));
  };
  HEARTH_TRY(SeedFlow(team, frame, ites.log, flow, results.size(), guess, seed,
                      [&](Index i) -> Edge& { return results[i]; }));
  HEARTH_TRY(ExpandFlow(team, frame, ites.log, flow, guess, ConjunctionRule{}));
  return MakeNodes(team, frame, ites);
}

}  // namespace hearth::kernels::bdd::build
