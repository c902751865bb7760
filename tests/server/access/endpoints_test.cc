// Who can connect: TLS, the Unix socket's mode, and addresses beyond loopback.
#include <grpcpp/security/credentials.h>

#include <csignal>
#include <deque>

#include "absl/strings/str_replace.h"
#include "server/access/tls.h"
#include "server/rpc/exposure.h"
#include "tests/harness/secrets.h"
#include "tests/server/hearthd.h"

namespace hearth::server_test {
namespace {

using client_test::ReadFile;
using testing::Identity;
using testing::MakeAuthority;
using testing::MakeIdentity;

class TlsTest : public ::testing::Test {
 protected:
  std::filesystem::path Path(const char* name) const { return folder_.path() / name; }

  Flags WithTls(std::vector<std::string> more = {}) const {
    more.insert(more.end(), {"--tls-cert", server_.certificate, "--tls-key", server_.key});
    return {.more = more};
  }

  static PeerOptions Trusting(const Identity& authority, const Identity& own = {}) {
    return {.lease_millis = std::nullopt,
            .tls = grpc::SslCredentials({.pem_root_certs = ReadFile(authority.certificate),
                                         .pem_private_key = ReadFile(own.key),
                                         .pem_cert_chain = ReadFile(own.certificate)})};
  }

  static std::string Connect(const Hearthd& daemon, const PeerOptions& options) {
    return Peer(daemon.address(), options).Ask("Info", "");
  }

