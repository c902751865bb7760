#include "server/engine/job_list.h"

#include "server/engine/instructions.h"
#include "server/engine/random.h"

namespace hearth::server {

uint64_t JobList::Add(JobState& job) {
  // Short enough to type, and from a random start, so that one from another boot is unlikely to
  // match.
  static std::atomic<uint64_t> last_id = RandomBits() % 1'000'000;
  const uint64_t id = ++last_id;
  const std::lock_guard lock(mutex_);
  jobs_[id] = &job;
  return id;
}

void JobList::Remove(uint64_t id) {
  const std::lock_guard lock(mutex_);
  jobs_.erase(id);
}

absl::Status JobList::Cancel(uint64_t id) {
  const std::lock_guard lock(mutex_);
  const auto found = jobs_.find(id);
  if (found == jobs_.end()) {
    return Error(v1::REASON_NAME_NOT_FOUND, "no job ", id, " is running in this namespace");
  }
  if (found->second->unstoppable) {
    return Error(v1::REASON_INVALID_ARGUMENT, "job ", id, " is atomic and has begun");
  }
  found->second->cancelled = true;
  return absl::OkStatus();
}

void JobList::Describe(v1::NamespaceActivity& activity) const {
  const std::lock_guard lock(mutex_);
  const Clock::time_point now = Clock::now();
  for (const auto& [id, state] : jobs_) {
    v1::Job& job = *activity.add_jobs();
    job.set_id(id);
    job.set_age_micros((now - state->arrived) / std::chrono::microseconds(1));
    job.set_instruction(state->instruction);
    job.set_operation(state->operation != nullptr
                          ? state->operation
                          : OperationName(InstructionKind(state->program, job.instruction())));
    job.set_instructions(state->program.instructions_size());
    job.set_atomic(state->program.atomic());
  }
}

}  // namespace hearth::server
