// The cubes and if-then-else gates of a build, as they are gathered and then laid out as a plan.
//
// The machine's time for a small build goes by its layers of gates, so the graph keeps them few.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "server/engine/value.h"

namespace hearth::server {

class BddGraph {
 public:
  using Literal = uint32_t;  // Twice a signal, plus one if negated.
  static constexpr Literal kFalse = 0;
  static constexpr Literal kTrue = 1;

  // About how much is to come. It sizes the tables, and limits nothing.
  struct Expected {
    size_t cubes = 0;
    size_t cube_literals = 0;
    size_t joins = 0;  // Of two operands.
    size_t ites = 0;
  };

  // Signals 1 to `inputs` are functions that the client supplies.
  BddGraph(uint32_t inputs, const Expected& expected);

  // The AND of literals over variables: twice a variable, plus one if negated.
  Literal Cube(std::span<const uint32_t> literals);
  // One more than the highest variable that any cube was given.
  uint64_t variables() const { return variables_; }

  // These overwrite their operands.
  Literal And(std::span<Literal> operands);
  Literal Or(std::span<Literal> operands);
  Literal Xor(std::span<Literal> operands);

  Literal Ite(Literal f, Literal g, Literal h);

  // The words of kernels/bdd/plan.h, without what no output needs.
  Value Finish(std::span<const Literal> outputs) &&;

 private:
  struct Signal {
    // A gate's three literals, or where a cube's literals begin, how many there are, and their
    // hash.
    std::array<uint32_t, 3> operands;
    uint32_t layer;  // 0 for inputs and cubes.
    // The last layer that reads it, or 0 if none does. Only Finish sets it.
    uint32_t last_layer;
    // Twice the number of the last And to have it as an operand, plus one if it was negated there.
    uint32_t mark;
  };

  struct Operand {
    uint32_t position;
    Literal literal;
  };

  Literal Add(const Signal& signal);
  Literal AddGate(Literal f, Literal g, Literal h);
  template <typename Matches, typename Make>
  Literal Share(uint64_t hash, Matches matches, Make make);
  Literal SharedGate(Literal f, Literal g, Literal h);
  Literal SharedCube(std::span<const uint32_t> falling);
  uint32_t Layer(Literal literal) const { return signals_[literal / 2].layer; }
  std::span<const uint32_t> LiteralsOf(const Signal& cube) const;

  Literal AndOfTwo(Literal a, Literal b);
  Literal XorOfTwo(Literal a, Literal b);
  bool GatherIfShortCube(Literal literal);
  template <typename JoinTwo>
  Literal JoinEarliestFirst(std::span<const Literal> operands, JoinTwo join);

  uint32_t inputs_;
  uint64_t variables_ = 0;
  uint32_t ands_ = 0;
  std::vector<Signal> signals_;
  std::vector<uint32_t> cube_literals_;
  // A hash table of cubes and joins, in which kFalse is a vacancy. It may forget some.
  std::vector<Literal> known_;
  // Scratch, kept for its room.
  std::vector<uint32_t> ordered_, gathered_;
  std::vector<Operand> waiting_, ready_;
};

}  // namespace hearth::server
