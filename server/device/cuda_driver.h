// The CUDA driver, loaded at run time, with a context on the first device and the kernel in it.
#pragma once

#include <cuda.h>

#include <string>

#include "absl/status/statusor.h"

namespace hearth::server {

// clang-format off
#define HEARTH_CUDA_FUNCTIONS(X)                                                                   \
  X(cuCtxSetCurrent) X(cuDeviceGet) X(cuDeviceGetAttribute) X(cuDeviceGetName)                     \
  X(cuDevicePrimaryCtxRetain) X(cuFuncSetAttribute) X(cuGetErrorString) X(cuInit)                  \
  X(cuLaunchCooperativeKernel) X(cuMemHostGetDevicePointer) X(cuMemHostRegister)                   \
  X(cuMemHostUnregister)                                                                           \
  X(cuMemAddressFree) X(cuMemAddressReserve) X(cuMemAlloc) X(cuMemCreate) X(cuMemFree)             \
  X(cuMemFreeHost) X(cuMemGetAllocationGranularity) X(cuMemGetInfo) X(cuMemHostAlloc) X(cuMemMap)  \
  X(cuMemRelease) X(cuMemSetAccess) X(cuMemUnmap) X(cuMemsetD8Async) X(cuModuleGetFunction)        \
  X(cuModuleLoadData) X(cuOccupancyMaxActiveBlocksPerMultiprocessor) X(cuStreamCreate)             \
  X(cuStreamDestroy) X(cuStreamQuery) X(cuStreamSynchronize)
// clang-format on

// Made once, and kept for the life of the process. Any thread may use it after Enter.
class CudaDriver {
 public:
  // The error says what is missing: the driver, a device, or something that the device must do.
  static absl::StatusOr<const CudaDriver*> Get();

  // Makes the context this thread's.
  void Enter() const { cuCtxSetCurrent(context_); }
  absl::Status Check(CUresult result, const char* action) const;
  int Attribute(CUdevice_attribute attribute) const;

  const CUmemAllocationProp& memory_kind() const { return memory_kind_; }
  CUfunction kernel() const { return kernel_; }
  const std::string& device_name() const { return device_name_; }

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define HEARTH_MEMBER(function) decltype(&::function) function = nullptr;
  HEARTH_CUDA_FUNCTIONS(HEARTH_MEMBER)
#undef HEARTH_MEMBER

 private:
  absl::Status LoadFunctions();
  absl::Status OpenDevice();
  absl::Status LoadKernel();

  CUdevice device_ = 0;
  CUcontext context_ = nullptr;
  CUfunction kernel_ = nullptr;
  CUmemAllocationProp memory_kind_{};
  std::string device_name_;
};

}  // namespace hearth::server
