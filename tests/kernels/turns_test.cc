// The machine's choice of jobs, driven on the host with made-up times.
#include "kernels/machine/turns.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace hearth::kernels {
namespace {

class TurnsTest : public ::testing::Test {
 protected:
  static constexpr uint64_t kSlice = 800;
  static constexpr uint64_t kLong = 1000 * kSlice;
  static constexpr Schedule kSchedule{.grid_slice_nanos = kSlice, .resumed_jobs = 2};

  // Sends one large job after another, and misses a turn between them.
  struct Sender {
    uint8_t share = 0;
    uint64_t job_nanos = UINT64_MAX;
    // A slice is made of whole steps, so it overruns if one is longer.
    uint64_t step_nanos = 1;
    uint64_t left = job_nanos;
    uint64_t had = 0;
  };

  void Announce(uint8_t slot, uint8_t share, SlotState state) {
    machine_->slots[slot] = {.state = state, .share = share};
    machine_->active[machine_->active_count++] = slot;
  }

  void Add(const Sender& sender) {
    Announce(senders_.size(), sender.share, SlotState::kOnGrid);
    senders_.push_back(sender);
  }

  void TakeTurn() {
    BeginTurn(*machine_, kSchedule, now_);
    const uint32_t slot = machine_->turn.slot;
    Sender& sender = senders_[slot];
    const uint64_t nanos =
        std::min(sender.left, std::max(machine_->turn.most_nanos, sender.step_nanos));
    now_ += nanos;
    sender.had += nanos;
    sender.left -= nanos;
    if (sender.left == 0) machine_->slots[slot].state = SlotState::kFree;
    EndTurn(*machine_, now_);
    const std::span active(machine_->active, machine_->active_count);
    if (sender.left == 0) machine_->active_count -= std::ranges::remove(active, slot).size();
    for (uint32_t other = 0; other < senders_.size(); ++other) {
      if (other == slot || senders_[other].left != 0) continue;
      senders_[other].left = senders_[other].job_nanos;
      Announce(other, senders_[other].share, SlotState::kOnGrid);
    }
  }

  void RunFor(uint64_t nanos) {
    for (Sender& sender : senders_) sender.had = 0;
    for (const uint64_t end = now_ + nanos; now_ < end;) TakeTurn();
  }

  double Had(uint8_t share) const {
    uint64_t nanos = 0;
    for (const Sender& sender : senders_) nanos += sender.share == share ? sender.had : 0;
    return static_cast<double>(nanos);
  }

  std::unique_ptr<Machine> machine_ = std::make_unique<Machine>();
  std::vector<Sender> senders_;
  uint64_t now_ = 0;
};

TEST_F(TurnsTest, SharesAreEqualHoweverManyJobsEachHas) {
  Add({.share = 0});
  for (int job = 0; job < 4; ++job) Add({.share = 1});
  for (int job = 0; job < 25; ++job) Add({.share = 2});
  RunFor(3 * kLong);
  for (const uint8_t share : {0, 1, 2}) EXPECT_NEAR(Had(share), kLong, kSlice);
  for (const Sender& sender : std::span(senders_).last(25)) {
    EXPECT_NEAR(sender.had, Had(2) / 25, kSlice);
  }
}

TEST_F(TurnsTest, AShareThatOverrunsItsSlicesPaysForIt) {
  Add({.share = 0});
  Add({.share = 1, .step_nanos = 7 * kSlice});
  RunFor(kLong);
  EXPECT_NEAR(Had(0), Had(1), 7 * kSlice);
}

TEST_F(TurnsTest, ShortJobsSentOneByOneKeepUpWithAnEndlessOne) {
  Add({.share = 0});
  Add({.share = 1, .job_nanos = kSlice / 4});
  RunFor(kLong);
  EXPECT_NEAR(Had(0), Had(1), kSlice);
}

TEST_F(TurnsTest, AShareGainsNothingByIdling) {
  Add({.share = 0});
  RunFor(kLong);
  Add({.share = 1});
  RunFor(20 * kSlice);
  EXPECT_NEAR(Had(0), Had(1), 2 * kSlice);
}

TEST_F(TurnsTest, ARoundRunsEveryArrivalAndResumesAFewOfEachSharesSmallJobsInTurn) {
  for (uint8_t slot = 0; slot < 6; ++slot) Announce(slot, 0, SlotState::kOnBlock);
  Announce(6, 1, SlotState::kOnBlock);
  for (uint8_t slot = 7; slot < 10; ++slot) Announce(slot, 0, SlotState::kArrived);
  std::vector<int> slices(10);
  const Round& round = machine_->round;
  for (int count = 0; count < 3; ++count) {
    ChooseSmallJobs(*machine_, kSchedule);
    EXPECT_FALSE(round.has_large);
    for (const uint8_t slot : std::span(round.small_slots, round.small_count)) ++slices[slot];
  }
  EXPECT_EQ(slices, (std::vector{1, 1, 1, 1, 1, 1, 3, 3, 3, 3}));
}

}  // namespace
}  // namespace hearth::kernels
