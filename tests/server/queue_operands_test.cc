// The forms of queues, and the columns that suit each.
#include "tests/server/peer.h"

namespace hearth::server_test {
namespace {

TEST(QueueOperandsTest, OpenGivesAQueuesForm) {
  const TestDaemon daemon;
  Peer peer(daemon);
  const v1::Results results =
      peer.Succeed(peer.Program("queue_create { greatest_first: true payload_bytes: 256 };"
                                "bind { name: 'q' structure @0 }; open { name: 'q' }"));
  EXPECT_TRUE(results.results(2).name().greatest_first());
  EXPECT_EQ(results.results(2).name().payload_bytes(), 256);
  EXPECT_EQ(peer.Try("queue_create { payload_bytes: 257 }"), "LIMIT_EXCEEDED@0");
}

TEST(QueueOperandsTest, AWidePayloadOrItsKeyCanStandForEveryRow) {
  const TestDaemon daemon;
  Peer peer(daemon);
  EXPECT_EQ(peer.Run("discard queue_create { payload_bytes: 2 };"
                     "queue_insert { queue @0 keys u[1] };"
                     "queue_insert { queue @0 keys u[2,3] payloads u[7,8]* };"
                     "queue_insert { queue @0 keys u[4]* payloads u[6,5,4,3] };"
                     "queue_delete_min { queue @0 count: 9 };"
                     "queue_insert { queue @0 keys u[4]* payloads @4.1 }"),
            "-; u[1]; u[3]; u[5]; u[1,2,3,4,4] u[0,0,7,8,7,8,4,3,6,5]; u[5]");
}

TEST(QueueOperandsTest, BadColumnsAndSourcesAreRefusedWithTheirCause) {
  const TestDaemon daemon;
  Peer peer(daemon);
  const char* const cases[][3] = {
      {"queue_insert { queue @0 keys u[1,2] payloads u[1,2,3] }", "UNEQUAL_LENGTHS@2",
       "has 3 bytes, but must have 2 for each of 2 rows"},
      {"queue_insert { queue @0 keys u[1]* payloads u[1,2,3] }", "UNEQUAL_LENGTHS@2", "3 bytes"},
      {"queue_insert { queue @0 keys u[1,2] payloads u[1,2,3,4]* }", "UNEQUAL_LENGTHS@2",
       "4 bytes"},
      {"queue_delete_min { queue @0 count: 1 up_to u[1,2] }", "UNEQUAL_LENGTHS@2", "up_to"},
      {"queue_delete_min { queue @0 count: 1 up_to d[nan] wait_micros: 9 }", "INVALID_ARGUMENT@2",
       "up_to is NaN"},
      {"queue_discard { queue @0 after d[nan] }", "INVALID_ARGUMENT@2", "after is NaN"},
      {"queue_discard { queue @0 }", "INVALID_ARGUMENT@2", "missing"},
      {"queue_merge { queue @0 source @1 }", "WRONG_TYPE@2", "payload_bytes 0"},
  };
  for (const auto& [instruction, verdict, cause] : cases) {
    EXPECT_EQ(peer.Try("queue_create { key_type: ELEMENT_TYPE_F64 payload_bytes: 2 };"
                       "queue_create { key_type: ELEMENT_TYPE_F64 }; $0",
                       instruction),
              verdict);
    EXPECT_THAT(peer.message(), HasSubstr(cause));
  }
}

TEST(QueueOperandsTest, PlainInsertsAndDeletesShareAJob) {
  const TestDaemon daemon;
  EXPECT_EQ(Peer(daemon).Run("discard queue_create {}; queue_insert { queue @0 keys u[3,1,2] };"
                             "queue_peek { queue @0 count: 1 };"
                             "queue_delete_min { queue @0 count: 9 up_to @2 };"
                             "queue_discard { queue @0 after u[2] }; queue_size { queue @0 }"),
            "-; u[3]; u[1] u[0]; u[1] u[0]; u[1]; u[1] u[0]");
  EXPECT_EQ(daemon.Metric("hearth_merged_requests_count"), 1);
}

}  // namespace
}  // namespace hearth::server_test
