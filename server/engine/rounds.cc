// How a program goes round its loops.
//
// No run crosses the start or the end of a loop. To go round again the program forgets the body's
// steps and columns and takes back what they cost, so it holds only as much as in its first round.
#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "server/engine/execution.h"

namespace hearth::server {
namespace {

bool IsZero(const Value& one) {
  if (one.type == v1::ELEMENT_TYPE_F32) return one.number<float>(0) == 0;
  if (one.type == kF64) return one.number<double>(0) == 0;
  return std::ranges::all_of(one.host_data().first(one.bytes()),
                             [](std::byte byte) { return byte == std::byte{0}; });
}

absl::Status InContext(const absl::Status& status, const std::string& context) {
  return Error(ToFailure(status, {}).reason(), context, ": ", status.message());
}

}  // namespace

absl::StatusOr<bool> Execution::Holds(const v1::Column& condition) {
  HEARTH_RETURN_IF_ERROR(Flush());
  HEARTH_ASSIGN_OR_RETURN(const Value* value,
                          Peek({"condition", v1::ELEMENT_TYPE_UNSPECIFIED, &condition}));
  if (value->length != 1) {
    return Error(v1::REASON_UNEQUAL_LENGTHS, "column condition has ", value->length,
                 " rows, but must have one");
  }
  return !IsZero(Fetch(*value));
}

absl::Status Execution::EnterLoops() {
  for (; next_loop_ < loops_.size() && loops_[next_loop_].first == steps_.size(); ++next_loop_) {
    HEARTH_RETURN_IF_ERROR(Flush());
    open_loops_.push_back({.index = next_loop_,
                           .members = made_members_.size(),
                           .reply_bytes = reply_room_.reserved(),
                           .host_bytes = discarded_charge_.amount() + unpaid_bytes_,
                           .unfilled_bytes = unfilled_bytes_});
  }
  return absl::OkStatus();
}

absl::Status Execution::Carry(const v1::Repeat& repeat) {
  std::vector<CarriedColumn> carries;
  uint64_t host_bytes = 0;
  const auto place_of = [&](const v1::ResultRef& ref) {
    return steps_[ref.instruction()].first_column + ref.column();
  };
  const auto add = [&](const v1::Carry& carry) -> absl::Status {
    HEARTH_ASSIGN_OR_RETURN(const Value* from, Result(carry.from()));
    HEARTH_ASSIGN_OR_RETURN(const Value* to, Result(carry.to()));
    if (from->type != to->type) {
      return Error(v1::REASON_WRONG_TYPE, "it is from a column of ", TypeName(from->type),
                   ", but goes to one of ", TypeName(to->type));
    }
    host_bytes += from->owned.size();
    carries.push_back({place_of(carry.from()), place_of(carry.to())});
    return absl::OkStatus();
  };
  for (const v1::Carry& carry : repeat.carries()) {
    if (const absl::Status added = add(carry); !added.ok()) {
      return InContext(added, absl::StrCat("carry ", carries.size()));
    }
  }
  if (!discarded_charge_.Add(host_bytes)) return HostMemoryError(services_.host_memory);
  OpenLoop& loop = open_loops_.back();
  loop.carried_bytes = host_bytes;
  made_members_.Carry(loop.members, carries);
  // All are read before any is written. A copy shares its device memory.
  std::vector<Value> values;
  values.reserve(carries.size());
  for (const CarriedColumn& carry : carries) values.push_back(columns_[carry.from]);
  for (size_t i = 0; i < carries.size(); ++i) std::swap(columns_[carries[i].to], values[i]);
  return absl::OkStatus();
}

absl::StatusOr<std::optional<uint64_t>> Execution::EndRound(const v1::Repeat& repeat, bool holds) {
  HEARTH_RETURN_IF_ERROR(Carry(repeat));
  const uint64_t round = open_loops_.back().round;
  const bool again = holds && round < repeat.most_rounds();
  turn_ = again ? Turn::kGoRound : Turn::kLeaveLoop;
  return again ? std::nullopt : std::optional(round);
}

void Execution::GoRound() {
  OpenLoop& loop = open_loops_.back();
  const uint32_t first = loops_[loop.index].first;
  services_.tenant.Count(Record(std::span(steps_).subspan(first)));
  const size_t first_column = steps_[first].first_column;
  made_members_.Rewind(loop.members, first, first_column);
  RefundHandles(std::span(steps_).subspan(first));
  columns_.resize(first_column);
  steps_.resize(first);
  reply_room_.Return(reply_room_.reserved() - loop.reply_bytes, 1);
  const uint64_t owed = discarded_charge_.amount() + unpaid_bytes_;
  RefundDiscarded(owed - std::min(owed, loop.host_bytes + loop.carried_bytes));
  unfilled_bytes_ = loop.unfilled_bytes;
  RewindLastUses(first);
  next_loop_ = loop.index + 1;
  ++loop.round;
}

absl::Status Execution::WithRounds(absl::Status status) const {
  for (auto loop = open_loops_.rbegin(); loop != open_loops_.rend(); ++loop) {
    status = InContext(status,
                       absl::StrCat("in round ", loop->round, " of the loop from instruction ",
                                    loops_[loop->index].first, " to ", loops_[loop->index].last));
  }
  return status;
}

}  // namespace hearth::server
