// A job that is certainly still running, on any back end: a BDD build that would take minutes, in
// little memory.
#pragma once

#include <cstdint>
#include <random>

#include "tests/server/peer.h"

namespace hearth::server_test {

inline constexpr uint32_t kEndlessVariables = 1 << 14;

// Makes the manager `m`, and returns a handle to it.
inline uint64_t MakeDeepManager(Peer& peer) {
  return peer.One("bdd_create { variable_count: $0 }; bind { name: 'm' structure @0 }",
                  kEndlessVariables);
}

// Gives each bdd_build a chain of gates. The first is the parity of all the variables, and each of
// the rest adds a low one to it. So a gate takes thousands of waves, and none can run side by side.
inline v1::Program Endless(v1::Program program) {
  constexpr uint32_t kGates = 50'000;
  for (v1::Instruction& instruction : *program.mutable_instructions()) {
    if (!instruction.has_bdd_build()) continue;
    v1::BddCircuit& circuit = *instruction.mutable_bdd_build()->mutable_circuit();
    circuit.set_input_count(kEndlessVariables);
    circuit.mutable_gates()->Resize(kGates, v1::BDD_GATE_XOR);
    circuit.add_fanin_counts(kEndlessVariables);
    circuit.mutable_fanin_counts()->Resize(kGates, 2);
    for (uint32_t input = 1; input <= kEndlessVariables; ++input) circuit.add_fanins(2 * input);
    std::minstd_rand random;
    for (uint32_t gate = 1; gate < kGates; ++gate) {
      circuit.add_fanins(2 * (kEndlessVariables + gate));
      circuit.add_fanins(2 * (kEndlessVariables - random() % 1024));
    }
    circuit.add_outputs(2 * (kEndlessVariables + kGates));
  }
  return program;
}

// Sends an Endless program, and waits until `jobs` more have gone to the device.
inline void StartEndless(const TestDaemon& daemon, Call& call, const v1::Program& program,
                         int jobs = 1) {
  const auto sent = [&] { return daemon.Metric("hearth_merged_requests_count"); };
  const double before = sent();
  call.Send(Endless(program));
  if (!Eventually([&] { return sent() >= before + jobs; })) {
    throw std::runtime_error("the endless build did not start");
  }
}

}  // namespace hearth::server_test
