// Random programs on queues of every form, against the model.
#include <tuple>

#include "tests/kernels/heap_model.h"

namespace hearth::heap_test {
namespace {

using server_test::Peer;
using testing::TestDaemon;

// The queue grows to about `most` entries and drains, in turn, in batches of every size.
class RandomProgram {
 public:
  RandomProgram(Peer& peer, const Form& form, uint64_t most, uint64_t seed)
      : queue_(peer, form),
        other_(peer, {form.key_type, !form.greatest_first, form.payload_bytes}),
        source_(form, seed),
        most_(most) {}

  void Run(int instructions) {
    for (int i = 0; i < instructions; ++i) {
      Step();
      if (queue_.size() == 0) growing_ = true;
      if (queue_.size() > most_) growing_ = false;
    }
    for (const uint64_t claim : queue_.claims()) queue_.Return(claim);
    queue_.DeleteMin(kEverything);
    queue_.Claim(1);
  }

 private:
  uint64_t Count() {
    const uint64_t bounds[] = {4, most_ / 40, most_ / 10, most_ / 3};
    return source_.Below(bounds[source_.Below(4)]);
  }
  Keys AnyKind() { return static_cast<Keys>(source_.Below(kKindsOfKeys)); }
  Rows AnyRows() {
    const uint64_t count = Count();
    return source_.Draw(count, AnyKind());
  }
  // As often as not, a key that is in the queue.
  Key AnyKey() {
    if (queue_.size() == 0 || source_.Below(2) == 0) return source_.DrawKey(AnyKind());
    return queue_.KeyAt(source_.Below(queue_.size()));
  }

  void Step() {
    const uint64_t count = Count();
    const std::vector<uint64_t> claims = queue_.claims();
    const uint64_t choice = source_.Below(32);
    if (choice < 16) {
      if ((choice < 13) == growing_) return queue_.Insert(AnyRows());
      queue_.DeleteMin(count);
    } else if (choice < 19) {
      queue_.Peek(count);
    } else if (choice < 22) {
      queue_.DeleteMin(growing_ ? count : kEverything, AnyKey());
    } else if (choice < 25) {
      queue_.Claim(count, choice == 22 ? std::optional(AnyKey()) : std::nullopt);
    } else if (choice < 29 && !claims.empty()) {
      const uint64_t claim = claims[source_.Below(claims.size())];
      choice < 27 ? queue_.Return(claim) : queue_.Acknowledge(claim, AnyRows());
    } else if (choice == 29) {
      queue_.Discard(AnyKey());
    } else if (choice == 30) {
      other_.Insert(AnyRows());
      queue_.Merge(growing_ && source_.Below(3) == 0 ? queue_ : other_);
      other_.DeleteMin(other_.size() * 2 / 3);
    } else {
      queue_.CheckSize();
    }
  }

  CheckedQueue queue_;
  CheckedQueue other_;
  RowSource source_;
  const uint64_t most_;
  bool growing_ = true;
};

class HeapRandomTest : public ::testing::TestWithParam<std::tuple<v1::ElementType, bool>> {
 protected:
  static void Run(uint32_t payload_bytes, bool tiny, uint64_t most, int instructions) {
    const auto [key_type, greatest_first] = GetParam();
    const TestDaemon daemon({.tiny = tiny});
    Peer peer(daemon);
    const uint64_t seed = 100 * payload_bytes + 4 * key_type + 2 * greatest_first + tiny;
    RandomProgram(peer, {key_type, greatest_first, payload_bytes}, most, seed).Run(instructions);
  }
};

TEST_P(HeapRandomTest, ProgramsAgreeWithAMultisetWhenTiny) { Run(0, /*tiny=*/true, 400, 600); }

TEST_P(HeapRandomTest, ProgramsAgreeWithAMultiset) { Run(0, /*tiny=*/false, 40'000, 120); }

TEST_P(HeapRandomTest, WidePayloadsAgreeWithAMultisetWhenTiny) {
  for (const uint32_t width : {1, 3, 8, 17, 256}) {
    SCOPED_TRACE(width);
    Run(width, /*tiny=*/true, 200, 120);
  }
}

TEST_P(HeapRandomTest, WidePayloadsAgreeWithAMultiset) {
  for (const uint32_t width : {1, 3, 8, 17, 256}) {
    SCOPED_TRACE(width);
    Run(width, /*tiny=*/false, 8000, 60);
  }
}

INSTANTIATE_TEST_SUITE_P(
    Forms, HeapRandomTest,
    ::testing::Combine(::testing::Values(v1::ELEMENT_TYPE_U64, v1::ELEMENT_TYPE_I64,
                                         v1::ELEMENT_TYPE_F64, v1::ELEMENT_TYPE_U32,
                                         v1::ELEMENT_TYPE_I32, v1::ELEMENT_TYPE_F32),
                       ::testing::Bool()));

// Queues large enough to have leaves, on the normal daemon.
class HeapScaleTest : public ::testing::TestWithParam<std::tuple<Keys, Form>> {};

TEST_P(HeapScaleTest, BatchesOfEverySizeLeaveInOrder) {
  const auto [kind, form] = GetParam();
  const TestDaemon daemon;
  Peer peer(daemon);
  CheckedQueue queue(peer, form);
  RowSource source(form, 1);
  for (const uint64_t count : {200'000, 1, 1000, 70'000}) queue.Insert(source.Draw(count, kind));
  for (const uint64_t count : {1, 1000, 20'000, 3}) {
    queue.DeleteMin(count);
    queue.Insert(source.Draw(count, kind));
  }
  queue.Peek(90'000);
  queue.Claim(kEverything, queue.KeyAt(80'000));
  queue.Return(queue.claims().at(0));
  queue.Discard(queue.KeyAt(220'000));
  while (queue.size() != 0) queue.DeleteMin(60'001);
}

INSTANTIATE_TEST_SUITE_P(Patterns, HeapScaleTest,
                         ::testing::Combine(::testing::Values(Keys::kAnyBits, Keys::kRising,
                                                              Keys::kFalling, Keys::kEqual),
                                            ::testing::Values(Form{v1::ELEMENT_TYPE_U32},
                                                              Form{v1::ELEMENT_TYPE_F64, true},
                                                              Form{v1::ELEMENT_TYPE_I32, false,
                                                                   3})));

TEST(HeapHoldTest, EachKeyThatLeavesComesBackALittleLater) {
  for (const bool tiny : {true, false}) {
    const uint64_t size = tiny ? 500 : 200'000;
    const TestDaemon daemon({.tiny = tiny});
    Peer peer(daemon);
    CheckedQueue queue(peer);
    RowSource source({}, 2);
    queue.Insert(source.Draw(size, Keys::kRising));
    for (int round = 0; round < 100; ++round) {
      Rows rows = queue.DeleteMin(1 + source.Below(size / 25));
      const uint64_t reach = round % 3 == 0 ? size / 50 : size;
      for (Row& row : rows) row.key += source.Below(reach);
      queue.Insert(rows);
    }
    queue.DeleteMin(kEverything);
  }
}

}  // namespace
}  // namespace hearth::heap_test
