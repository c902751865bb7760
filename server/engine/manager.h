// A BDD manager: a structure of the machine, and what only the host knows of its variables. Any
// thread may call it.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "server/engine/machine_structure.h"
#include "server/engine/variable_names.h"

namespace hearth::server {

// Which of a manager's settings an instruction changes.
struct SettingsChange {
  enum What : uint8_t { kVariableCount, kNames, kOrder, kAutoSift, kGroups };

  What what;
  // Those that get names or groups. They may be out of range.
  std::vector<uint32_t> variables;
};

class Manager final : public MachineStructure {
 public:
  Manager(Device& device, Metrics& metrics, Budget& host_memory, uint64_t variables, Block header)
      : MachineStructure(device, metrics, v1::STRUCTURE_KIND_BDD, {}, variables, std::move(header)),
        names_(host_memory) {}

  // It only rises, so a job has every variable that its instructions were checked against.
  uint64_t variable_count() const { return shape(); }

  // Returns how many there were. Absent, with none added, if there would be more than `most`.
  std::optional<uint64_t> AddVariables(uint32_t count, uint64_t most) {
    uint64_t before = shape();
    do {
      if (before + count > most) return std::nullopt;
    } while (!shape().compare_exchange_weak(before, before + count));
    return before;
  }

  VariableNames& names() { return names_; }

 private:
  VariableNames names_;
};

}  // namespace hearth::server
