#include "server/engine/queue.h"

#include <algorithm>
#include <bit>
#include <deque>

#include "server/engine/run_log.h"

namespace hearth::server {
namespace {

using kernels::Opcode;

// A sleeping delete is woken for entries, and looks this often only for a reason to stop. Longer
// naps cost less when thousands wait, and make a cancel or a timeout later.
constexpr auto kFirstNap = std::chrono::milliseconds(1);
constexpr auto kLongestNap = std::chrono::milliseconds(25);

absl::Status ClaimLost(uint64_t id) {
  return Error(v1::REASON_CLAIM_LOST, "claim lost: ", id,
               " has timed out or ended, or is of another lease or queue");
}

// The claim that the run begins by ending, if any.
Claim* EndedBy(const Run& run) {
  const Call& first = run.calls.front();
  return first.opcode == Opcode::kHeapInsert ? first.claim.get() : nullptr;
}

uint64_t InlineBytes(const Value& value) {
  return value.on_device() ? 0 : ImageBytes(value.bytes());
}

}  // namespace

Queue::Queue(Device& device, Metrics& metrics, v1::ElementType key_type, kernels::heap::Form form,
             Block header)
    : MachineStructure(device, metrics, v1::STRUCTURE_KIND_QUEUE, key_type,
                       std::bit_cast<uint64_t>(form), std::move(header)),
      form_(form),
      claims_(metrics) {}

v1::ElementType Queue::payload_type() const {
  if (payload_bytes() != 0) return kU8;
  return ElementBytes(element_type()) == sizeof(uint64_t) ? kU64 : kU32;
}

void Queue::Describe(v1::NameInfo& info) const {
  info.set_greatest_first(form_.greatest_first);
  info.set_payload_bytes(form_.payload_bytes);
}

absl::StatusOr<std::shared_ptr<Claim>> Queue::FindClaim(const Lease& lease, uint64_t id) const {
  const std::lock_guard lock(state_mutex_);
  if (auto claim = claims_.Find(lease, id)) return claim;
  return ClaimLost(id);
}

void Queue::OnLeaseEnd(const Lease& lease) {
  const std::lock_guard lock(state_mutex_);
  claims_.Disown(lease);
  WakeWaits();
}

std::vector<std::shared_ptr<const Claim>> Queue::Claims() const {
  const std::lock_guard lock(state_mutex_);
  return claims_.All();
}

void Queue::BeforeJob(std::span<Run* const> runs, Waiter& waiter) {
  std::unique_lock lock(state_mutex_);
  // Nothing comes between the instructions of an atomic program.
  if (!continues_under_lock()) {
    claims_.Expire();
    if (const std::vector<std::shared_ptr<Claim>> due = claims_.TakeDue(); !due.empty()) {
      lock.unlock();
      for (std::span rest(due); !rest.empty();) rest = rest.subspan(PutBack(rest, waiter));
      lock.lock();
    }
  }
  if (journal_id() != 0) {
    lock.unlock();
    ReserveLog(runs, waiter);
    lock.lock();
  }
  for (Run* run : runs) {
    Claim* claim = run->refusal.ok() ? EndedBy(*run) : nullptr;
    if (claim != nullptr && !claims_.BeginEnding(*claim)) run->refusal = ClaimLost(claim->id);
  }
}

size_t Queue::PutBack(std::span<const std::shared_ptr<Claim>> due, Waiter& waiter) {
  // Each is a run, so that it depends on no other. None is lengthy, so none can be cancelled.
  struct Return {
    Value size{.length = 1};
    Run run;
  };
  std::deque<Return> returns;
  std::vector<Run*> runs;
  // They have no reply.
  Budget nothing(0);
  ReplyRoom no_room(nothing, 0);
  uint64_t image_bytes = 0;
  for (const std::shared_ptr<Claim>& claim : due) {
    image_bytes += sizeof(kernels::Instruction) + InlineBytes(claim->keys) +
                   InlineBytes(claim->payloads) + ImageBytes(sizeof(uint64_t));
    if (image_bytes > kImageRoom) break;
    Return& added = returns.emplace_back();
    added.run.reply_room = &no_room;
    added.run.calls.push_back({.opcode = Opcode::kHeapInsert,
                               .operands = {{"keys", &claim->keys, kernels::Shape::kRows},
                                            {"payloads", &claim->payloads, payload_shape()}},
                               .outputs = {{.value = &added.size, .capacity = 1}},
                               .immediates = {claim->keys.length}});
    runs.push_back(&added.run);
  }
  RunAsJob(runs, waiter);

  const std::lock_guard lock(state_mutex_);
  for (size_t i = 0; i < runs.size(); ++i) {
    // The device keeps room for claimed entries. Were it to refuse them, they would not be lost.
    if (const Call& call = runs[i]->calls.front(); Succeeded(call)) {
      Record(call);
      if (journal_id() != 0) unlogged_lapses_.push_back(due[i]->id);
    } else {
      claims_.AddDue(due[i]);
    }
  }
  return runs.size();
}

uint64_t Queue::CountDiscarded(std::span<Run* const> runs, Waiter& waiter) const {
  uint64_t total = 0;
  for (const Run* run : runs) {
    for (const Call& call : Completed(*run)) {
      if (call.opcode != Opcode::kHeapDiscard) continue;
      const Value& result = *call.outputs.front().value;
      uint64_t count = 0;
      if (result.on_device()) {
        device().Download(std::as_writable_bytes(std::span(&count, 1)), result.device_data(),
                          waiter);
      } else {
        count = result.number(0);
      }
      total += count;
    }
  }
  return total;
}

void Queue::AfterJob(std::span<Run* const> runs, Waiter& waiter) {
  for (const Run* run : runs) {
    if (run->draft != nullptr && journal_id() != 0) LogChanges(*run, Completed(*run), waiter);
  }
  const uint64_t discarded = CountDiscarded(runs, waiter);
  const std::lock_guard lock(state_mutex_);
  for (const Run* run : runs) {
    if (const Call& first = run->calls.front(); EndedBy(*run) != nullptr && !Succeeded(first)) {
      Stand(first.claim);
    }
    for (const Call& call : Completed(*run)) Record(call);
  }
  queued_ -= discarded;
  WakeWaits();
}

void Queue::Record(const Call& call) {
  if (call.opcode == Opcode::kHeapInsert) {
    queued_ += call.outcome.rows;
    if (call.outcome.rows != 0) ++inserts_;
    if (call.claim != nullptr) claims_.End(*call.claim);
  } else if (call.opcode == Opcode::kHeapDeleteMin) {
    const Value& keys = *call.outputs[0].value;
    queued_ -= keys.length;
    if (call.claim == nullptr || keys.length == 0) return;
    Claim& claim = *call.claim;
    claim.keys = keys;
    claim.payloads = *call.outputs[1].value;
    claim.deadline = Clock::now() + claim.duration;
    Stand(call.claim);
  }
}

void Queue::Stand(const std::shared_ptr<Claim>& claim) {
  claims_.Stand(claim);
  for (Wait* wait : waits_) {
    if (wait->alarm_ > claim->deadline) wait->changed_.notify_one();
  }
}

void Queue::WakeWaits() {
  uint64_t unspoken_for = queued_ + claims_.due_entries();
  const bool has_entries = unspoken_for != 0;
  const bool drained = !has_entries && claims_.empty();
  if (!has_entries && !drained) return;
  for (Wait* wait : waits_) {
    const Want& want = wait->want_;
    const bool could_take =
        want.has_limit ? has_entries && wait->seen_ != arrivals() : unspoken_for != 0;
    if (!wait->trying_ && (drained ? want.until_drained : could_take)) {
      wait->trying_ = true;
      wait->changed_.notify_one();
    }
    if (wait->trying_ && !want.has_limit) unspoken_for -= std::min(unspoken_for, want.count);
  }
}

Queue::Wait::Wait(Queue& queue, const Want& want) : queue_(queue), want_(want) {
  const std::lock_guard lock(queue_.state_mutex_);
  seen_ = queue_.arrivals();
}

Queue::Wait::~Wait() {
  if (!place_) return;
  const std::lock_guard lock(queue_.state_mutex_);
  queue_.waits_.erase(*place_);
  // It may leave entries that it was counted on to take.
  if (trying_) queue_.WakeWaits();
}

bool Queue::Wait::Sleep(Clock::time_point until, Stopper& stopper) {
  const Clock::time_point start = Clock::now();
  std::unique_lock lock(queue_.state_mutex_);
  if (!place_) place_ = queue_.waits_.insert(queue_.waits_.end(), this);
  trying_ = false;
  queue_.WakeWaits();
  for (;;) {
    if (!trying_) {
      const Clock::time_point now = Clock::now();
      alarm_ = std::min({until, queue_.claims_.next_deadline(),
                         now + std::clamp<Clock::duration>(now - start, kFirstNap, kLongestNap)});
      changed_.wait_until(lock, alarm_);
    }
    if (queue_.claims_.Expire()) queue_.WakeWaits();
    if (Clock::now() >= until) trying_ = true;
    const bool tries = trying_;
    if (tries) seen_ = queue_.arrivals();
    lock.unlock();
    if (stopper.PollAfresh()) return false;
    if (tries) return true;
    lock.lock();
  }
}

}  // namespace hearth::server
