#include "server/engine/machine_structure.h"

#include <algorithm>
#include <thread>

#include "proto/same_host/brief_mutex.h"
#include "server/engine/job.h"
#include "server/engine/random.h"

namespace hearth::server {
namespace {

// About two small jobs: a thread that waits no longer than this is spared going to sleep.
constexpr auto kSpin = std::chrono::microseconds(40);

// None of these runs has been answered, so any order is a true one. The machine fuses neighbours.
void GroupAlike(std::span<Run*> runs) {
  const auto opcode = [](const Run* run) { return run->calls.front().opcode; };
  if (!std::ranges::is_sorted(runs, {}, opcode)) std::ranges::stable_sort(runs, {}, opcode);
}

}  // namespace

MachineStructure::MachineStructure(Device& device, Metrics& metrics, v1::StructureKind kind,
                                   v1::ElementType element_type, uint64_t shape, Block header)
    : Structure(kind, element_type),
      device_(device),
      metrics_(metrics),
      // The top bit tells members' handles from structures', and from 0.
      handle_key_(has_members() ? RandomBits() | uint64_t{1} << 63 : 0),
      shape_(shape),
      regions_(device.memory(), UseOf(kind), std::move(header), device.traits().tuning.tiny) {}

MemoryUse MachineStructure::UseOf(v1::StructureKind kind) {
  switch (kind) {
    case v1::STRUCTURE_KIND_QUEUE:
      return MemoryUse::kQueue;
    case v1::STRUCTURE_KIND_ARRAY:
      return MemoryUse::kArray;
    case v1::STRUCTURE_KIND_BDD:
      return MemoryUse::kBdd;
    case v1::STRUCTURE_KIND_SELECTION:
      return MemoryUse::kSelection;
    case v1::STRUCTURE_KIND_GRAPH:
      return MemoryUse::kGraph;
    case v1::STRUCTURE_KIND_GRID:
      return MemoryUse::kGrid;
    case v1::STRUCTURE_KIND_TABLE:
      return MemoryUse::kTable;
    default:
      return MemoryUse::kScratch;
  }
}

bool MachineStructure::Execute(Run& run, Waiter& waiter) {
  Place place{.run = &run, .arrived = Clock::now()};
  std::unique_lock lock = same_host::BriefLock(mutex_);
  if (run.locked) {
    const bool began = Work(lock, {&run}, waiter);
    continues_under_lock_ |= began;
    return began;
  }
  return AwaitTurn(lock, place, waiter) && (place.taken || Lead(lock, waiter));
}

bool MachineStructure::Lock(Waiter& waiter) {
  auto place = std::make_unique<Place>(nullptr, Clock::now());
  std::unique_lock lock(mutex_);
  if (!AwaitTurn(lock, *place, waiter)) return false;
  lock_place_ = std::move(place);
  return true;
}

void MachineStructure::Unlock() {
  const std::lock_guard lock(mutex_);
  line_.pop_front();
  lock_place_.reset();
  continues_under_lock_ = false;
  if (!line_.empty()) Wake(*line_.front());
}

bool MachineStructure::AwaitTurn(std::unique_lock<std::mutex>& lock, Place& place, Waiter& waiter) {
  const auto position = line_.insert(line_.end(), &place);
  if (line_.size() == 1) return true;
  lock.unlock();
  if (waiter.shares_thread()) {
    do {
      waiter.YieldUntil(place.woken);
    } while (!place.woken && !waiter.Poll());
  } else {
    while (!place.woken && Clock::now() - place.arrived < kSpin) std::this_thread::yield();
  }
  if (place.woken && place.taken) return true;
  same_host::LockBriefly(lock);
  if (Await(
          lock, place.changed, waiter, [&] { return place.woken.load(); },
          [&](bool stop) { return stop && !place.taken; })) {
    return true;
  }
  line_.erase(position);
  return false;
}

bool MachineStructure::Lead(std::unique_lock<std::mutex>& lock, Waiter& waiter) {
  Runs runs;
  uint64_t image_bytes = 0;
  const Clock::time_point now = Clock::now();
  for (Place* place : line_) {
    if (place->run == nullptr) break;
    image_bytes += place->run->image_bytes;
    if (!runs.empty() &&
        (runs.front()->lengthy || place->run->lengthy || image_bytes > kImageRoom)) {
      break;
    }
    place->taken = true;
    runs.push_back(place->run);
    metrics_.RecordWait(std::chrono::nanoseconds(now - place->arrived).count());
  }
  GroupAlike({runs.data(), runs.size()});
  const size_t taken = runs.size();
  const bool admitted = Work(lock, std::move(runs), waiter);
  for (size_t i = 0; i < taken; ++i) {
    Wake(*line_.front());
    line_.pop_front();
  }
  if (!line_.empty()) Wake(*line_.front());
  return admitted;
}

bool MachineStructure::Work(std::unique_lock<std::mutex>& lock, Runs runs, Waiter& waiter) {
  std::vector<Abandoned> abandoned = std::exchange(abandoned_, {});
  lock.unlock();

  const size_t released = ReleaseAbandoned(abandoned, waiter);
  const bool lengthy = runs.front()->lengthy;
  const auto admission = lengthy ? device_.AdmitLongJob(waiter) : std::nullopt;
  const bool admitted = !lengthy || admission.has_value();
  if (admitted) {
    BeforeJob(runs, waiter);
    runs.erase(
        std::remove_if(runs.begin(), runs.end(), [](const Run* run) { return !run->refusal.ok(); }),
        runs.end());
    if (!runs.empty()) {
      size_t requests = 0;
      for (const Run* run : runs) requests += run->requests;
      metrics_.RecordJob(requests);
      RunAsJob(runs, waiter);
    }
    AfterJob(runs, waiter);
  }

  same_host::LockBriefly(lock);
  for (size_t i = 0; i < released; ++i) {
    if (abandoned[i].owner_ended) owners_.erase(abandoned[i].owner);
  }
  abandoned_.insert(abandoned_.begin(), std::move_iterator(abandoned.begin() + released),
                    std::move_iterator(abandoned.end()));
  return admitted;
}

void MachineStructure::RunAsJob(std::span<Run* const> runs, Waiter& waiter) {
  const auto watch = [&](const Device::Slot* slot) {
    if (!runs.front()->lengthy) return;
    const std::lock_guard lock(mutex_);
    watched_ = slot;
  };
  const Device::Slot slot = device_.TakeSlot(waiter);
  watch(&slot);
  RunJob(slot, device_.memory(), regions_, {.handle_key = handle_key_, .shape = shape_}, runs,
         waiter);
  watch(nullptr);
}

kernels::Report MachineStructure::report() const {
  const std::lock_guard lock(mutex_);
  return watched_ == nullptr ? kernels::Report{} : watched_->report();
}

void MachineStructure::Wake(Place& place) {
  place.changed.notify_one();
  // Last, since a thread whose run is done then leaves without the mutex.
  place.woken = true;
}

size_t MachineStructure::ReleaseAbandoned(const std::vector<Abandoned>& abandoned, Waiter& waiter) {
  size_t released = 0;
  while (released < abandoned.size() && (released == 0 || !waiter.Poll())) {
    Run run;
    for (; released < abandoned.size(); ++released) {
      const Abandoned& gone = abandoned[released];
      run.image_bytes += ReleaseImageBytes(gone.handles ? &*gone.handles : nullptr);
      if (run.image_bytes > kImageRoom) break;
      run.calls.push_back(ReleaseCall(gone.owner, gone.handles ? &*gone.handles : nullptr));
    }
    RunAsJob(std::array{&run}, waiter);
  }
  return released;
}

void MachineStructure::ReleaseLater(uint32_t owner, Value handles) {
  const std::lock_guard lock(mutex_);
  abandoned_.push_back({owner, std::move(handles), /*owner_ended=*/false});
}

uint32_t MachineStructure::AddOwner() {
  const std::lock_guard lock(mutex_);
  do {
    ++last_owner_;
  } while (last_owner_ == 0 || !owners_.insert(last_owner_).second);
  return last_owner_;
}

void MachineStructure::RemoveOwner(uint32_t owner, bool has_handles, std::optional<uint64_t> only) {
  const std::lock_guard lock(mutex_);
  if (has_handles) {
    abandoned_.push_back({owner, only ? std::optional(Value::OfNumber(*only)) : std::nullopt});
  } else {
    owners_.erase(owner);
  }
}

}  // namespace hearth::server
