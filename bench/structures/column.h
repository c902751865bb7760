// An input that is defined by a function of the row, and so need not exist whole on the host.
#pragma once

#include <hearth/vector.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "bench/structures/parallel.h"
#include "bench/structures/rig.h"

namespace hearth::bench {

// Where the operands and results of the timed instructions are.
enum class Route : uint8_t {
  kResident,  // On the device, with one program for all the batches.
  kGrpc,      // In a call for each batch.
};

template <Element T>
class Column {
 public:
  // Any thread may call `value_of`, for as long as the column lasts.
  template <typename ValueOf>
  Column(uint64_t size, ValueOf value_of)
      : size_(size), make_([value_of](uint64_t first, uint64_t rows) {
          std::vector<T> values(rows);
          for (uint64_t row = 0; row < rows; ++row) values[row] = value_of(first + row);
          return values;
        }) {}

  uint64_t size() const { return size_; }
  std::vector<T> Make(uint64_t first, uint64_t rows) const { return make_(first, rows); }

  // Makes the column resident, unless it is already.
  absl::Status Upload(const Rig& rig) {
    if (vector_) return absl::OkStatus();
    HEARTH_CLIENT_LET(vector, Vector<T>::Create(rig.client(), size_, rig.call()));
    HEARTH_CLIENT_TRY(vector.Bind(kName, Replace::Always()).status());
    absl::Status status =
        InParts(size_, kPageBytes / sizeof(T), [&](uint32_t worker, uint64_t first, uint64_t last) {
          Program program;
          program.VectorWrite(kName, first, Make(first, last - first));
          return rig.lane(worker).Run(program, rig.call()).status();
        });
    status.Update(rig.client().Drop(kName));
    if (status.ok()) vector_ = vector;
    return status;
  }
  void Unload() { vector_.reset(); }

  // The column must be resident.
  VectorSlice slice(uint64_t first, uint64_t rows) const { return vector_->slice(first, rows); }
  VectorSlice slice() const { return slice(0, size_); }

 private:
  static constexpr const char* kName = "upload";
  // Small enough that malloc reuses the memory, and that a batch spreads over the lanes.
  static constexpr uint64_t kPageBytes = 1 << 20;

  uint64_t size_;
  std::function<std::vector<T>(uint64_t first, uint64_t rows)> make_;
  std::optional<Vector<T>> vector_;
};

// Readies columns for a route.
template <typename... T>
absl::Status Load(const Rig& rig, Route route, Column<T>&... columns) {
  absl::Status status;
  if (route == Route::kResident) (status.Update(columns.Upload(rig)), ...);
  return status;
}

}  // namespace hearth::bench
