// The host's end of the machine: slots, the ring, launching, and copies. Any thread may call it.
//
// It has no thread of its own. Whoever submits a job waits for it, and launches the kernel if it
// has parked, so a small request crosses no thread on the host. If the machine faults or stops
// making progress, every structure is lost, and the process exits with kDeviceFailedStatus.
#pragma once

#include <atomic>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "server/device/backend.h"
#include "server/device/memory.h"
#include "server/device/ticket_pool.h"

namespace hearth::server {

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
    Slot(Device& device, TicketPool::Ticket ticket);

    uint32_t replies() const;

    Device& device_;
    TicketPool::Ticket ticket_;
    uint32_t replies_before_;
  };

  static absl::StatusOr<std::unique_ptr<Device>> Open(const DeviceOptions& options);
  // No job may be running.
  ~Device();

  const BackendTraits& traits() const { return backend_->traits(); }
  Memory& memory() { return memory_; }
  uint64_t launches() const { return launches_; }
  uint64_t busy_nanos() const;

  Slot TakeSlot(Waiter& waiter) { return {*this, slots_.Take(waiter)}; }
  // A job that may run for long holds one of these as well, so that short ones always find a slot.
  std::optional<TicketPool::Ticket> AdmitLongJob(Waiter& waiter) {
    return long_jobs_.TakeUnlessStopped(waiter);
  }

  // These finish whatever the waiter says. Clear rounds up to 16 bytes.
  void Upload(std::byte* to, std::span<const std::byte> from, Waiter& waiter);
  void Download(std::span<std::byte> to, const std::byte* from, Waiter& waiter);
  void Copy(std::byte* to, const std::byte* from, uint64_t bytes, Waiter& waiter);
  void Clear(std::byte* to, uint64_t bytes, Waiter& waiter);

 private:
  Device(std::unique_ptr<Backend> backend, uint64_t memory_bytes);
  absl::Status Start();

  // Runs one of the machine's own instructions, and returns its value if it has one.
  uint64_t RunOwn(kernels::Opcode opcode, std::initializer_list<uint64_t> immediates,
                  Waiter& waiter);
  void Post(uint32_t slot, size_t bytes);
  bool Parked() const;
  void LaunchIfParked();
  void AwaitReply(uint32_t slot, uint32_t replies, Waiter& waiter, bool cancellable);

  std::unique_ptr<Backend> backend_;
  Memory memory_;
  kernels::Machine* machine_ = nullptr;
  kernels::Mailbox* mailbox_ = nullptr;
  std::byte* staging_ = nullptr;
  TicketPool slots_;
  TicketPool long_jobs_;
  TicketPool staging_buffers_;

  std::mutex ring_mutex_;
  uint32_t messages_ = 0;
  std::mutex launch_mutex_;
  std::atomic<uint64_t> launches_ = 0;
};

}  // namespace hearth::server
