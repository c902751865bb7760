// Columns in buffers that the daemon shares with a client.
#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstring>
#include <functional>
#include <numeric>
#include <optional>
#include <random>
#include <set>
#include <span>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "server/engine/value.h"
#include "tests/client/cli/process.h"
#include "tests/server/endless_build.h"
#include "tests/server/same_host/ring_peer.h"

namespace hearth::server_test {
namespace {

using client_test::Must;
using client_test::ReasonFor;

// Enough that a column of 32-bit values is not copied into its job.
constexpr uint64_t kBulkRows = 4100;

class SharedBytes {
 public:
  SharedBytes(const RingPeer& peer, uint64_t bytes)
      : buffer_(Must(peer.channel().CreateBuffer(bytes, kRingPatience))) {}

  uint64_t handle() const { return buffer_.handle; }
  template <typename T = uint64_t>
  std::span<T> as(uint64_t offset = 0) const {
    return {reinterpret_cast<T*>(buffer_.data.get() + offset),
            (buffer_.bytes - offset) / sizeof(T)};
  }

  // These two are for a program's text.
  std::string Slice(const std::string& type, uint64_t length, uint64_t offset = 0) const {
    return absl::StrCat("{ buffer { buffer: ", handle(), " type: ELEMENT_TYPE_", type,
                        " length: ", length, " offset_bytes: ", offset, " } }");
  }
  std::string Room(uint64_t offset = 0, std::optional<uint64_t> bytes = std::nullopt) const {
    return absl::StrCat("into { buffer: ", handle(), " offset_bytes: ", offset,
                        " bytes: ", bytes.value_or(buffer_.bytes - offset), " }");
  }

  // Makes packed columns of those that lie here, and returns their number.
  int Pack(v1::Results& results) const {
    int count = 0;
    for (v1::Result& result : *results.mutable_results()) {
      for (v1::Column& column : *result.mutable_columns()) {
        if (!column.has_buffer()) continue;
        const v1::BufferSlice slice = column.buffer();
        EXPECT_EQ(slice.buffer(), handle());
        EXPECT_EQ(slice.offset_bytes() % 256, 0);
        column.mutable_packed()->set_type(slice.type());
        column.mutable_packed()->set_data(as<char>(slice.offset_bytes()).data(),
                                          slice.length() * server::ElementBytes(slice.type()));
        ++count;
      }
    }
    return count;
  }

 private:
  internal::SameHostBuffer buffer_;
};

std::string VerdictOn(const RingPeer& peer, const std::string& text) {
  return Verdict(peer.Execute(peer.Program(text)));
}

// Makes the array `a`. Version v has the value 100 + i at each index i up to v.
std::vector<uint64_t> MakeChainOfVersions(RingPeer& peer, uint32_t count) {
  std::vector<uint64_t> indices(count);
  std::vector<uint64_t> values(count);
  std::iota(indices.begin(), indices.end(), 0);
  std::iota(values.begin(), values.end(), 100);
  std::vector<uint64_t> made = peer.grpc().Do(
      "array_create {}; discard bind { name: 'a' structure @0 }; array_update { array @0 "
      "versions @0.1* indices u[$0] values u[$1] follows u[1]* }",
      absl::StrJoin(indices, ","), absl::StrJoin(values, ","));
  made.erase(made.begin(), made.end() - count);
  return made;
}

// Keeps changing the words from one value to another, and stops at its end.
class Rewriter {
 public:
  Rewriter(std::span<uint64_t> words, std::function<uint64_t(uint64_t draw)> value)
      : thread_([words, value = std::move(value)](const std::stop_token& stop) {
          for (std::minstd_rand random; !stop.stop_requested();) {
            std::atomic_ref word(words[random() % words.size()]);
            const uint64_t draw = random();
            word.store(value(draw), std::memory_order_relaxed);
            // Only even draws give good values, so at most one word is bad, and not for long.
            word.store(value(draw / 2 * 2), std::memory_order_relaxed);
          }
        }) {}

