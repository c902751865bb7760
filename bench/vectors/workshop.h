// Makes one piece's inputs on the device, and times and checks programs on them, all through the
// same-host path. After a failure it does nothing, and keeps the status.
#pragma once

#include <hearth/client.h>

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "bench/structures/draws.h"
#include "bench/structures/rig.h"

namespace hearth::bench::vectors {

// Draw(stream, first + row) for each row, and TopBits of the same, as U64.
ResultRef Draws(Program& program, Stream stream, uint64_t rows, uint64_t first = 0);
ResultRef TopDraws(Program& program, Stream stream, uint64_t rows, int bits, uint64_t first = 0);

class Workshop {
 public:
  using Maker = absl::FunctionRef<ResultRef(Program&)>;
  // Adds an operation, and gives the columns of its answer.
  using Operation = absl::FunctionRef<std::vector<ResultRef>(Program&)>;

  Workshop(const Rig& rig, Client client) : rig_(rig), client_(std::move(client)) {}

  const absl::Status& status() const { return status_; }

  // The column, cast to `type`, as a vector that lasts as long as this.
  VectorSlice Keep(ElementType type, Maker make);
  // An empty map with room for `keys`, in place of the last.
  Handle NewTable(uint64_t keys);

  uint64_t Checksum(Operation operation, bool floats);
  // The time for each of `calls` operations in one program, which discards their results.
  Timing Time(Operation operation, int calls);
  // The least of those, once the daemon has the memory that they need.
  Timing BestTime(Operation operation);
  // The median time of a program whose answer is one U32, and that answer.
  std::pair<Timing, uint32_t> MedianTime(Maker make, int runs);

 private:
  template <typename T>
  T ValueOf(absl::StatusOr<T> value) {
    status_.Update(value.status());
    return value.ok() ? *std::move(value) : T{};
  }
  double DeviceSeconds() { return ValueOf(rig_.daemon().Instructions()).seconds; }
  Results Run(Program& program);

  const Rig& rig_;
  Client client_;
  std::vector<Owned> vectors_;
  std::vector<Owned> tables_;
  absl::Status status_;
};

}  // namespace hearth::bench::vectors
