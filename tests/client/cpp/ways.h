// The ways in which a client reaches a daemon, for tests that must come out the same in each.
#pragma once

#include <cstdint>
#include <string>

#include "tests/client/cpp/fixture.h"

namespace hearth::client_test {

enum class Way : uint8_t { kTcp, kRing, kSocketOnly };

class EveryWayTest : public ::testing::TestWithParam<Way> {
 protected:
  Client Connect(ClientOptions options = {}) const {
    options.address = daemon.address();
    options.shared_memory = GetParam() != Way::kSocketOnly;
    return Must(Client::Connect(options));
  }

  testing::TestDaemon daemon{{.unix_socket = GetParam() != Way::kTcp}};
  const Client client = Connect();
};

inline auto EveryWay() { return ::testing::Values(Way::kTcp, Way::kRing, Way::kSocketOnly); }

inline std::string WayName(const ::testing::TestParamInfo<Way>& way) {
  return way.param == Way::kTcp ? "Tcp" : way.param == Way::kRing ? "Ring" : "SocketOnly";
}

// Of the default namespace.
inline NamespaceActivity ActivityOf(const Client& client) {
  for (NamespaceActivity& space : Must(client.Activity())) {
    if (space.name == "default") return space;
  }
  return {};
}

}  // namespace hearth::client_test
