// What a crash keeps of a program with a loop or a guard, and what its retry is told.
#include <string>

#include "tests/server/durable/durable_daemon.h"

namespace hearth::server_test {
namespace {

constexpr char kMakeLoopQueue[] =
    "queue_create {}; queue_insert { queue @0 keys u[1,2,3,4,5,6,7,8,9] };"
    "bind { name: 'q' structure @0 }";

TEST(DurableLoopTest, ARetryIsNotRunAndKnowsNothingFromALoopThatChangedSomething) {
  for (const bool atomic : {false, true}) {
    DurableDaemon durable;
    durable.peer().Do(kMakeLoopQueue);
    const v1::Program program = durable.peer().Program(
        "sequence: 1 atomic: $0; queue_delete_min { queue &q count: 1 }; queue_size { queue &q };"
        "queue_delete_min { queue &q count: 1 }; repeat { first: 2 condition u[1] most_rounds: 2 };"
        "repeat { first: 1 condition u[1] most_rounds: 3 }; queue_delete_min { queue &q count: 1 }",
        atomic);
    const std::string first = Show(durable.peer().Succeed(program));
    EXPECT_EQ(Show(durable.peer().Execute(program)), first);
    for (const bool snapshot : {false, true}) {
      if (snapshot) durable.AwaitSnapshot();
      durable.Crash();
      EXPECT_EQ(Show(durable.peer().Execute(program)), "u[1] u[0]; OUTCOME_UNKNOWN@1");
      EXPECT_EQ(durable.peer().Run("queue_peek { queue &q count: 9 }"), "u[9] u[0]");
    }
  }
}

TEST(DurableLoopTest, AGuardOrALoopThatChangedNothingIsLikeAnyQuery) {
  DurableDaemon durable;
  durable.peer().Do(kMakeLoopQueue);
  const v1::Program program = durable.peer().Program(
      "sequence: 1; queue_size { queue &q }; repeat { first: 0 condition @0 most_rounds: 3 };"
      "guard { condition @0 }; queue_delete_min { queue &q count: 1 }; guard { condition u[0] };"
      "queue_delete_min { queue &q count: 1 }");
  durable.peer().Succeed(program);
  durable.Crash();
  EXPECT_EQ(Show(durable.peer().Execute(program)), "-; -; -; u[1] u[0]; LEASE_LOST@4");
  EXPECT_EQ(durable.peer().One("queue_size { queue &q }"), 8);
}

TEST(DurableLoopTest, WritesToAVectorAreKeptAndOnlyTheFirstRoundLogsAResult) {
  DurableDaemon durable;
  durable.peer().Do(kMakeLoopQueue);
  durable.peer().Do(
      "vector_create { type: ELEMENT_TYPE_U64 length: 1 }; bind { name: 'v' structure @0 }");
  constexpr char kLoop[] =
      "sequence: $0; queue_insert { queue &q keys u[1] }; vector_write { vector &v values @0 };"
      "repeat { first: 0 condition u[1] most_rounds: 50 }";
  const auto logged_by = [&](const v1::Program& program) {
    const double before = durable.daemon().Metric("hearth_log_bytes_total");
    durable.peer().Succeed(program);
    return durable.daemon().Metric("hearth_log_bytes_total") - before;
  };
  const v1::Program numbered = durable.peer().Program(kLoop, 1);
  const double unnumbered = logged_by(durable.peer().Program(kLoop, 0));
  EXPECT_GT(unnumbered, 1000);
  EXPECT_LT(logged_by(numbered), unnumbered + 200);
  durable.Crash();
  EXPECT_EQ(Show(durable.peer().Execute(numbered)), "OUTCOME_UNKNOWN@0");
  EXPECT_EQ(durable.peer().Run("vector_read { slice { vector &v } }"), "u[109]");
}

}  // namespace
}  // namespace hearth::server_test
