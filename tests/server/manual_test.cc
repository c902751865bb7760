// The protocol's manual against the daemon, and its definition against the linter.
#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "tests/client/cli/process.h"
#include "tests/server/peer.h"

namespace hearth::server_test {
namespace {

using client_test::Outcome;

std::string Manual() { return client_test::ReadFile(testing::SourcePath() / "docs/protocol.md"); }

// The manual's first block of code in the language.
std::string Block(const std::string& language) {
  const std::string manual = Manual();
  const size_t begin = manual.find('\n', manual.find("```" + language));
  return manual.substr(begin, manual.find("```", begin) - begin);
}

// Versions of grpcurl differ in layout, and in how they spell a field's name.
std::string Flattened(std::string json) {
  std::erase_if(json, [](char c) { return c == '_' || absl::ascii_isspace(c); });
  return absl::AsciiStrToLower(json);
}

Outcome Shell(const std::string& script, const std::string& argument = "") {
  return client_test::Process("/bin/sh", {"-c", script, "sh", argument}).Wait();
}

// With HEARTH_REQUIRE_TOOLS=1 a missing tool is no reason to skip, and fails the test that runs it.
bool MaySkip(const std::string& tool) {
  const char* required = std::getenv("HEARTH_REQUIRE_TOOLS");
  return (required == nullptr || *required != '1') && Shell("command -v \"$1\"", tool).status != 0;
}

TEST(ManualTest, TheGrpcurlExampleGivesTheReplyShown) {
  if (MaySkip("grpcurl")) GTEST_SKIP() << "grpcurl is not on PATH";
  const TestDaemon daemon;
  std::string command = Block("sh");
  ASSERT_EQ(absl::StrReplaceAll({{"127.0.0.1:7411", daemon.address()}}, &command), 1);
  const Outcome outcome = Shell(command);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(Flattened(outcome.out), Flattened(Block("json")));
}

TEST(ManualTest, HasARowForEveryInstructionReasonAndLimit) {
  const TestDaemon daemon;
  const v1::InfoResponse info = Peer(daemon).Info();
  std::vector<std::string> rows;
  for (const std::string& name : info.instructions()) rows.push_back("`" + name + "`");
  for (int reason = 1; reason <= v1::Reason_MAX; ++reason) {
    rows.push_back(absl::StrCat("`", absl::StripPrefix(v1::Reason_Name(reason), "REASON_"), "`"));
  }
  EXPECT_EQ(info.limits().size(), sizeof(server::Limits) / sizeof(uint64_t));
  for (const auto& [name, value] : info.limits()) {
    rows.push_back(absl::StrCat("`", name, "` | ", value));
  }
  const std::string manual = absl::StrReplaceAll(Manual(), {{",", ""}});
  for (const std::string& row : rows) {
    EXPECT_NE(manual.find("\n| " + row + " |"), std::string::npos) << row;
  }
}

TEST(ProtoTest, PassesBufLint) {
  if (MaySkip("buf")) GTEST_SKIP() << "buf is not on PATH";
  const Outcome outcome = Shell("cd \"$1\" && buf lint", testing::SourcePath() / "proto");
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

}  // namespace
}  // namespace hearth::server_test
