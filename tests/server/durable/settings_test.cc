// A change to a manager's settings is logged if it is made.
#include <cstdint>

#include "tests/server/durable/durable_daemon.h"

namespace hearth::server_test {
namespace {

// Reading back the groups of so many variables at once would take more memory than setting one.
TEST(DurableSettingsTest, AChangeNeedsNoMoreMemoryToBeLogged) {
  DurableDaemon durable;
  durable.options.memory_bytes = 16 * kMiB;
  Peer& peer = durable.peer();
  constexpr char kGroup[] = "bdd_group { manager &m variables u[65534] groups u[$0] }";
  peer.Do("bdd_create { variable_count: 65535 }; bind { name: 'm' structure @0 }");
  peer.Do(kGroup, 1);
  constexpr char kFill[] = "vector_create { type: ELEMENT_TYPE_U8 length: 524288 }";
  const uint64_t spare = peer.One(kFill);
  int vectors = 0;
  while (peer.Try(kFill) == "OK") ASSERT_LT(++vectors, 32);
  peer.Do("release { handles u[$0] }", spare);

  constexpr uint32_t kMark = 0x4b52414d;
  EXPECT_EQ(peer.Try(kGroup, kMark), "OK") << peer.message();
  durable.Crash();
  Call save(durable.peer(), "Save");
  save.Send("");
  save.CloseSending();
  EXPECT_THAT(client_test::Must(save.Receive()), HasSubstr("MARK"));
}

}  // namespace
}  // namespace hearth::server_test
