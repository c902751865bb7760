#include "client/logic/random_search.h"

#include <bit>
#include <random>
#include <vector>

#include "client/formats/gates.h"
#include "client/status_macros.h"

namespace hearth::logic {
namespace {

// Of 64 assignments each. More find rarer faults, and delay the proof for a circuit that has none.
constexpr int kRounds = 32;

// A bit for each assignment, in a word for each node.
using Values = std::vector<uint64_t>;

uint64_t ValueOf(uint32_t literal, const Values& values) {
  const uint64_t value = values[formats::NodeOf({literal})];
  return formats::IsNegated({literal}) ? ~value : value;
}

uint64_t Evaluate(Circuit::Gate gate, absl::Span<const uint32_t> fanins, const Values& values) {
  if (gate == Circuit::Gate::kIte) {
    const uint64_t choice = ValueOf(fanins[0], values);
    return (choice & ValueOf(fanins[1], values)) | (~choice & ValueOf(fanins[2], values));
  }
  uint64_t result = gate == Circuit::Gate::kAnd ? UINT64_MAX : 0;
  for (const uint32_t fanin : fanins) {
    const uint64_t value = ValueOf(fanin, values);
    result = gate == Circuit::Gate::kAnd  ? result & value
             : gate == Circuit::Gate::kOr ? result | value
                                          : result ^ value;
  }
  return result;
}

}  // namespace

absl::StatusOr<std::optional<Trace>> SearchAtRandom(const Circuit& circuit, const Job& job) {
  std::mt19937_64 random(circuit.input_count());
  Values values;
  for (int round = 0; round < kRounds; ++round) {
    HEARTH_CLIENT_TRY(job.Check());
    values.assign(1, 0);
    for (uint32_t i = 0; i < circuit.input_count(); ++i) values.push_back(random());
    absl::Span<const uint32_t> fanins = circuit.fanins();
    for (size_t gate = 0; gate < circuit.gates().size(); ++gate) {
      const uint32_t count = circuit.fanin_counts()[gate];
      values.push_back(Evaluate(circuit.gates()[gate], fanins.first(count), values));
      fanins.remove_prefix(count);
    }
    for (size_t output = 0; output < circuit.outputs().size(); ++output) {
      const uint64_t hits = ValueOf(circuit.outputs()[output], values);
      if (hits == 0) continue;
      std::vector<uint8_t> inputs(circuit.input_count());
      for (size_t i = 0; i < inputs.size(); ++i)
        inputs[i] = values[i + 1] >> std::countr_zero(hits) & 1;
      return Trace{.bad_state = output, .initial = {}, .steps = {std::move(inputs)}};
    }
  }
  return std::nullopt;
}

}  // namespace hearth::logic
