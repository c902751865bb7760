#include "server/device/cuda_driver.h"

#include <dlfcn.h>

#include <array>

#include "absl/strings/str_cat.h"
#include "kernels/team/tuning.h"
#include "server/device/backend.h"
#include "server/status_macros.h"

// The compiled kernel, which cmake/cuda.cmake embeds.
extern "C" const char kHearthDeviceImage[];

namespace hearth::server {

absl::StatusOr<const CudaDriver*> CudaDriver::Get() {
  static auto* const driver = new CudaDriver;
  static const auto* const status = new absl::Status([] {
    HEARTH_RETURN_IF_ERROR(driver->LoadFunctions());
    HEARTH_RETURN_IF_ERROR(driver->OpenDevice());
    return driver->LoadKernel();
  }());
  HEARTH_RETURN_IF_ERROR(*status);
  return driver;
}

absl::Status CudaDriver::Check(CUresult result, const char* action) const {
  if (result == CUDA_SUCCESS) return absl::OkStatus();
  const char* text = nullptr;
  cuGetErrorString(result, &text);
  return absl::UnavailableError(absl::StrCat(action, ": ", text == nullptr ? "unknown error" : text,
                                             " (CUDA error ", result, ")"));
}

int CudaDriver::Attribute(CUdevice_attribute attribute) const {
  int value = 0;
  cuDeviceGetAttribute(&value, attribute, device_);
  return value;
}

absl::Status CudaDriver::LoadFunctions() {
  void* library = dlopen("libcuda.so.1", RTLD_NOW);
  if (library == nullptr) {
    return absl::UnavailableError("no NVIDIA driver: libcuda.so.1 could not be loaded");
  }
// cuda.h renames functions to their current versions, so the name is expanded before it is quoted.
#define HEARTH_QUOTE(function) #function
#define HEARTH_LOAD(function)                                                                \
  (function) = reinterpret_cast<decltype(function)>(dlsym(library, HEARTH_QUOTE(function))); \
  if ((function) == nullptr) {                                                               \
    return absl::UnavailableError("the NVIDIA driver is too old: it lacks " #function);      \
  }
  HEARTH_CUDA_FUNCTIONS(HEARTH_LOAD)
#undef HEARTH_LOAD
#undef HEARTH_QUOTE
  return absl::OkStatus();
}

absl::Status CudaDriver::OpenDevice() {
  HEARTH_RETURN_IF_ERROR(Check(cuInit(0), "starting the NVIDIA driver"));
  HEARTH_RETURN_IF_ERROR(Check(cuDeviceGet(&device_, 0), "finding a GPU"));
  std::array<char, 256> name{};
  HEARTH_RETURN_IF_ERROR(Check(cuDeviceGetName(name.data(), name.size(), device_), "naming it"));
  device_name_ = name.data();

  const auto lacks = [&](const char* what) {
    return absl::UnavailableError(absl::StrCat(device_name_, " lacks ", what));
  };
  if (Attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) < 8) {
    return lacks("compute capability 8.0");
  }
  if (Attribute(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH) == 0) return lacks("cooperative launch");
  if (Attribute(CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED) == 0) {
    return lacks("virtual memory management");
  }
  HEARTH_RETURN_IF_ERROR(Check(cuDevicePrimaryCtxRetain(&context_, device_), "opening the GPU"));
  Enter();

  memory_kind_.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  memory_kind_.location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = device_};
  size_t granule = 0;
  HEARTH_RETURN_IF_ERROR(Check(
      cuMemGetAllocationGranularity(&granule, &memory_kind_, CU_MEM_ALLOC_GRANULARITY_MINIMUM),
      "asking the GPU's page size"));
  return kGranule % granule == 0 ? absl::OkStatus() : lacks("pages of 2 MiB");
}

// Asking for the function loads it now: a lazy load would wait for a running kernel.
absl::Status CudaDriver::LoadKernel() {
  CUmodule module = nullptr;
  HEARTH_RETURN_IF_ERROR(
      Check(cuModuleLoadData(&module, kHearthDeviceImage), "loading the kernel"));
  HEARTH_RETURN_IF_ERROR(
      Check(cuModuleGetFunction(&kernel_, module, "HearthMachine"), "loading the kernel"));
  HEARTH_RETURN_IF_ERROR(
      Check(cuFuncSetAttribute(kernel_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                               kernels::kCudaSharedBytes),
            "giving the kernel its shared memory"));
  int resident = 0;
  HEARTH_RETURN_IF_ERROR(
      Check(cuOccupancyMaxActiveBlocksPerMultiprocessor(
                &resident, kernel_, kernels::kCudaBlockThreads, kernels::kCudaSharedBytes),
            "sizing the grid"));
  if (resident == 0) {
    return absl::UnavailableError(absl::StrCat("the kernel does not fit on ", device_name_));
  }
  return absl::OkStatus();
}

}  // namespace hearth::server
