// Times the same instructions for each batch of some rows, by either route, and gathers results.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"
#include "bench/structures/buffer.h"
#include "bench/structures/column.h"
#include "bench/structures/rig.h"

namespace hearth::bench {

struct Batching {
  uint64_t rows;
  uint64_t batch_rows;
  Route route = Route::kResident;
};

// One batch, as its instructions are added.
struct Batch {
  Program& program;
  uint64_t first;
  uint64_t rows;
  Delivery delivery;  // For the results that the route moves.
  std::vector<std::shared_ptr<const void>> literals;

  // The batch's rows of a column, in which the work starts at `offset`.
  template <Element T>
  Operand Of(const Column<T>& column, uint64_t offset = 0) {
    if (delivery == Delivery::kResident) return column.slice(offset + first, rows);
    const auto values = std::make_shared<std::vector<T>>(column.Make(offset + first, rows));
    literals.push_back(values);
    return *values;
  }
};

class Outcome {
 public:
  // Adds a batch's instructions, and returns the result columns that have the batch's delivery.
  using Instructions = absl::FunctionRef<std::vector<ResultRef>(Batch& batch)>;

  // Programs are built off the clock. Calls end early, as a sample, after --grpc-seconds.
  static absl::StatusOr<Outcome> Of(const Rig& rig, const Batching& batching, Instructions add);

  // For all the rows, even if fewer were done.
  const Timing& timing() const { return timing_; }
  uint64_t rows_done() const { return rows_done_; }

  // One of the batches' result columns, end to end.
  template <Element T>
  absl::StatusOr<Buffer<T>> Read(size_t which) const;

 private:
  struct Kept {
    size_t reply;
    ResultRef ref;
  };

  Outcome(const Rig& rig, Route route) : rig_(&rig), route_(route) {}

  absl::Status AdoptResidentColumns();

  const Rig* rig_;
  Route route_;
  Timing timing_;
  uint64_t rows_done_ = 0;
  std::vector<Results> replies_;
  std::vector<std::vector<Kept>> columns_;
  std::vector<Owned> vectors_;
};

}  // namespace hearth::bench
