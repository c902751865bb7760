// How a program frees the columns that it discards, once it has finished with them.
//
// Finding their last uses takes a pass over the program, and freeing one may take a round trip. So
// neither happens until the columns amount to something.
#include <algorithm>
#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

#include "server/engine/execution.h"

namespace hearth::server {
namespace {

// Spent columns may stay up to this share of the namespace's memory, and this size.
constexpr uint64_t kSpentShare = 32;
constexpr uint64_t kMostSpentBytes = 32 << 20;
// Those that wait for a run on the workbench are on the device, and may be as large as this, beside
// which a round trip is nothing.
constexpr uint64_t kMostSpentOnWorkbench = uint64_t{1} << 30;
// Or up to this many whose lengths only the machine can tell.
constexpr uint64_t kMostSpentOfUnknownLength = 8;

uint64_t WeightOf(const Value& column, uint64_t allowance) {
  return column.length < kMostElements ? column.bytes() : allowance / kMostSpentOfUnknownLength;
}

}  // namespace

Value* Execution::SpentColumn(const LastUse& use) {
  const Step& step = steps_[use.instruction];
  if (use.column >= step.column_count || step.makes_members) return nullptr;
  return &columns_[step.first_column + use.column];
}

void Execution::FreeColumnsSpentBefore(size_t instruction) {
  for (; spent_.freed < spent_.uses.size() && spent_.uses[spent_.freed].after < instruction;
       ++spent_.freed) {
    if (Value* column = SpentColumn(spent_.uses[spent_.freed])) {
      RefundDiscarded(column->owned.size());
      // Assigning an empty string would keep the old one's memory.
      Value empty{.type = column->type};
      std::swap(*column, empty);
    }
    spent_.weighed = spent_.freed + 1;
    spent_.bytes = 0;
  }
}

void Execution::FreeSpentColumns() {
  const Step& step = steps_.back();
  if (spent_.uses.empty() && step.delivery != v1::DELIVERY_DISCARD) return;
  const uint64_t share = services_.device.memory().limit() / kSpentShare;
  const uint64_t allowance = std::min(kMostSpentBytes, share);
  if (spent_.uses.empty()) {
    for (auto column = columns_.end() - step.column_count; column != columns_.end(); ++column) {
      spent_.bytes += WeightOf(*column, allowance);
    }
    if (spent_.bytes <= allowance) return;
    spent_ = {.uses = LastUsesIn(*author_.program, loops_)};
  }

  FreeColumnsSpentBefore(run_.calls.empty() ? steps_.size() : run_.calls.front().instruction);
  for (; spent_.weighed < spent_.uses.size() && spent_.uses[spent_.weighed].after < steps_.size();
       ++spent_.weighed) {
    if (const Value* column = SpentColumn(spent_.uses[spent_.weighed])) {
      if (run_target_ == nullptr && column->pending && workbench_.Recycle(*column)) continue;
      spent_.bytes += WeightOf(*column, allowance);
    }
  }
  const uint64_t most = run_target_ == nullptr ? std::min(kMostSpentOnWorkbench, share) : allowance;
  if (spent_.bytes > most && Flush().ok()) FreeColumnsSpentBefore(steps_.size());
}

void Execution::StopReading(const Block* block, uint64_t bytes) {
  if (bytes <= std::max<uint64_t>(Workbench::kSmallBytes, columns_.size() * sizeof(Value))) return;
  if (spent_.uses.empty() && spent_.bytes != 0) {
    spent_ = {.uses = LastUsesIn(*author_.program, loops_)};
    FreeColumnsSpentBefore(steps_.size() - 1);
  }

  std::vector<Value*> parts;
  uint64_t part_bytes = 0;
  for (std::deque<Value>* values : {&columns_, &operands_}) {
    for (Value& value : *values) {
      if (value.block.get() != block) continue;
      parts.push_back(&value);
      part_bytes += value.bytes();
    }
  }
  if (part_bytes >= bytes) return;
  for (Value* part : parts) {
    Value copy{.type = part->type, .length = part->length};
    if (copy.length != 0) {
      // It may be delivered resident, and so is not to keep a slab alive.
      if (!workbench_.Allocate(copy, copy.length, /*lasting=*/true).ok()) return;
      services_.device.Copy(copy.device_data(), part->device_data(), copy.bytes(), stopper_);
    }
    *part = std::move(copy);
  }
}

void Execution::RewindLastUses(uint32_t instruction) {
  if (spent_.uses.empty()) return;
  const size_t from =
      std::ranges::lower_bound(spent_.uses, instruction, {}, &LastUse::after) - spent_.uses.begin();
  spent_.weighed = spent_.freed = std::min(spent_.freed, from);
  spent_.bytes = 0;
}

void Execution::RefundDiscarded(uint64_t bytes) {
  const uint64_t unpaid = std::min(bytes, unpaid_bytes_);
  unpaid_bytes_ -= unpaid;
  discarded_charge_.Refund(std::min(bytes - unpaid, discarded_charge_.amount()));
}

}  // namespace hearth::server
