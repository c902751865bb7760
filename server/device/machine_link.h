// The host's end of the ring: posts jobs, awaits their replies, and launches and parks the kernel.
// Any thread may call it. Whoever waits for a job launches the kernel if it has parked.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "absl/status/status.h"
#include "server/device/backend.h"
#include "server/device/waiter.h"
#include "server/device/watchdog.h"

namespace hearth::server {

class MachineLink {
 public:
  explicit MachineLink(std::unique_ptr<Backend> backend) : backend_(std::move(backend)) {}
  // No job may be running.
  ~MachineLink();
  // Before all but backend().
  absl::Status Start();

  Backend& backend() const { return *backend_; }
  Watchdog& watchdog() const { return *watchdog_; }
  kernels::Mailbox& mailbox() const { return *mailbox_; }
  // An address on the device.
  kernels::Machine* machine() const { return machine_; }
  uint64_t launches() const { return launches_; }
  uint64_t busy_nanos() const;

  uint32_t replies(uint32_t slot) const;
  // The latest from a job that was posted when the slot had had so many replies or more, or zeros.
  kernels::Report report(uint32_t slot, uint32_t replies_before) const;

  // Posts a job and waits for its reply. If the waiter says to stop, a cancellable job is told so.
  void Run(kernels::Message job, Waiter& waiter, bool cancellable);

  // Parks the kernel between slices for Backend::Unpin. It needs no slot and nothing of any job's
  // thread, so it may be called anywhere.
  void Unpin(std::byte* on_host);

 private:
  void Post(kernels::Message message);
  std::optional<uint64_t> Progress();
  bool Parked() const;
  // These two need `launch_mutex_`, or that no other thread runs jobs.
  void Park();
  void Launch();

  std::unique_ptr<Backend> backend_;
  kernels::Machine* machine_ = nullptr;
  kernels::Mailbox* mailbox_ = nullptr;

  std::mutex ring_mutex_;
  uint32_t messages_ = 0;
  uint32_t jobs_ = 0;
  std::mutex launch_mutex_;
  std::atomic<uint64_t> launches_ = 0;
  std::atomic<bool> parking_ = false;
  // Last, since its thread uses the rest.
  std::unique_ptr<Watchdog> watchdog_;
};

}  // namespace hearth::server
