#include "client/cpp/session.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "client/cpp/exchange.h"
#include "client/cpp/failure.h"
#include "client/cpp/fork.h"
#include "client/cpp/retry.h"
#include "hearth/v1/service.pb.h"

namespace hearth::internal {
namespace {

// A lease that could not be closed in this time is left to run out. Closing also waits for a ring
// that is being opened in the background.
constexpr absl::Duration kCloseTime = absl::Seconds(1);
// Two renewals in a row may then fail.
constexpr int kRenewalsPerLease = 4;
// An idle buffer counts against a quota that other clients share. Renewals see to them, and so are
// no further apart than this.
constexpr absl::Duration kBufferIdleTime = absl::Seconds(10);
constexpr absl::Duration kRenewalRetryTime = absl::Milliseconds(500);
// Far slower than any host clears and pins memory.
constexpr double kPinnedBytesPerSecond = 100e6;
// More than any host has, and little enough to round up.
constexpr size_t kMostSharedBytes = size_t{1} << 48;

}  // namespace

absl::StatusOr<std::shared_ptr<Session>> Session::Open(const ClientOptions& options) {
  HEARTH_CLIENT_TRY(CheckNotForked());
  WatchForFork();
  HEARTH_CLIENT_LET(endpoint, Endpoint::Create(options));
  // A forked child has none of the threads and must not close its parent's lease, so it leaks.
  std::shared_ptr<Session> session(new Session(options, std::move(endpoint)), [](Session* ended) {
    if (!Forked()) delete ended;
  });
  if (options.lease == absl::ZeroDuration()) {
    v1::ActivityResponse activity;
    HEARTH_CLIENT_TRY(session->transport_.Call("Activity", v1::ActivityRequest(), activity,
                                               CallBudget({.timeout = options.connect_timeout})));
    return session;
  }
  HEARTH_CLIENT_TRY(session->OpenLease(session->lease(), options.connect_timeout));
  session->renewer_ = std::thread(&Session::KeepRenewing, session.get());
  return session;
}

Session::Session(ClientOptions options, Endpoint endpoint)
    : options_(std::move(options)),
      transport_(std::move(endpoint)),
      lease_(&leases_.emplace_back(0, absl::ZeroDuration(), absl::ZeroDuration())),
      releases_([this](v1::Program& program) {
        v1::Results reply;
        const CallBudget budget({.cancellation = &closing_});
        HEARTH_CLIENT_TRY(Exchange(*this, lease(), program, reply, budget).Finish());
        return StatusOf(reply);
      }) {}

absl::Status Session::CheckUsable() const {
  if (Forked()) return CheckNotForked();
  if (!closing_.cancelled()) return absl::OkStatus();
  return Fail(absl::StatusCode::kFailedPrecondition, Reason::kLeaseLost, "the client is closed");
}

absl::Status Session::Replace(const Lease& lost, const CallBudget& budget) {
  for (Retry retry(*this, budget);;) {
    HEARTH_CLIENT_TRY(budget.Check());
    absl::Status status = OpenLease(lost, std::min(options_.connect_timeout, budget.remaining()));
    if (ReasonOf(status) != Reason::kUnavailable || !retry.Again()) return status;
  }
}

absl::Status Session::OpenLease(const Lease& lost, absl::Duration timeout) {
  const CallBudget budget({timeout, &closing_});
  const std::lock_guard lock(opening_);
  HEARTH_CLIENT_TRY(CheckUsable());
  Lease& last = lease();
  if (&last != &lost) return absl::OkStatus();
  v1::OpenLeaseRequest request;
  request.set_duration_millis(absl::ToInt64Milliseconds(options_.lease));
  v1::OpenLeaseResponse response;
  const absl::Duration asked_at = Uptime();
  HEARTH_CLIENT_TRY(transport_.Call("OpenLease", request, response, budget));
  Lease& opened = leases_.emplace_back(response.lease(), options_.lease, asked_at);
  last.End();
  has_lost_a_lease_ = last.id() != 0;
  // The ring must not take so long that the lease runs out before its first renewal.
  OpenRing(opened, std::min(budget.remaining(), options_.lease / 2));
  lease_.store(&opened, std::memory_order_release);
  return absl::OkStatus();
}

// Without one, programs go by gRPC.
void Session::OpenRing(Lease& lease, absl::Duration timeout) {
  const std::optional<std::string> path = SocketPath(options_.address);
  if (!path || !options_.shared_memory) return;
  auto ring =
      SameHostChannel::Open(*path, options_.namespace_name, options_.token, lease.id(), timeout);
  if (ring.ok()) lease.Share(*std::move(ring));
}

std::shared_ptr<const Block> Session::Borrow(Lease& lease, size_t bytes, const CallBudget& budget) {
  const std::shared_ptr<BlockPool> pool = lease.pool();
  if (pool == nullptr || bytes > kMostSharedBytes) return nullptr;
  if (auto block = pool->Reuse(bytes)) return block;
  const std::shared_ptr<SameHostChannel> ring = lease.ring();
  if (ring == nullptr || ring->broken() || pool->WouldBeRefused(bytes)) return nullptr;
  const CallBudget asking(
      {std::min(budget.remaining(),
                options_.connect_timeout + absl::Seconds(bytes / kPinnedBytesPerSecond)),
       budget.rest().cancellation});
  ReleaseUnusedBuffers(lease);
  if (auto block = pool->Create(*ring, bytes, asking.remaining())) return block;
  // This client's own idle buffers may be what fills the quota.
  Release({.handles = pool->Trim(absl::ZeroDuration())});
  if (!ring->broken() && releases_.Flush(asking).ok() && asking.Check().ok()) {
    if (auto block = pool->Create(*ring, bytes, asking.remaining())) return block;
    pool->NoteRefusal(bytes);
  }
  return nullptr;
}

void Session::ReleaseUnusedBuffers(Lease& lease) {
  if (const auto ring = lease.ring()) Release({.handles = ring->TakeStrayBuffers()});
  if (const auto pool = lease.pool()) Release({.handles = pool->Trim(kBufferIdleTime)});
}

absl::Status Session::Query(const char* method, const Transport::Message& request,
                            Transport::Message& response) {
  HEARTH_CLIENT_TRY(CheckUsable());
  const CallBudget budget({.timeout = options_.connect_timeout});
  for (Retry retry(*this, budget);;) {
    absl::Status status = transport_.Call(method, request, response, budget);
    if (ReasonOf(status) != Reason::kUnavailable || !retry.Again()) return status;
  }
}

void Session::Release(ReleaseQueue::Entry entry) {
  if (!Forked()) releases_.Add(std::move(entry));
}

absl::Status Session::FlushReleases(const CallBudget& budget) {
  HEARTH_CLIENT_TRY(CheckUsable());
  ReleaseUnusedBuffers(lease());
  return releases_.Flush(budget);
}

void Session::Close() {
  if (Forked()) return;
  std::call_once(close_once_, [&] {
    {
      const std::lock_guard lock(mutex_);
      closing_.Cancel();
    }
    closed_.notify_one();
    if (const std::lock_guard lock(opening_); lease().id() != 0) {
      v1::CloseLeaseRequest request;
      request.set_lease(lease().id());
      v1::CloseLeaseResponse response;
      transport_.Call("CloseLease", request, response, CallBudget({.timeout = kCloseTime}))
          .IgnoreError();
    }
    releases_.Stop();
    if (renewer_.joinable()) renewer_.join();
    lease().End();
  });
}

void Session::KeepRenewing() {
  const absl::Duration period = std::min(options_.lease / kRenewalsPerLease, kBufferIdleTime);
  absl::Duration pause = period;
  std::unique_lock lock(mutex_);
  while (!closed_.wait_for(lock, absl::ToChronoMicroseconds(pause),
                           [&] { return closing_.cancelled(); })) {
    lock.unlock();
    const bool out_of_reach = ReasonOf(Renew()) == Reason::kUnavailable;
    pause = out_of_reach ? std::min(period, kRenewalRetryTime) : period;
    // A channel reconnects only while some thread is waiting on it.
    if (out_of_reach && !closing_.cancelled()) transport_.AwaitConnection(pause);
    lock.lock();
  }
}

absl::Status Session::Renew() {
  Lease& current = lease();
  v1::RenewLeaseResponse response;
  const absl::Duration asked_at = Uptime();
  absl::Status status = transport_.Call("RenewLease", current.Renewal(), response,
                                        CallBudget({options_.lease, &closing_}));
  if (absl::IsNotFound(status)) return OpenLease(current, options_.connect_timeout);
  if (!status.ok()) return status;
  current.NoteRenewed(asked_at);
  ReleaseUnusedBuffers(current);
  if (const auto ring = current.ring(); ring == nullptr || ring->broken()) {
    OpenRing(current, std::min(kCloseTime, options_.lease / kRenewalsPerLease));
  }
  return absl::OkStatus();
}

}  // namespace hearth::internal
