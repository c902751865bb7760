#include "client/cpp/call.h"

#include <utility>

#include "client/cpp/failure.h"

namespace hearth::internal {
namespace {

constexpr int kMostRuns = 8;

std::unique_ptr<Reply> NewReply() { return std::make_unique_for_overwrite<Reply>(); }

}  // namespace

Call::Call(const Client& client, Draft& draft, Reply& reply, const CallBudget& budget)
    : client_(client),
      session_(*client.session_),
      draft_(&draft),
      reply_(&reply),
      program_(draft.wire()),
      results_(reply.message.get()),
      budget_(budget) {}

Call::Call(const Client& client, v1::Program& program, v1::Results& reply, const CallBudget& budget)
    : client_(client),
      session_(*client.session_),
      program_(program),
      results_(reply),
      budget_(budget) {}

Call::Call(Belongings belongings, const CallBudget& budget)
    : belongings_(std::move(belongings)),
      client_(belongings_->client),
      session_(*client_.session_),
      draft_(belongings_->draft.get()),
      reply_(belongings_->reply.get()),
      program_(draft_->wire()),
      results_(reply_->message.get()),
      budget_(budget) {}

Call::~Call() {
  if (exchange_ && placement_ != nullptr) placement_->Spoil();
  if (wait_micros_ != 0) FirstWait()->set_wait_micros(wait_micros_);
}

absl::Status Call::Run(const Client& client, Draft& draft, Reply& reply, const CallBudget& budget) {
  Call call(client, draft, reply, budget);
  call.Prepare();
  return call.Finish();
}

Results Call::Run(const Client& client, Draft& draft, const CallBudget& budget) {
  std::unique_ptr<Reply> reply = NewReply();
  absl::Status status = Run(client, draft, *reply, budget);
  return {std::move(reply), std::move(status)};
}

absl::Status Call::RunRaw(const Client& client, v1::Program& program, v1::Results& reply,
                          const CallBudget& budget) {
  Call call(client, program, reply, budget);
  call.Prepare();
  return call.AwaitReply();
}

std::unique_ptr<Call> Call::Start(const Client& client, std::unique_ptr<Draft> draft,
                                  const CallBudget& budget) {
  std::unique_ptr<Call> call(new Call({client, std::move(draft), NewReply()}, budget));
  call->Prepare();
  if (call->exchange_) call->exchange_->Start();
  return call;
}

Results Call::Wait() {
  absl::Status status = Finish();
  return {std::move(belongings_->reply), std::move(status)};
}

Results Call::Failed(absl::Status status) { return {NewReply(), std::move(status)}; }

v1::QueueDeleteMin* Call::FirstWait() {
  if (program_.instructions().empty() || !program_.instructions(0).has_queue_delete_min()) {
    return nullptr;
  }
  v1::QueueDeleteMin* first = program_.mutable_instructions(0)->mutable_queue_delete_min();
  return first->wait_micros() == 0 ? nullptr : first;
}

void Call::Prepare() {
  status_ = session_.CheckUsable();
  if (draft_ != nullptr) status_.Update(draft_->status());
  if (!status_.ok()) return;
  lease_ = &session_.lease();
  releases_were_behind_ = session_.releases_are_behind();
  if (draft_ != nullptr && Placement::IsNeeded(*draft_, session_.options())) {
    status_ = budget_.Check();
    if (!status_.ok()) return;
    placement_ = std::make_unique<Placement>(client_, session_, *lease_, *draft_);
    status_ = placement_->Arrange(*reply_, budget_);
    if (!status_.ok()) return;
  }
  if (v1::QueueDeleteMin* const wait = FirstWait()) {
    const auto now = std::chrono::steady_clock::now();
    if (wait_micros_ == 0) {
      wait_micros_ = wait->wait_micros();
      wait_began_ = now;
    } else {
      wait->set_wait_micros(
          TimeoutMicros(absl::Microseconds(wait_micros_) - absl::FromChrono(now - wait_began_)));
    }
  }
  exchange_.emplace(session_, *lease_, program_, results_, budget_);
}

absl::Status Call::AwaitReply() {
  for (int runs = 1; exchange_; ++runs) {
    status_ = exchange_->Finish();
    // A later attempt may have been refused while one that was interrupted still runs.
    if (placement_ != nullptr &&
        (!status_.ok() || (exchange_->interrupted() && results_.has_failure()) ||
         results_.failure().reason() == v1::REASON_OUTCOME_UNKNOWN)) {
      placement_->Spoil();
    }
    const bool again = status_.ok() && results_.has_failure() && runs < kMostRuns && Recover();
    exchange_.reset();
    if (!again) break;
    results_.Clear();
    placement_.reset();
    if (reply_ != nullptr) reply_->room.reset();
    Prepare();
  }
  if (results_.has_failure() && results_.failure().reason() == v1::REASON_STALE_HANDLE &&
      session_.has_lost_a_lease()) {
    results_.mutable_failure()->mutable_message()->append(
        "; this client has lost a lease, as it does when the daemon restarts, and every handle "
        "from before then is stale");
  }
  return status_;
}

bool Call::Recover() {
  if ((!LeftNoEffect(program_, results_) && !exchange_->only_reads()) || !budget_.Check().ok()) {
    return false;
  }
  switch (results_.failure().reason()) {
    case v1::REASON_LEASE_LOST:
      return session_.Replace(*lease_, budget_).ok();
    // It was not the caller who stopped it, but the connection that broke.
    case v1::REASON_CANCELLED:
      return exchange_->interrupted();
    // The room may be held by objects that the caller has destroyed.
    case v1::REASON_OUT_OF_MEMORY:
      return releases_were_behind_ && !std::exchange(flushed_, true) &&
             session_.FlushReleases(budget_).ok();
    default:
      return false;
  }
}

absl::Status Call::Finish() {
  absl::Status status = AwaitReply();
  if (results_.has_failure()) status = StatusOf(results_);
  reply_->ended_early = status.ok() && results_.results_size() < program_.instructions_size();
  if (placement_ != nullptr) status.Update(placement_->Collect(*reply_));
  return status;
}

}  // namespace hearth::internal
