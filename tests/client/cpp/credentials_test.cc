#include <cstdlib>
#include <string>

#include "absl/cleanup/cleanup.h"
#include "server/daemon.h"
#include "tests/client/cli/process.h"
#include "tests/client/cpp/ways.h"
#include "tests/harness/secrets.h"

namespace hearth::client_test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* kWriterToken = "0123456789-writer";
constexpr const char* kReaderToken = "0123456789-reader";

class ClientTokenTest : public ::testing::TestWithParam<Way> {
 protected:
  absl::StatusOr<Client> Connect(const std::string& token, const std::string& space = "") const {
    return Client::Connect({.address = daemon.address(),
                            .namespace_name = space,
                            .token = token,
                            .shared_memory = GetParam() != Way::kSocketOnly});
  }

  TemporaryFolder folder;
  testing::TestDaemon daemon{
      {.unix_socket = GetParam() != Way::kTcp, .adjust = [&](server::DaemonOptions& options) {
         options.tokens = testing::WriteSecret(
             folder.path() / "tokens",
             std::string(kWriterToken) + " write default\n" + kReaderToken + " read default\n");
       }}};
};

INSTANTIATE_TEST_SUITE_P(, ClientTokenTest, EveryWay(), WayName);

TEST_P(ClientTokenTest, ATokenGivesItsRightsAndNoMore) {
  const Client writer = Must(Connect(std::string(kWriterToken) + "\r\n"));
  EXPECT_EQ(ActivityOf(writer).buffer_bytes != 0, GetParam() == Way::kRing);
  Must(Must(Queue<>::OpenOrCreate(writer, "jobs")).Insert(1));
  const auto read = Must(Queue<>::Open(Must(Connect(kReaderToken)), "jobs"));
  EXPECT_EQ(ReasonFor(read.DeleteMin()), "PERMISSION_DENIED");
  EXPECT_EQ(Must(read.Size()), 1);
  EXPECT_EQ(ReasonFor(Connect(kWriterToken, "other")), "PERMISSION_DENIED");
  const absl::Status unknown = Connect("0123456789-stranger").status();
  EXPECT_EQ(ReasonFor(unknown), "UNAUTHENTICATED");
  EXPECT_THAT(unknown.ToString(), Not(HasSubstr("stranger")));
}

TEST_P(ClientTokenTest, TheEnvironmentSuppliesATokenThatIsLeftOut) {
  const absl::Cleanup unset = [] { unsetenv("HEARTH_TOKEN"); };
  unsetenv("HEARTH_TOKEN");
  EXPECT_EQ(ReasonFor(Connect("")), "UNAUTHENTICATED");
  setenv("HEARTH_TOKEN", kWriterToken, 1);
  EXPECT_EQ(ReasonFor(Connect("")), "OK");
}

class ClientTlsTest : public ::testing::Test {
 protected:
  testing::DaemonOptions Serving(bool mutual) const {
    return {.adjust = [this, mutual](server::DaemonOptions& options) {
      options.tls = {served.certificate, served.key, {}};
      if (mutual) options.tls->client_authorities = authority.certificate;
    }};
  }
  // What Connect says, or "OK" if a program then runs.
  static std::string Try(const testing::TestDaemon& daemon, const std::optional<TlsOptions>& tls) {
    const auto client = Client::Connect({.address = daemon.address(), .tls = tls});
    return client.ok() ? ReasonFor(Queue<>::Create(*client))
                       : std::string(client.status().message());
  }

  TemporaryFolder folder;
  const testing::Identity authority = testing::MakeAuthority(folder.path() / "ca");
  const testing::Identity stranger = testing::MakeAuthority(folder.path() / "stranger");
  const testing::Identity served = testing::MakeIdentity(folder.path() / "daemon", authority);
};

TEST_F(ClientTlsTest, TheDaemonMustBeVouchedFor) {
  const testing::TestDaemon daemon(Serving(/*mutual=*/false));
  EXPECT_EQ(Try(daemon, TlsOptions{authority.certificate}), "OK");
  EXPECT_THAT(Try(daemon, TlsOptions{stranger.certificate}), HasSubstr("TLS handshake"));
  EXPECT_THAT(Try(daemon, std::nullopt), HasSubstr("if it serves TLS"));
  EXPECT_THAT(Try(daemon, TlsOptions{authority.key}), HasSubstr("no CERTIFICATE"));
}

TEST_F(ClientTlsTest, AClientShowsItsCertificateToADaemonThatAsks) {
  const testing::TestDaemon daemon(Serving(/*mutual=*/true));
  const testing::Identity own = testing::MakeIdentity(folder.path() / "own", authority);
  const testing::Identity foreign = testing::MakeIdentity(folder.path() / "foreign", stranger);
  EXPECT_EQ(Try(daemon, TlsOptions{authority.certificate, own.certificate, own.key}), "OK");
  EXPECT_THAT(Try(daemon, TlsOptions{authority.certificate}), HasSubstr("certificate"));
  EXPECT_THAT(Try(daemon, TlsOptions{authority.certificate, foreign.certificate, foreign.key}),
              HasSubstr("certificate"));
  EXPECT_THAT(Try(daemon, TlsOptions{authority.certificate, own.certificate, foreign.key}),
              HasSubstr("the key is not the certificate's"));
}

}  // namespace
}  // namespace hearth::client_test
