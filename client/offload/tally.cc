#include "client/offload/tally.h"

#include <algorithm>

namespace hearth::offload {
namespace {

// Some reasons have numbers in them.
constexpr size_t kMostReasons = 16;
// Asking then costs a tenth of a microsecond a call, on average.
constexpr uint32_t kMostSkipBits = 12;

}  // namespace

uint64_t FunctionReport::declined() const {
  uint64_t total = 0;
  for (const auto& [why, calls] : declines) total += calls;
  return total;
}

void Tally::NoteOffloaded(absl::Duration time) {
  ++offloaded_;
  offloaded_time_ += time;
  declines_in_a_row_ = 0;
}

void Tally::NoteDeclined(std::string reason) {
  if (declines_.size() >= kMostReasons && !declines_.contains(reason)) reason = "other reasons";
  ++declines_[reason];
}

void Tally::BackOff(uint64_t work, FunctionBoard& board) {
  if (++declines_in_a_row_ < declines_before_backing_off_) return;
  const uint32_t bits =
      std::min(declines_in_a_row_ - declines_before_backing_off_ + 1, kMostSkipBits);
  board.skip_below = 2 * work + 1;
  board.skips = int64_t{1} << bits;
}

void Tally::Weigh(uint64_t work, absl::Duration saved, FunctionBoard& board) {
  absl::Duration& savings = savings_[WorkClass(work)];
  // Only recent savings make up for a loss.
  savings = savings * 0.75 + saved;
  if (savings >= absl::ZeroDuration()) return;
  was_slower_ = true;
  board.least_work = std::max<uint64_t>(board.least_work, 2 * work);
}

void Tally::AddTo(FunctionReport& report, const FunctionBoard& board) const {
  report.offloaded = offloaded_;
  report.offloaded_time = offloaded_time_;
  report.declines = declines_;
  const std::array<std::string, kQuickDeclines> reasons = {
      was_slower_ ? "it is too small to pay, or like one that was slower in the daemon"
                  : "it is too small to pay",
      "it is like those that were declined just before",
      "the floating-point mode is not the default", "the program could not reach this command"};
  for (const FunctionBoard::Shard& shard : board.shards) {
    for (size_t why = 0; why < reasons.size(); ++why) {
      if (const uint64_t calls = shard.declined[why]; calls != 0) {
        report.declines[reasons[why]] += calls;
      }
    }
  }
}

}  // namespace hearth::offload
