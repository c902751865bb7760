#include "server/engine/made_members.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"

namespace hearth::server {

void MadeMembers::Add(uint32_t instruction, std::shared_ptr<Access> access, const Value& column,
                      size_t place, bool discarded) {
  batches_.push_back({instruction, std::move(access), discarded, &column, {}, {place}});
}

void MadeMembers::Carry(size_t mark, std::span<const CarriedColumn> carries) {
  for (; copied_ < batches_.size(); ++copied_) {
    batches_[copied_].copy = *std::exchange(batches_[copied_].column, nullptr);
  }
  if (mark == batches_.size()) return;
  absl::flat_hash_map<size_t, std::vector<size_t>> goes_to;
  absl::flat_hash_set<size_t> overwritten;
  for (const CarriedColumn& carry : carries) {
    goes_to[carry.from].push_back(carry.to);
    overwritten.insert(carry.to);
  }
  for (Batch& batch : std::span(batches_).subspan(mark)) {
    const auto before = batch.holders;
    batch.holders.clear();
    for (const size_t holder : before) {
      if (!overwritten.contains(holder)) batch.holders.push_back(holder);
      if (const auto found = goes_to.find(holder); found != goes_to.end()) {
        batch.holders.insert(batch.holders.end(), found->second.begin(), found->second.end());
      }
    }
  }
}

void MadeMembers::Rewind(size_t mark, uint32_t instruction, size_t place) {
  size_t kept = mark;
  for (Batch& batch : std::span(batches_).subspan(mark)) {
    auto& holders = batch.holders;
    holders.erase(std::remove_if(holders.begin(), holders.end(),
                                 [&](size_t holder) { return holder >= place; }),
                  holders.end());
    if (holders.empty()) {
      batch.access->machine_structure().ReleaseLater(batch.access->owner(), std::move(batch.copy));
      continue;
    }
    // It is now part of a discarded result from before the loop.
    batch.instruction = instruction - 1;
    batch.discarded = true;
    if (Batch& slot = batches_[kept++]; &slot != &batch) slot = std::move(batch);
  }
  batches_.resize(kept);
  copied_ = kept;
}

// The program may have released some of these itself, so stale ones are let pass.
void MadeMembers::ReleaseDiscarded(size_t end, Waiter* waiter) {
  Run run;
  const Access* target = nullptr;
  const auto release = [&] {
    MachineStructure& structure = target->machine_structure();
    if (waiter == nullptr || !structure.Execute(run, *waiter)) {
      for (const Call& call : run.calls) {
        structure.ReleaseLater(call.owner, *call.operands[0].value);
      }
    }
    run = {};
  };
  for (const Batch& batch : batches_) {
    if (batch.instruction >= end) break;
    if (!batch.discarded) continue;
    const Value* handles = batch.column != nullptr ? batch.column : &batch.copy;
    const uint64_t bytes = ReleaseImageBytes(handles);
    if (!run.calls.empty() &&
        (batch.access.get() != target || run.image_bytes + bytes > kImageRoom)) {
      release();
    }
    target = batch.access.get();
    run.image_bytes += bytes;
    run.calls.push_back(ReleaseCall(target->owner(), handles));
  }
  if (!run.calls.empty()) release();
}

}  // namespace hearth::server
