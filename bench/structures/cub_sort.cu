// Usage: hearth_cub_sort ROWS
//
// Sorts that many of RandomEntry with CUB, and prints one line: an error, or the best seconds for
// whole entries and for their keys alone. The sort is stable, so here the two give the same order.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cub/device/device_radix_sort.cuh>

#include "bench/structures/draws.h"

namespace hearth::bench {
namespace {

constexpr int kRepetitions = 5;
constexpr uint32_t kBlockThreads = 256;

[[noreturn]] void Fail(const char* message) {
  std::printf("%s\n", message);
  std::exit(1);
}

void Must(cudaError_t error) {
  if (error != cudaSuccess) Fail(cudaGetErrorString(error));
}

template <typename T>
T* Allocate(size_t count) {
  T* memory = nullptr;
  Must(cudaMalloc(&memory, count * sizeof(T)));
  return memory;
}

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
  cub::DoubleBuffer<uint64_t> entries(Allocate<uint64_t>(rows), Allocate<uint64_t>(rows));
  size_t bytes = 0;
  Must(cub::DeviceRadixSort::SortKeys(nullptr, bytes, entries, rows, first_bit));
  char* scratch = Allocate<char>(bytes);
  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  Must(cudaEventCreate(&start));
  Must(cudaEventCreate(&end));
  const uint32_t blocks = (rows + kBlockThreads - 1) / kBlockThreads;
  float best_millis = INFINITY;
  for (int repetition = 0; repetition < kRepetitions; ++repetition) {
    Fill<<<blocks, kBlockThreads>>>(entries.Current(), rows);
    Must(cudaEventRecord(start));
    Must(cub::DeviceRadixSort::SortKeys(scratch, bytes, entries, rows, first_bit));
    Must(cudaEventRecord(end));
    CountMisplaced<<<blocks, kBlockThreads>>>(entries.Current(), rows);
    Must(cudaGetLastError());
    uint32_t wrong = 0;
    Must(cudaMemcpyFromSymbol(&wrong, misplaced, sizeof wrong));
    if (wrong != 0) Fail("WRONG ANSWER: CUB's order");
    float millis = 0;
    Must(cudaEventElapsedTime(&millis, start, end));
    best_millis = std::min(best_millis, millis);
  }
  for (uint64_t* buffer : entries.d_buffers) Must(cudaFree(buffer));
  Must(cudaFree(scratch));
  return best_millis / 1e3;
}

}  // namespace
}  // namespace hearth::bench

int main(int argc, char** argv) {
  const int rows = argc == 2 ? std::atoi(argv[1]) : 0;
  if (rows <= 0) hearth::bench::Fail("usage: hearth_cub_sort ROWS");
  const double words = hearth::bench::SortSeconds(rows, 0);
  std::printf("%g %g\n", words, hearth::bench::SortSeconds(rows, 32));
}
