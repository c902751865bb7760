// Gathers a netlist whose file may use a signal before it drives it, and puts the gates in order.
#pragma once

#include <hearth/circuit.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "client/formats/gates.h"
#include "client/formats/netlist.h"

namespace hearth::formats {

// Its signals are its own, apart from the constants, until `Finish` numbers them anew.
class Wiring {
 public:
  explicit Wiring(std::string file_name);

  // The signal with this name, whether or not it is driven yet.
  Signal Use(absl::string_view name, size_t line);
  Signal Gate(Circuit::Gate gate, absl::Span<const Signal> fanins);

  // Each of these three drives the name, which may be done once.
  absl::Status Drive(absl::string_view name, Signal value, size_t line);
  absl::Status AddInput(absl::string_view name, size_t line);
  absl::Status AddLatch(Netlist::Latch latch, size_t line);

  absl::Status AddOutput(absl::string_view name, size_t line);

  // For the pins that are more than a name.
  Netlist& pins() { return netlist_; }

  // Whether a gate, latch or constant drives the name, perhaps through buffers and inverters.
  bool IsComputed(absl::string_view name) const;

  // Refuses a cycle of gates, and an undriven signal that a gate or a pin reads. Other names for
  // one may dangle, as Yosys leaves them.
  absl::StatusOr<Netlist> Finish() &&;

 private:
  enum class Kind : uint8_t { kUndriven, kName, kGate };
  enum class Progress : uint8_t { kWaiting, kOpen, kPlaced };

  struct Net {
    Kind kind;
    Progress progress;
    Circuit::Gate gate;  // Of a gate.
    Signal value;        // Of a name.
    uint32_t line;       // Of a name: where it is driven, or until then where it is first used.
    uint32_t undriven;   // Once it is placed: the undriven net that it stands for, or 0.
  };

  Signal AddNet(Net net, absl::Span<const Signal> fanins);
  absl::Status AddVariable(absl::string_view name, size_t line, std::vector<uint32_t>& nets);
  absl::Span<const Signal> Sources(uint32_t net) const;
  absl::Status PlaceGates();
  // From a placed net to the netlist's logic.
  absl::Status Renumber(Signal& signal) const;
  absl::Status Blame(uint32_t net, absl::string_view fault) const;

  std::string file_name_;
  absl::flat_hash_map<std::string, Signal> names_;
  std::vector<Net> nets_;
  FaninTable fanins_;
  std::vector<uint32_t> input_nets_;
  std::vector<uint32_t> latch_nets_;
  std::vector<Signal> images_;  // Of the nets that are placed, in the netlist's logic.
  Netlist netlist_;
};

}  // namespace hearth::formats
