#include "client/cpp/release_queue.h"

#include <algorithm>
#include <chrono>
#include <deque>
#include <iterator>
#include <span>
#include <utility>

#include "client/cpp/failure.h"

namespace hearth::internal {
namespace {

using Entry = ReleaseQueue::Entry;
// Entries of one structure, which make one instruction.
using Group = std::span<Entry>;

// Waiting longer makes fewer and larger programs, and holds device memory longer.
constexpr std::chrono::milliseconds kGatherTime{5};
constexpr std::chrono::seconds kRetryTime{1};
// These keep a program far inside the daemon's limits, at the cost of more round trips.
constexpr size_t kMaxHandles = size_t{1} << 20;
constexpr int kMaxInstructions = 256;

// Members come first, since their instructions need the structure's handle.
std::deque<Group> SortIntoGroups(std::vector<Entry>& entries) {
  std::ranges::sort(entries, std::greater(), &Entry::structure);
  std::deque<Group> groups;
  size_t handles = 0;
  for (Entry& entry : entries) {
    handles += entry.handles.size();
    if (groups.empty() || groups.back()[0].structure != entry.structure || handles > kMaxHandles ||
        entry.kind == StructureKind::kQueue) {
      groups.emplace_back(&entry, 1);
      handles = entry.handles.size();
    } else {
      groups.back() = {groups.back().data(), groups.back().size() + 1};
    }
  }
  return groups;
}

v1::Column& AddInstruction(const Entry& entry, v1::Program& program) {
  v1::Instruction& instruction = *program.add_instructions();
  if (entry.kind == StructureKind::kArray) {
    instruction.mutable_array_delete()->mutable_array()->set_handle(entry.structure);
    return *instruction.mutable_array_delete()->mutable_versions();
  }
  if (entry.kind == StructureKind::kBdd) {
    instruction.mutable_bdd_release()->mutable_manager()->set_handle(entry.structure);
    return *instruction.mutable_bdd_release()->mutable_functions();
  }
  return *instruction.mutable_release()->mutable_handles();
}

// As many of the first groups as fit.
v1::Program MakeProgram(const std::deque<Group>& groups) {
  v1::Program program;
  size_t handles = 0;
  for (const Group group : groups) {
    if (handles >= kMaxHandles || program.instructions_size() == kMaxInstructions) break;
    if (group[0].kind == StructureKind::kQueue) {
      v1::QueueReturn& wire = *program.add_instructions()->mutable_queue_return();
      wire.mutable_queue()->set_handle(group[0].structure);
      wire.set_claim(group[0].handles[0]);
      continue;
    }
    v1::PackedColumn& packed = *AddInstruction(group[0], program).mutable_packed();
    packed.set_type(v1::ELEMENT_TYPE_U64);
    for (const Entry& entry : group) {
      packed.mutable_data()->append(reinterpret_cast<const char*>(entry.handles.data()),
                                    entry.handles.size() * sizeof(Handle));
      handles += entry.handles.size();
    }
  }
  return program;
}

}  // namespace

ReleaseQueue::ReleaseQueue(Runner run) : run_(std::move(run)), thread_([this] { Serve(); }) {}

void ReleaseQueue::Add(Entry entry) {
  if (entry.handles.empty()) return;
  const std::lock_guard lock(mutex_);
  if (stopped_) return;
  if (entries_.empty()) work_.notify_one();
  while (entry.handles.size() > kMaxHandles) {
    const auto tail = entry.handles.end() - kMaxHandles;
    entries_.push_back({entry.kind, entry.structure, {tail, entry.handles.end()}});
    entry.handles.erase(tail, entry.handles.end());
  }
  entries_.push_back(std::move(entry));
  ++added_;
}

absl::Status ReleaseQueue::Flush(const CallBudget& budget) {
  std::unique_lock lock(mutex_);
  const uint64_t target = added_;
  hurry_ = !entries_.empty();
  work_.notify_one();
  while (tried_ < target && !stopped_) {
    HEARTH_CLIENT_TRY(budget.Check());
    progress_.wait_for(lock,
                       absl::ToChronoMicroseconds(std::min(budget.NextWait(), absl::Hours(1))));
  }
  return last_round_;
}

void ReleaseQueue::Stop() {
  {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
  }
  work_.notify_one();
  progress_.notify_all();
  if (thread_.joinable()) thread_.join();
}

void ReleaseQueue::Serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    work_.wait(lock, [&] { return stopped_ || !entries_.empty(); });
    work_.wait_for(lock, last_round_.ok() ? kGatherTime : kRetryTime,
                   [&] { return stopped_ || hurry_; });
    if (stopped_) return;
    hurry_ = false;
    const uint64_t added = added_;
    std::vector<Entry> round = std::exchange(entries_, {});
    lock.unlock();
    absl::Status status = Send(round);
    lock.lock();
    std::ranges::move(round, std::back_inserter(entries_));
    last_round_ = std::move(status);
    tried_ = added;
    progress_.notify_all();
  }
}

absl::Status ReleaseQueue::Send(std::vector<Entry>& entries) {
  std::deque<Group> groups = SortIntoGroups(entries);
  while (!groups.empty()) {
    v1::Program program = MakeProgram(groups);
    absl::Status status = run_(program);
    const Reason reason = ReasonOf(status);
    if (reason == Reason::kLeaseLost) break;  // The handles went with it.
    const std::optional<uint32_t> failed = InstructionOf(status);
    const int sent = program.instructions_size();
    const int done = status.ok() ? sent : std::min(static_cast<int>(failed.value_or(0)), sent - 1);
    groups.erase(groups.begin(), groups.begin() + done);
    if (status.ok()) continue;
    if (!failed || reason == Reason::kOverloaded || reason == Reason::kOutOfMemory) {
      // Trying a handle twice is harmless, since a released one is never taken for a newer one.
      entries.erase(entries.begin(), entries.begin() + (groups.front().data() - entries.data()));
      return WhileDoing("releasing handles", status);
    }
    // A claim has timed out, or an entry is stale because its owner released it by hand. Halving
    // saves the rest of its group.
    const Group group = groups.front();
    groups.pop_front();
    if (group.size() > 1) {
      groups.push_front(group.subspan(group.size() / 2));
      groups.push_front(group.first(group.size() / 2));
    }
  }
  entries.clear();
  return absl::OkStatus();
}

}  // namespace hearth::internal
