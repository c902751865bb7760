// The checksums of the right answers, worked out on the host.
#pragma once

#include <cstdint>

#include "bench/vectors/inputs.h"

namespace hearth::bench::vectors {

uint64_t ReduceChecksum(uint64_t rows);
uint64_t ScanChecksum(uint64_t rows, bool segmented);
uint64_t FloatScanChecksum(uint64_t rows);
uint64_t CompactChecksum(uint64_t rows);
// Of Integer, or of whole draws with their rows as values.
uint64_t SortChecksum(uint64_t rows, bool pairs);
uint64_t ProductChecksum(const SparseMatrix& matrix, const std::vector<uint32_t>& offsets);
uint64_t UnknownsChecksum(uint64_t rows);
uint64_t PhiloxChecksum(uint64_t rows);
// Of flags that are all set, and of each row's own number.
uint64_t OnesChecksum(uint64_t rows);
uint64_t RowsChecksum(uint64_t rows);
uint32_t ChainAnswer();

}  // namespace hearth::bench::vectors
