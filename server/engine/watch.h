// Every reason to stop a program. It also lists the program as a job once it has run for a while,
// and logs it if it turns out slow.
#pragma once

#include <atomic>

#include "server/engine/lease.h"
#include "server/engine/origin.h"
#include "server/engine/stopper.h"

namespace hearth::server {

// While it recovers or drains, the daemon starts no program. Once it is stopping, it cancels them.
enum class Phase : uint8_t { kRecovering, kServing, kDraining, kStopping };

absl::Status RecoveringError();
absl::Status StoppingError();

// Those of a program's first and last instructions.
struct OuterKinds {
  std::optional<size_t> first;
  std::optional<size_t> last;
};
// `job` is 0 for a program that was never listed.
void LogSlowRequest(const Tenant& tenant, uint64_t job, Clock::duration taken,
                    uint64_t instructions, OuterKinds kinds);

class Watch final : public Stopper {
 public:
  Watch(const v1::Program& program, const Origin& origin, const Lease& lease,
        const std::atomic<Phase>& phase, Budget& waiting_deletes);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

  // For work that is no program, before the first Poll.
  void ListAs(const char* operation) { job_.operation = operation; }
  void Follow(ReplyLog::Entry& entry) { entry_ = &entry; }
  // For a retry, which stands aside if the first attempt does.
  void Shadow(const ReplyLog::Entry* entry) { first_attempt_ = entry; }
  // A program that has waited for a queue's entries is as slow as it asked to be.
  void LogIfSlowerThan(Clock::duration slow) const;

  bool Poll() override;
  bool PollAfresh() override { return Judge(Phase::kDraining, origin_.call.HasEnded()); }
  bool shares_thread() const override { return origin_.call.shares_thread(); }
  void Yield() override { origin_.call.Yield(); }
  void YieldUntil(const std::atomic<bool>& ready) override { origin_.call.YieldUntil(ready); }
  absl::Status Why() const override { return why_; }
  absl::Status StandAside() override;
  void NoteInstruction(uint32_t index) override {
    job_.instruction.store(index, std::memory_order_relaxed);
  }
  void NoteUnstoppable() override { job_.unstoppable = true; }

 private:
  bool Judge(Phase stops_at, bool call_ended);

  const Origin& origin_;
  const Lease& lease_;
  const std::atomic<Phase>& phase_;
  Clock::time_point deadline_;
  Charge aside_;
  JobState job_;
  // 0 until it is listed.
  uint64_t job_id_ = 0;
  ReplyLog::Entry* entry_ = nullptr;
  const ReplyLog::Entry* first_attempt_ = nullptr;
  absl::Status why_;
};

}  // namespace hearth::server
