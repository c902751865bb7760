// Programs of one operation on one row, which a ring's poller reads and batches by itself.
#include "server/engine/single.h"

#include <algorithm>
#include <deque>
#include <numeric>
#include <random>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tests/server/same_host/ring_peer.h"
#include "tests/server/sharing/faulty_backend.h"

namespace hearth::server_test {
namespace {

using client_test::Must;

std::optional<server::Single> AsSingle(const std::string& encoding) {
  return server::ParseSingle({reinterpret_cast<const uint8_t*>(encoding.data()), encoding.size()});
}

const std::vector<std::string>& SingleTexts() {
  static const std::vector<std::string> kTexts{
      "lease: 7; packed array_lookup { array #9 versions U64[99999999999] indices U32[3] }",
      ("sequence: 300 received_through: 200 awaited: 5 awaited: 199 timeout_micros: 1000000;"
       "packed array_update { array #9 versions u[18446744073709551615] indices s[0] values u[5]* "
       "}"),
      "packed queue_insert { queue #1000000 keys F64[0.5] payloads u[0] }",
      "packed queue_insert { queue #1 keys u[1] }",
      "lease: 1 sequence: 2; packed queue_delete_min { queue #1 count: 1 }"};
  return kTexts;
}

void ExpectScalarIs(const server::Scalar& scalar, const v1::Column& column) {
  ASSERT_EQ(scalar.present, column.source_case() != v1::Column::SOURCE_NOT_SET);
  if (!scalar.present) return;
  const v1::ElementType type = column.has_packed() ? column.packed().type() : server::kU64;
  const server::Value expected = Must(server::ReadLiteral(column, type));
  server::Value value;
  ASSERT_TRUE(scalar.CopyTo(type, value));
  EXPECT_TRUE(std::ranges::equal(value.host_data(), expected.host_data()));
}

// Nothing else is in the program.
void ExpectSingleIs(const server::Single& single, const v1::Program& program) {
  ASSERT_EQ(program.instructions_size(), 1);
  const v1::Instruction& given = program.instructions(0);
  v1::Program rebuilt;
  rebuilt.set_lease(single.lease);
  rebuilt.set_sequence(single.sequence);
  rebuilt.set_received_through(single.received_through);
  rebuilt.set_timeout_micros(single.timeout_micros);
  rebuilt.mutable_awaited()->Assign(single.awaited.begin(), single.awaited.end());
  v1::Instruction& instruction = *rebuilt.add_instructions();
  instruction.set_delivery(v1::DELIVERY_PACKED);
  const auto take = [&](int which, const v1::Column& column, auto place) {
    ExpectScalarIs(single.operands[which], column);
    if (single.operands[which].present) *place() = column;
  };
  if (single.operation == v1::Instruction::kArrayLookup) {
    v1::ArrayLookup& op = *instruction.mutable_array_lookup();
    op.mutable_array()->set_handle(single.structure);
    take(0, given.array_lookup().versions(), [&] { return op.mutable_versions(); });
    take(1, given.array_lookup().indices(), [&] { return op.mutable_indices(); });
  } else if (single.operation == v1::Instruction::kArrayUpdate) {
    v1::ArrayUpdate& op = *instruction.mutable_array_update();
    op.mutable_array()->set_handle(single.structure);
    take(0, given.array_update().versions(), [&] { return op.mutable_versions(); });
    take(1, given.array_update().indices(), [&] { return op.mutable_indices(); });
    take(2, given.array_update().values(), [&] { return op.mutable_values(); });
  } else if (single.operation == v1::Instruction::kQueueInsert) {
    v1::QueueInsert& op = *instruction.mutable_queue_insert();
    op.mutable_queue()->set_handle(single.structure);
    take(0, given.queue_insert().keys(), [&] { return op.mutable_keys(); });
    take(1, given.queue_insert().payloads(), [&] { return op.mutable_payloads(); });
  } else {
    instruction.mutable_queue_delete_min()->mutable_queue()->set_handle(single.structure);
    instruction.mutable_queue_delete_min()->set_count(1);
  }
  EXPECT_EQ(rebuilt.DebugString(), program.DebugString());
}

TEST(SingleTest, WhateverIsReadAsOneIsWhatProtobufReads) {
  std::mt19937 random(3);
  for (const std::string& text : SingleTexts()) {
    const std::string sound = ParseProgram(text).SerializeAsString();
    ASSERT_TRUE(AsSingle(sound)) << text;
    for (int changes = 0; changes < 3000 && !HasFailure(); ++changes) {
      std::string encoding = sound;
      for (int left = changes % 3; left != 0; --left) {
        encoding[random() % encoding.size()] ^= static_cast<char>(1 << random() % 8);
      }
      if (changes % 7 == 1) encoding.resize(random() % encoding.size());
      if (changes % 7 == 2) encoding += sound.substr(random() % sound.size());
      const std::optional<server::Single> single = AsSingle(encoding);
      if (!single) continue;
      v1::Program program;
      ASSERT_TRUE(program.ParseFromString(encoding));
      ExpectSingleIs(*single, program);
    }
  }
}

TEST(SingleTest, RepliesAndFailuresAreThoseOfGrpc) {
  const TestDaemon daemon(OnUnixSocket({.tiny = true}));
  RingPeer ring(daemon);
  Peer twin(daemon);
  std::mt19937 random(5);
  for (const char* type : {"U32", "U64", "I32", "I64", "F32", "F64"}) {
    const std::string create = absl::StrCat("queue_create { key_type: ELEMENT_TYPE_", type, " }");
    const uint64_t own = ring.grpc().One(create);
    const uint64_t other = twin.One(create);
    const auto column = [&] {
      const uint64_t number = random() % 4 == 0 ? uint64_t{1} << random() % 64 : random() % 9;
      const std::string forms[] = {absl::StrCat("u[", number, "]"),
                                   absl::StrCat("s[", number / 2, "]"),
                                   absl::StrCat("u[", number, "]*"),
                                   absl::StrCat("s[-", number / 2 + 1, "]"),
                                   absl::StrCat(type, "[", number % 9, "]"),
                                   absl::StrCat("U32[", number % 9, "]"),
                                   "F64[nan]"};
      return forms[random() % std::size(forms)];
    };
    for (int round = 0; round < 100; ++round) {
      const std::string text =
          random() % 3 == 0 ? "packed queue_delete_min { queue #$0 count: 1 }"
                            : absl::StrCat("packed queue_insert { queue #$0 keys ", column(),
                                           random() % 2 == 0 ? "" : " payloads " + column(), " }");
      ASSERT_EQ(ring.Execute(ring.Program(text, own)).DebugString(),
                twin.Execute(twin.Program(text, other)).DebugString())
          << type << " " << text;
    }
  }
}

// All are posted before the daemon wakes, so that they share batches.
class SingleCrowd {
 public:
  explicit SingleCrowd(const TestDaemon& daemon) : daemon_(daemon) {}

