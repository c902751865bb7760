// The buffers that offloaded calls pass through, one call at a time. They are slow to make, so a
// thread makes them ahead of need, and they are kept. Thread-safe.
#pragma once

#include <hearth/client.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "client/offload/call_layout.h"
#include "client/offload/shared_file.h"

namespace hearth::offload {

class Workspace {
 public:
  // The sole use of buffers that are large enough. A call's Results must go before it does.
  class Loan {
   public:
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan();

    // The caller may go on reading the staging file, so no other call may use it.
    void AbandonStaging() { abandons_staging_ = true; }

    Buffer<uint64_t> input;
    std::shared_ptr<SharedFile> staging;

   private:
    friend class Workspace;
    explicit Loan(Workspace& owner) : owner_(owner) {}

    Workspace& owner_;
    uint64_t room_bytes_ = 0;
    bool abandons_staging_ = false;
  };

  // No buffer will have over `most_bytes`.
  Workspace(Client client, uint64_t most_bytes);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  void Prepare(const CallSizes& sizes);
  // Does not wait for buffers that are unlikely to be ready within `patience`. Fails with
  // DeadlineExceeded if they may be there for a later call.
  absl::StatusOr<std::unique_ptr<Loan>> Borrow(const CallSizes& sizes, absl::Duration patience);
  // Drops the daemon's buffers, which do not outlast its lease.
  void Reset();
  // Ends every wait.
  void Cancel();

  // Of the host's copies for a call: into the input, into the staging file, and out of it.
  absl::Duration CopyTime(const CallSizes& sizes) const;
  void NoteCopyTime(const CallSizes& sizes, absl::Duration time);

 private:
  bool IsTooLarge(const CallSizes& sizes) const;
  void MakeWanted();
  // These need the mutex. The first gives the sizes of those that have yet to be made.
  CallSizes Missing(const CallSizes& sizes) const;
  absl::Duration MakingTime() const;
  void Make(const CallSizes& missing);

  const Client client_;
  const uint64_t most_bytes_;

  mutable absl::Mutex mutex_;
  Buffer<uint64_t> input_;
  std::shared_ptr<SharedFile> staging_;
  // The client library takes a result's room from those of its buffers that are idle, and frees
  // the ones that stay so. These are held until a call needs them. The last was used last.
  std::vector<Buffer<uint8_t>> rooms_;
  uint64_t lent_room_bytes_ = 0;
  bool lent_ = false;
  bool cancelled_ = false;
  // The first is being made.
  std::deque<CallSizes> wanted_;
  absl::Time making_since_;
  // These two start as guesses.
  double making_nanos_per_byte_ = 1.5;
  double copy_nanos_per_byte_ = 0.1;

  std::thread maker_;
};

}  // namespace hearth::offload
