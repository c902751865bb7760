// A structure that the machine's instructions work on, and the line of runs that wait for it. Any
// thread may call it.
//
// Runs go to the device in the order that they came, one job at a time. The thread whose run is
// first takes with it the small runs that follow, whoever sent them, and puts like ones together.
#pragma once

#include <atomic>
#include <condition_variable>
#include <list>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "server/device/device.h"
#include "server/engine/regions.h"
#include "server/engine/run.h"
#include "server/engine/structure.h"
#include "server/metrics/metrics.h"

namespace hearth::server {

class MachineStructure : public Structure {
 public:
  // It starts empty, and needs nothing of the device until its first run.
  MachineStructure(Device& device, Metrics& metrics, v1::StructureKind kind,
                   v1::ElementType element_type, uint64_t shape, Block header);

  static MemoryUse UseOf(v1::StructureKind kind);

  uint64_t memory_bytes() const override { return regions_.held_bytes(); }

  // These two do not wait for the running job: what it last reported, and the memory with its
  // scratch.
  kernels::Report report() const;
  uint64_t working_bytes() const { return regions_.working_bytes(); }

  // False if the waiter stopped the run before it began.
  bool Execute(Run& run, Waiter& waiter);

  // Releases those of the handles that are live and the owner's, before the next job.
  void ReleaseLater(uint32_t owner, Value handles);

  // An owner of member handles.
  uint32_t AddOwner();
  // Releases an owner's handles, of which there may be none, just `only`, or any number. That waits
  // for the next job: no one can use them, and their memory is not collected any sooner.
  void RemoveOwner(uint32_t owner, bool has_handles, std::optional<uint64_t> only);

 protected:
  // These two come before and after each job, on the thread that leads it, which has the structure
  // to itself. The first may refuse runs, which then miss both the job and the second.
  virtual void BeforeJob(std::span<Run* const> /*runs*/, Waiter& /*waiter*/) {}
  virtual void AfterJob(std::span<Run* const> /*runs*/, Waiter& /*waiter*/) {}
  // For the thread that leads. It calls neither of those.
  void RunAsJob(std::span<Run* const> runs, Waiter& waiter);

  // For the thread that leads: it holds the lock, and has run a job under it already.
  bool continues_under_lock() const { return continues_under_lock_; }

  Device& device() const { return device_; }

  // kernels::Parameters::shape. A job keeps the value that it had when the job began.
  std::atomic<uint64_t>& shape() { return shape_; }
  uint64_t shape() const { return shape_; }

 private:
  struct Place {
    // Null for a lock, which stays first in line until it is given up.
    Run* run;
    Clock::time_point arrived;
    std::condition_variable changed;
    // Its thread has something to do. Set under the mutex.
    std::atomic<bool> woken = false;
    bool taken = false;
  };
  struct Abandoned {
    uint32_t owner;
    // Absent: all of the owner's.
    std::optional<Value> handles;
    bool owner_ended = true;
  };

  using Runs = absl::InlinedVector<Run*, 8>;

  bool Lock(Waiter& waiter) override;
  void Unlock() override;
  // Joins the line, and waits to be first in it or to have been taken along. False, and out of the
  // line, if the waiter stopped first. One that was taken along may come back without the mutex.
  bool AwaitTurn(std::unique_lock<std::mutex>& lock, Place& place, Waiter& waiter);
  bool Lead(std::unique_lock<std::mutex>& lock, Waiter& waiter);
  // Takes runs through the device, with the mutex released meanwhile. False if the waiter stopped
  // them before they began.
  bool Work(std::unique_lock<std::mutex>& lock, Runs runs, Waiter& waiter);
  // Returns how many it has got through, which is all unless the waiter stops it.
  size_t ReleaseAbandoned(const std::vector<Abandoned>& abandoned, Waiter& waiter);
  static void Wake(Place& place);

  Device& device_;
  Metrics& metrics_;
  const uint64_t handle_key_;
  std::atomic<uint64_t> shape_;
  Regions regions_;
  bool continues_under_lock_ = false;

  mutable std::mutex mutex_;
  // Where a lengthy job is running, if one is.
  const Device::Slot* watched_ = nullptr;
  // The first is the leader, from when it is woken until its job has returned.
  std::list<Place*> line_;
  std::unique_ptr<Place> lock_place_;
  absl::flat_hash_set<uint32_t> owners_;
  uint32_t last_owner_ = 0;
  std::vector<Abandoned> abandoned_;
};

}  // namespace hearth::server
