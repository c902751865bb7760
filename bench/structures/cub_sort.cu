// Usage: hearth_cub_sort ROWS
//
// Sorts that many of RandomEntry with CUB, and prints one line: an error, or the best seconds for
// whole entries and for their keys alone. The sort is stable, so here the two give the same order.
#include <cstdio>
#include <cstdlib>
#include <cub/device/device_radix_sort.cuh>

#include "bench/structures/cuda_calls.h"
#include "bench/structures/draws.h"

namespace hearth::bench {
namespace {

constexpr uint32_t kBlockThreads = 256;

__device__ uint32_t misplaced = 0;

__global__ void Fill(uint64_t* entries, uint32_t rows) {
  const uint32_t row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < rows) entries[row] = RandomEntry(row);
}

__global__ void CountMisplaced(const uint64_t* entries, uint32_t rows) {
  const uint32_t row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  const uint64_t entry = entries[row];
  if (entry != RandomEntry(PayloadOf(entry)) || (row > 0 && entries[row - 1] >= entry)) {
    atomicAdd(&misplaced, 1);
  }
}

double SortSeconds(uint32_t rows, int first_bit) {
  const auto front = Allocate<uint64_t>(rows);
  const auto back = Allocate<uint64_t>(rows);
  cub::DoubleBuffer<uint64_t> entries(front.get(), back.get());
  size_t bytes = 0;
  Must(cub::DeviceRadixSort::SortKeys(nullptr, bytes, entries, rows, first_bit));
  const auto scratch = Allocate<char>(bytes);
  const uint32_t blocks = (rows + kBlockThreads - 1) / kBlockThreads;
  const double seconds = BestSeconds(
      [&] { Fill<<<blocks, kBlockThreads>>>(entries.Current(), rows); },
      [&] {
        Must(cub::DeviceRadixSort::SortKeys(scratch.get(), bytes, entries, rows, first_bit));
      });
  CountMisplaced<<<blocks, kBlockThreads>>>(entries.Current(), rows);
  Must(cudaGetLastError());
  uint32_t wrong = 0;
  Must(cudaMemcpyFromSymbol(&wrong, misplaced, sizeof wrong));
  if (wrong != 0) throw std::runtime_error("WRONG ANSWER: CUB's order");
  return seconds;
}

}  // namespace
}  // namespace hearth::bench

int main(int argc, char** argv) try {
  const int rows = argc == 2 ? std::atoi(argv[1]) : 0;
  if (rows <= 0) throw std::runtime_error("usage: hearth_cub_sort ROWS");
  const double words = hearth::bench::SortSeconds(rows, 0);
  std::printf("%g %g\n", words, hearth::bench::SortSeconds(rows, 32));
} catch (const std::runtime_error& error) {
  std::printf("%s\n", error.what());
  return 1;
}
