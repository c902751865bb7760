// The `hearth` command's ways to give a token and certificates, against a daemon that wants both.
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tests/harness/secrets.h"
#include "tests/server/hearthd.h"

namespace hearth::server_test {
namespace {

class CommandAccessTest : public ::testing::Test {
 protected:
  static constexpr char kWriting[] = "writer-0123456789abcdef";
  static constexpr char kReading[] = "reader-0123456789abcdef";
  using Words = std::vector<std::string>;

  std::string Secret(const char* name, const std::string& text) const {
    return testing::WriteSecret(folder_.path() / name, text);
  }

  client_test::Outcome Hearth(Words words, Words environment = {}) const {
    words.insert(words.end(), {"--server", daemon_.address()});
    return client_test::Process(testing::BinaryPath("hearth"), std::move(words),
                                std::move(environment))
        .Wait();
  }

  // Variables for a caller with a certificate and this token.
  Words Settings(const std::string& token) const {
    return {"HEARTH_TOKEN=" + token, "HEARTH_TLS_CA=" + authority_.certificate.native(),
            "HEARTH_TLS_CERT=" + own_.certificate.native(), "HEARTH_TLS_KEY=" + own_.key.native()};
  }

  client_test::TemporaryFolder folder_;
  testing::Identity authority_ = testing::MakeAuthority(folder_.path() / "authority");
  testing::Identity server_ = testing::MakeIdentity(folder_.path() / "server", authority_);
  testing::Identity own_ = testing::MakeIdentity(folder_.path() / "client", authority_);
  Hearthd daemon_{
      {.more = {"--tls-cert", server_.certificate, "--tls-key", server_.key, "--tls-client-ca",
                authority_.certificate, "--tokens",
                Secret("tokens", absl::StrCat(kWriting, " write *\n", kReading, " read *\n"))}}};
};

TEST_F(CommandAccessTest, TakesFlagsOrVariablesAndAFlagWins) {
  const std::string file = Secret("token", absl::StrCat("\xef\xbb\xbf", kWriting, "\r\n"));
  EXPECT_EQ(Hearth({"queue", "push", "q", "5:6", "--token-file", file, "--tls-ca",
                    authority_.certificate, "--tls-cert", own_.certificate, "--tls-key", own_.key})
                .out,
            "1\n");
  EXPECT_EQ(Hearth({"queue", "peek", "q"}, Settings(kReading)).out, "5:6\n");
  EXPECT_EQ(Hearth({"queue", "pop", "q", "--token-file", file}, Settings(kReading)).out, "5:6\n");
}

TEST_F(CommandAccessTest, SaysWhatIsLackingAndShowsNoToken) {
  const auto expect = [](const client_test::Outcome& outcome, int status, const char* advice) {
    EXPECT_EQ(outcome.status, status);
    EXPECT_THAT(outcome.err, HasSubstr(advice));
    EXPECT_THAT(outcome.err, ::testing::Not(HasSubstr("0123456789abcdef")));
  };
  expect(Hearth({"ls"}, Settings("nobody-0123456789abcdef")), 2, "--token-file");
  expect(Hearth({"queue", "push", "q", "1"}, Settings(kReading)), 2, "may only read");
  expect(Hearth({"ls", "--token-file", folder_.path() / "tokens"}, Settings(kReading)), 2,
         "must hold one token");
  expect(Hearth({"ls", "--tls-ca", testing::MakeAuthority(folder_.path() / "other").certificate},
                Settings(kReading)),
         3, "Check --server, --tls-ca");
}

}  // namespace
}  // namespace hearth::server_test
