// The machine as a resident cooperative kernel, over memory from the driver's mapping calls.
#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "absl/strings/str_cat.h"
#include "server/device/backend.h"
#include "server/device/cuda_driver.h"
#include "server/status_macros.h"

namespace hearth::server {
namespace {

// Display watchdogs allow a kernel a few seconds, and the screen stands still meanwhile.
constexpr uint64_t kResidentNanosUnderWatchdog = 50'000'000;

CUdeviceptr ToDevice(void* address) { return std::bit_cast<CUdeviceptr>(address); }

class CudaBackend final : public Backend {
 public:
  CudaBackend(const CudaDriver& cuda, CUstream stream, uint64_t free_bytes)
      : cuda_(cuda), stream_(stream) {
    const uint32_t blocks = std::min<uint32_t>(
        cuda.Attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT), kernels::kMaxBlocks);
    const bool watchdog = cuda.Attribute(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) != 0;
    traits_ = {
        .name = "cuda",
        .detail = absl::StrCat(cuda.device_name(), ", ", blocks, " multiprocessors",
                               watchdog ? ", under a display watchdog" : ""),
        .blocks = blocks,
        .default_memory_bytes = free_bytes / 10 * 9,
        .tuning = {.block_items = 4 * kernels::kCudaBlockThreads,
                   .step_items = 32 * kernels::kCudaBlockThreads * blocks},
        // The idle time outlasts a busy client's pauses, and is short to another user of the card.
        .schedule = {.block_slice_nanos = 100'000,
                     .grid_slice_nanos = 700'000,
                     .idle_nanos = watchdog ? kResidentNanosUnderWatchdog : 200'000'000,
                     .resident_nanos = watchdog ? kResidentNanosUnderWatchdog : UINT64_MAX,
                     .alone_jobs = 1,
                     .resumed_jobs = blocks},
        .wakes_host = false,
        .stuck_after = std::chrono::seconds(20)};
  }

  ~CudaBackend() override {
    cuda_.Enter();
    cuda_.cuStreamSynchronize(stream_);
    for (const CUdeviceptr address : on_device_) cuda_.cuMemFree(address);
    for (void* address : on_host_) cuda_.cuMemFreeHost(address);
    cuda_.cuStreamDestroy(stream_);
  }

  BackendTraits& traits() override { return traits_; }

  absl::StatusOr<void*> AllocateOnDevice(size_t bytes) override {
    cuda_.Enter();
    CUdeviceptr address = 0;
    HEARTH_RETURN_IF_ERROR(cuda_.Check(cuda_.cuMemAlloc(&address, bytes), "allocating on the GPU"));
    on_device_.push_back(address);
    HEARTH_RETURN_IF_ERROR(
        cuda_.Check(cuda_.cuMemsetD8Async(address, 0, bytes, stream_), "clearing on the GPU"));
    return std::bit_cast<void*>(address);
  }

  // With unified addressing the device reaches this memory at the same address.
  absl::StatusOr<void*> AllocateOnHost(size_t bytes) override {
    cuda_.Enter();
    void* address = nullptr;
    HEARTH_RETURN_IF_ERROR(cuda_.Check(
        cuda_.cuMemHostAlloc(&address, bytes, CU_MEMHOSTALLOC_DEVICEMAP), "pinning host memory"));
    on_host_.push_back(address);
    return std::memset(address, 0, bytes);
  }

  std::byte* Reserve(uint64_t bytes) override {
    cuda_.Enter();
    CUdeviceptr address = 0;
    if (cuda_.cuMemAddressReserve(&address, bytes, kGranule, 0, 0) != CUDA_SUCCESS) return nullptr;
    return std::bit_cast<std::byte*>(address);
  }

  void Unreserve(std::byte* address, uint64_t bytes) override {
    cuda_.Enter();
    cuda_.cuMemAddressFree(ToDevice(address), bytes);
  }

  bool Map(std::byte* address, uint64_t bytes) override {
    cuda_.Enter();
    CUmemGenericAllocationHandle memory = 0;
    if (cuda_.cuMemCreate(&memory, bytes, &cuda_.memory_kind(), 0) != CUDA_SUCCESS) return false;
    const bool mapped = cuda_.cuMemMap(ToDevice(address), bytes, 0, memory, 0) == CUDA_SUCCESS;
    cuda_.cuMemRelease(memory);  // The mapping keeps it.
    if (!mapped) return false;
    const CUmemAccessDesc access{cuda_.memory_kind().location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    if (cuda_.cuMemSetAccess(ToDevice(address), bytes, &access, 1) == CUDA_SUCCESS) return true;
    Unmap(address, bytes);
    return false;
  }

  void Unmap(std::byte* address, uint64_t bytes) override {
    cuda_.Enter();
    cuda_.cuMemUnmap(ToDevice(address), bytes);
  }

  absl::StatusOr<std::byte*> Pin(std::byte* on_host, uint64_t bytes) override {
    cuda_.Enter();
    HEARTH_RETURN_IF_ERROR(cuda_.Check(
        cuda_.cuMemHostRegister(on_host, bytes, CU_MEMHOSTREGISTER_DEVICEMAP), "pinning it"));
    CUdeviceptr address = 0;
    // This fails only if the context has, and then nothing can be unpinned either.
    HEARTH_RETURN_IF_ERROR(
        cuda_.Check(cuda_.cuMemHostGetDevicePointer(&address, on_host, 0), "mapping it"));
    return std::bit_cast<std::byte*>(address);
  }

  void Unpin(std::byte* on_host) override {
    cuda_.Enter();
    cuda_.cuMemHostUnregister(on_host);
  }

  absl::Status Launch(const kernels::Launch& launch) override {
    cuda_.Enter();
    kernels::Launch argument = launch;
    void* arguments = &argument;
    return cuda_.Check(cuda_.cuLaunchCooperativeKernel(
                           cuda_.kernel(), traits_.blocks, 1, 1, kernels::kCudaBlockThreads, 1, 1,
                           kernels::kCudaSharedBytes, stream_, &arguments),
                       "launching the kernel");
  }

  absl::Status Check() override {
    cuda_.Enter();
    const CUresult result = cuda_.cuStreamQuery(stream_);
    return result == CUDA_ERROR_NOT_READY ? absl::OkStatus() : cuda_.Check(result, "in the kernel");
  }

 private:
  const CudaDriver& cuda_;
  CUstream stream_;
  BackendTraits traits_;
  std::vector<CUdeviceptr> on_device_;
  std::vector<void*> on_host_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Backend>> OpenCudaBackend() {
  HEARTH_ASSIGN_OR_RETURN(const CudaDriver* cuda, CudaDriver::Get());
  cuda->Enter();
  size_t free_bytes = 0;
  size_t total_bytes = 0;
  HEARTH_RETURN_IF_ERROR(
      cuda->Check(cuda->cuMemGetInfo(&free_bytes, &total_bytes), "asking the GPU's free memory"));
  CUstream stream = nullptr;
  HEARTH_RETURN_IF_ERROR(
      cuda->Check(cuda->cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING), "making a stream"));
  return std::make_unique<CudaBackend>(*cuda, stream, free_bytes);
}

}  // namespace hearth::server
