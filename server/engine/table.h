// A hash table: a structure of the machine, whose changes are logged by the thread that leads a
// job.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "kernels/table/form.h"
#include "server/engine/execution.h"
#include "server/engine/machine_structure.h"

namespace hearth::server {

class Table final : public MachineStructure, public std::enable_shared_from_this<Table> {
 public:
  Table(Device& device, Metrics& metrics, v1::TableKind table_kind, v1::ElementType key_type,
        v1::ElementType value_type, Block header);

  v1::TableKind table_kind() const { return table_kind_; }
  v1::ElementType value_type() const { return value_type_; }

  void Describe(v1::NameInfo& info) const override;

 private:
  // A run is refused from its first change for which the log has no room.
  void BeforeJob(std::span<Run* const> runs, Waiter& waiter) override;
  void AfterJob(std::span<Run* const> runs, Waiter& waiter) override;

  const v1::TableKind table_kind_;
  const v1::ElementType value_type_;
};

}  // namespace hearth::server
