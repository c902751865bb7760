// What has become of one function's calls, and what follows from that for its next ones.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

#include "absl/time/time.h"
#include "client/offload/board.h"

namespace hearth::offload {

struct FunctionReport {
  uint64_t declined() const;

  std::string name;
  std::string object;
  // Why it was not redirected. Empty if it was.
  std::string reason;
  uint64_t offloaded = 0;
  absl::Duration offloaded_time;
  // How many calls were declined for each reason.
  std::map<std::string, uint64_t> declines;
};

// One thread at a time may use it.
class Tally {
 public:
  explicit Tally(uint32_t declines_before_backing_off)
      : declines_before_backing_off_(declines_before_backing_off) {}

  void NoteOffloaded(absl::Duration time);
  void NoteDeclined(std::string reason);

  // Asking the broker takes some hundreds of microseconds. After several declines in a row, ever
  // more calls of that size are declined without asking.
  void BackOff(uint64_t work, FunctionBoard& board);
  // Stops the offloading of calls of this size, once they have lost more time than they saved.
  void Weigh(uint64_t work, absl::Duration saved, FunctionBoard& board);

  void AddTo(FunctionReport& report, const FunctionBoard& board) const;

 private:
  uint32_t declines_before_backing_off_;
  uint64_t offloaded_ = 0;
  absl::Duration offloaded_time_;
  std::map<std::string, uint64_t> declines_;
  uint32_t declines_in_a_row_ = 0;
  std::array<absl::Duration, kWorkClasses> savings_{};
  bool was_slower_ = false;
};

}  // namespace hearth::offload
