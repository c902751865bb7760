// What the peers that are CUDA programs share. Only nvcc compiles this.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <stdexcept>

namespace hearth::bench {

inline void Must(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

template <typename T>
using DeviceArray = std::unique_ptr<T, cudaError_t (*)(void*)>;

template <typename T>
DeviceArray<T> Allocate(size_t count) {
  T* memory = nullptr;
  Must(cudaMalloc(&memory, std::max<size_t>(count, 1) * sizeof(T)));
  return {memory, cudaFree};
}

// The device's least time for `work`, in several runs that each follow `prepare`.
template <typename Prepare, typename Work>
double BestSeconds(Prepare prepare, Work work) {
  constexpr int kRuns = 5;
  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  Must(cudaEventCreate(&start));
  Must(cudaEventCreate(&end));
  float best_millis = INFINITY;
  for (int run = 0; run < kRuns; ++run) {
    prepare();
    Must(cudaEventRecord(start));
    work();
    Must(cudaEventRecord(end));
    Must(cudaGetLastError());
    Must(cudaEventSynchronize(end));
    float millis = 0;
    Must(cudaEventElapsedTime(&millis, start, end));
    best_millis = std::min(best_millis, millis);
  }
  Must(cudaEventDestroy(start));
  Must(cudaEventDestroy(end));
  return best_millis / 1e3;
}

}  // namespace hearth::bench
