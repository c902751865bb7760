// What quantification and substitution do at each level, as rules for a flow.
//
// At some levels a task's answer is not a node over its cofactors' answers, but an if-then-else of
// them. There the rule **posts** that request, in place of the task's own, for an inner batch.
#pragma once

#include "kernels/bdd/flow.h"
#include "kernels/bdd/order.h"
#include "kernels/bdd/variable_set.h"

namespace hearth::kernels::bdd::rewrite {

// Leaves a task a request for the inner batch, and returns its answer if that is plain.
HEARTH_FN inline Edge Post(Task& task, const Request& request, uint32_t& posted) {
  task.key = {request, Edge::False()};
  const Simplified simple = Simplify(request);
  if (!simple.answered && AtomicLoad(posted) == 0) AtomicStore(posted, 1);
  return simple.request.f;
}

// A task is the conjunction of its f and g, for some value of the variables in the set.
class Quantification {
 public:
  using Split = bdd::Split;

  HEARTH_FN Quantification(Frame frame, const Binding& binding, uint32_t& posted)
      : set_(frame), end_(binding.end), posted_(&posted) {}

  HEARTH_FN Simplified Seed(Frame frame, Index row) const {
    const Opcode opcode = frame.instruction().opcode;
    const bool forall = opcode == Opcode::kBddForall;
    const Edge g = opcode == Opcode::kBddAndExists ? FunctionAt(frame, 1, row) : Edge::True();
    Simplified simple = Below(0, FunctionAt(frame, 0, row) ^ forall, g);
    simple.request.f = simple.request.f ^ (forall && simple.answered);
    simple.negate = forall;
    return simple;
  }

  HEARTH_FN bool Posts(Level level) const { return set_.Has(level); }

  HEARTH_FN Cofactors Children(const Split& split) const {
    const Simplified low = Below(split.level + 1, split.low.f, split.low.g);
    const Simplified high = Below(split.level + 1, split.high.f, split.high.g);
    if ((IsTrue(low) || IsTrue(high)) && Posts(split.level))
      return {Answer(Edge::True()), {}, true};
    return {low, high, false};
  }

  HEARTH_FN Edge Join(const UniqueTable& table, Task& task, Level level, Edge low,
                      Edge high) const {
    return Posts(level) ? Post(task, {low, Edge::True(), high}, *posted_)
                        : table.Make(level, low, high);
  }

 private:
  HEARTH_FN static bool IsTrue(const Simplified& simple) {
    return simple.answered && simple.request.f == Edge::True();
  }

  // The task for two edges that lead to `level` or below.
  HEARTH_FN Simplified Below(Level level, Edge a, Edge b) const {
    const Edge f{Max(a.bits, b.bits)};
    const Edge g = a == b && !f.constant() ? Edge::True() : Edge{Min(a.bits, b.bits)};
    if (g == Edge::False() || f == !g) return Answer(Edge::False());
    if (g == Edge::True() && (f.constant() || level >= end_)) return Answer(f);
    return {{f, g, Edge::False()}, false, false};
  }

  VariableSet set_;
  Level end_;
  uint32_t* posted_;
};

// A task is its f, with each variable in the set replaced by what operand 2 gives for it.
class Substitution {
 public:
  using Split = bdd::Split;

  HEARTH_FN Substitution(Frame frame, const Binding& binding, uint32_t& posted)
      : frame_(frame),
        opcode_(frame.instruction().opcode),
        set_(frame),
        end_(binding.end),
        posted_(&posted) {}

  HEARTH_FN Simplified Seed(Frame frame, Index row) const {
    return Below(0, FunctionAt(frame, 0, row));
  }

  // Even a variable that stays may now belong below its cofactors' tops.
  HEARTH_FN bool Posts(Level level) const {
    return opcode_ != Opcode::kBddCofactor && level < end_;
  }

  HEARTH_FN Cofactors Children(const Split& split) const {
    if (opcode_ != Opcode::kBddRename && set_.Has(split.level)) {
      if (const Edge value = Substitute(split.level); value.constant()) {
        return {
            Below(split.level + 1, value == Edge::True() ? split.high.f : split.low.f), {}, true};
      }
    }
    return {Below(split.level + 1, split.low.f), Below(split.level + 1, split.high.f), false};
  }

  HEARTH_FN Edge Join(const UniqueTable& table, Task& task, Level level, Edge low,
                      Edge high) const {
    if (!Posts(level)) return table.Make(level, low, high);
    const auto post = [&](Edge f, Edge g, Edge h) { return Post(task, {f, g, h}, *posted_); };
    if (low == high) return post(Edge::True(), low, low);
    Level target = level;
    if (set_.Has(level)) {
      if (opcode_ == Opcode::kBddCompose) return post(Substitute(level), high, low);
      target = Order(frame_).LevelOf(frame_.operand<uint32_t>(2)[set_.RowOf(level)]);
    }
    const auto is_below = [&](Edge edge) {
      return edge.constant() || table.Read(edge.node()).level > target;
    };
    // The node itself if it is in order, as it is for most renamings. If not, the variable's.
    const bool ordered = is_below(low) && is_below(high);
    const Edge made =
        table.Make(target, ordered ? low : Edge::False(), ordered ? high : Edge::True());
    return ordered ? post(Edge::True(), made, made) : post(made, high, low);
  }

 private:
  HEARTH_FN Edge Substitute(Level level) const {
    const uint32_t row = set_.RowOf(level);
    if (opcode_ == Opcode::kBddCompose) return FunctionAt(frame_, 2, row);
    return Edge::False() ^ (frame_.operand<uint8_t>(2)[row] != 0);
  }

  HEARTH_FN Simplified Below(Level level, Edge f) const {
    if (f.constant() || level >= end_) return Answer(f);
    return {{Edge::To(f.node()), Edge::False(), Edge::False()}, false, f.negated()};
  }

  Frame frame_;
  Opcode opcode_;
  VariableSet set_;
  Level end_;
  uint32_t* posted_;
};

}  // namespace hearth::kernels::bdd::rewrite
