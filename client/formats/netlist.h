// A circuit with named pins, as every reader of a format returns it.
#pragma once

#include <hearth/circuit.h>

#include <cstdint>
#include <string>
#include <vector>

namespace hearth::formats {

// The *variables* are the inputs and then the latches, as declared, and no two have one name. A pin
// that its file does not name is called after its kind and position: i0, l0, o0, b0 or c0.
struct Netlist {
  static constexpr uint32_t kMaxVariables = 65535;  // As many as a manager has.
  static constexpr uint32_t kMaxOutputs = 1 << 20;

  enum class Initial : uint8_t { kZero, kOne, kUndetermined };

  struct Latch {
    std::string name;
    Signal next;
    Initial initial = Initial::kZero;
  };

  // Two may have one name, and one may have the name of a variable.
  struct Output {
    std::string name;
    Signal signal;
  };

  uint32_t variable_count() const { return logic.input_count(); }
  const std::string& variable_name(uint32_t variable) const {
    return variable < inputs.size() ? inputs[variable] : latches[variable - inputs.size()].name;
  }

  std::vector<std::string> inputs;
  // A saved diagram lists its inputs in its own order. This has the position at which each was
  // first declared, and is empty for other formats.
  std::vector<uint32_t> input_positions;
  std::vector<Latch> latches;
  std::vector<Output> outputs;
  // Only AIGER has these two. A run counts only while every constraint holds, in its last step too.
  std::vector<Output> bad_states;
  std::vector<Output> constraints;
  // Its inputs are the variables. It has no outputs, and may have gates that no pin needs: `Cone`
  // makes a circuit to build.
  Circuit logic{0};
};

// For readers: names the pins that have none, and adds "@" and its number to the name of a variable
// that repeats another's.
void CompleteNames(Netlist& netlist);

}  // namespace hearth::formats
