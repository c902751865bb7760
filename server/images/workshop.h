// Runs instructions for an export or a replay, apart from any client's program.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "server/engine/execution.h"
#include "server/images/export.h"

namespace hearth::server::images {

inline OperandSpec Given(const char* name, const Value& value,
                         std::optional<kernels::Shape> shape = std::nullopt) {
  return {.name = name, .type = value.type, .value = &value, .shape = shape};
}

class Workshop {
 public:
  // A column of an instruction, and the elements on the device that are to be its source.
  struct Staged {
    v1::Column* column;
    Value value;
  };

  // The most calls for one Do, which keeps all their operands until it ends.
  static constexpr size_t kCallsAtOnce = 4096;

  Workshop(const Services& services, Stopper& stopper) : services_(services), stopper_(stopper) {}
  explicit Workshop(const ExportSource& source)
      : services_(source.services),
        stopper_(source.stopper),
        locked_(source.locked ? source.structure : nullptr) {}

  const Services& services() const { return services_; }
  Stopper& stopper() const { return stopper_; }
  absl::Status CheckNotStopped() const {
    return stopper_.Poll() ? stopper_.Why() : absl::OkStatus();
  }
  // How many rows of this size go into one effect. Tiny tuning makes them few.
  uint64_t RowsPerChunk(uint64_t row_bytes) const;
  // The same for a replay to insert at once. A structure may have filled the memory by small
  // inserts, which travel inside their jobs, so towards the end of the memory twice these do too.
  uint64_t RowsToGather(uint64_t row_bytes) const;

  absl::Status Do(absl::FunctionRef<absl::Status(Execution&)> work) const;
  // Runs one call, whose outputs may be on the host or on the device.
  absl::StatusOr<std::vector<Value>> Call(const std::shared_ptr<Access>& target,
                                          CallSpec spec) const;
  // Runs an instruction that makes a structure, with all the checks that a client's would get.
  absl::StatusOr<std::shared_ptr<Structure>> Create(v1::Instruction& instruction,
                                                    std::span<const Staged> columns = {}) const;

  // A copy of part of a region, cut short at its end. `offset` is a multiple of 4, and the copy is
  // rounded up to one.
  absl::StatusOr<Value> CopyRegion(const std::shared_ptr<Access>& target, int region,
                                   uint64_t offset, uint64_t bytes) const;
  // The same on the host, with zeros for what the region lacks.
  absl::StatusOr<std::string> ReadRegion(const std::shared_ptr<Access>& target, int region,
                                         uint64_t offset, uint64_t bytes) const;

  // Part of a value, which has it, on the host.
  std::string Read(const Value& value, uint64_t offset, uint64_t bytes) const;
  std::string Read(const Value& value) const { return Read(value, 0, value.bytes()); }

 private:
  Services services_;
  Stopper& stopper_;
  std::shared_ptr<Structure> locked_;
};

// Calls `visit(first, count)` for consecutive parts of `rows` rows, until it fails or is stopped.
absl::Status ForEachChunk(const Workshop& workshop, uint64_t rows, uint64_t row_bytes,
                          absl::FunctionRef<absl::Status(uint64_t, uint64_t)> visit);

// Calls `work` with a source whose structure is locked.
absl::Status WhileLocked(const ExportSource& source,
                         absl::FunctionRef<absl::Status(const ExportSource&)> work);

}  // namespace hearth::server::images
