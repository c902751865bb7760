// The machine and its memory, as the whole daemon or as one tenant has them. Tenants get equal
// shares of the machine's time, and none can take all of its slots. Any thread may call it.
//
// Whoever submits a job waits for it, so a small request crosses no thread on the host. If the
// machine faults or stops making progress, every structure is lost, and the process exits with
// kDeviceFailedStatus.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "server/device/backend.h"
#include "server/device/memory.h"
#include "server/device/ticket_pool.h"

namespace hearth::server {

class MachineLink;

inline constexpr int kDeviceFailedStatus = 3;

enum class BackendChoice : uint8_t { kAuto, kCuda, kCpu };

struct DeviceOptions {
  BackendChoice backend = BackendChoice::kAuto;
  // For the CPU back end. 0: one for each core.
  uint32_t threads = 0;
  // Absent: most of the GPU's free memory, or half of the host's.
  std::optional<uint64_t> memory_bytes;
  // The kernel exits whenever it has no job, as debugging tools need.
  bool run_to_completion = false;

  // For tests: kernels::Tuning::tiny with steps and slices to match, and other times to park.
  bool tiny = false;
  std::optional<uint64_t> idle_nanos;
  std::optional<uint64_t> resident_nanos;
  // For tests: puts a back end that can fault or stall round the real one.
  std::function<std::unique_ptr<Backend>(std::unique_ptr<Backend>)> wrap_backend;
};

class Device {
 public:
  // A slot of the machine, for one job at a time.
  class Slot {
   public:
    // Where the host writes the job, where the machine works on it, and where it comes back.
    std::byte* request() const;
    std::byte* on_device() const;
    const std::byte* reply() const;

    // Submits the first `bytes` of the request, and waits for the reply. If the waiter says to
    // stop, a cancellable job is told so.
    void Run(size_t bytes, Waiter& waiter, bool cancellable) const;

    // The latest from a job run through this object, or zeros. Any thread may call it.
    kernels::Report report() const;

   private:
    friend class Device;
    Slot(MachineLink& link, TicketPool::Ticket ticket);

    MachineLink& link_;
    TicketPool::Ticket ticket_;
    uint32_t replies_before_;
  };

  static absl::StatusOr<std::unique_ptr<Device>> Open(const DeviceOptions& options);
  // A tenant's part of `whole`, which must outlive it.
  Device(Device& whole, uint64_t memory_quota);
  // No job may be running.
  ~Device();

  Memory& memory() { return memory_; }
  const Memory& memory() const { return memory_; }

  // These are of the whole machine.
  const BackendTraits& traits() const;
  uint64_t launches() const;
  uint64_t busy_nanos() const;
  // Whether it is idle or making progress. This never waits.
  bool live() const;
  // The hook is called on any thread, just before a failure ends the process, and must be brief.
  // Null removes it.
  void OnFailure(std::function<void()> hook);

  Slot TakeSlot(Waiter& waiter);
  // A job that may run for long holds one of these as well, so that short ones always find a slot.
  std::optional<TicketPool::Ticket> AdmitLongJob(Waiter& waiter);

  // These finish whatever the waiter says. Clear rounds up to 16 bytes.
  void Upload(std::byte* to, std::span<const std::byte> from, Waiter& waiter);
  void Download(std::span<std::byte> to, const std::byte* from, Waiter& waiter);
  void Copy(std::byte* to, const std::byte* from, uint64_t bytes, Waiter& waiter);
  void Clear(std::byte* to, uint64_t bytes, Waiter& waiter);

 private:
  friend class SharedMemory;
  struct Common;

  Device(std::unique_ptr<Backend> backend, uint64_t memory_bytes);
  absl::Status Start();
  MachineLink& link() const;

  // Runs one of the machine's own instructions, and returns its value if it has one.
  uint64_t RunOwn(kernels::Opcode opcode, std::initializer_list<uint64_t> immediates,
                  Waiter& waiter);

  const std::shared_ptr<Common> common_;
  Memory memory_;
  TicketPool::Holder long_jobs_;
  // However many long jobs it has, it is due one slot more.
  TicketPool::Holder slots_{&long_jobs_};
  TicketPool::Holder staging_buffers_;
};

}  // namespace hearth::server
