// A priority queue: a structure of the machine, with the claims on its entries and the deletes that
// wait for some. Any thread may call it.
//
// Claims are made, ended and put back only by the thread that leads a job, so that each instruction
// finds the table and the device in agreement. That thread also counts the entries from what the
// job returns, and wakes as many waiting deletes as they can satisfy.
//
// Every claim lapses at a restart, so a put-back needs no record until the queue next changes. It
// is logged ahead of that change, and so cannot fail for a full disk.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "kernels/heap/form.h"
#include "server/engine/claim_table.h"
#include "server/engine/execution.h"
#include "server/engine/machine_structure.h"

namespace hearth::server {

class Queue final : public MachineStructure, public std::enable_shared_from_this<Queue> {
 public:
  // What a waiting delete wants.
  struct Want {
    uint64_t count;
    // It may not take the entries that there are.
    bool has_limit;
    bool until_drained;
  };

  // A delete that may wait, from before its first try until after its last.
  class Wait {
   public:
    Wait(Queue& queue, const Want& want);
    Wait(const Wait&) = delete;
    Wait& operator=(const Wait&) = delete;
    ~Wait();

    // After a try that took nothing: returns when there is cause for another, or at `until`. False
    // if the stopper says to stop.
    bool Sleep(Clock::time_point until, Stopper& stopper);

   private:
    friend class Queue;

    Queue& queue_;
    const Want want_;
    // The rest are guarded by the queue's mutex. It joins the others when it first sleeps.
    std::optional<std::list<Wait*>::iterator> place_;
    std::condition_variable changed_;
    Clock::time_point alarm_;
    // It has been woken, and is counted on to take entries.
    bool trying_ = true;
    // The queue's arrivals, before its last try.
    uint64_t seen_;
  };

  Queue(Device& device, Metrics& metrics, v1::ElementType key_type, kernels::heap::Form form,
        Block header);

  v1::ElementType payload_type() const;
  // 0 unless payloads are wide.
  uint32_t payload_bytes() const { return form_.payload_bytes; }
  kernels::Shape payload_shape() const {
    return payload_bytes() != 0 ? kernels::Shape::kWhole : kernels::Shape::kRows;
  }

  // A claim that the lease may try to end. Whether it still can is settled when its turn comes.
  absl::StatusOr<std::shared_ptr<Claim>> FindClaim(const Lease& lease, uint64_t id) const;

  // These two are for the holder of its lock. Lapsed claims go back before the first job under a
  // lock and no other, so after that job these are all the entries that are not queued.
  std::vector<std::shared_ptr<const Claim>> Claims() const;
  // Claims that stand in the log, and whose entries recovery has put back.
  void NoteLapsed(std::vector<uint64_t> claims) { unlogged_lapses_ = std::move(claims); }

  void Describe(v1::NameInfo& info) const override;
  void OnLeaseEnd(const Lease& lease) override;

 private:
  void BeforeJob(std::span<Run* const> runs, Waiter& waiter) override;
  void AfterJob(std::span<Run* const> runs, Waiter& waiter) override;
  // Inserts as many of the claims' entries as one job holds, and returns how many claims those are.
  size_t PutBack(std::span<const std::shared_ptr<Claim>> due, Waiter& waiter);
  uint64_t CountDiscarded(std::span<Run* const> runs, Waiter& waiter) const;

  // queue_log.cc. A run is refused from its first change for which the log has no room.
  void ReserveLog(std::span<Run* const> runs, Waiter& waiter) const;
  // 0 if the call changes nothing. It raises `most_entries` by what the call may insert.
  uint64_t MostLogBytes(const Call& call, uint64_t& most_entries) const;
  void LogChanges(const Run& run, std::span<const Call> completed, Waiter& waiter);

  // The rest need the mutex.

  // Takes account of an insert or a delete that has succeeded.
  void Record(const Call& call);
  void Stand(const std::shared_ptr<Claim>& claim);
  // Follows anything that could give a sleeping delete cause to try again.
  void WakeWaits();
  // Rises whenever there are new entries to be had.
  uint64_t arrivals() const { return inserts_ + claims_.lapses(); }

  const kernels::heap::Form form_;
  // For the thread that leads.
  std::vector<uint64_t> unlogged_lapses_;
  mutable std::mutex state_mutex_;
  ClaimTable claims_;
  // As of the last job.
  uint64_t queued_ = 0;
  uint64_t inserts_ = 0;
  // Oldest first.
  std::list<Wait*> waits_;
};

}  // namespace hearth::server
