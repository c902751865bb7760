// What the readers' tests ask of a text: the netlist in it, its truth tables, or its error.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "client/formats/read.h"
#include "tests/client/assertions.h"
#include "tests/client/logic/model.h"

namespace hearth::client_test {

using Strings = std::vector<std::string>;

inline formats::Netlist Decode(const std::string& name, std::string bytes) {
  return Must(formats::DecodeNetlist(name, std::move(bytes)));
}

template <typename Outcome>
std::string MessageOf(const Outcome& outcome) {
  return std::string(outcome.status().message());
}

// Each case is a text, and how its error goes on after "NAME:".
inline void ExpectErrors(const std::string& name,
                         const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& [text, error] : cases) {
    EXPECT_THAT(MessageOf(formats::DecodeNetlist(name, text)),
                ::testing::StartsWith(absl::StrCat(name, ":", error)))
        << text.substr(0, 200);
  }
}

// For each output, bad state and next state. Character m is the value where each variable v has
// bit v of m, so the AND of two variables is "0001".
inline Strings Tables(const formats::Netlist& netlist) {
  Strings tables(netlist.outputs.size() + netlist.bad_states.size() + netlist.latches.size());
  for (uint32_t m = 0; m < 1U << netlist.variable_count(); ++m) {
    Bits inputs;
    Bits latches;
    for (uint32_t v = 0; v < netlist.variable_count(); ++v) {
      (v < netlist.inputs.size() ? inputs : latches).push_back(m >> v & 1);
    }
    const Tick tick = Simulate(netlist, latches, inputs);
    auto table = tables.begin();
    for (const Bits& values : {tick.outputs, tick.bad_states, tick.next}) {
      for (const uint8_t value : values) *table++ += value != 0 ? '1' : '0';
    }
  }
  return tables;
}

template <typename Pin>
Strings NamesOf(const std::vector<Pin>& pins) {
  Strings names;
  names.reserve(pins.size());
  for (const Pin& pin : pins) names.push_back(pin.name);
  return names;
}

// A character for each latch: 0, 1 or x.
inline std::string InitialValues(const formats::Netlist& netlist) {
  std::string values;
  for (const auto& latch : netlist.latches) values += "01x"[static_cast<int>(latch.initial)];
  return values;
}

}  // namespace hearth::client_test
