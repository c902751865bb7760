// The checker on histories that are written by hand.
#include "tests/linearizability/checker.h"

#include <gtest/gtest.h>

#include <sstream>

namespace hearth::linearizability {
namespace {

using Entries = std::vector<Entry>;

constexpr Entry kLow = {1, 0};
constexpr Entry kMiddle = {2, 0};
constexpr Entry kHigh = {3, 0};

Operation Insert(int64_t called, int64_t returned, Entries given, uint64_t queued) {
  return {Kind::kInsert, called, returned, std::move(given), 0, UINT64_MAX, {}, queued};
}
Operation Take(Kind kind, int64_t called, int64_t returned, uint64_t count, Entries taken,
               uint64_t up_to = UINT64_MAX) {
  return {kind, called, returned, {}, count, up_to, std::move(taken)};
}
Operation Delete(int64_t called, int64_t returned, uint64_t count, Entries taken,
                 uint64_t up_to = UINT64_MAX) {
  return Take(Kind::kDelete, called, returned, count, std::move(taken), up_to);
}
Operation Size(int64_t called, int64_t returned, uint64_t queued, uint64_t claimed = 0) {
  return {Kind::kSize, called, returned, {}, 0, UINT64_MAX, {}, queued, claimed};
}

bool Accepts(const History& history) { return !FindViolation(history).has_value(); }

// The three entries go in, and then one session does this.
bool AcceptsAfterThree(const Session& session) {
  return Accepts({{Insert(0, 1, {kHigh, kLow, kMiddle}, 3)}, session});
}

TEST(CheckerTest, OverlappingOperationsMayTakeEffectInEitherOrder) {
  EXPECT_TRUE(Accepts({}));
  EXPECT_TRUE(Accepts({{Insert(0, 9, {kLow}, 1)}, {Delete(1, 2, 1, {kLow})}}));
  EXPECT_TRUE(Accepts({{Insert(0, 9, {kLow}, 1)}, {Delete(7, 8, 1, {})}}));
}

TEST(CheckerTest, OperationsThatDoNotOverlapKeepTheirOrder) {
  EXPECT_FALSE(Accepts({{Insert(3, 4, {kLow}, 1)}, {Delete(1, 2, 1, {kLow})}}));
  EXPECT_FALSE(Accepts({{Insert(1, 2, {kLow}, 1)}, {Delete(3, 4, 1, {})}}));
}

TEST(CheckerTest, ItGoesBackOnAChoiceThatFailsLater) {
  // Either insert fits first, and only the peek tells which it was.
  for (const Entry& first : {kLow, kHigh}) {
    const Entry second = first == kLow ? kHigh : kLow;
    EXPECT_TRUE(Accepts({{Insert(0, 9, {kLow}, 1)},
                         {Insert(0, 9, {kHigh}, 1)},
                         {Delete(1, 2, 1, {first}), Take(Kind::kPeek, 10, 11, 5, {second})}}));
  }
}

TEST(CheckerTest, ADeleteMustGiveExactlyTheLeastEntriesInOrder) {
  EXPECT_TRUE(AcceptsAfterThree({Delete(2, 3, 2, {kLow, kMiddle})}));
  EXPECT_FALSE(AcceptsAfterThree({Delete(2, 3, 2, {kLow, kHigh})}));
  EXPECT_FALSE(AcceptsAfterThree({Delete(2, 3, 2, {kMiddle, kLow})}));
  EXPECT_FALSE(AcceptsAfterThree({Delete(2, 3, 2, {kLow})}));
  EXPECT_FALSE(AcceptsAfterThree({Delete(2, 3, 2, {kLow, kMiddle, kHigh})}));
  EXPECT_FALSE(AcceptsAfterThree({Delete(2, 3, 1, {{1, 7}})}));
}

TEST(CheckerTest, ADeleteUpToAKeyIncludesThatKeyAndNoLaterOne) {
  EXPECT_TRUE(AcceptsAfterThree({Delete(2, 3, 9, {kLow, kMiddle}, 2)}));
  EXPECT_FALSE(AcceptsAfterThree({Delete(2, 3, 9, {kLow}, 2)}));
  EXPECT_FALSE(AcceptsAfterThree({Delete(2, 3, 9, {kLow, kMiddle, kHigh}, 2)}));
}

TEST(CheckerTest, APeekRemovesNothing) {
  const Operation peek = Take(Kind::kPeek, 2, 3, 1, {kLow});
  EXPECT_TRUE(AcceptsAfterThree({peek, Size(4, 5, 3)}));
  EXPECT_FALSE(AcceptsAfterThree({peek, Size(4, 5, 2)}));
}

TEST(CheckerTest, AnEntryLeavesAsOftenAsItWentIn) {
  const Session taker = {Delete(2, 3, 1, {kLow})};
  EXPECT_FALSE(Accepts({{Insert(0, 1, {kLow}, 1)}, taker, taker}));
  EXPECT_TRUE(Accepts({{Insert(0, 1, {kLow, kLow}, 2)}, taker, taker}));
}

TEST(CheckerTest, ABatchIsNeverSeenHalfDone) {
  const Session batch = {Insert(0, 9, {kLow, kHigh}, 2)};
  EXPECT_FALSE(Accepts({batch, {Size(1, 2, 1)}}));
  EXPECT_FALSE(Accepts({batch, {Delete(1, 2, 1, {kHigh})}}));
  EXPECT_FALSE(Accepts({{Insert(0, 1, {kLow, kMiddle, kHigh}, 3)},
                        {Delete(2, 9, 2, {kLow, kHigh})},
                        {Delete(2, 9, 1, {kMiddle})}}));
}

TEST(CheckerTest, WhatOneSessionHasSeenCannotBeUnseenByAnother) {
  EXPECT_FALSE(Accepts({{Insert(0, 9, {kLow}, 1)}, {Size(1, 2, 1)}, {Size(3, 4, 0)}}));
}

TEST(CheckerTest, AcknowledgingAndInsertingSuccessorsIsOneStep) {
  const Session worker = {Insert(0, 1, {kLow}, 1),
                          Take(Kind::kClaim, 2, 3, 1, {kLow}),
                          {Kind::kAcknowledge, 4, 9, {kHigh}, 1, UINT64_MAX, {}, 1}};
  EXPECT_TRUE(Accepts({worker, {Size(5, 6, 0, 1), Size(7, 8, 1, 0)}}));
  EXPECT_FALSE(Accepts({worker, {Size(5, 6, 0, 0)}}));
  EXPECT_FALSE(Accepts({worker, {Size(5, 6, 1, 1)}}));
  Operation idle = Take(Kind::kClaim, 5, 6, 1, {});
  EXPECT_TRUE(Accepts({worker, {idle}}));
  idle.drained = true;
  EXPECT_FALSE(Accepts({worker, {idle}}));
}

TEST(CheckerTest, ReturnedEntriesAreQueuedAgain) {
  const Operation claim = Take(Kind::kClaim, 2, 3, 1, {kLow});
  const Operation back = {Kind::kReturn, 4, 5, {kLow}, 1};
  EXPECT_TRUE(AcceptsAfterThree({claim, back, Delete(6, 7, 1, {kLow})}));
  EXPECT_FALSE(AcceptsAfterThree({claim, back, Delete(6, 7, 1, {kMiddle})}));
}

// There are over 10^21 orders to try, and 11^4 states.
TEST(CheckerTest, ItTriesNoStateTwiceAndNamesWhereItWasStuck) {
  History history(4, Session(10, Size(0, 1, 0)));
  history[2].push_back(Size(2, 3, 1));
  const std::string violation = FindViolation(history).value_or("");
  EXPECT_NE(violation.find("session 2, operation 10: size"), std::string::npos) << violation;
}

TEST(HistoryTest, AnOperationIsReadAsItWasWritten) {
  const Operation written = {Kind::kAcknowledge, 1, 2, {kLow, kHigh}, 3, 4,
                             {{5, UINT64_MAX}},  6, 7, true};
  std::stringstream text;
  Operation read;
  ASSERT_TRUE(text << written && text >> read);
  EXPECT_EQ(read, written);
}

}  // namespace
}  // namespace hearth::linearizability
