// What the copies of a Client share: the connection, and a lease that is renewed in the background
// and replaced if it is lost. Thread-safe.
#pragma once

#include <hearth/options.h>

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <thread>

#include "absl/status/statusor.h"
#include "client/cpp/block.h"
#include "client/cpp/call_budget.h"
#include "client/cpp/lease.h"
#include "client/cpp/release_queue.h"
#include "client/cpp/transport.h"

namespace hearth::internal {

class Session {
 public:
  static absl::StatusOr<std::shared_ptr<Session>> Open(const ClientOptions& options);

  const ClientOptions& options() const { return options_; }
  Transport& transport() { return transport_; }
  const Endpoint& endpoint() const { return transport_.endpoint(); }
  const Cancellation& closing() const { return closing_; }
  absl::Status CheckUsable() const;

  // The newest, which lasts as long as the session. Its id is 0 if the options asked for none.
  Lease& lease() const { return *lease_.load(std::memory_order_acquire); }
  bool has_lost_a_lease() const { return has_lost_a_lease_; }
  // Opens another, unless some thread has done so.
  absl::Status Replace(const Lease& lost, const CallBudget& budget);

  // At least `bytes` that the daemon shares with this lease, or null if they cannot be had.
  std::shared_ptr<const Block> Borrow(Lease& lease, size_t bytes, const CallBudget& budget);

  // A unary call that is safe to repeat.
  absl::Status Query(const char* method, const Transport::Message& request,
                     Transport::Message& response);

  void Release(ReleaseQueue::Entry entry);
  bool releases_are_behind() const { return releases_.behind(); }
  absl::Status FlushReleases(const CallBudget& budget);
  void Close();

 private:
  Session(ClientOptions options, Endpoint endpoint);
  ~Session() { Close(); }

  // Tries once. `lost` is as for Replace.
  absl::Status OpenLease(const Lease& lost, absl::Duration timeout);
  void OpenRing(Lease& lease, absl::Duration timeout);
  void ReleaseUnusedBuffers(Lease& lease);
  void KeepRenewing();
  absl::Status Renew();

  const ClientOptions options_;
  Transport transport_;
  Cancellation closing_;  // Cuts short what the background threads are waiting for.
  std::once_flag close_once_;

  std::mutex opening_;  // Guards `leases_`, and is held while one is opened.
  // A lost one is kept, though empty, so that a call needs neither a lock nor a count to use it.
  std::list<Lease> leases_;
  std::atomic<Lease*> lease_;
  std::atomic<bool> has_lost_a_lease_ = false;

  std::mutex mutex_;
  std::condition_variable closed_;
  ReleaseQueue releases_;
  std::thread renewer_;
};

}  // namespace hearth::internal
