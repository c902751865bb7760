// A back end that stalls or faults when a test says so.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "server/daemon.h"
#include "server/device/backend.h"
#include "tests/client/assertions.h"
#include "tests/harness/test_daemon.h"

namespace hearth::server_test {

// It must outlive its daemon, which cannot end while it is stalled.
class Faults {
 public:
  // The next job is never begun, until Resume.
  void Stall() {
    if (!client_test::Eventually([&] { return HoldIfParked(); })) {
      throw std::runtime_error("the kernel did not park");
    }
  }
  bool holds_a_launch() const {
    const std::lock_guard lock(mutex_);
    return holding_ && !begun_;
  }
  void Resume() {
    const std::lock_guard lock(mutex_);
    holding_ = false;
    if (!std::exchange(begun_, true)) client_test::Must(real_->Launch(last_));
  }
  void Fault() { faulted_ = true; }

 private:
  friend class FaultyBackend;

  bool HoldIfParked() {
    const std::lock_guard lock(mutex_);
    return holding_ = std::atomic_ref(last_.mailbox->parked_launch) == last_.serial;
  }

  mutable std::mutex mutex_;
  server::Backend* real_ = nullptr;
  kernels::Launch last_{};
  bool begun_ = true;
  bool holding_ = false;
  std::atomic<bool> faulted_ = false;
};

class FaultyBackend final : public server::Backend {
 public:
  FaultyBackend(std::unique_ptr<Backend> real, Faults& faults)
      : real_(std::move(real)), faults_(faults) {
    faults_.real_ = real_.get();
  }

  absl::Status Launch(const kernels::Launch& launch) override {
    const std::lock_guard lock(faults_.mutex_);
    faults_.last_ = launch;
    faults_.begun_ = !faults_.holding_;
    return faults_.begun_ ? real_->Launch(launch) : absl::OkStatus();
  }
  absl::Status Check() override {
    return faults_.faulted_ ? absl::InternalError("an illegal address") : real_->Check();
  }

  server::BackendTraits& traits() override { return real_->traits(); }
  absl::StatusOr<void*> AllocateOnDevice(size_t bytes) override {
    return real_->AllocateOnDevice(bytes);
  }
  absl::StatusOr<void*> AllocateOnHost(size_t bytes) override {
    return real_->AllocateOnHost(bytes);
  }
  std::byte* Reserve(uint64_t bytes) override { return real_->Reserve(bytes); }
  void Unreserve(std::byte* address, uint64_t bytes) override { real_->Unreserve(address, bytes); }
  bool Map(std::byte* address, uint64_t bytes) override { return real_->Map(address, bytes); }
  void Unmap(std::byte* address, uint64_t bytes) override { real_->Unmap(address, bytes); }
  absl::StatusOr<std::byte*> Pin(std::byte* on_host, uint64_t bytes) override {
    return real_->Pin(on_host, bytes);
  }
  void Unpin(std::byte* on_host) override { real_->Unpin(on_host); }

 private:
  std::unique_ptr<Backend> real_;
  Faults& faults_;
};

inline testing::DaemonOptions WithFaults(
    Faults& faults, std::chrono::milliseconds stuck_after = std::chrono::minutes(4)) {
  const auto wrap = [&faults, stuck_after](std::unique_ptr<server::Backend> real) {
    real->traits().stuck_after = stuck_after;
    return std::make_unique<FaultyBackend>(std::move(real), faults);
  };
  return {.idle_millis = 1, .adjust = [wrap](server::DaemonOptions& options) {
            options.device.wrap_backend = wrap;
            options.device.run_to_completion = false;  // It would set a bound of its own.
            options.drain = std::chrono::minutes(5);
          }};
}

}  // namespace hearth::server_test