  void Post(const v1::Program& program) {
    if (posted_ % same_host::kSlots == 0) rings_.emplace_back(daemon_.address(), program.lease());
    rings_.back().Post(posted_++ % same_host::kSlots, program.SerializeAsString());
  }

  std::vector<v1::Results> Replies() const {
    for (const BareRing& ring : rings_) ring.Wake();
    std::vector<v1::Results> replies(posted_);
    for (uint32_t i = 0; i < posted_; ++i) {
      replies[i] = rings_[i / same_host::kSlots].AwaitReply(i % same_host::kSlots);
    }
    return replies;
  }

 private:
  const TestDaemon& daemon_;
  std::deque<BareRing> rings_;
  uint32_t posted_ = 0;
};

uint64_t PackedNumber(const v1::Results& results) {
  const v1::Column& column = results.results().at(0).columns().at(0);
  return Must(server::ReadLiteral(column, server::kU64)).number(0);
}

TEST(SingleTest, ThoseOfManyLeasesShareJobsAndFailSeparately) {
  const TestDaemon daemon(OnUnixSocket());
  std::deque<Peer> peers;
  std::vector<std::vector<uint64_t>> opened;
  peers.emplace_back(daemon).Do("array_create {}; bind { name: 'a' structure @0 }");
  for (uint64_t i = 0; i < 3; ++i) {
    if (i != 0) peers.emplace_back(daemon);
    opened.push_back(
        peers[i].Do("open { name: 'a' }; array_empty { array @0 };"
                    "array_update { array @0 versions @1 indices u[1] values u[$0] }",
                    100 + i));
  }
  const double jobs = daemon.Metric("hearth_merged_requests_count");
  SingleCrowd crowd(daemon);
  constexpr uint64_t kCount = 180;
  constexpr uint64_t kStale = 171;
  for (uint64_t n = 0; n < kCount; ++n) {
    const uint64_t version = opened[(n + (n == kStale ? 1 : 0)) % 3].back();
    crowd.Post(peers[n % 3].Program(
        n % 2 == 0 ? "packed array_lookup { array #$0 versions u[$1] indices u[1] }"
                   : "sequence: $2; packed array_update { array #$0 versions u[$1] indices u[2] "
                     "values u[$2] }",
        opened[n % 3].front(), version, n));
  }
  const std::vector<v1::Results> replies = crowd.Replies();
  EXPECT_LT(daemon.Metric("hearth_merged_requests_count") - jobs, kCount / 2);
  for (uint64_t n = 0; n < kCount; ++n) {
    if (n == kStale) {
      EXPECT_EQ(Verdict(replies[n]), "STALE_HANDLE@0");
    } else if (n % 2 == 0) {
      EXPECT_EQ(Show(replies[n]), absl::StrCat("U64[", 100 + n % 3, "] U8[1]"));
    } else {
      EXPECT_EQ(peers[n % 3].Do("array_lookup { array #$0 versions u[$1]* indices u[1,2] }",
                                opened[n % 3].front(), PackedNumber(replies[n])),
                (std::vector<uint64_t>{100 + n % 3, n, 1, 1}));
    }
  }
}

TEST(SingleTest, EachHappensOnceThoughItIsSentTwiceAndOthersFail) {
  const TestDaemon daemon(OnUnixSocket());
  Peer peer(daemon);
  const uint64_t queue = peer.One("queue_create { key_type: ELEMENT_TYPE_F64 }");
  constexpr uint64_t kCount = 90;
  SingleCrowd crowd(daemon);
  for (uint64_t n = 0; n < 2 * kCount; ++n) {
    const uint64_t sequence = 1 + n / 2;
    crowd.Post(peer.Program("sequence: $1; packed queue_insert { queue #$0 keys F64[$2] }", queue,
                            sequence, sequence % 10 == 0 ? "nan" : "1"));
  }
  const std::vector<v1::Results> replies = crowd.Replies();
  std::vector<uint64_t> sizes;
  for (uint64_t n = 0; n < 2 * kCount; n += 2) {
    EXPECT_EQ(replies[n].DebugString(), replies[n + 1].DebugString());
    if (!replies[n].has_failure()) sizes.push_back(PackedNumber(replies[n]));
  }
  std::vector<uint64_t> expected(kCount - kCount / 10);
  std::iota(expected.begin(), expected.end(), 1);
  std::ranges::sort(sizes);
  EXPECT_EQ(sizes, expected);
  EXPECT_EQ(peer.One("queue_size { queue #$0 }", queue), expected.size());
}

TEST(SingleTest, ItsReplyIsKeptForARetryAndACancelThatCameFirstHolds) {
  const TestDaemon daemon(OnUnixSocket());
  RingPeer peer(daemon);
  const uint64_t queue = peer.grpc().One("queue_create {}; queue_insert { queue @0 keys u[1,2] }");
  const std::string take = "sequence: $1; packed queue_delete_min { queue #$0 count: 1 }";
  EXPECT_EQ(peer.Run(take, queue, 1), "U64[1] U64[0]");
  EXPECT_EQ(peer.Run(take, queue, 1), "U64[1] U64[0]");
  EXPECT_EQ(peer.grpc().Run(take, queue, 1), "U64[1] U64[0]");
  ASSERT_EQ(peer.grpc().Ask("Cancel", "lease: $0 sequence: 2", peer.lease()), "OK");
  EXPECT_EQ(peer.Run(take, queue, 2), "CANCELLED@0");
  EXPECT_EQ(peer.Run("received_through: 2; " + take, queue, 3), "U64[2] U64[0]");
  EXPECT_EQ(peer.Run(take, queue, 1), "OUTCOME_UNKNOWN");
  EXPECT_EQ(peer.Run("received_through: 3; queue_size { queue #$0 }", queue), "u[0] u[0]");
  EXPECT_TRUE(Eventually([&] { return daemon.Metric("hearth_host_memory_bytes") == 0; }));
}

TEST(SingleTest, OneWhoseStructureIsBusyTimesOutAndChangesNothing) {
  Faults faults;
  const TestDaemon daemon(OnUnixSocket(WithFaults(faults)));
  RingPeer peer(daemon);
  const uint64_t queue = peer.grpc().One("queue_create {}; queue_size { queue @0 }");
  const std::string insert =
      "sequence: $1 timeout_micros: $2; packed queue_insert { queue #$0 keys u[1] }";
  faults.Stall();
  RingCall first = peer.Start(insert, queue, 1, 0);
  EXPECT_TRUE(Eventually([&] { return faults.holds_a_launch(); }));
  EXPECT_EQ(peer.Run(insert, queue, 2, 100'000), "DEADLINE_EXCEEDED@0");
  faults.Resume();
  EXPECT_EQ(Show(Must(AwaitResults(first))), "U64[1]");
  EXPECT_EQ(peer.Run(insert, queue, 3, 0), "U64[2]");
}

}  // namespace
}  // namespace hearth::server_test
