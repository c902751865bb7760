#include "server/engine/workbench.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "kernels/vector/immediates.h"
#include "server/engine/job.h"
#include "server/engine/vector.h"
#include "server/status_macros.h"

namespace hearth::server {
namespace {

constexpr uint64_t kSlabBytes = 512 * 1024;
constexpr uint64_t kSlabAlignment = 256;
// Scratch that a job has from the start, which spares a small one asking.
constexpr uint64_t kFirstWorkBytes = 256 * 1024;
// Those two are taken only while this many times as much memory is free.
constexpr uint64_t kPlenty = 64;

// A run's blocks are all held until it ends, so they stay near this share of the memory, and this
// size, beside which a round trip is nothing.
constexpr uint64_t kRunShare = 16;
constexpr uint64_t kMostRunBytes = uint64_t{1} << 30;

// A column is worth moving if its block is more than this many times its size, and this large.
constexpr uint64_t kMostSlack = 3;
constexpr uint64_t kLeastMovedBlock = 8 * 1024;

}  // namespace

uint64_t Workbench::MemoryShare() const {
  return std::min(kMostRunBytes, device_.memory().limit() / kRunShare);
}

absl::Status Workbench::Allocate(Value& value, uint64_t capacity, bool lasting) {
  Memory& memory = device_.memory();
  const uint64_t bytes = capacity * ElementBytes(value.type);
  if (!lasting && bytes <= kSmallBytes) {
    if (slab_ != nullptr && slab_used_ + bytes > kSlabBytes) slab_.reset();
    if (slab_ == nullptr && memory.available() / kSlabBytes >= kPlenty) {
      if (Block block = memory.Allocate(kSlabBytes, MemoryUse::kScratch)) {
        slab_ = std::make_shared<Block>(std::move(block));
        slab_used_ = 0;
      }
    }
    if (slab_ != nullptr) {
      value.block = slab_;
      value.offset = slab_used_;
      slab_used_ += kernels::DivideUp(bytes, kSlabAlignment) * kSlabAlignment;
      return absl::OkStatus();
    }
  }
  HEARTH_ASSIGN_OR_RETURN(Value room,
                          AllocateValue(memory, value.type, capacity, MemoryUse::kScratch));
  value.block = std::move(room.block);
  value.offset = 0;
  return absl::OkStatus();
}

bool Workbench::Recycle(const Value& spent) {
  if (!spent.on_device() || spent.block->bytes() <= kSlabBytes) return false;
  spent_.push_back(&spent);
  return true;
}

// A block is free once all the values that hold it are spent. They keep it until the run has gone.
bool Workbench::Overwrite(Value& output, uint64_t capacity) {
  if (!gathering_) return false;
  const uint64_t bytes = capacity * ElementBytes(output.type);
  for (const Value* spent : spent_) {
    const std::shared_ptr<Block>& block = spent->block;
    if (block->bytes() < bytes || block->bytes() > kMostSlack * bytes ||
        std::ranges::count(spent_, block, &Value::block) != block.use_count()) {
      continue;
    }
    output.block = block;
    output.offset = 0;
    recycled_bytes_ += bytes;
    return true;
  }
  return false;
}

void Workbench::Add(const ColumnCall& call) {
  if (!std::exchange(gathering_, true)) spent_.clear();
  for (const ColumnOutput& output : call.outputs) {
    run_bytes_ += output.length.most * ElementBytes(output.type);
  }
  run_needs_scratch_ |= call.needs_scratch;
}

bool Workbench::Execute(Run& run, Waiter& waiter) {
  run_bytes_ = recycled_bytes_ = 0;
  gathering_ = false;
  const bool needs_scratch = std::exchange(run_needs_scratch_, false);
  const auto admission = run.lengthy ? device_.AdmitLongJob(waiter) : std::nullopt;
  if (run.lengthy && !admission) return false;

  Memory& memory = device_.memory();
  Regions regions(memory, MemoryUse::kScratch, Block(), device_.traits().tuning.tiny);
  if (needs_scratch && memory.available() / kFirstWorkBytes >= kPlenty) {
    regions.Prepare(kernels::vector::kWorkRegion, kFirstWorkBytes);
  }
  metrics_.RecordJob(1);
  RunJob(device_.TakeSlot(waiter), memory, regions, {}, std::array{&run}, waiter);
  return true;
}

void Workbench::Fit(Value& value, bool lasting, Waiter& waiter) {
  if (!value.on_device()) return;
  const uint64_t held = value.block->bytes();
  if (held < kLeastMovedBlock || held <= kMostSlack * value.bytes()) return;
  if (!lasting && held <= kSlabBytes) return;
  if (!lasting && unfilled_bytes_ + held <= MemoryShare()) {
    unfilled_bytes_ += held - value.bytes();
    return;
  }
  // Copying leaves the large block mapped for the next, which is quicker than unmapping part of it.
  Value fitted{.type = value.type, .length = value.length};
  if (value.length != 0) {
    if (!Allocate(fitted, value.length, lasting).ok()) return;
    device_.Copy(fitted.device_data(), value.device_data(), value.bytes(), waiter);
  }
  value = std::move(fitted);
}

}  // namespace hearth::server