 private:
  std::jthread thread_;
};

class BufferQueryTest : public ::testing::TestWithParam<bool> {};

TEST_P(BufferQueryTest, AnswersAreThoseOfColumnsInMessages) {
  const TestDaemon daemon(OnUnixSocket({.tiny = GetParam()}));
  RingPeer peer(daemon);
  const std::vector<uint64_t> chain = MakeChainOfVersions(peer, 4);
  peer.Run("selection_create { keys u[5,3,9,1,7,7,2,8] }; bind { name: 's' structure @0 }");
  const SharedBytes in(peer, kMiB);
  const SharedBytes out(peer, kMiB);
  std::minstd_rand random;
  for (const uint64_t rows : {uint64_t{0}, uint64_t{1}, kBulkRows}) {
    // At offsets that are aligned only as their types need.
    std::vector<std::string> slices;
    std::vector<std::string> lists;
    const auto add = [&]<typename T>(const std::function<T()>& draw) {
      const uint64_t offset = slices.size() * 65536 + sizeof(T);
      const std::span<T> values = in.as<T>(offset).first(rows);
      std::ranges::generate(values, draw);
      slices.push_back(in.Slice(sizeof(T) == 8 ? "U64" : "U32", rows, offset));
      lists.push_back(absl::StrCat("u[", absl::StrJoin(values, ","), "]"));
    };
    add(std::function<uint64_t()>([&] { return chain[random() % chain.size()]; }));
    add(std::function<uint32_t()>([&] { return random() % 5; }));
    add(std::function<uint64_t()>([&] { return random() % 8; }));
    for (const auto& [query, placed] :
         {std::pair("array_lookup { array &a versions $0 indices $1 }", 2),
          {"array_size { array &a versions $0 }", 1},
          {"array_last { array &a versions $0 }", 3},
          {"array_previous { array &a versions $0 indices $1 }", 3},
          {"array_range { array &a versions $0 first $1 last $1 }", 1},
          {"array_diff { array &a before $0 after u[$3]* }", 1},
          {"array_find { array &a versions $0 values u[102]* }", 1},
          {"selection_intervals { selection &s cells $2 }", 2},
          {"selection_select { selection &s ranks $2 }", 1}}) {
      SCOPED_TRACE(absl::StrCat(rows, " rows of ", query));
      std::ranges::fill(out.as(), UINT64_MAX);
      v1::Results results =
          peer.Execute(peer.Program(absl::StrCat("packed ", out.Room(3), " ", query), slices[0],
                                    slices[1], slices[2], chain[2]));
      EXPECT_EQ(out.Pack(results), placed);
      const v1::Results expected = peer.grpc().Succeed(
          peer.Program(absl::StrCat("packed ", query), lists[0], lists[1], lists[2], chain[2]));
      ASSERT_TRUE(results.SerializeAsString() == expected.SerializeAsString()) << Verdict(results);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Tuning, BufferQueryTest, ::testing::Bool(),
                         [](const auto& info) { return info.param ? "Tiny" : "Usual"; });

// Every column is larger than the namespace may have of the device's memory, or of the host's.
TEST(BufferTest, AQueryCopiesNothingAndAChangeCopiesFirst) {
  constexpr uint64_t kRows = 300'000;
  const TestDaemon daemon(
      OnUnixSocket({.quota = {.memory_bytes = kRows - 1, .queued_bytes = kRows - 1}}));
  RingPeer peer(daemon);
  const std::vector<uint64_t> chain = MakeChainOfVersions(peer, 3);
  const SharedBytes versions(peer, 8 * kRows);
  const SharedBytes indices(peer, 4 * kRows);
  const SharedBytes out(peer, 10 * kRows);
  std::ranges::fill(versions.as(), chain[1]);
  indices.as<uint32_t>().back() = 1;
  const std::string handles = versions.Slice("U64", kRows);
  ASSERT_EQ(VerdictOn(peer, absl::StrCat(out.Room(), " array_lookup { array &a versions ", handles,
                                         " indices ", indices.Slice("U32", kRows), " }")),
            "OK");
  EXPECT_EQ(std::ranges::count(out.as().first(kRows), 100), kRows - 1);
  EXPECT_EQ(out.as()[kRows - 1], 101);
  ASSERT_EQ(VerdictOn(peer, out.Room() + " array_size { array &a versions " + handles + " }"),
            "OK");
  EXPECT_EQ(std::ranges::count(out.as().first(kRows), 2), kRows);
  EXPECT_EQ(VerdictOn(peer, "array_delete { array &a versions " + handles + " }"),
            "OUT_OF_MEMORY@0");
}

TEST(BufferTest, AResultInABufferFeedsLaterInstructions) {
  const TestDaemon daemon(OnUnixSocket());
  RingPeer peer(daemon);
  const std::vector<uint64_t> chain = MakeChainOfVersions(peer, 3);
  peer.Run(kMakeNamedQueue, "q");
  const SharedBytes in(peer, 4 * kBulkRows);
  const SharedBytes out(peer, kMiB);
  in.as<uint32_t>()[7] = 2;
  const v1::Results results = peer.Execute(peer.Program(
      "$0 array_lookup { array &a versions u[$1]* indices $2 }; "
      "discard queue_insert { queue &q keys @0 }; "
      "discard queue_delete_min { queue &q count: $3 }; $4 queue_peek { queue &q count: 5 }",
      out.Room(0, kMiB / 2), chain[2], in.Slice("U32", kBulkRows), kBulkRows - 2,
      out.Room(kMiB / 2)));
  ASSERT_EQ(Verdict(results), "OK");
  EXPECT_EQ(results.results(3).columns(0).buffer().length(), 2);
  EXPECT_THAT(out.as(kMiB / 2).first(3), ::testing::ElementsAre(100, 102, 0));
}

TEST(BufferTest, WhatMayNotFitItsRoomComesInTheReplyAndNothingElseIsWritten) {
  const TestDaemon daemon(OnUnixSocket());
  RingPeer peer(daemon);
  peer.Run(kMakeNamedQueue, "q");
  peer.Run("queue_insert { queue &q keys u[1,2] payloads u[3,4] }");
  const SharedBytes out(peer, 1024);
  for (const auto& [bytes, placed] : {std::pair(0, 0), {270, 0}, {271, 1}, {526, 1}, {527, 2}}) {
    std::ranges::fill(out.as(), 0);
    v1::Results results = peer.Execute(
        peer.Program("packed $0 queue_peek { queue &q count: 2 }", out.Room(1, bytes)));
    EXPECT_EQ(out.Pack(results), placed) << bytes;
    EXPECT_EQ(Show(results), "U64[1,2] U64[3,4]");
    EXPECT_EQ(std::ranges::count(out.as(), 0), 128 - 2 * placed);
  }
}

TEST(BufferTest, SlicesAndRoomsAreChecked) {
  const TestDaemon daemon(OnUnixSocket());
  RingPeer peer(daemon);
  peer.Run(kMakeNamedQueue, "q");
  const SharedBytes buffer(peer, 1001);
  const auto insert = [&](const std::string& keys) {
    return "queue_insert { queue &q keys " + keys + " }";
  };
  const auto slice = [&](uint64_t length, uint64_t offset, const char* type = "U64") {
    return VerdictOn(peer, insert(buffer.Slice(type, length, offset)));
  };
  EXPECT_EQ(slice(125, 0), "OK");
  EXPECT_EQ(slice(0, 1000), "OK");
  for (const auto& [length, offset] : {std::pair<uint64_t, uint64_t>(126, 0),
                                       {1, 1000},
                                       {0, 1008},
                                       {1, UINT64_MAX - 7},
                                       {uint64_t{1} << 61, 0},
                                       {(uint64_t{1} << 61) - 1, 8},
                                       {UINT64_MAX, 8}}) {
    EXPECT_EQ(slice(length, offset), "OUT_OF_RANGE@0") << length << " at " << offset;
  }
  EXPECT_EQ(slice(1, 4), "INVALID_ARGUMENT@0");
  EXPECT_EQ(slice(1, 0, "UNSPECIFIED"), "INVALID_ARGUMENT@0");
  EXPECT_EQ(slice(1, 0, "U32"), "WRONG_TYPE@0");

  const std::string take = " queue_delete_min { queue &q count: 1 }";
  EXPECT_EQ(VerdictOn(peer, buffer.Room(1, 1001) + take), "OUT_OF_RANGE@0");
  EXPECT_EQ(VerdictOn(peer, buffer.Room(2, UINT64_MAX) + take), "OUT_OF_RANGE@0");
  EXPECT_EQ(VerdictOn(peer, buffer.Room(UINT64_MAX, 2) + take), "OUT_OF_RANGE@0");
  EXPECT_EQ(VerdictOn(peer, "resident " + buffer.Room() + take), "INVALID_ARGUMENT@0");
  EXPECT_EQ(peer.Run("into { buffer: $0 } $1", peer.grpc().One("queue_create {}"), take),
            "WRONG_TYPE@0");
  EXPECT_EQ(peer.Run("queue_size { queue #$0 }", buffer.handle()), "WRONG_TYPE@0");
  EXPECT_EQ(peer.Run("queue_size { queue &q }"), "u[125] u[0]");

  // A room is kept from the operands and rooms of its instruction and of later ones.
  const std::string peek = buffer.Room(256, 256) + " queue_peek { queue &q count: 1 }; ";
  const std::string within = insert(buffer.Slice("U64", 1, 504));
  EXPECT_EQ(VerdictOn(peer, peek + within), "INVALID_ARGUMENT@1");
  EXPECT_EQ(VerdictOn(peer, peek + insert(buffer.Slice("U64", 33))), "INVALID_ARGUMENT@1");
  EXPECT_EQ(VerdictOn(peer, peek + buffer.Room(511) + take), "INVALID_ARGUMENT@1");
  EXPECT_EQ(VerdictOn(peer, buffer.Room(256, 256) + " " + within), "INVALID_ARGUMENT@0");
  EXPECT_EQ(VerdictOn(peer, within + "; " + peek + insert(buffer.Slice("U64", 32)) + "; " +
                                buffer.Room(512) + take),
            "OK");
}

TEST(BufferTest, AQueryWhoseOperandsAreRewrittenGivesTrueAnswersOrRefuses) {
  const TestDaemon daemon(OnUnixSocket());
  RingPeer peer(daemon);
  const std::vector<uint64_t> chain = MakeChainOfVersions(peer, 2);
  const SharedBytes versions(peer, 8 * kBulkRows);
  const SharedBytes out(peer, kMiB);
  std::ranges::fill(versions.as(), chain[0]);
  const Rewriter rewriter(versions.as(), [&](uint64_t draw) {
    return draw % 2 == 0 ? chain[draw / 2 % 2] : chain[0] ^ (draw | 1 << 30);
  });
  const std::string handles = versions.Slice("U64", kBulkRows);
  for (const auto& [query, answers] :
       {std::pair("array_lookup { array &a versions $0 indices u[1]* }",
                  std::set<uint64_t>{0, 101}),
        {"array_size { array &a versions $0 }", {1, 2}},
        {"array_range { array &a versions $0 }", {1, 2}}}) {
    for (int answered = 0; answered < 20;) {
      const std::string verdict =
          Verdict(peer.Execute(peer.Program(absl::StrCat(out.Room(), " ", query), handles)));
      if (verdict == "STALE_HANDLE@0") continue;
      ASSERT_EQ(verdict, "OK");
      ++answered;
      const std::span<uint64_t> column = out.as().first(kBulkRows);
      ASSERT_THAT(std::set(column.begin(), column.end()), ::testing::IsSubsetOf(answers)) << query;
    }
  }
}

TEST(BufferTest, AChangeWhoseOperandsAreRewrittenLeavesASoundStructure) {
  const TestDaemon daemon(OnUnixSocket());
  RingPeer peer(daemon);
  const uint64_t queue = peer.grpc().One("queue_create { key_type: ELEMENT_TYPE_F64 }");
  const SharedBytes keys(peer, 8 * kBulkRows);
  const SharedBytes out(peer, kMiB);
  const Rewriter rewriter(keys.as(), [](uint64_t draw) {
    return std::bit_cast<uint64_t>(draw % 2 == 0 ? static_cast<double>(draw) : std::nan(""));
  });
  for (int applied = 0; applied < 20;) {
    const v1::Results results = peer.Execute(peer.Program(
        "queue_insert { queue #$0 keys $1 }; $2 queue_delete_min { queue #$0 count: $3 }", queue,
        keys.Slice("F64", kBulkRows), out.Room(), 2 * kBulkRows));
    if (Verdict(results) == "INVALID_ARGUMENT@0") continue;
    ASSERT_EQ(Verdict(results), "OK");
    ++applied;
    ASSERT_EQ(results.results(1).columns(0).buffer().length(), kBulkRows);
    const std::span<double> taken = out.as<double>().first(kBulkRows);
    ASSERT_TRUE(std::ranges::all_of(taken, [](double key) { return std::fmod(key, 2) == 0; }));
    ASSERT_TRUE(std::ranges::is_sorted(taken));
  }
}

TEST(BufferTest, TheLogHoldsTheValuesThatARewrittenChangeApplied) {
  const client_test::TemporaryFolder folder;
  const testing::DaemonOptions options = OnUnixSocket({.data_directory = folder.path() / "data"});
  const std::string look =
      "queue_peek { queue &q count: 100000 }; vector_read { slice { vector &v } }";
  std::vector<uint64_t> applied;
  {
    const TestDaemon daemon(options);
    RingPeer peer(daemon);
    peer.Run(kMakeNamedQueue, "q");
    peer.Run("vector_create { type: ELEMENT_TYPE_U64 length: $0 }; bind { name: 'v' structure @0 }",
             kBulkRows);
    const SharedBytes keys(peer, 8 * kBulkRows);
    const Rewriter rewriter(keys.as(), [](uint64_t draw) { return draw; });
    for (const uint64_t rows : {kBulkRows, uint64_t{100}, kBulkRows, kBulkRows}) {
      ASSERT_EQ(Verdict(peer.Execute(peer.Program(
                    "queue_insert { queue &q keys $0 }; vector_write { vector &v values $0 }",
                    keys.Slice("U64", rows)))),
                "OK");
    }
    applied = peer.grpc().Do(look);
  }
  const TestDaemon daemon(options);
  EXPECT_TRUE(Peer(daemon).Do(look) == applied);
}

TEST(BufferTest, BuffersAndRingsCountAgainstQuotasAndLimits) {
  const TestDaemon daemon(OnUnixSocket(
      {.limits = {.buffer_bytes = 11 * kMiB}, .quota = {.handles = 2, .buffer_bytes = 7 * kMiB}}));
  const RingPeer peer(daemon);
  const RingPeer other(daemon, {.spaces = {"other"}});
  const auto create = [](const RingPeer& by, uint64_t bytes) {
    const absl::Status status = by.channel().CreateBuffer(bytes, kRingPatience).status();
    return absl::StrCat(ReasonFor(status), " ", status.message());
  };
  EXPECT_THAT(create(peer, 0), HasSubstr("INVALID_ARGUMENT"));
  EXPECT_THAT(create(peer, UINT64_MAX), HasSubstr("OUT_OF_MEMORY"));
  // A ring takes a little over 2 MiB.
  EXPECT_THAT(create(peer, 5 * kMiB), HasSubstr("(quota buffers)"));
  const SharedBytes large(peer, 4 * kMiB);
  EXPECT_THAT(create(peer, 1), HasSubstr("(quota buffers)"));
  EXPECT_THAT(create(other, 3 * kMiB), HasSubstr("(limit buffer_bytes)"));
  EXPECT_EQ(peer.Run("release { handles u[$0] }", large.handle()), "-");
  EXPECT_EQ(create(other, 3 * kMiB), "OK ");
  EXPECT_EQ(create(peer, 1), "OK ");
  EXPECT_EQ(create(peer, 1), "OK ");
  EXPECT_THAT(create(peer, 1), HasSubstr("(quota handles)"));
}

TEST(BufferTest, ABufferOutlivesTheInstructionsThatUseIt) {
  const TestDaemon daemon(OnUnixSocket({.quota = {.buffer_bytes = 5 * kMiB}}));
  RingPeer peer(daemon);
  const std::vector<uint64_t> chain = MakeChainOfVersions(peer, 1);
  peer.Run(kMakeNamedQueue, "q");
  const SharedBytes in(peer, 4 * kBulkRows);
  const SharedBytes out(peer, kMiB);
  const auto has_room = [&] { return peer.channel().CreateBuffer(2 * kMiB, kRingPatience).ok(); };
  RingCall call = peer.Start(out.Room(0, 1024) + " " + kWaitingDelete, "q");
  ASSERT_TRUE(DeletesAreWaiting(daemon, 1));
  EXPECT_EQ(VerdictOn(peer, absl::StrCat(out.Room(1024), " array_lookup { array &a versions u[",
                                         chain[0], "]* indices ", in.Slice("U32", kBulkRows),
                                         " }; release { handles u[", in.handle(), ",", out.handle(),
                                         "] }")),
            "OK");
  EXPECT_EQ(std::ranges::count(out.as(1024).first(kBulkRows), 100), kBulkRows);
  EXPECT_FALSE(has_room());

  peer.Run("queue_insert { queue &q keys u[42] }");
  EXPECT_EQ(Verdict(Must(AwaitResults(call))), "OK");
  EXPECT_EQ(out.as()[0], 42);
  EXPECT_TRUE(has_room());
}

TEST(BufferTest, ABufferGoesWithItsLeaseWhileTheDaemonIsBusy) {
  const TestDaemon daemon(OnUnixSocket({.limits = {.buffer_bytes = 16 * kMiB}}));
  RingPeer builder(daemon, {.spaces = {"builder"}});
  MakeDeepManager(builder.grpc());
  Call build(builder.grpc(), "Execute");
  StartEndless(daemon, build, builder.Program("sequence: 1; bdd_build { manager &m }"));
  const auto create = [&] { return builder.channel().CreateBuffer(8 * kMiB, kRingPatience); };
  {
    RingPeer closed(daemon);
    const SharedBytes held(closed, 8 * kMiB);
    EXPECT_EQ(ReasonFor(create()), "OUT_OF_MEMORY");
    ASSERT_EQ(closed.grpc().Ask("CloseLease", "lease: $0", closed.lease()), "OK");
  }
  const RingPeer expired(daemon, {.lease_millis = 2000});
  const SharedBytes held(expired, 8 * kMiB);
  held.as()[0] = 7;
  EXPECT_TRUE(Eventually([&] { return create().ok(); }));
  EXPECT_EQ(held.as()[0], 7);
  EXPECT_EQ(builder.grpc().Ask("Cancel", "lease: $0 sequence: 1", builder.lease()), "OK");
  EXPECT_EQ(Show(build.Reply()), "CANCELLED@0");
}

TEST(BufferTest, ABufferNeverPassesToAnother) {
  const TestDaemon daemon(OnUnixSocket());
  const RingPeer owner(daemon);
  const RingPeer neighbour(daemon);
  const RingPeer stranger(daemon, {.spaces = {"other"}});
  owner.Run(kMakeNamedQueue, "q");
  stranger.Run(kMakeNamedQueue, "q");
  const SharedBytes buffer(owner, kMiB);
  std::ranges::fill(buffer.as(), 7);
  const std::string read = "queue_insert { queue &q keys " + buffer.Slice("U64", 1) + " }";
  const std::string write = buffer.Room() + " queue_size { queue &q }";
  for (const RingPeer* other : {&neighbour, &stranger}) {
    EXPECT_EQ(VerdictOn(*other, read), "STALE_HANDLE@0");
    EXPECT_EQ(VerdictOn(*other, write), "STALE_HANDLE@0");
  }
  EXPECT_EQ(stranger.Run("lease: $0; $1", owner.lease(), read), "LEASE_LOST");
  EXPECT_EQ(owner.Run("bind { name: 'b' structure #$0 }", buffer.handle()), "WRONG_TYPE@0");

  EXPECT_EQ(owner.Run("release { handles u[$0] }; $1", buffer.handle(), read), "-; STALE_HANDLE@1");
  const SharedBytes next(stranger, kMiB);
  std::ranges::fill(buffer.as(), 8);
  EXPECT_EQ(std::ranges::count(next.as(), 0), kMiB / 8);
  std::ranges::fill(next.as(), 9);
  EXPECT_EQ(std::ranges::count(buffer.as(), 8), kMiB / 8);
}

}  // namespace
}  // namespace hearth::server_test