  client_test::TemporaryFolder folder_;
  Identity authority_ = MakeAuthority(Path("authority"));
  Identity other_ = MakeAuthority(Path("other"));
  Identity server_ = MakeIdentity(Path("server"), authority_);
};

TEST_F(TlsTest, ServesThoseWhoTrustItAndNothingInTheClear) {
  const Hearthd daemon(WithTls());
  EXPECT_EQ(Connect(daemon, kNoLease), "UNAVAILABLE");
  EXPECT_EQ(Connect(daemon, Trusting(other_)), "UNAVAILABLE");
  EXPECT_EQ(Peer(daemon.address(), Trusting(authority_))
                .Run("discard queue_create {}; queue_insert { queue @0 keys u[1,2] }"),
            "-; u[2]");
  EXPECT_EQ(daemon.AwaitLogged("start").at("tls"), "on");
}

TEST_F(TlsTest, MutualTlsAdmitsOnlyValidCertificatesOfItsAuthority) {
  const Hearthd daemon(WithTls({"--tls-client-ca", other_.certificate}));
  const auto as = [&](const Identity& own) { return Connect(daemon, Trusting(authority_, own)); };
  EXPECT_EQ(as({}), "UNAVAILABLE");
  EXPECT_EQ(as(MakeIdentity(Path("foreign"), authority_)), "UNAVAILABLE");
  EXPECT_EQ(as(MakeIdentity(Path("expired"), other_, -1)), "UNAVAILABLE");
  EXPECT_EQ(as(MakeIdentity(Path("client"), other_)), "OK");
  EXPECT_EQ(daemon.AwaitLogged("start").at("tls"), "mutual");
}

TEST_F(TlsTest, ACertificateDoesNotStandForAToken) {
  const auto tokens = testing::WriteSecret(Path("tokens"), "0123456789abcdef write *");
  const Hearthd daemon(WithTls({"--tls-client-ca", other_.certificate, "--tokens", tokens}));
  PeerOptions options = Trusting(authority_, MakeIdentity(Path("client"), other_));
  EXPECT_EQ(Connect(daemon, options), "UNAUTHENTICATED");
  options.authorizations = {"Bearer 0123456789abcdef"};
  EXPECT_EQ(Connect(daemon, options), "OK");
}

TEST_F(TlsTest, SighupChangesTheCertificateForNewConnectionsUnlessItIsBad) {
  const Hearthd daemon(WithTls());
  Peer connected(daemon.address(), Trusting(authority_));
  ASSERT_EQ(connected.Ask("Info", ""), "OK");

  const Identity next = MakeIdentity(Path("next"), other_);
  std::filesystem::rename(next.certificate, server_.certificate);
  daemon.Signal(SIGHUP);
  EXPECT_EQ(daemon.AwaitLogged("reload_failed").at("of"), "certificates");
  EXPECT_EQ(Connect(daemon, Trusting(authority_)), "OK");

  std::filesystem::rename(next.key, server_.key);
  daemon.Signal(SIGHUP);
  daemon.AwaitLogged("reload");
  EXPECT_EQ(Connect(daemon, Trusting(other_)), "OK");
  EXPECT_EQ(Connect(daemon, Trusting(authority_)), "UNAVAILABLE");
  EXPECT_EQ(connected.Ask("Info", ""), "OK");
}

TEST_F(TlsTest, FilesSavedOnWindowsServeAsWell) {
  const PeerOptions client = Trusting(authority_, MakeIdentity(Path("client"), other_));
  for (const auto& path : {server_.certificate, server_.key, other_.certificate}) {
    testing::WriteSecret(path,
                         "\xef\xbb\xbf" + absl::StrReplaceAll(ReadFile(path), {{"\n", "\r\n"}}));
  }
  EXPECT_EQ(Connect(Hearthd(WithTls({"--tls-client-ca", other_.certificate})), client), "OK");
}

TEST_F(TlsTest, ABadFileIsNamedWithItsFault) {
  const std::string whole = ReadFile(server_.certificate);
  const auto cut = testing::WriteSecret(Path("cut"), whole + whole.substr(0, whole.size() / 2));
  const auto fault = [](const server::TlsFiles& files) {
    return std::string(server::Tls::Load(files).status().message());
  };
  EXPECT_THAT(fault({Path("absent"), server_.key}), HasSubstr("absent: No such file"));
  EXPECT_THAT(fault({server_.key, server_.key}), HasSubstr("server.key: it has no PEM cert"));
  EXPECT_THAT(fault({cut, server_.key}), HasSubstr("cut: certificate 2 is damaged"));
  EXPECT_THAT(fault({server_.certificate, cut}), HasSubstr("cut: it has no PEM private key"));
  EXPECT_THAT(fault({server_.certificate, other_.key}), HasSubstr("other.key: it is not the key"));
  EXPECT_THAT(fault({server_.certificate, server_.key, testing::WriteSecret(Path("empty"), "")}),
              HasSubstr("empty: it has no PEM certificate"));
  ExpectRefusal({.more = {"--tls-cert", cut, "--tls-key", server_.key}}, 2, "cut: certificate 2");
  ExpectRefusal({.more = {"--tls-cert", server_.certificate}}, 2, "--tls-key");
  ExpectRefusal({.more = {"--tls-client-ca", other_.certificate}}, 2, "--tls-cert");
}

TEST_F(TlsTest, AnExpiredCertificateIsReported) {
  server_ = MakeIdentity(Path("server"), authority_, -1);
  EXPECT_EQ(Hearthd(WithTls()).AwaitLogged("invalid_certificate").at("message"), "it has expired");
}

TEST_F(TlsTest, AUnixSocketHasNoTlsButAsksForTokens) {
  Flags flags =
      WithTls({"--tokens", testing::WriteSecret(Path("tokens"), "0123456789abcdef write *")});
  flags.listen = "unix:" + Path("socket").native();
  const Hearthd daemon(flags);
  EXPECT_EQ(Connect(daemon, kNoLease), "UNAUTHENTICATED");
  EXPECT_EQ(Connect(daemon, {.authorizations = {"Bearer 0123456789abcdef"}}), "OK");
}

TEST(SocketModeTest, IsPrivateToTheOwnerUnlessTheFlagSaysOtherwise) {
  const client_test::TemporaryFolder folder;
  const std::filesystem::path path = folder.path() / "socket";
  const auto mode = [&](const std::vector<std::string>& flags) {
    const Hearthd daemon({.listen = "unix:" + path.native(), .more = flags});
    EXPECT_EQ(Peer(daemon.address()).Try("queue_create {}"), "OK");
    return static_cast<int>(std::filesystem::status(path).permissions());
  };
  EXPECT_EQ(mode({}), 0600);
  EXPECT_EQ(mode({"--socket-mode", "660"}), 0660);
  ExpectRefusal({.more = {"--socket-mode", "688"}}, 2, "not an octal mode");
}

// The check binds nothing, and these addresses need no lookup.
TEST(ExposureTest, BeyondLoopbackNeedsBothTlsAndTokensOrElseInsecure) {
  for (const char* address : {"127.0.0.1:1", "127.8.9.10:1", "[::1]:1", "[::ffff:127.0.0.1]:1",
                              "localhost:1", "unix:/nowhere/socket"}) {
    EXPECT_TRUE(server::CheckExposure({address}, {}).ok()) << address;
  }
  for (const char* address : {"0.0.0.0:1", "[::]:1", "0:1", "192.0.2.1:1", "[2001:db8::1]:1",
                              "[::ffff:192.0.2.1]:1", "[::ffff:0.0.0.0]:1"}) {
    SCOPED_TRACE(address);
    const auto refusal = [&](const server::Protection& protection) {
      return std::string(server::CheckExposure({"127.0.0.1:1", address}, protection).message());
    };
    EXPECT_THAT(refusal({}), ::testing::AllOf(HasSubstr(address), HasSubstr("--insecure")));
    EXPECT_THAT(refusal({.tls = true}), HasSubstr("needs tokens (--tokens)."));
    EXPECT_THAT(refusal({.tokens = true}), HasSubstr("needs TLS (--tls-cert and --tls-key)."));
    EXPECT_EQ(refusal({.tls = true, .tokens = true}), "");
    EXPECT_EQ(refusal({.insecure = true}), "");
  }
}

// The file of tokens is missing, which ends the start before anything is bound even if the address
// is let pass.
TEST(ExposureTest, TheDaemonMakesThatCheckFirstUnlessItIsToldInsecure) {
  const client_test::TemporaryFolder folder;
  Flags flags{.listen = "192.0.2.1:0", .more = {"--tokens", folder.path() / "absent"}};
  ExpectRefusal(flags, 2, "other hosts can reach 192.0.2.1:0");
  flags.more.emplace_back("--insecure");
  ExpectRefusal(flags, 2, "absent: No such file");
}

TEST(OpenStreamsTest, ThoseThatNeedNoTokenAreBoundedAndKeepNoOneOut) {
  struct Kind {
    const char* method;
    const char* request;
    int most;
    absl::StatusCode refusal;
  };
  const TestDaemon daemon;
  Peer peer(daemon);
  for (const Kind& kind :
       {Kind{"/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo", "\x3a\x01*", 64,
             absl::StatusCode::kCancelled},
        Kind{"/grpc.health.v1.Health/Watch", "", 256, absl::StatusCode::kResourceExhausted}}) {
    std::deque<Call> streams;
    const auto open = [&] {
      streams.emplace_back(peer, kind.method).Send(std::string(kind.request));
      return streams.back().Receive().status();
    };
    for (int i = 0; i < kind.most; ++i) ASSERT_EQ(open(), absl::OkStatus()) << kind.method;
    EXPECT_EQ(open().code(), kind.refusal) << kind.method;
    EXPECT_EQ(peer.Try("queue_create {}"), "OK");
    streams.pop_front();
    EXPECT_TRUE(Eventually([&] { return open().ok(); })) << kind.method;
  }
  EXPECT_TRUE(absl::IsUnimplemented(peer.Unary("/no.Such/Method", "").status()));
}

// By default gRPC's server hangs up at the fourth ping in five minutes. Its client sends one a
// second at most.
TEST(KeepaliveTest, ASilentJobSurvivesHoweverOftenItsClientPings) {
  const TestDaemon daemon;
  Peer peer(daemon, {.keepalive_millis = 10});
  EXPECT_EQ(peer.Run("discard queue_create {};"
                     "queue_delete_min { queue @0 count: 1 wait_micros: 5500000 }"),
            "-; u[] u[]");
}

}  // namespace
}  // namespace hearth::server_test
