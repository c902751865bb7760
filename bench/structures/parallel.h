// Loops over all the host's cores, for making inputs and checking answers.
#pragma once

#include <atomic>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace hearth::bench {

uint32_t Cores();

// Does the rows from `first` up to `last`. No two parts that run at once have the same worker.
using Part = absl::FunctionRef<absl::Status(uint32_t worker, uint64_t first, uint64_t last)>;
// Hands out parts of `grain` rows, up to the first failure.
absl::Status InParts(uint64_t rows, uint64_t grain, Part part, uint32_t workers = Cores());

// Enough cheap rows to repay starting a thread.
inline constexpr uint64_t kCheapRows = 1 << 17;

// The sum of `term(row)`, modulo 2^64.
template <typename Term>
uint64_t Sum(uint64_t rows, const Term& term, uint64_t grain = kCheapRows) {
  std::atomic<uint64_t> total = 0;
  InParts(rows, grain, [&](uint32_t /*worker*/, uint64_t first, uint64_t last) {
    uint64_t sum = 0;
    for (uint64_t row = first; row < last; ++row) sum += term(row);
    total += sum;
    return absl::OkStatus();
  }).IgnoreError();
  return total;
}

template <typename Test>
bool All(uint64_t rows, const Test& test, uint64_t grain = kCheapRows) {
  return Sum(rows, test, grain) == rows;
}

template <typename Body>
void ForEach(uint64_t rows, const Body& body) {
  Sum(rows, [&](uint64_t row) { return body(row), 0; });
}

}  // namespace hearth::bench
