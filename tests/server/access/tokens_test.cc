// The file of tokens, and what becomes of callers as it changes.
#include "server/access/tokens.h"

#include <csignal>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "server/daemon.h"
#include "tests/harness/secrets.h"
#include "tests/server/activity.h"
#include "tests/server/hearthd.h"

namespace hearth::server_test {
namespace {

using server::TokenSet;

constexpr char kAnn[] = "ann-0123456789abcdef";
constexpr char kBob[] = "bob#0123456789ABCDEF";

// A letter for each of the namespaces a, b and c: `w`, `r` or `-`.
std::string RightsOf(const TokenSet& tokens, const std::string& token) {
  const server::Grants* grants = tokens.Find(server::DigestOf(token));
  if (grants == nullptr) return "unknown";
  std::string letters;
  for (const char* space : {"a", "b", "c"}) {
    const std::optional<server::Rights> rights = grants->In(space);
    letters += !rights ? '-' : *rights == server::Rights::kWrite ? 'w' : 'r';
  }
  return letters;
}

PeerOptions Bearing(const std::string& token, const std::string& space = "a") {
  return {.spaces = {space}, .lease_millis = std::nullopt, .authorizations = {"Bearer " + token}};
}

TEST(TokenFileTest, ReadsAlikeHoweverItWasSaved) {
  const std::string clean =
      absl::StrCat(kAnn, " write a,b\n", kBob, " read *\n", kBob, " write c\n");
  for (const std::string& text : {
           clean,
           clean.substr(0, clean.size() - 1),
           "\xef\xbb\xbf" + clean,
           absl::StrReplaceAll(clean, {{"\n", "\r\n"}}),
           absl::StrReplaceAll(clean, {{"\n", "\r"}}),
           absl::StrReplaceAll(clean, {{" ", "\t \t"}, {"\n", " \n\n \t"}, {",", " , "}}),
           absl::StrReplaceAll(clean, {{"write", "WRITE"}, {"read", "Read"}}),
           "# who may\n" + absl::StrReplaceAll(clean, {{"\n", " # until May\n"}}),
       }) {
    const TokenSet tokens = client_test::Must(TokenSet::Parse(text));
    EXPECT_EQ(tokens.size(), 2) << text;
    EXPECT_EQ(RightsOf(tokens, kAnn), "ww-") << text;
    EXPECT_EQ(RightsOf(tokens, kBob), "rrw") << text;
  }
}

TEST(TokenFileTest, OnlyTheWholeTokenMatches) {
  const TokenSet tokens = client_test::Must(TokenSet::Parse(absl::StrCat(kAnn, " write *")));
  EXPECT_EQ(RightsOf(tokens, kAnn), "www");
  for (const char* near :
       {"", "ann-0123456789abcde", "ann-0123456789abcdef0", "ANN-0123456789ABCDEF"}) {
    EXPECT_EQ(RightsOf(tokens, near), "unknown") << near;
  }
}

TEST(TokenFileTest, AnErrorGivesTheLineAndNoneOfItsText) {
  const std::pair<std::string, const char*> faults[] = {
      {kBob, "expected a token"},
      {absl::StrCat(kBob, " write"), "expected a token"},
      {absl::StrCat(kBob, " admin a"), "expected a token"},
      {absl::StrCat("write ", kBob, " a"), "expected a token"},
      {absl::StrCat("a write ", kBob), "16 to 1024 characters"},
      {absl::StrCat(std::string(1025, 'x'), " write a"), "16 to 1024 characters"},
      {absl::StrCat(kBob, "\xc3\xa9 write a"), "printable ASCII"},
      {absl::StrCat(kAnn, " write ", kBob), "a namespace is"},
      {absl::StrCat(kBob, " write a b"), "a namespace is"},
      {absl::StrCat(kBob, " write a,"), "a namespace is"},
  };
  for (const auto& [line, cause] : faults) {
    const std::string message(
        TokenSet::Parse(absl::StrCat(kAnn, " read a\r\n\r\n", line)).status().message());
    EXPECT_THAT(message, ::testing::StartsWith("line 3: ")) << line;
    EXPECT_THAT(message, HasSubstr(cause)) << line;
    EXPECT_EQ(message.find("0123456789"), std::string::npos) << message;
  }
  EXPECT_THAT(TokenSet::Parse("\xff\xfex").status().ToString(), HasSubstr("UTF-16"));
}

TEST(TokenFileTest, HoldsABoundedNumber) {
  std::string text;
  for (size_t i = 0; i < server::kMostTokens; ++i) absl::StrAppend(&text, kAnn, i, " read a\n");
  EXPECT_EQ(client_test::Must(TokenSet::Parse(text)).size(), 4096);
  EXPECT_EQ(TokenSet::Parse(text + kBob + " read a").status().message(),
            "line 4097: there may be at most 4096 tokens");
}

class TokenTest : public ::testing::Test {
 protected:
  void Reload(const std::string& text) {
    testing::WriteSecret(file_, text);
    daemon_.daemon().Reload();
  }

