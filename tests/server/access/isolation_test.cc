// What one namespace can learn of another's, or do to it: nothing.
#include <algorithm>

#include "tests/server/activity.h"

namespace hearth::server_test {
namespace {

TEST(IsolationTest, HandlesLeasesNamesClaimsAndJobsAreUselessOutsideTheirNamespace) {
  const TestDaemon daemon;
  Peer owner(daemon, {.spaces = {"a"}});
  Peer other(daemon, {.spaces = {"b"}});
  const uint64_t queue = owner.One(
      "queue_create {}; queue_insert { queue @0 keys u[5,6] }; bind { name: 'q' structure @0 }");
  const uint64_t vector = owner.One("vector_create { type: ELEMENT_TYPE_U64 length: 1 }");
  const uint64_t version = owner.Do("array_create {}").at(1);
  const v1::Program claiming = owner.Program(
      "sequence: 1; queue_delete_min { queue #$0 count: 1 claim_micros: 600000000 }", queue);
  const uint64_t claim = owner.Succeed(claiming).results(0).claim();
  Call waiting(owner, "Stream");
  waiting.Send(owner.Program(
      "sequence: 2; queue_delete_min { queue &q count: 1 up_to u[1] wait_micros: 600000000 }"));
  const uint64_t job = AwaitJob(owner, "queue_delete_min", "a").id();

  EXPECT_EQ(other.Run("queue_size { queue #$0 }", queue), "STALE_HANDLE@0");
  EXPECT_EQ(other.Run("release { handles u[$0] }", queue), "STALE_HANDLE@0");
  EXPECT_EQ(other.Run("bind { name: 'q' structure #$0 }", queue), "STALE_HANDLE@0");
  EXPECT_EQ(other.Run("selection_create { keys { vector { vector #$0 } } }", vector),
            "STALE_HANDLE@0");
  EXPECT_EQ(other.Try("array_create {}; array_size { array @0 versions u[$0] }", version),
            "STALE_HANDLE@1");
  EXPECT_EQ(other.Try("queue_create {}; queue_return { queue @0 claim: $0 }", claim),
            "CLAIM_LOST@1");
  for (const char* name : {"q", "a/q", "../a/q"}) {
    EXPECT_EQ(other.Run("open { name: '$0' }", name), "NAME_NOT_FOUND@0");
  }
  EXPECT_EQ(other.List("").names_size(), 0);
  EXPECT_EQ(Show(other.Execute(claiming)), "LEASE_LOST");
  const uint64_t lease = owner.lease();
  EXPECT_EQ(other.Ask("Progress", "lease: $0 handle: $1", lease, queue), "NOT_FOUND");
  EXPECT_EQ(other.Ask("Progress", "lease: $0 handle: $1", other.lease(), queue), "NOT_FOUND");
  EXPECT_EQ(other.Ask("Cancel", "lease: $0 sequence: 2", lease), "NOT_FOUND");
  EXPECT_EQ(other.Ask("Cancel", "job: $0", job), "NOT_FOUND");
  EXPECT_EQ(other.Ask("RenewLease", "lease: $0 received_through: 2", lease), "NOT_FOUND");
  EXPECT_EQ(other.Ask("CloseLease", "lease: $0", lease), "NOT_FOUND");

  EXPECT_EQ(Show(owner.Execute(claiming)), "u[5] u[0]");
  owner.Do("queue_insert { queue #$0 keys u[1] }", queue);
  EXPECT_EQ(Show(waiting.Reply()), "u[1] u[0]");
  EXPECT_EQ(owner.Run("queue_size { queue #$0 }", queue), "u[1] u[1]");
}

// Its memory is so small that whatever is made next lies where the marks were.
class FreshMemoryTest : public ::testing::Test {
 protected:
  static constexpr char kMark = '\xa5';

  // Fills all of the memory with vectors of marks, and frees them.
  void Soil(uint64_t bytes_each) {
    Peer peer(daemon_, {.spaces = {"earlier"}});
    v1::Program program = peer.Program(
        "vector_create { type: ELEMENT_TYPE_U8 length: $0 }; vector_write { vector @0 values U8[] "
        "}",
        bytes_each);
    auto& values = *program.mutable_instructions(1)->mutable_vector_write()->mutable_values();
    values.mutable_packed()->set_data(std::string(bytes_each, kMark));
    uint64_t soiled = 0;
    while (!peer.Execute(program).has_failure()) soiled += bytes_each;
    ASSERT_EQ(soiled, 16 * kMiB);
    ASSERT_EQ(peer.Ask("CloseLease", "lease: $0", peer.lease()), "OK");
    ASSERT_TRUE(Eventually([&] { return daemon_.Metric("hearth_memory_bytes") == 0; }));
  }

  const TestDaemon daemon_{{.memory_bytes = 16 * kMiB}};
  Peer later_{daemon_, {.spaces = {"later"}, .lease_millis = std::nullopt}};
};

TEST_F(FreshMemoryTest, ANewVectorIsZeros) {
  for (const uint64_t length : {uint64_t{1}, uint64_t{17}, uint64_t{70'001}, 3 * kMiB + 1}) {
    Soil(length > kMiB ? 4 * kMiB : kMiB);
    const v1::Results results =
        later_.Succeed(later_.Program("vector_create { type: ELEMENT_TYPE_U8 length: $0 };"
                                      "packed vector_read { slice { vector @0 } }",
                                      length));
    EXPECT_EQ(std::ranges::count(results.results(1).columns(0).packed().data(), 0), length);
  }
}

// Each result has room for more than it holds, or rows that have no answer, and is too long to
// travel with its job.
TEST_F(FreshMemoryTest, NoResultShowsWhatLayInItsPlace) {
  const std::string zeros = "discard vector_create { type: ELEMENT_TYPE_U32 length: 30000 };";
  for (const char* text : {
           "queue_create { key_type: ELEMENT_TYPE_U32 payload_bytes: 3 };"
           "queue_insert { queue @1 keys $0 }; packed queue_delete_min { queue @1 count: 90000 }",
           "array_create {}; packed array_lookup { array @1 versions @1.1* indices $0 }",
           "array_create {}; packed array_next { array @1 versions @1.1* indices $0 }",
           "graph_create { vertices: 30000 tails u[0] heads u[1] weights u[1] };"
           "packed graph_distances { graph @1 source u[0] }",
           "bdd_create { variable_count: 60000 }; bdd_constants { manager @1 values u[0,1] };"
           "packed bdd_pick { manager @1 functions @2 }",
           "selection_create { key_type: ELEMENT_TYPE_U32 keys $0 };"
           "packed selection_intervals { selection @1 }",
       }) {
    Soil(kMiB);
    const v1::Results results =
        later_.Succeed(later_.Program(zeros + text, "{ vector { vector @0 } }"));
    const std::string last = results.results().rbegin()->SerializeAsString();
    EXPECT_GT(last.size(), 100'000) << text;
    EXPECT_EQ(last.find(std::string(3, kMark)), std::string::npos) << text;
  }
}

}  // namespace
}  // namespace hearth::server_test