  std::string InfoFor(const PeerOptions& options) { return Peer(daemon_, options).Ask("Info", ""); }

  client_test::TemporaryFolder folder_;
  std::filesystem::path file_ = testing::WriteSecret(
      folder_.path() / "tokens", absl::StrCat(kAnn, " write a,b\n", kBob, " write a,c\n"));
  TestDaemon daemon_{
      {.adjust = [this](server::DaemonOptions& options) { options.tokens = file_; }}};
};

TEST_F(TokenTest, AdmitsItsBearerToItsNamespacesOnly) {
  EXPECT_EQ(InfoFor(Bearing(kAnn, "a")), "OK");
  EXPECT_EQ(InfoFor(Bearing(kAnn, "b")), "OK");
  for (const char* space : {"c", "default", "A", "a,b", "*", ""}) {
    EXPECT_EQ(InfoFor(Bearing(kAnn, space)), "PERMISSION_DENIED") << space;
  }
  const auto with_headers = [&](std::vector<std::string> headers) {
    return InfoFor(
        {.spaces = {"a"}, .lease_millis = std::nullopt, .authorizations = std::move(headers)});
  };
  const std::string ann = kAnn;
  EXPECT_EQ(with_headers({"bearer  " + ann}), "OK");
  EXPECT_EQ(with_headers({}), "UNAUTHENTICATED");
  for (const std::string& header : {ann, "Basic " + ann, std::string("Bearer"), "Bearer x" + ann}) {
    EXPECT_EQ(with_headers({header}), "UNAUTHENTICATED") << header;
  }
  EXPECT_EQ(with_headers({"Bearer " + ann, "Bearer " + ann}), "INVALID_ARGUMENT");
}

TEST_F(TokenTest, ActivityShowsOnlyItsNamespaces) {
  for (const PeerOptions& options : {Bearing(kAnn, "a"), Bearing(kAnn, "b"), Bearing(kBob, "c")}) {
    Peer(daemon_, options).Do("queue_create {}; bind { name: 'q' structure @0 }");
  }
  Peer bob(daemon_, Bearing(kBob, "default"));
  const v1::ActivityResponse seen = ActivityFor(bob);
  ASSERT_EQ(seen.namespaces_size(), 2);
  EXPECT_EQ(seen.namespaces(0).name(), "a");
  EXPECT_EQ(seen.namespaces(1).name(), "c");
}

TEST_F(TokenTest, AnOpenStreamFollowsEachReload) {
  const Peer ann(daemon_, Bearing(kAnn));
  Call stream(ann, "Stream");
  const auto run = [&](const std::string& text) {
    stream.Send(ann.Program(text));
    return Verdict(stream.Reply());
  };
  constexpr char kInsert[] = "queue_size { queue &q }; queue_insert { queue &q keys u[1] }";
  ASSERT_EQ(run("queue_create {}; bind { name: 'q' structure @0 }"), "OK");
  Reload(absl::StrCat(kAnn, " read a"));
  EXPECT_EQ(run(kInsert), "PERMISSION_DENIED@1");
  Reload(absl::StrCat(kAnn, " write a"));
  EXPECT_EQ(run(kInsert), "OK");

  Reload(absl::StrCat(kBob, " write a"));
  stream.Send(ann.Program(kInsert));
  EXPECT_TRUE(absl::IsUnauthenticated(stream.Receive().status()));
  EXPECT_EQ(stream.reason(), "REASON_UNAUTHENTICATED");
  EXPECT_EQ(Peer(daemon_, Bearing(kBob)).One("queue_size { queue &q }"), 1);
}

TEST_F(TokenTest, AWaitingDeleteTakesNothingOnceItsRightHasGone) {
  const Peer ann(daemon_, Bearing(kAnn));
  Peer bob(daemon_, Bearing(kBob));
  bob.Do("queue_create {}; bind { name: 'q' structure @0 }");
  Call waiting(ann, "Stream");
  waiting.Send(ann.Program("queue_delete_min { queue &q count: 1 wait_micros: 600000000 }"));
  ASSERT_TRUE(Eventually([&] { return daemon_.Metric("hearth_waiting_deletes") == 1; }));
  Reload(absl::StrCat(kAnn, " read a\n", kBob, " write a"));
  bob.Do("queue_insert { queue &q keys u[7] }");
  EXPECT_EQ(Show(waiting.Reply()), "CANCELLED@0");
  EXPECT_EQ(bob.One("queue_size { queue &q }"), 1);
}

TEST_F(TokenTest, AnEmptyFileAdmitsNoOne) {
  Reload("");
  EXPECT_EQ(InfoFor(Bearing(kAnn)), "UNAUTHENTICATED");
  EXPECT_EQ(InfoFor(kNoLease), "UNAUTHENTICATED");
}

TEST(SighupTest, ReloadsTokensKeepsThemAfterABadFileAndLogsNone) {
  const client_test::TemporaryFolder folder;
  const auto file = testing::WriteSecret(folder.path() / "tokens", absl::StrCat(kAnn, " write a"));
  Hearthd daemon({.more = {"--tokens", file, "--slow-request", "0"}});
  Peer ann(daemon.address(), Bearing(kAnn));
  Peer bob(daemon.address(), Bearing(kBob));
  const auto answers = [&] { return ann.Ask("Execute", "") + " " + bob.Ask("Execute", ""); };
  EXPECT_EQ(answers(), "OK UNAUTHENTICATED");

  testing::WriteSecret(file, absl::StrCat(kBob, " write a\nwrite a ", kAnn));
  daemon.Signal(SIGHUP);
  EXPECT_THAT(daemon.AwaitLogged("reload_failed").at("message").get<std::string>(),
              HasSubstr(file.native() + ": line 2: "));
  std::filesystem::remove(file);
  daemon.Signal(SIGHUP);
  daemon.AwaitLogged("reload_failed", 1);
  EXPECT_EQ(answers(), "OK UNAUTHENTICATED");
  EXPECT_TRUE(daemon.Logged("exposed_file").empty());

  testing::WriteSecret(file, absl::StrCat(kBob, " write a"));
  std::filesystem::permissions(file, std::filesystem::perms(0644));
  daemon.Signal(SIGHUP);
  EXPECT_EQ(daemon.AwaitLogged("reload").at("count"), 1);
  EXPECT_EQ(daemon.AwaitLogged("exposed_file").at("mode"), "644");
  EXPECT_EQ(answers(), "UNAUTHENTICATED OK");

  const client_test::Outcome outcome = daemon.Stop(SIGTERM);
  EXPECT_EQ(daemon.Logged("refused").size(), 3);
  EXPECT_EQ((outcome.out + outcome.err + ann.message()).find("0123456789"), std::string::npos);
}

TEST(TokenFlagTest, ARefusalOnAUnixSocketIsLoggedAsSuch) {
  const client_test::TemporaryFolder folder;
  const auto file = testing::WriteSecret(folder.path() / "tokens", absl::StrCat(kAnn, " write a"));
  Hearthd daemon(
      {.listen = "unix:" + (folder.path() / "socket").native(), .more = {"--tokens", file}});
  EXPECT_EQ(Peer(daemon.address(), Bearing(kBob)).Ask("Info", ""), "UNAUTHENTICATED");
  EXPECT_EQ(daemon.AwaitLogged("refused").at("peer"), "unix");
}

TEST(TokenFlagTest, ABadFileStopsTheStart) {
  const client_test::TemporaryFolder folder;
  const std::filesystem::path file = folder.path() / "tokens";
  ExpectRefusal({.more = {"--tokens", file}}, 2, file.native() + ": No such file");
  ExpectRefusal({.more = {"--tokens", folder.path()}}, 2, "not a regular file");
  ExpectRefusal({.more = {"--tokens", ""}}, 2, "the value is empty");
  testing::WriteSecret(file, "\nshort write a\n");
  ExpectRefusal({.more = {"--tokens", file}}, 2, file.native() + ": line 2: ");
}

}  // namespace
}  // namespace hearth::server_test
